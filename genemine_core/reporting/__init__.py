"""Figures, tables, the report and the project file. Nothing here imports Plotly: the browser draws the figures."""
