"""The Genes page's section on what the listed genes do."""

import streamlit as st

from genemine_core.analysis import Analysis
from genemine_core.reading.gene_sets import GeneSets, go_processes, read_gene_sets
from genemine_core.reporting.enrichment import enrichment_figure, enrichment_summary, enrichment_table
from genemine_core.selection.enrichment import enrich
from genemine_core.ui.state import workspace
from genemine_core.ui.text import md, plain_errors
from genemine_core.ui.uploads import empty_uploader, uploader_key
from genemine_core.ui.widgets import show_figure, show_table

_COLUMNS = {
    "name": st.column_config.TextColumn("Set", width="large"),
    "q_value": st.column_config.NumberColumn("q-value", format="%.2g"),
    "listed": st.column_config.NumberColumn("On the list"),
    "measured": st.column_config.NumberColumn("Measured"),
    "fold_enrichment": st.column_config.NumberColumn("Times expected", format="%.1f"),
    "genes": st.column_config.TextColumn("Genes", width="large"),
}


def enrichment_section(analysis: Analysis) -> None:
    """Enrichment of the list at the current threshold. The gene stage must be computed."""
    above = st.container()
    collection = _chosen_sets() or go_processes()
    with above:
        if not len(rows := analysis.select().rows):
            st.info("The gene list is empty, so there is nothing to test for enrichment.", icon=":material/info:")
            return
        found = enrich(analysis.prepared, rows, collection)
        st.markdown(f"**{md(enrichment_summary(found, collection))}**")
        if not found.table.empty:
            show_figure(enrichment_figure(found))
            show_table(enrichment_table(found, collection), view=found.table[list(_COLUMNS)], column_config=_COLUMNS)


def _chosen_sets() -> GeneSets | None:
    """The uploaded sets, which stay in force, also for the export, until the user returns to the Gene Ontology."""
    space = workspace()
    upload = st.file_uploader(
        "Use your own gene sets (GMT)",
        key=uploader_key("gene_sets"),
        help="A set on each line: its name, a description, then its genes, with tabs between them. MSigDB has many.",
    )
    if upload is not None:
        with plain_errors():
            space.gene_sets = read_gene_sets(upload)
            empty_uploader("gene_sets", [upload])
            st.rerun()
    if space.gene_sets:
        st.button("Return to the Gene Ontology", on_click=_forget_sets)
    return space.gene_sets


def _forget_sets() -> None:
    workspace().gene_sets = None
