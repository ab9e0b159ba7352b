"""How well would the genes classify a new patient?"""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from genemine_core import ui
from genemine_core.analysis import Analysis
from genemine_core.reporting.accuracy import figures, protocols, tables, words
from genemine_core.reporting.accuracy.signature import frozen_panel
from genemine_core.reporting.quality.words import study_cautions
from genemine_core.settings.accuracy import HEADLINE_GENES
from genemine_core.ui.binding import bound, change_settings
from genemine_core.ui.headline import known_headline, start_accuracy
from genemine_core.validation import names
from genemine_core.validation.accuracy import AccuracyResult
from genemine_core.validation.folds import draw_folds
from genemine_core.validation.gene_sets import own_rows
from genemine_core.validation.headline import Headline
from genemine_core.validation.matching import pasted_names

share = partial(st.column_config.NumberColumn, format="percent", step=0.01)
PANEL_COLUMNS = {
    "gene": "Gene",
    "pattern": "Pattern",
    "share_of_folds": share("Chosen in", help="The share of folds whose panel held this gene."),
    "share_of_weight": share("Weight", help="How much of the classifier rests on this gene."),
    "substitutes": "Substitutes",
    "description": "Description",
}
SAMPLE_COLUMNS = {
    "sample": "Sample",
    "class": "Class",
    "mistaken_for": "Called as",
    "wrong": "Wrong calls",
    "tests": "Tests",
}


def choice(setting: str, shown: Any) -> dict[str, Any]:
    """Like `binding.setting`, for a widget that shows the value in force where the setting leaves it open."""
    return bound(setting, shown, lambda chosen: change_settings("accuracy", **{setting: chosen}))


def show_start(analysis: Analysis) -> None:
    folds = draw_folds(analysis.study, analysis.settings)
    ui.answer("How often would a new patient's sample be called rightly?")
    st.markdown(
        f"GeneMine hides some samples, chooses genes and trains on the rest, and then calls the hidden ones "
        f"({words.folds_text(folds)}). This also gives the smallest panel that will do, and a signature to apply "
        "to a second cohort."
    )
    st.button("Measure accuracy", type="primary", on_click=start_accuracy)


def show_headline(analysis: Analysis, headline: Headline) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        ui.show_figure(figures.tested_confusion(headline.at()))
    with right:
        ui.show_figure(figures.roc_figure(analysis.study, headline.at(), analysis.settings.accuracy.positive))
    table = tables.misclassified_table(headline)
    if table.frame.empty:
        st.markdown("No sample is called wrongly in most of its tests.")
    else:
        ui.show_table(table, view=table.frame[list(SAMPLE_COLUMNS)], column_config=SAMPLE_COLUMNS)


def show_panel(analysis: Analysis, headline: Headline) -> None:
    st.markdown(f"**{words.size_summary(headline)}**")
    size, sizes = analysis.settings.accuracy.signature_genes, headline.curve()["size"].tolist()
    size = min(size, sizes[-1])
    marks = {headline.smallest_size(): " (smallest that will do)"} if headline.beats_chance else {}
    marks[HEADLINE_GENES] = " (as the headline)"
    panel, tested = frozen_panel(analysis, headline), headline.at(size)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Genes in the signature",
            sizes,
            format_func=lambda it: f"{headline.genes_at(it)}{marks.get(it, '')}",
            width=240,
            help=f"At this size the balanced accuracy is {tested.balanced_accuracy:.0%}. The headline stays as it is.",
            **choice("signature_genes", size),
        )
        ui.download(
            "Signature file", "signature.json", lambda: panel.json, help="The panel with its frozen classifier."
        )
        st.page_link("pages/predict.py", label="Apply it to a second cohort", icon=":material/arrow_forward:")
    left, right = st.columns(2, gap="large")
    with left:
        ui.show_figure(figures.size_figure(headline))
    with right:
        ui.show_figure(figures.frequency_figure(analysis.study, headline, size))
    ui.show_table(panel.table, view=panel.table.frame.filter(PANEL_COLUMNS), column_config=PANEL_COLUMNS)


def show_classifiers(analysis: Analysis, result: AccuracyResult) -> None:
    positive, classes = analysis.settings.accuracy.positive, list(result.folds.class_names)
    with st.container(horizontal=True):
        labels = words.MEASURE_LABELS
        shown = st.selectbox("Measure", list(labels), format_func=labels.__getitem__, width=220)
        st.selectbox(
            "Positive class",
            classes if len(classes) == 2 else [None, *classes],
            format_func=lambda name: "Mean over classes" if name is None else name,
            placeholder="Mean over classes",
            width=220,
            help="The class that precision, sensitivity and AUC refer to.",
            **choice("positive", positive or (classes[1] if len(classes) == 2 else None)),
        )
    rows = result.table(positive)
    ui.show_figure(figures.table_figure(result, rows, shown))
    if notes := words.gene_set_notes(analysis, result):
        st.caption(ui.md(" ".join(notes)))
    ui.show_table(tables.accuracy_table(analysis), view=tables.with_deviations(rows))
    if st.toggle("Show the ROC curve and calls of one classifier"):
        left, right = st.columns(2, gap="large")
        tested = result.performance(
            left.selectbox("Gene set", list(result.gene_sets)), right.selectbox("Classifier", names.CLASSIFIERS)
        )
        with left:
            ui.show_figure(figures.tested_confusion(tested, "classifier_confusion_matrix"))
        with right:
            ui.show_figure(figures.roc_figure(analysis.study, tested, positive, "classifier_roc"))


def show_published(analysis: Analysis, nested: AccuracyResult) -> None:
    st.warning(
        "These figures are optimistic. The papers choose genes on all samples and then test on the same samples. "
        "Use them to compare with a paper, and never to report accuracy.",
        icon=":material/history_edu:",
    )
    if (optimistic := ui.stage_result("optimistic", auto=True)) is not None:
        st.markdown(f"**{words.optimism_summary(nested, optimistic)}**")
        ui.show_figure(figures.optimism_figure(nested, optimistic))
        show_classifiers(analysis, optimistic)


def show_settings(analysis: Analysis) -> None:
    chosen = analysis.settings.accuracy
    with st.expander("Your own genes, and settings"), st.form("accuracy_settings", border=False):
        pasted = st.text_area(
            "Your own genes, as one more row of the table",
            "\n".join(chosen.own_genes),
            placeholder="Ids or symbols, on separate lines or with commas between them",
        )
        columns = st.columns(4)
        numbers = {
            "folds": columns[0].number_input("Folds", 2, 20, chosen.folds),
            "repeats": columns[1].number_input("Repeats", 1, 100, chosen.repeats, placeholder="Automatic"),
            "neighbours": columns[2].number_input("Nearest neighbours", 1, 100, chosen.neighbours),
            "cost": columns[3].number_input(
                "Cost C of SVM and regression", 1e-4, 100.0, float(chosen.cost), format="%g"
            ),
        }
        if st.form_submit_button("Measure with these settings"):
            with ui.plain_errors():
                wanted: Any = {"own_genes": pasted_names(analysis.study, pasted), **numbers}
                settings = replace(analysis.settings, accuracy=replace(chosen, **wanted))
                own_rows(analysis.study, settings)  # Like the folds, it refuses before the result on show is replaced.
                draw_folds(analysis.study, settings)
                ui.workspace().set_settings(settings)
                start_accuracy()
                st.rerun()


def show_result(analysis: Analysis) -> None:
    top = st.container()
    result = ui.stage_result("accuracy")
    headline = known_headline(analysis)
    if headline is None:
        return
    with top:
        ui.answer(words.headline_summary(headline))
        st.caption(
            ("" if analysis.settings.genes.preset else "This is the figure to report. ")
            + "Balanced accuracy is the mean of each class's share of right calls. "
            + ui.md(" ".join([words.baseline_text(headline.folds), *words.design_notes(headline.folds)])),
            help=f"From {words.folds_text(headline.folds)}. Genes were chosen anew in each fold, by a procedure "
            "that is the same for every study.",
        )
        for caution in study_cautions(analysis):
            st.warning(ui.md(caution), icon=":material/warning:")
    if protocols.stale_stages(analysis):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(words.OUT_OF_DATE, icon=":material/update:")
            st.button("Measure again", type="primary", on_click=start_accuracy)
    calls, panel, classifiers, published = st.tabs(
        ["Calls", "Panel and signature", "Classifiers and gene sets", "As published"], key="view", on_change="rerun"
    )
    if calls.open:
        with calls:
            show_headline(analysis, headline)
    elif panel.open:
        with panel:
            show_panel(analysis, headline)
    elif result is None:
        (classifiers if classifiers.open else published).caption("This follows once the whole table is measured.")
    elif classifiers.open:
        with classifiers:
            show_classifiers(analysis, result)
    else:
        with published:
            show_published(analysis, result)


st.title("Accuracy")
current = ui.require_study()
ui.preset_label(current)
with ui.plain_errors():
    if current.has("accuracy") or ui.workspace().stage_job("accuracy"):
        show_result(current)
    else:
        show_start(current)
show_settings(current)
