"""What the accuracy means, in sentences."""

import numpy as np

from genemine_core.analysis import Analysis
from genemine_core.reporting.accuracy.protocols import optimism_gaps
from genemine_core.reporting.phrases import counted
from genemine_core.study import some_of
from genemine_core.validation import names
from genemine_core.validation.accuracy import AccuracyResult
from genemine_core.validation.folds import Folds
from genemine_core.validation.headline import Headline
from genemine_core.validation.matching import rows_named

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
