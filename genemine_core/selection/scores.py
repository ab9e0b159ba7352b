"""Five kinds of evidence that a gene differs between classes, each scored under many labellings at once."""

import numpy as np

from genemine_core.preparing import Design
from genemine_core.runner import check_cancelled
from genemine_core.selection.information import information_under
from genemine_core.selection.means import ClassModel, VariancePrior, unit_values
from genemine_core.selection.resampling import training_weights
from genemine_core.selection.trees import Grower
from genemine_core.selection.workload import PANEL_SIZE

WEIGHTS = {"means": 0.7, "tail": 0.12, "ensemble": 0.07, "information": 0.06, "spread": 0.05}
"""Each kind's share of the error rate. Shifted means are the commonest case, and the hardest to spare power from."""

_DEPTH = 2
"""Enough for a gene that goes both ways. Deeper splits of a panel tree add time and noise."""
_FOLDS = 5
_TAIL_VARIANCE = 0.25
"""Added to a tail's own variance, so that a gene with one or two outliers cannot score like one with many."""


def score_genes(
    values: np.ndarray,
    design: Design,
    labellings: np.ndarray,
    prior: VariancePrior,
    turns: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return kinds × labellings × genes, in the order of WEIGHTS. Higher is stronger."""
    means, units = unit_values(values, design)
    model = ClassModel(design, labellings)
    unit_model = model if units is design else ClassModel(units, labellings[:, design.unit_leaders])
    # On this scale F's null has an exponential tail, as the others' have.
    df = min(unit_model.residual_df + prior.df, 1e4) + 1
    scores = {"means": df * np.log1p(prior.moderated_f(unit_model, means) * unit_model.class_df / df)}

    standard = _robust_z(values)
    tails = (np.clip(side * standard - 1, 0, 1.5) for side in (1, -1))
    scores["tail"] = np.maximum(*(_association(model, tail, _TAIL_VARIANCE) for tail in tails))
    scores["spread"] = _association(model, np.minimum(np.abs(standard), 2.5), 1e-3)
    scores["information"] = len(design.samples) * information_under(values, labellings)
    scores["ensemble"] = len(design.samples) * panel_credit(values, design, labellings, turns, rng)
    return np.array([scores[kind] for kind in WEIGHTS], dtype=np.float32)


def _robust_z(values: np.ndarray) -> np.ndarray:
    """Distances from the median, in a standard deviation that outliers cannot inflate."""
    centred = values - _medians(values)
    distances = np.abs(centred)
    # Where most samples tie, as zeros do, the median distance is 0 and the mean one takes over.
    typical = np.maximum(1.4826 * _medians(distances), 0.5 * distances.mean(axis=1, keepdims=True))
    deviation = np.sqrt(np.mean(np.minimum(distances, 1.5 * typical) ** 2, axis=1, keepdims=True)) / 0.882
    return centred / np.maximum(deviation, 1e-300)


def _medians(values: np.ndarray) -> np.ndarray:
    ordered, count = np.sort(values, axis=1), values.shape[1]
    return (ordered[:, (count - 1) // 2, None] + ordered[:, count // 2, None]) / 2


def _association(model: ClassModel, values: np.ndarray, added_variance: float) -> np.ndarray:
    return model.explained(values) / (model.total(values) / values.shape[1] + added_variance)


def panel_credit(
    values: np.ndarray, design: Design, labellings: np.ndarray, turns: int, rng: np.random.Generator
) -> np.ndarray:
    """Each gene's mean credit on test samples, in trees grown on small random panels, as labellings × genes.

    In a panel each gene gets its turn, where in a tree over all genes the best hide the rest. All labellings
    share the panels and the test samples.
    """
    genes, grower = len(values), Grower(values, design.class_count)
    size = min(PANEL_SIZE, max(1, genes // 4))
    folds = min(_FOLDS, int(design.subjects.max()) + 1)
    unlabelled = np.zeros(len(design.samples), dtype=np.intp)
    training = training_weights("kfold", unlabelled, design.subjects, max(folds, 2), -(-turns // folds), rng)[:turns]
    draws = [np.resize(rng.permutation(genes), (-(-genes // size), size)) for _ in training]
    credit, joined = np.zeros(len(labellings) * genes), np.zeros(genes)
    for weights, panels in zip(training, draws, strict=True):
        check_cancelled()
        if weights.any():
            grown = grower.grow(labellings, weights, rng, panels=panels, depth=_DEPTH)
            credit += np.bincount(grown.split_trees % len(labellings) * genes + grown.genes, grown.credits, len(credit))
        joined += np.bincount(panels.ravel(), minlength=genes)
    return credit.reshape(-1, genes) / joined
