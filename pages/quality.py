"""Quality: is a sample broken, or a batch posing as biology?"""

from functools import partial

import streamlit as st

from genemine_core import ui
from genemine_core.errors import InputError
from genemine_core.preparing.confounding import associations
from genemine_core.reading import editing
from genemine_core.reporting.quality import figures, tables, words
from genemine_core.reporting.quality.samples import quality_of
from genemine_core.ui import labelling
from genemine_core.ui.binding import change_settings

HEADINGS = {
    "cramers_v": st.column_config.NumberColumn("link with class (V)", format="%.2f"),
    "p_value": st.column_config.NumberColumn("p-value", format="%.2g"),
    "variance_share": st.column_config.NumberColumn("share of variance", format="%.2f"),
    "median": st.column_config.NumberColumn("median value", format="%.2f"),
    "missing_share": st.column_config.NumberColumn("missing", format="percent"),
    "reads": st.column_config.NumberColumn("reads", format="localized"),
    "flag": st.column_config.TextColumn("possible"),
    "reason": st.column_config.TextColumn("why", width="large"),
}

st.title("Quality")
analysis, kept = ui.require_study(comparable=False), ui.workspace().kept
study = analysis.study


def exclusion_form(flagged: dict[str, str]) -> None:
    def exclude_chosen() -> None:
        why = st.session_state["exclusion_reason"].strip()
        reasons = {name: why or flagged.get(name, "excluded by the user") for name in st.session_state["to_exclude"]}
        labelling.edit(editing.exclude_each, reasons)

    options = sorted((study.samples[at] for at in study.used_columns), key=lambda name: name not in flagged)
    with st.form("exclude", border=False, clear_on_submit=True):
        samples, reason, button = st.columns([3, 2, 1], vertical_alignment="bottom")
        samples.multiselect("Samples to leave out", options, key="to_exclude")
        reason.text_input("Why (goes into the report)", key="exclusion_reason")
        button.form_submit_button("Exclude", on_click=exclude_chosen, width="stretch")
    labelling.exclusions(study)


key = (study.fingerprint, analysis.settings.preparation)
try:
    if kept.get("quality", (None,))[0] != key:
        with st.spinner("Checking the samples"):
            kept["quality"] = key, quality_of(analysis)
except InputError as error:
    ui.show_error(error)
    exclusion_form({})
    ui.end_page()

quality = kept["quality"][1]
links = associations(study, quality)
with st.container(horizontal=True, vertical_alignment="center"):
    ui.answer(words.verdict(study, quality, links))
    labelling.next_page(study, "run", "Go on to Run")
with st.container():  # One container in all cases, so that the chosen tab stays open.
    labelling.edit_problem()
    if uneven := words.uneven_levels(analysis, quality):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(uneven)
            normalise = partial(change_settings, "preparation", normalisation="sample")
            st.button("Normalise per sample", type="primary", on_click=normalise)

names = ["Overview", "Distributions", "Correlations", "Missing values", "Class against batch"]
overview, distributions, correlations, missing, balance = st.tabs(names)
with overview:
    figure, choices = st.columns([4, 1])
    columns = figures.colour_columns(study)
    column = choices.selectbox("Colour by", columns) if columns else None
    pairs = [(0, axis) for axis in range(1, len(quality.explained))] + [(1, 2)] * (len(quality.explained) > 2)
    axes = choices.selectbox("Axes", pairs, format_func=lambda pair: f"PC{pair[0] + 1} and PC{pair[1] + 1}")
    with figure:
        ui.show_figure(figures.pca_figure(study, quality, column, axes))
with distributions:
    ui.show_figure(figures.distribution_figure(study, quality))
    if depths := figures.depth_figure(study, quality):
        ui.show_figure(depths)
with correlations:
    ui.show_figure(figures.correlation_figure(study, quality))
with missing:
    if gaps := figures.missing_figure(study, quality):
        ui.show_figure(gaps)
    else:
        st.markdown("No value is missing.")
with balance:
    if links and study.class_sizes:
        by_name = {link.column: link for link in links}
        ui.show_figure(figures.balance_figure(study, by_name[st.selectbox("Class against", list(by_name), width=300)]))
        ui.show_table(tables.association_table(links), column_config=HEADINGS)
    else:
        st.markdown("This needs classes and another column, such as batch, sex or site. Add labels on the Data page.")

table = tables.sample_table(study, quality)
if quality.flags:
    flagged = table.frame.loc[table.frame["flag"] != "", ["sample", "class", "flag", "reason"]]
    ui.show_table(table, view=flagged, column_config=HEADINGS)
    st.caption(
        "Check these against your lab records. Leave a sample out for a technical reason only: dropping samples "
        "because they disagree with their label makes gene lists and accuracy look better than they are."
    )
else:
    ui.show_table(table, view=table.frame.drop(columns=["flag", "reason"]), height=215, column_config=HEADINGS)
exclusion_form({flag.sample: f"possible {flag.kind}" for flag in quality.flags})
