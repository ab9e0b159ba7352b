"""Accuracy in words and tables, and the signature that goes with it."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from genemine_core.analysis import Analysis, Stage
from genemine_core.reporting.parts import Table
from genemine_core.reporting.phrases import counted
from genemine_core.study import some_of
from genemine_core.validation import names
from genemine_core.validation.accuracy import AccuracyResult
from genemine_core.validation.folds import Folds
from genemine_core.validation.headline import Headline
from genemine_core.validation.matching import rows_named
from genemine_core.validation.signature import Signature, describe_panel, train_signature
from genemine_core.validation.signature_file import signature_json

MEASURE_LABELS = {
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy (Acc)",
    "precision": "Precision (pP)",
    "recall": "Sensitivity (dP)",
    "auc": "AUC",
}
OUT_OF_DATE = (
    "The table of classifiers is out of date: its gene list was cut at an earlier threshold. "
    "The headline and the signature do not depend on the threshold."
)
_OFTEN = 0.5


def headline_summary(headline: Headline) -> str:
    low, high = headline.interval
    panel = f"a panel of {counted(headline.genes_at())}"
    figure = (
        f"{headline.balanced_accuracy:.0%} (95% interval {low:.0%} to {high:.0%}), "
        f"where guessing gives {headline.folds.chance:.0%}"
    )
    if headline.beats_chance:
        return f"On samples that it has not seen, {panel} reaches a balanced accuracy of {figure}."
    return f"New samples are not classified clearly better than by chance: the balanced accuracy is {figure}."


def folds_text(folds: Folds) -> str:
    repeated = "" if folds.repeats == 1 else f", repeated {folds.repeats} times"
    return f"{folds.parts}-fold cross-validation{repeated}"


def baseline_text(folds: Folds) -> str:
    sizes = np.bincount(folds.classes)
    commonest = folds.class_names[sizes.argmax()]
    return f"Always calling '{commonest}' would be right for {sizes.max() / sizes.sum():.0%} of the samples."


def design_notes(folds: Folds) -> list[str]:
    """What subjects and batches changed."""
    notes = []
    if folds.subjects.max() + 1 < len(folds.samples):
        notes.append("A subject's samples were never split between training and test.")
    if (folds.weights != 1).any():
        notes.append("Samples were weighted so that telling batches apart earns nothing.")
    return notes


def size_summary(headline: Headline) -> str:
    if not headline.beats_chance:
        return "The headline does not clearly beat chance, so no panel can be recommended."
    size = headline.smallest_size()
    return (
        f"The smallest panel within one standard error of the best has {counted(headline.genes_at(size))}, "
        f"and reaches {headline.at(size).balanced_accuracy:.0%}."
    )


def optimism_summary(nested: AccuracyResult, optimistic: AccuracyResult) -> str:
    honest, hopeful = nested.headline.balanced_accuracy, optimistic.headline.balanced_accuracy
    largest = optimism_gaps(nested, optimistic).sort_values("gap").iloc[-1]
    return (
        f"With genes chosen on all samples, as in the papers, the headline would read {hopeful:.0%} in place of "
        f"{honest:.0%}. The widest gap is {100 * largest['gap']:.0f} points, for '{largest['gene_set']}'."
    )


def optimism_gaps(nested: AccuracyResult, optimistic: AccuracyResult) -> pd.DataFrame:
    """Each gene set's balanced accuracy under both protocols, as the mean over its classifiers."""
    means = {
        result.protocol: pd.Series(
            [result.performance(*cell).balanced_accuracy for cell in result.cells],
            [gene_set for gene_set, _ in result.cells],
        )
        .groupby(level=0, sort=False)
        .mean()
        for result in (nested, optimistic)
    }
    gaps = pd.DataFrame(means).drop(names.BASELINE[0]).rename_axis("gene_set").reset_index()
    return gaps.assign(gap=gaps["optimistic"] - gaps["nested"])


def measured(analysis: Analysis) -> dict[Stage, AccuracyResult]:
    """The nested result and then the optimistic one, as far as they are computed."""
    return {stage: result for stage, result in analysis.results.items() if stage in ("accuracy", "optimistic")}


def stale_stages(analysis: Analysis) -> list[Stage]:
    return [stage for stage, result in measured(analysis).items() if result.threshold != analysis.settings.threshold]


def positive_text(analysis: Analysis) -> str:
    classes, positive = analysis.design.class_names, analysis.settings.accuracy.positive
    if positive is None and len(classes) > 2:
        return "Precision, sensitivity and AUC are means over the classes."
    return f"Precision, sensitivity and AUC take '{positive or classes[1]}' as positive."


def gene_set_notes(analysis: Analysis, result: AccuracyResult) -> list[str]:
    """What a reader must know about single rows of the table."""
    notes = []
    empty = {name: int((tested.sizes == 0).sum()) for name, tested in result.gene_sets.items()}
    if folds := ", ".join(f"'{name}' in {count}" for name, count in empty.items() if count):
        notes.append(
            f"Where a fold gave no gene, the call is the commonest class: {folds} of "
            f"{len(result.folds.training)} folds."
        )
    if names.OWN_GENES in result.gene_sets:
        notes.append("If your own genes were picked with a look at this study, their row is optimistic.")
        if unknown := rows_named(analysis.study, analysis.settings.accuracy.own_genes)[1]:
            notes.append(f"The study lacks {len(unknown):,} of your genes: {some_of(unknown, 10)}.")
    return notes


def accuracy_table(analysis: Analysis) -> Table:
    positive, results = analysis.settings.accuracy.positive, measured(analysis).values()
    return Table(
        "accuracy",
        "Each classifier on each gene set",
        lambda: pd.concat([result.table(positive) for result in results], ignore_index=True),
        f"{positive_text(analysis)} SD is over folds. The best cell of a table flatters: report the headline.",
    )


def misclassified_table(headline: Headline) -> Table:
    samples = headline.at().by_sample()
    return Table(
        "misclassified",
        "Samples that are called wrongly in most of their tests",
        samples[samples["share_wrong"] > _OFTEN],
        "Check their labels and tissue. Leaving them out for this reason alone would inflate the accuracy.",
    )


@dataclass(frozen=True, eq=False)
class FrozenPanel:
    signature: Signature
    table: Table

    @cached_property
    def json(self) -> str:
        return signature_json(self.signature)


_panels: WeakKeyDictionary[Headline, dict[int, FrozenPanel]] = WeakKeyDictionary()


def frozen_panel(analysis: Analysis, headline: Headline) -> FrozenPanel:
    """The signature at the settings' size. It is kept with the headline, as pages ask for it on every click."""
    size, known = analysis.settings.accuracy.signature_genes, _panels.setdefault(headline, {})
    if size not in known:
        signature = train_signature(analysis.prepared, analysis.design, headline, size)
        table = Table(
            "signature_genes",
            "The signature's genes, with substitutes",
            describe_panel(signature, analysis.prepared, headline, size),
            "A substitute is a gene outside the panel that correlates with it at 0.7 or more, in case a primer fails.",
        )
        known[size] = FrozenPanel(signature, table)
    return known[size]
