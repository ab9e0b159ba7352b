"""Earlier runs, to go back to and to compare."""

import streamlit as st

from genemine_core.reporting.comparison import compare_lists, runs_table
from genemine_core.reporting.parts import Table
from genemine_core.ui.state import workspace
from genemine_core.ui.steps import preset_label
from genemine_core.ui.widgets import show_table
from genemine_core.ui.workspaces import MOST_RUNS, Run


@st.dialog("Earlier runs", width="large")
def show_history() -> None:
    space = workspace()
    current = space.run
    others = {run.number: run for run in reversed(space.runs) if run is not current}
    if not others:
        st.write("There is no earlier run.")
        return
    runs = runs_table({run.number: run.analysis for run in reversed(space.runs)})
    caption = f"Only settings that differ are shown; an empty cell is the default. The last {MOST_RUNS} runs are kept."
    show_table(Table("runs", f"The pages show run {current.number}" if current else "Your runs", runs, caption))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        other = others[st.selectbox("Earlier run", list(others), format_func="Run {}".format, width=200)]
        if st.button(f"Go back to run {other.number}", type="primary"):
            space.show(other.analysis)
            st.rerun()
    if current and current.analysis.has("genes") and other.analysis.has("genes"):
        _compare(current, other)


def _compare(current: Run, other: Run) -> None:
    names = f"run {current.number}", f"run {other.number}"
    table = compare_lists(current.analysis, other.analysis, names)
    both, mine, theirs = ((table["listed in"] == where).sum() for where in ("both", *names))
    st.markdown(
        f"Genes on both lists: **{both:,}**. Only in {names[0]}: **{mine:,}**. Only in {names[1]}: **{theirs:,}**."
    )
    preset_label(other.analysis if other.analysis.settings.genes.preset else current.analysis)
    show_table(Table("run_comparison", "Genes on either list", table), height=240)
