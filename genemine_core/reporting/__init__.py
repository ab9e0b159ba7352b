"""Figures, tables, the report and the project file. Nothing here imports Plotly: the browser draws the figures.

parts       Figure, Table and Section, the types in which results are shown
style       colours, and safe text for figures
phrases     counts and percentages in sentences
naming      genes' ids and symbols in tables and figures
quality/, genes/, enrichment, pairs/, panel, accuracy/, prediction
            each step's words, tables and figures, for its page and its section
sections/   what each step adds to the export
export      `check_outputs` before a run and `write_outputs` after it
project     `is_project`, `read_project` and `write_project`
writing     `write_folder`, which writes any files whole or not at all
"""
