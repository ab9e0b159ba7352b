"""Which genes matter, and how many of them could be chance?"""

import streamlit as st

from genemine_core import ui
from genemine_core.reporting.genes import words
from genemine_core.ui.gene_views import show_views
from genemine_core.ui.threshold import comparison_controls, threshold_controls


@st.fragment
def show_list() -> None:
    """A fragment, so that a move of the threshold redraws nothing around it."""
    analysis = ui.workspace().analysis
    if analysis is None or not analysis.has("genes"):  # The workspace has expired, or another tab has changed it.
        st.rerun()
    with ui.plain_errors():
        genes = analysis.select()
        ui.answer(words.list_summary(genes))
        st.markdown(ui.md(words.chance_sentence(genes)))
        threshold_controls(genes)
        # One container in all cases, so that the views keep their place on the page and need not be drawn anew.
        with st.container():
            for caution in words.cautions(analysis, genes):
                st.warning(ui.md(caution), icon=":material/warning:")
        show_views(analysis, genes)


heading = st.container(horizontal=True, vertical_alignment="bottom")
heading.title("Genes")
analysis = ui.require_study()
with heading:
    comparison_controls(analysis)
ui.preset_label(analysis)
if not analysis.has("genes"):
    st.markdown("The genes that differ between the classes have not been found yet for these settings.")
ui.require_stage("genes")
show_list()
