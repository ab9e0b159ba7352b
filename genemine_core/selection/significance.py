"""From scores under shuffled labels to error rates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genemine_core.compiling import kernel

_KNOTS = 200
_PADDED_KNOTS = 256
_TAIL_POINTS = 100


@dataclass(frozen=True, eq=False)
class Evidence:
    """One method's verdict on each gene."""

    score: np.ndarray
    """Higher is stronger."""
    by_chance: np.ndarray
    """How many genes of the whole study would score as high if none were related to the class."""
    q_value: np.ndarray
    family_wise: np.ndarray
    """The chance that any gene would score as high."""

    @cached_property
    def ranking(self) -> np.ndarray:
        return np.argsort(-self.score, kind="stable")


class NullTally:
    """Counts shuffled scores against the true ones as they come, so that none need be kept."""

    def __init__(self, observed: np.ndarray) -> None:
        self._observed = observed
        self._order = np.argsort(observed)
        # A shuffle that repeats the true grouping must count as a tie, whatever its rounding.
        self._levels = (observed - 1e-5 * np.abs(observed))[self._order]
        self._reaching = np.zeros(len(observed), dtype=np.int64)
        self._maxima: list[np.ndarray] = []

    def add(self, shuffled: np.ndarray) -> None:
        """Count permutations × genes scores."""
        self._reaching[self._order] += shuffled.size - np.searchsorted(np.sort(shuffled, axis=None), self._levels)
        self._maxima.append(shuffled.max(axis=1))

    def evidence(self) -> Evidence:
        maxima = np.sort(np.concatenate(self._maxima))
        count, beaten = len(maxima), np.empty(len(self._observed))
        beaten[self._order] = count - np.searchsorted(maxima, self._levels)
        by_chance = (self._reaching + 1) / count
        # Genes move together, so pooling cannot show a result to be rarer than one in all the labellings tried.
        q_values = np.maximum(false_discovery_rates(self._observed, by_chance), 1 / (count + 1))
        return Evidence(self._observed.astype(np.float64), by_chance, q_values, (beaten + 1) / (count + 1))


def parametric_evidence(score: np.ndarray, p_values: np.ndarray) -> Evidence:
    """Benjamini and Hochberg's q-values, and Holm's family-wise ones."""
    order, by_chance = np.argsort(-score, kind="stable"), p_values * len(p_values)
    family_wise = np.empty(len(score))
    family_wise[order] = np.maximum.accumulate(p_values[order] * np.arange(len(score), 0, -1))
    return Evidence(score, by_chance, false_discovery_rates(score, by_chance), np.minimum(family_wise, 1))


def false_discovery_rates(score: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
    """For each gene, the lowest share of chance findings in any list that holds it."""
    order = np.argsort(score)
    listed = len(score) - np.searchsorted(score[order], score[order])
    rates = np.empty(len(score))
    rates[order] = np.minimum.accumulate(np.minimum(by_chance[order] / listed, 1))
    return rates


class Surprise:
    """Turns one method's score into −log p, from a sample of its null, with an exponential tail beyond the sample.

    It only puts methods on one scale. Error rates come from counting, so they do not rest on the tail's shape.
    """

    def __init__(self, null: np.ndarray) -> None:
        null = np.sort(null, axis=None).astype(np.float64)
        tail = max(1, min(_TAIL_POINTS, len(null) // 10))
        self._scores = np.unique(null[-np.geomspace(tail, len(null), _KNOTS).round().astype(int)])
        self._surprises = -np.log(1 - np.searchsorted(null, self._scores) / len(null))
        # A score with few levels can pile up at its highest. The slope of the bulk then stands in for the tail's.
        bulk = (self._scores[-1] - np.median(null)) / max(self._surprises[-1], 1)
        self._scale = max(float(np.mean(null[-tail:]) - self._scores[-1]), bulk / 2, 1e-12)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        knots = np.r_[self._scores, np.full(_PADDED_KNOTS - len(self._scores), np.inf)]
        slopes = np.r_[np.diff(self._surprises) / np.diff(self._scores), 1 / self._scale]
        surprises = np.empty(scores.shape, dtype=np.float32)
        _interpolate(scores.ravel(), knots, self._surprises, slopes, surprises.ravel())
        return surprises


@kernel
def _interpolate(at: np.ndarray, knots: np.ndarray, heights: np.ndarray, slopes: np.ndarray, out: np.ndarray) -> None:
    """As np.interp, but rising past the last knot, and with a search that has no branch to mispredict."""
    for i in range(len(at)):
        below, step = np.uint32(0), np.uint32(_PADDED_KNOTS // 2)
        while step:
            below += np.uint32(step * (knots[below + step] <= at[i]))
            step >>= np.uint32(1)
        out[i] = heights[below] + slopes[below] * max(at[i] - knots[below], 0)
