"""The controls that cut and filter the gene list, and that choose which classes are compared."""

from dataclasses import replace

import streamlit as st

from genemine_core.analysis import Analysis
from genemine_core.reporting.genes.words import METHOD_NAMES, METHOD_NOTES
from genemine_core.reporting.phrases import percent
from genemine_core.selection.gene_list import GeneList
from genemine_core.settings import DEFAULT_LEVELS, Threshold
from genemine_core.settings.genes import RULES_OF, Rule
from genemine_core.ui.binding import bound, change_settings, setting
from genemine_core.ui.state import workspace

_RULES = {
    "fdr": "False discovery rate",
    "fwer": "Family-wise error",
    "beta": "Li's β (as published)",
    "top": "Top N",
}
_RULE_HELP = (
    "**False discovery rate** is the list to publish: on average this share of it is chance. **Family-wise error** is "
    "the risk that even one gene is. **Li's β** passes this share of all genes even on shuffled labels."
)
_LEVELS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25)
_SIZES = (5, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000)
_FOLDS = (1.0, 1.2, 1.5, 2.0, 3.0, 4.0, 8.0)


def threshold_controls(genes: GeneList) -> None:
    threshold = genes.threshold
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        rules = RULES_OF[genes.result.preset]
        choice = bound("rule", threshold.rule, _change_rule)
        st.selectbox("Cut the list by", rules, format_func=_RULES.__getitem__, help=_RULE_HELP, width=210, **choice)
        if threshold.rule == "top":
            st.select_slider("Genes", sorted({*_SIZES, threshold.top}), **setting("threshold", "top"))
        else:
            levels = sorted({*_LEVELS, threshold.level})
            st.select_slider("Threshold", levels, format_func=percent, **setting("threshold", "level"))
        filters = st.popover("Filters", icon=":material/filter_list:", key="filters", on_change="rerun")
        if filters.open:
            with filters:
                _filters(genes)


def _change_rule(rule: Rule) -> None:
    change_settings("threshold", rule=rule, level=DEFAULT_LEVELS.get(rule, workspace().settings.threshold.level))


def _filters(genes: GeneList) -> None:
    threshold, result = genes.threshold, genes.result
    if result.effects.is_log:
        folds, choice = sorted({*_FOLDS, threshold.min_fold_change}), setting("threshold", "min_fold_change")
        st.select_slider("Fold change of at least", folds, format_func="{:g}×".format, **choice)
    directions = {"both": "Up or down", "up": "Up", "down": "Down"}
    choice = setting("threshold", "direction")
    st.radio("Direction", list(directions), format_func=directions.__getitem__, horizontal=True, **choice)
    choice = setting("threshold", "up_in")
    st.selectbox("Markers of one class (highest in it)", result.class_names, None, placeholder="Any class", **choice)
    low, high = result.effects.mean.min(), result.effects.mean.max()
    st.number_input(
        "Average level of at least",
        value=None,
        step=0.5,
        placeholder=f"Genes range from {low:.3g} to {high:.3g}",
        **setting("threshold", "min_expression"),
    )
    if result.evidence:
        st.selectbox(
            "Method",
            list(METHOD_NAMES),
            format_func=METHOD_NAMES.__getitem__,
            disabled=genes.parametric or threshold.rule == "beta",
            help=" ".join(f"**{METHOD_NAMES[method]}:** {note}." for method, note in METHOD_NOTES.items()),
            **setting("threshold", "method"),
        )
    st.button("Clear filters", on_click=_clear_filters)


def _clear_filters() -> None:
    now = workspace().settings.threshold
    workspace().set_threshold(replace(Threshold(), rule=now.rule, level=now.level, top=now.top))


def comparison_controls(analysis: Analysis) -> None:
    """With three or more classes: all at once, one against the rest, or one against another."""
    study = analysis.study
    names = list(study.comparing().class_sizes)
    if len(names) < 3 or len(study.compared) > 2:
        return
    first, second = (*study.compared, None, None)[:2]
    st.selectbox("Compare", names, None, placeholder="All classes", width=200, **bound("compare", first, _compare))
    if first is not None:
        others = [name for name in names if name != first]
        choice = bound("compare_against", second, lambda chosen: _compare(first, chosen))
        st.selectbox("Against", others, None, placeholder="All the rest", width=200, **choice)


def _compare(*classes: str | None) -> None:
    space = workspace()
    assert space.study
    study = space.study.comparing(*filter(None, classes))
    _ = Analysis(study).design  # A comparison that cannot be made leaves the current one in place.
    space.set_study(study)
    if space.analysis and not space.analysis.has("genes"):
        space.start("genes")
