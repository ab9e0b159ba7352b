"""Export: figures, tables, methods text and the project file."""

import streamlit as st

from genemine_core import ui
from genemine_core.reporting.export import Export
from genemine_core.reporting.writing import as_bytes
from genemine_core.ui.components import mount
from genemine_core.ui.projects import open_project
from genemine_core.ui.widgets import offer

LATER_PAGES = {
    "genes": ("Genes", "pages/genes.py"),
    "pairs": ("Gene pairs", "pages/gene_pairs.py"),
    "panel": ("Smallest panel", "pages/smallest_panel.py"),
    "accuracy": ("Accuracy", "pages/accuracy.py"),
}

st.title("Export")
space = ui.workspace()
if space.analysis is None:
    open_project()
analysis = ui.require_study()
ui.preset_label(analysis)

export = Export(analysis, extra=dict(space.sections), gene_sets=space.gene_sets)
ui.answer(
    f"{len(export.tables)} tables, {len(export.figures)} figures and a report are ready, as the pages now show them."
)
mount("zip", key="zip", data={"offer": offer("export", export), "name": f"{export.stem}_genemine.zip"})
st.caption(
    "The zip has each table as CSV and in one workbook, each figure as SVG, PDF and PNG with its CSV, the report, "
    "and the project file, which holds your expression values."
)
with st.container(horizontal=True):
    ui.download("Report (HTML)", "report.html", export.report)
    ui.download("Tables (Excel)", "tables.xlsx", lambda: as_bytes(export.workbook()))
    ui.download("Project file", export.project_name, lambda: as_bytes(export.project()), key="download-project")

st.subheader("What is in it")
st.markdown("\n".join(f"- **{ui.md(part.title)}.** {ui.md(part.summary)}" for part in export.sections))
if missing := [page for stage, page in LATER_PAGES.items() if stage not in analysis.results]:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Not run yet, and so not included:", width="content")
        for title, path in missing:
            st.page_link(path, label=title, icon=":material/arrow_forward:")

st.subheader("Methods text")
st.container(key="methods").code(export.methods_text(), language=None, wrap_lines=True)

st.subheader("Carry on later")
st.caption("The project file reopens this study with its labels, settings and results, with nothing recomputed.")
open_project()
with st.popover("Close this workspace", icon=":material/delete:"):
    st.write("This removes your studies and all runs from GeneMine's memory. Downloaded files stay.")
    st.button("Remove them now", on_click=space.clear)
