"""The values that the pair search sees: a column a unit, as normal scores, free of batches and of sample level."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from genemine_core.preparing import Design
from genemine_core.preparing.design import indicators, orthonormal

_ROWS_AT_ONCE = 2048
_FEWEST_GENES_FOR_LEVEL = 200
_LEVEL_SHARE = 0.05
_FEWEST_CLIPPED = 5


@dataclass(frozen=True, eq=False)
class Layout:
    """A design as columns of a linear model, with a row a unit."""

    classes: np.ndarray
    batches: np.ndarray
    """Orthonormal columns that span the levels of batches."""
    blocks: np.ndarray
    """The same, with the levels of paired subjects."""

    @classmethod
    def of(cls, design: Design) -> "Layout":
        batches = design.unit_means.T @ indicators(design.batches)
        blocks = np.hstack([batches, indicators(design.blocks[design.unit_leaders])])
        return cls(design.classes[design.unit_leaders], orthonormal(batches), orthonormal(blocks))

    @property
    def is_paired(self) -> bool:
        return self.blocks.shape[1] > self.batches.shape[1]


def residuals(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """What is left of each row outside the span of orthonormal columns."""
    return values - (values @ basis) @ basis.T


def without(values: np.ndarray, nuisance: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Remove the effects of nuisance columns, fitted within classes so that each gene keeps its own effect.

    Plain centring would leave a marker with an imprint of the batches, and any two markers would then correlate.
    """
    centred = nuisance - nuisance.mean(axis=0)
    within = residuals(centred.T, orthonormal(indicators(classes)))
    if np.abs(within).max() < 1e-9:
        return values
    return values - (values @ np.linalg.pinv(within, rcond=1e-8)) @ centred.T


def most_variable(values: np.ndarray, used: np.ndarray, design: Design, layout: Layout, count: int) -> np.ndarray:
    """Positions of the genes that vary most apart from batches and subjects. The choice never sees the classes."""
    spread = np.empty(len(values))
    for start in range(0, len(values), _ROWS_AT_ONCE):
        part = used_unit_means(values[start : start + _ROWS_AT_ONCE], used, design)
        left = residuals(part, layout.blocks).std(axis=1)
        spread[start : start + _ROWS_AT_ONCE] = np.where(left > 1e-9 * np.abs(part).max(axis=1), left, 0)
    return np.sort(np.argsort(-spread, kind="stable")[: min(count, np.count_nonzero(spread))])


def used_unit_means(values: np.ndarray, used: np.ndarray, design: Design) -> np.ndarray:
    """Keep the used samples, which `design` describes, and average those of each unit."""
    values = values.compress(used, axis=1)
    return values if len(design.unit_leaders) == values.shape[1] else values @ design.unit_means


def untied(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Break ties at random, and spread out the values at a gene's floor, such as zero counts.

    Otherwise the order of samples, or whatever is subtracted later, would order the ties of all genes alike.
    """
    values = _levelled_limits(values)
    at_floor = values == values.min(axis=1, keepdims=True)
    at_floor &= at_floor.sum(axis=1, keepdims=True) > 1
    noise = np.abs(rng.standard_normal(values.shape)) * values.std(axis=1, keepdims=True)
    return values - noise * np.where(at_floor, 1, 1e-6)


def _levelled_limits(values: np.ndarray) -> np.ndarray:
    """Move values that were clipped at a sample's own floor or ceiling to their gene's lowest or highest.

    Normalising after clipping gives each sample its own limits, which all clipped genes would follow as partners.
    """
    for extreme in (np.min, np.max):
        clipped = values == extreme(values, axis=0)
        clipped &= clipped.sum(axis=0) >= _FEWEST_CLIPPED
        if clipped.any():
            values = np.where(clipped, extreme(values, axis=1, keepdims=True), values)
    return values


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Replace each gene's values by the normal quantiles of their ranks, which tames outliers and heavy tails."""
    count = values.shape[1]
    scores = np.empty(values.shape)
    np.put_along_axis(scores, np.argsort(values, axis=1), ndtri((np.arange(count) + 0.5) / count), axis=1)
    return scores


def common_level(scores: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each unit's mean over genes as one column, or no column where it explains little.

    On arrays that differ in brightness, every gene would otherwise be a partner of every marker.
    """
    level = scores.mean(axis=0)
    share = residuals(level, orthonormal(indicators(classes))).var()
    matters = len(scores) >= _FEWEST_GENES_FOR_LEVEL and share > _LEVEL_SHARE
    return level[:, None] if matters else np.empty((len(level), 0))
