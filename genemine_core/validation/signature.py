"""A signature: the headline procedure, fitted on a whole study and frozen with all that a new cohort needs."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from genemine_core import __version__
from genemine_core.preparing import Design, Prepared
from genemine_core.preparing.design import indicators
from genemine_core.preparing.transform import Transform
from genemine_core.settings.accuracy import HEADLINE_GENES
from genemine_core.validation.discriminant import Discriminant, fit_discriminant, rank_by_moderated_t
from genemine_core.validation.headline import Headline
from genemine_core.validation.landmarks import Landmarks, pick_landmarks
from genemine_core.validation.matching import GeneKeys
from genemine_core.validation.measures import Performance

_SUBSTITUTES = 3
_LEAST_CORRELATION = 0.7
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Training:
    """The study that a signature was learned from."""

    study: str
    class_names: tuple[str, ...]
    """The reference class is first."""
    class_sizes: tuple[int, ...]
    against_rest: bool
    """Whether the first class stands for everything but the second."""
    samples: tuple[str, ...]
    subjects: tuple[str, ...]
    balanced_accuracy: float
    """Nested, for a panel of this size."""
    interval: tuple[float, ...]
    genemine: str


@dataclass(frozen=True, eq=False)
class Signature:
    training: Training
    genes: GeneKeys
    """The panel, then the landmarks, then any other genes that normalisation needs."""
    transform: Transform
    discriminant: Discriminant
    sharpness: float
    """Turns scores into probabilities. It is fitted on held-out samples."""
    landmarks: Landmarks

    @property
    def size(self) -> int:
        """The number of genes in the panel."""
        return len(self.discriminant.weights)

    @property
    def panel(self) -> tuple[str, ...]:
        """The panel's gene ids, best first."""
        return self.genes.ids[: self.size]

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Samples × classes, with all classes taken as equally likely beforehand."""
        return softmax(self.sharpness * scores, axis=1)

    def fold_changes(self, class_means: np.ndarray) -> np.ndarray:
        """Log2 fold changes against the reference, from classes × genes means on the signature's scale."""
        if self.transform.scale == "raw":
            class_means = np.log2(np.where(class_means > 0, class_means, np.nan))
        return class_means[1:] - class_means[0]


def train_signature(prepared: Prepared, design: Design, headline: Headline, size: int = HEADLINE_GENES) -> Signature:
    """Fit on all samples what `headline` measured on held-out ones."""
    study, tested = prepared.study, headline.at(size)
    ranking = rank_by_moderated_t(prepared.tested, design)
    panel = ranking.positions[:size]
    watched = np.concatenate([panel, pick_landmarks(prepared.values, panel)])
    transform, needed = prepared.transform.restricted(watched)
    subjects = study.column(study.subject_column)
    training = Training(
        study.name,
        design.class_names,
        tuple(study.class_sizes.values()),
        len(study.compared) == 1,
        design.samples,
        tuple(sorted({subjects[column] for column in prepared.columns} - {""})),
        tested.balanced_accuracy,
        tested.interval,
        __version__,
    )
    return Signature(
        training,
        GeneKeys.of(study, prepared.rows[needed]),
        replace(transform, fill=np.empty(0)),
        fit_discriminant(prepared.values[panel], design, ranking),
        _sharpness(tested),
        Landmarks.of(prepared.values[watched], design.classes),
    )


def describe_panel(signature: Signature, prepared: Prepared, headline: Headline, size: int) -> pd.DataFrame:
    """The panel's genes, with how often the folds chose each, and what could be measured in its place."""
    study, names = prepared.study, np.array(signature.training.class_names)
    rows = signature.genes.rows[: signature.size]
    means = signature.landmarks.class_means[:, : signature.size]
    strays = ~np.isnan(signature.discriminant.pivots)
    favoured = names[signature.discriminant.weights.argmax(axis=1)]
    table = pd.DataFrame(
        {
            "gene": [study.gene_names[row] for row in rows],
            "id": signature.panel,
            "row": rows + 1,
            "pattern": np.where(strays, "high or low in " + favoured, "high in " + names[means.argmax(axis=0)]),
            "share_of_folds": headline.times_chosen(rows, size),
            "share_of_weight": signature.discriminant.shares,
            "substitutes": _substitutes(prepared, prepared.positions(rows)),
        }
    )
    if study.descriptions:
        table["description"] = [study.descriptions[row] for row in rows]
    return table


def _substitutes(prepared: Prepared, panel: np.ndarray) -> list[str]:
    """For each panel gene, the genes outside the panel that follow it most closely."""
    values, names = prepared.values, prepared.study.gene_names
    wanted = _unit_rows(values[panel])
    starts = range(0, len(values), _ROWS_AT_ONCE)
    correlations = np.hstack([wanted @ _unit_rows(values[start : start + _ROWS_AT_ONCE]).T for start in starts])
    correlations[:, panel] = 0
    return [
        "; ".join(
            f"{names[prepared.rows[other]]} (r = {row[other]:.2f})"
            for other in sorted(np.flatnonzero(row >= _LEAST_CORRELATION), key=row.item, reverse=True)[:_SUBSTITUTES]
        )
        for row in correlations
    ]


def _unit_rows(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)


def _sharpness(tested: Performance) -> float:
    """The factor on the scores that makes held-out samples most likely.

    As in Platt's scaling, the targets stop short of 0 and 1, so a small study never claims certainty.
    """
    folds, scores = tested.folds, tested.scores.astype(np.float64)
    truth, sizes = folds.classes[folds.tested], np.bincount(folds.classes)
    targets = (indicators(truth) * sizes[truth, None] + 1) / (sizes[truth, None] + len(sizes))
    weights = folds.weights[folds.tested] / sizes[truth]
    low, high = 0.0, 100.0
    for _ in range(40):
        middle = (low + high) / 2
        slope = weights @ ((softmax(middle * scores, axis=1) - targets) * scores).sum(axis=1)
        low, high = (low, middle) if slope > 0 else (middle, high)
    return low
