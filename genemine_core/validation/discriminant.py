"""The headline procedure: rank genes, keep the best few, and fit a regularised linear discriminant.

It has no setting that is tuned to a study. docs/accuracy.md says how it was chosen.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from genemine_core.preparing import Design
from genemine_core.preparing.design import indicators, orthonormal
from genemine_core.settings.accuracy import MOST_PANEL_GENES
from genemine_core.validation.folds import batch_weights

_ROWS_AT_ONCE = 2048
_PRIOR_DEGREES = 4
_GENES_FOR_A_LEVEL = 200
_NOISE_T = 2.5
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Ranking:
    """The best genes, in the order in which they join a panel."""

    positions: np.ndarray
    pivots: np.ndarray
    """NaN, or for a gene that is high in some samples of a class and low in others, the value that it strays from."""
    strengths: np.ndarray
    """The highest |t| of all genes, in falling order, with one entry more than there are positions."""


@dataclass(frozen=True, eq=False)
class Discriminant:
    """A linear classifier. Arrays have an entry a gene."""

    pivots: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    """Values are held within the training range, so that one wild value cannot decide a call."""
    centres: np.ndarray
    """Midway between the classes: a gene that stands here favours none."""
    spreads: np.ndarray
    weights: np.ndarray
    """Genes × classes."""
    intercepts: np.ndarray

    def scores(self, values: np.ndarray) -> np.ndarray:
        """Samples × classes, from prepared genes × samples values. The highest is the call. NaN abstains."""
        features = np.clip(_features(values, self.pivots).T, self.lows, self.highs)
        return np.nan_to_num((features - self.centres) / self.spreads) @ self.weights + self.intercepts

    @property
    def shares(self) -> np.ndarray:
        """How much of the classifier rests on each gene."""
        sizes = np.ptp(self.weights, axis=1) + _TINY
        return sizes / sizes.sum()


def rank_by_moderated_t(values: np.ndarray, design: Design) -> Ranking:
    """Rank genes by a moderated t of each class against the others. Classes take turns to name their best gene."""
    parts = [values[start : start + _ROWS_AT_ONCE] for start in range(0, len(values), _ROWS_AT_ONCE)]
    medians = [np.sort(part, axis=1)[:, (part.shape[1] - 1) // 2 : part.shape[1] // 2 + 1].mean(1) for part in parts]
    covariates = indicators(design.batches)[:, 1:]
    level = _sample_levels(values) if len(values) >= _GENES_FOR_A_LEVEL else np.zeros(values.shape[1])
    straight, _ = _moderated_t(parts, design, np.column_stack([covariates, level]))
    distances = (np.abs(part - median[:, None]) for part, median in zip(parts, medians, strict=True))
    bent, degrees = _moderated_t(distances, design, covariates)

    # A gene's distance from its median replaces its value only on evidence that would survive Bonferroni.
    tests = len(values) * (1 if design.class_count == 2 else design.class_count)
    strays = bent.max(axis=1) > np.maximum(-stdtrit(degrees, 0.025 / tests), 2 * straight.max(axis=1))
    strengths = np.where(strays[:, None], bent, straight).round(9)
    turns = np.argsort(-strengths, axis=0, kind="stable")[:MOST_PANEL_GENES]
    turns = np.take_along_axis(turns, np.argsort(-np.take_along_axis(strengths, turns, 0), 1, kind="stable"), 1).ravel()
    positions = turns[np.sort(np.unique(turns, return_index=True)[1])][:MOST_PANEL_GENES]
    best = np.append(np.sort(strengths.max(axis=1))[::-1], 0.0)[: len(positions) + 1]
    return Ranking(positions, np.where(strays, np.concatenate(medians), np.nan)[positions], best)


def fit_discriminant(values: np.ndarray, design: Design, ranking: Ranking) -> Discriminant:
    """Fit on the values of the ranking's first genes. Classes count equally, and so do subjects."""
    size = len(values)
    features = _features(values, ranking.pivots[:size]).T
    members = indicators(design.classes, design.class_count)
    members *= (batch_weights(design) / np.bincount(design.units)[design.units])[:, None]
    members /= members.sum(axis=0)
    weights = members.mean(axis=1)

    centres = weights @ features
    spreads = np.sqrt(weights @ (features - centres) ** 2)
    spreads[spreads < _TINY] = 1.0
    standard = (features - centres) / spreads
    means = members.T @ standard
    residuals = standard - means[design.classes]
    # The weaker a gene's evidence, the harder it is shrunk, so that the last genes of a panel add little noise.
    trust = np.maximum(ranking.strengths[:size] - min(ranking.strengths[size], _NOISE_T), 1e-3)
    slopes = np.linalg.solve((residuals.T * weights) @ residuals + np.diag(trust.mean() / trust), means.T)
    intercepts = -0.5 * (means.T * slopes).sum(axis=0)
    return Discriminant(
        ranking.pivots[:size], features.min(axis=0), features.max(axis=0), centres, spreads, slopes, intercepts
    )


def _features(values: np.ndarray, pivots: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(pivots)[:, None], values, np.abs(values - pivots[:, None]))


def _sample_levels(values: np.ndarray) -> np.ndarray:
    """How high each sample lies over most genes, as when more RNA was loaded."""
    some = values[:: max(1, len(values) // _ROWS_AT_ONCE)]
    centred = some - some.mean(axis=1, keepdims=True)
    return np.median(centred / np.maximum(centred.std(axis=1, keepdims=True), _TINY), axis=0)


def _moderated_t(parts: Iterable[np.ndarray], design: Design, covariates: np.ndarray) -> tuple[np.ndarray, int]:
    """Genes × classes |t|, and its degrees of freedom. A subject's samples of one class count as one.

    Pairs are not removed: a new patient's sample is called on its own, with no partner to subtract.
    """
    count, averaging = design.class_count, design.unit_means
    model = averaging.T @ np.column_stack([indicators(design.classes, count), covariates])
    contrasts = ((np.eye(count) * count - 1) / (count - 1)) @ np.linalg.pinv(model)[:count]
    contrasts /= np.linalg.norm(contrasts, axis=1, keepdims=True)
    basis = orthonormal(model)
    degrees = len(model) - basis.shape[1]
    effects, squares = [], []
    for part in parts:
        units = part if len(model) == part.shape[1] else part @ averaging
        residuals = units - (units @ basis) @ basis.T
        effects.append(units @ contrasts.T)
        squares.append(np.einsum("ij,ij->i", residuals, residuals))
    sums = np.concatenate(squares)
    variances = (sums + _PRIOR_DEGREES * np.median(sums) / max(degrees, 1)) / (degrees + _PRIOR_DEGREES)
    return np.abs(np.concatenate(effects)) / np.sqrt(np.maximum(variances, _TINY))[:, None], max(degrees, 1)
