"""Which few, non-redundant genes tell my classes apart?"""

import streamlit as st

from genemine_core import ui
from genemine_core.analysis import Analysis
from genemine_core.reporting import panel
from genemine_core.selection.smallest_panel import PanelResult
from genemine_core.ui.binding import setting
from genemine_core.ui.gene_views import COLUMNS
from genemine_core.ui.widgets import MOST_ROWS

number = st.column_config.NumberColumn
PANEL_COLUMNS = COLUMNS | {
    "in_panel": st.column_config.CheckboxColumn("In panel"),
    "cut": number("On above", format="%.4g"),
    "anova": number("ANOVA", format="%.1f"),
    "brown_forsythe": number("Brown–Forsythe", format="%.1f"),
    "welch": number("Welch", format="%.1f"),
    "stands_in_for": st.column_config.TextColumn("Stands in for"),
}


def show_panel(analysis: Analysis, result: PanelResult) -> None:
    study = analysis.study
    ui.answer(panel.panel_summary(result))
    view = panel.panel_frame(study, result, MOST_ROWS)
    if result.no_curve:
        kept = result.stand_in == result.rows
        ui.show_figure(panel.information_bars(study, result.rows[kept], result.information[kept], kept[kept]))
    else:
        st.markdown(panel.curves_summary(result))
        st.page_link(
            "pages/accuracy.py", label="For a panel to order and apply, see Accuracy", icon=":material/target:"
        )
        for column, optimistic in zip(st.columns(2, gap="medium"), (False, True), strict=True):
            with column:
                ui.show_figure(panel.panel_curve(result, optimistic=optimistic))
    ui.show_table(panel.panel_table(study, result), view=view, column_config=PANEL_COLUMNS)
    st.caption(f"{panel.redundancy_summary(result)} The first {len(view):,} of the others are shown.")


st.title("Smallest panel")
current = ui.require_study()
ui.preset_label(current)
with st.container():
    if (found := ui.stage_result("panel", auto=True)) is not None:
        show_panel(current, found)
with st.expander("Panel settings"):
    left, right = st.columns(2, gap="large")
    left.slider(
        "Redundancy cut-off",
        min(0.3, current.settings.panel.redundancy),
        1.0,
        step=0.01,
        help="Two genes are redundant where their on/off states share this much of their joint entropy. "
        "Lower it for a panel of more different genes.",
        **setting("panel", "redundancy"),
    )
    right.number_input("Largest panel to try", 1, 5000, step=50, **setting("panel", "max_genes"))
