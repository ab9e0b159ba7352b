"""From the scores of pairs, and of pairs under a null, to q-values for a whole search."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from genemine_core.selection.significance import false_discovery_rates

MOST_PAIRS = 5000
"""A search keeps this many of its best pairs."""
_CHANCE_PAIRS_AT_FLOOR = 50


@dataclass(frozen=True, eq=False)
class Candidates:
    """The best pairs of one search, best first, as positions among the searched genes."""

    genes: np.ndarray
    """Pairs × 2."""
    scores: np.ndarray
    information: np.ndarray
    """Pairs × 3, in bits: what the first gene says about the class, the second, and both together."""
    q_values: np.ndarray


def lowest_score(genes: int, class_count: int) -> float:
    """The χ² that some fifty pairs would reach by chance. Lower scores cannot be told from it, and are dropped."""
    pairs = genes * (genes - 1) / 2
    return float(chdtri(class_count - 1, min(_CHANCE_PAIRS_AT_FLOOR / pairs, 0.1)))


def best_hits(hits: np.ndarray, count: int = MOST_PAIRS) -> np.ndarray:
    """The rows with the highest scores, best first. A hit is a row of (draw, gene, gene, score)."""
    if len(hits) > count:
        hits = hits[hits[:, 3] >= np.partition(hits[:, 3], -count)[-count]]
    return hits[np.argsort(-hits[:, 3], kind="stable")[:count]]


def best_of_all(parts: Iterable[np.ndarray], count: int = MOST_PAIRS) -> np.ndarray:
    best = np.empty((0, 4))
    for part in parts:
        best = best_hits(np.vstack([best, part]), count)
    return best


def reaching(scores: np.ndarray, null: np.ndarray) -> np.ndarray:
    """How many null scores reach each score. Rounding must not decide a tie."""
    return len(null) - np.searchsorted(np.sort(null), scores * (1 - 1e-6))


def draws_reaching(scores: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """The draws in which some pair reaches the best score."""
    return np.unique(hits[hits[:, 3] >= scores[0] * (1 - 1e-6), 0])


def q_values(scores: np.ndarray, expected: np.ndarray, beaten: int, shuffles: int) -> np.ndarray:
    """The false discovery rate of the best list that holds each pair, for scores in falling order.

    `expected` counts the chance pairs at each score, and `beaten` the shuffles that reach the best one. Chance pairs
    come in clumps, as genes are correlated, so no q-value is below the exact p-value of the best pair.
    """
    return np.maximum(false_discovery_rates(scores, expected), (beaten + 1) / (shuffles + 1))
