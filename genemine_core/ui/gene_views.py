"""The views of the Genes page. Only the chosen one runs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from genemine_core.analysis import Analysis
from genemine_core.reporting.enrichment import ncbi_link
from genemine_core.reporting.genes import ensemble, figures, heatmap, tables, words
from genemine_core.reporting.naming import picked
from genemine_core.reporting.panel import information_bars
from genemine_core.reporting.sections.genes import section
from genemine_core.selection.gene_list import GeneList
from genemine_core.ui.binding import remembered
from genemine_core.ui.enrichment import enrichment_section
from genemine_core.ui.state import workspace
from genemine_core.ui.text import md
from genemine_core.ui.widgets import show_figure, show_table
from genemine_core.validation.matching import pasted_names

_FIRST_ROWS = 50
"""More would slow each move of the threshold."""
_MOST_ROWS = 10_000
_OFFERED_GENES = 200
_number, _text = st.column_config.NumberColumn, st.column_config.TextColumn
COLUMNS: dict[str, Any] = {
    "row": None,
    "rank": _number("Rank", pinned=True),
    "gene": _text("Gene", pinned=True),
    "symbol": _text("Symbol", pinned=True),
    "standing": _text("Standing"),
    "selected": st.column_config.CheckboxColumn("Listed"),
    "q_value": _number("q-value", format="%.2g", help="The lowest false discovery rate at which the gene is listed."),
    "relevance": _number("Relevance", format="%.3f", help="The share of trees that use the gene: Li's FV."),
    "mutual_information": _number("Bits", format="%.2f", help="Mutual information with the class."),
    "stand_in": _text("Repeats", help="A better-ranked gene that says the same."),
    "log2_fold_change": _number("log2 fold", format="%+.2f", help="The log2 fold change: 1 is twice as high."),
    "difference": _number("Difference", format="%+.4g"),
    "changed_in": _text("In class", help="The class that stands out, which the fold change is about."),
    "direction": _text("Direction"),
    "up_in": _text("Highest in"),
    "found_by": _text("Found by", help="The methods that would list the gene alone."),
    "stability": _number("Stability", format="percent", help="How often it stays near the top with samples left out."),
    "link": st.column_config.LinkColumn("NCBI", display_text="Open"),
}


def show_views(analysis: Analysis, genes: GeneList) -> None:
    views: dict[str, Callable[[Analysis, GeneList], None] | None] = {
        "List": _list,
        "One gene": _one_gene,
        "Heatmap": _heatmap,
        "Methods": _agreement if len(genes.found_by) > 1 else None,
        "Processes": lambda analysis, _: enrichment_section(analysis),
        "Copy or paste": _copy_or_paste,
        "As published": _as_published if genes.result.forest else None,
    }
    offered = {label: view for label, view in views.items() if view}
    if workspace().kept.get("gene_view") not in offered:
        workspace().kept.pop("gene_view", None)
    # Tabs would add a fifth to each move of the threshold.
    choice = remembered("gene_view", "List")
    chosen = st.segmented_control("View", list(offered), required=True, label_visibility="collapsed", **choice)
    offered[chosen or "List"](analysis, genes)


def _list(analysis: Analysis, genes: GeneList) -> None:
    study, result = analysis.study, genes.result
    shown = [figures.volcano(study, genes)] if genes.evidence else []
    if result.forest:
        shown.append(ensemble.relevance_bars(study, genes))
        shown += [] if genes.evidence else [ensemble.relevance_null(genes)]
    elif result.information is not None:
        first = genes.ranking[: ensemble.SHOWN_BARS]
        shown.append(information_bars(study, result.rows[first], result.information[first], genes.selected[first]))
    for column, figure in zip(st.columns(len(shown), gap="medium"), shown, strict=True):
        with column:
            show_figure(figure)

    positions = _searched(analysis, genes)
    if positions is None:
        is_plain = len(genes.positions) == genes.passed
        positions = genes.ranking[: max(genes.passed, _FIRST_ROWS)] if is_plain else genes.positions
    most = _MOST_ROWS if workspace().kept.get("whole_list") else _FIRST_ROWS
    columns = tables.gene_columns(study, genes, positions[:most])
    names = zip(columns["gene"], columns.get("symbol") or [""] * len(columns["gene"]), strict=True)
    view = pd.DataFrame({"rank": columns["rank"]} | columns | {"link": [ncbi_link(*name) for name in names]})
    show_table(tables.gene_table(study, genes), view=view, most_rows=most, column_config=COLUMNS)
    if len(positions) > _FIRST_ROWS:
        st.toggle(f"Show more than the first {_FIRST_ROWS}", **remembered("whole_list", False))


def _searched(analysis: Analysis, genes: GeneList) -> np.ndarray | None:
    text = st.text_input(
        "Search all genes",
        placeholder="Search all genes by id, symbol or description",
        icon=":material/search:",
        label_visibility="collapsed",
        **remembered("gene_search", ""),
    )
    if not text or not text.strip():
        return None
    found = tables.search(analysis.study, genes, text)
    if not len(found):
        st.caption(f"No analysed gene matches {md(text)}. Paste it under Copy or paste, to see if it was set aside.")
    return found


def _one_gene(analysis: Analysis, genes: GeneList) -> None:
    study, result = analysis.study, genes.result
    left, right = st.columns([3, 2], gap="large")
    with right:
        found = _searched(analysis, genes)
        offered = (genes.ranking if found is None else found)[:_OFFERED_GENES]
        by_name = dict(zip(picked(study.gene_names, result.rows[offered]), offered.tolist(), strict=True))
        if not by_name:
            return
        position = by_name[st.selectbox("Gene, best first", list(by_name))]
        row = int(result.rows[position])
        st.markdown(md(words.gene_sentence(study, genes, position)))
        if result.evidence and not genes.parametric:
            st.dataframe(
                tables.method_table(genes, position).replace({"method": words.METHOD_NAMES}),
                hide_index=True,
                column_config={"method": "Method", "score": _number("Score", format="%.1f"), **COLUMNS},
            )
    with left:
        show_figure(figures.gene_by_class(analysis, row))
    _export_with(chosen_row=row)


def _export_with(**choices: int) -> None:
    """The export draws what the user chose here."""
    sections = workspace().sections
    sections["genes"] = partial(sections.get("genes", section), **choices)


def _heatmap(analysis: Analysis, genes: GeneList) -> None:
    if len(genes.rows) < 2:
        st.info("A heatmap needs two listed genes. Cut the list by Top N to see the first.", icon=":material/info:")
        return
    choice = remembered("heatmap_genes", heatmap.SHOWN_GENES)
    count = st.slider("Most genes to show", 5, heatmap.MOST_GENES, step=5, width=420, **choice)
    _export_with(heatmap_genes=count)
    show_figure(heatmap.gene_heatmap(analysis, genes.rows[:count]))


def _agreement(_: Analysis, genes: GeneList) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        if len(genes.rows):
            show_figure(figures.method_agreement(genes))
        else:
            st.info("No gene is listed, so there is nothing to agree on.", icon=":material/info:")
    notes = "\n".join(f"- **{words.METHOD_NAMES[method]}:** {note}." for method, note in words.METHOD_NOTES.items())
    right.markdown(f"The list weighs five kinds of evidence about a gene.\n{notes}")


def _copy_or_paste(analysis: Analysis, genes: GeneList) -> None:
    study = analysis.study
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Copy the list**")
        by_symbol = bool(study.symbols) and st.toggle("As symbols", value=True)
        listed = tables.list_text(study, genes, symbols=by_symbol)
        if listed:
            st.code(listed, language=None, height=180)
        else:
            st.caption("The list is empty.")
    with right:
        hint = "Ids or symbols, on lines or between commas"
        text = st.text_area("**Paste your own genes**", placeholder=hint, height=190, **remembered("pasted_genes", ""))
    if names := pasted_names(study, text or ""):
        show_table(tables.standings_table(analysis, genes, names), column_config=COLUMNS)


def _as_published(analysis: Analysis, genes: GeneList) -> None:
    study, forest = analysis.study, genes.result.forest
    assert forest is not None
    st.caption("Li's own views. To cut the list as the paper does, choose Li's β above.")
    left, right = st.columns(2, gap="medium")
    with left:
        show_figure(ensemble.relevance_bars(study, genes))
    with right:
        show_figure(ensemble.relevance_null(genes))
    if forest.best_trees:
        place = st.radio("Best trees", range(1, len(forest.best_trees) + 1), horizontal=True)
        show_figure(ensemble.tree_figure(study, genes.result.class_names, forest, place - 1))
    else:
        st.info("No tree does better than chance on its test samples.", icon=":material/info:")
    scores = {"chi_square": "χ²", "accuracy": "Acc", "precision": "pP", "recall": "dP"}
    headers: dict[str, Any] = {name: _number(label, format="%.2f") for name, label in scores.items()}
    headers |= {"tree": "Tree", "beats_chance": "Beats chance", "genes": "Genes"}
    show_table(tables.tree_table(study, forest, adjusted=genes.result.adjusted), column_config=headers)
