"""Partners: two genes move together within classes, and the class lies in the gap between them.

With r their correlation over all samples and w that within classes, two normal genes say ½·log((1 − r²)/(1 − w²))
more together than apart. That is zero or less in two ways, and each has its null: the genes are unrelated to the
class (shuffle the labels), or unrelated to each other (uncouple them: flip, for random subjects, the sign of one
gene's departure from its class mean). Flips keep each gene's effect and spread, and leave an outlier in its sample.
"""

from dataclasses import dataclass

import numpy as np

from genemine_core.compiling import kernel
from genemine_core.preparing.design import indicators, orthonormal
from genemine_core.runner import Runner, check_cancelled
from genemine_core.selection.pairs.significance import (
    Candidates,
    best_hits,
    best_of_all,
    draws_reaching,
    lowest_score,
    q_values,
    reaching,
)
from genemine_core.selection.pairs.values import residuals

UNCOUPLINGS = 39
"""Each needs all correlations anew. With this many, chance beats them all in 1 of 40 studies: the partners' 2.5%."""
_TILE = 512
_DRAWS_AT_ONCE = 50
# Keeps two copies of one probe, whose gap is rounding error, from scoring.
_RIDGE = 1e-3


@dataclass(frozen=True, eq=False)
class _Search:
    genes: np.ndarray
    """Genes × units: each of length one, with nothing left of the nuisance."""
    axes: np.ndarray
    """Labellings × (classes − 1) × units, the true one first: orthonormal directions that tell classes apart."""
    model: np.ndarray
    """Orthonormal columns that span the nuisance and the true classes."""
    flips: np.ndarray
    """Uncouplings × units: 1 or −1, the same for all units of a subject."""
    freedom: int


def find_partners(
    scores: np.ndarray, nuisance: np.ndarray, labellings: np.ndarray, flips: np.ndarray, runner: Runner
) -> Candidates:
    """Score every pair of rows. `labellings` has the true classes first, and then their shuffles."""
    search = _set_up(scores, orthonormal(nuisance), labellings, flips)
    starts = range(0, len(scores), _TILE)
    tiles = [(first, second) for first in starts for second in starts if first <= second]
    observing, shuffling = runner.split(1, 50)
    floor = lowest_score(len(scores), search.axes.shape[1] + 1)
    best = best_of_all(observing.map(_observe, (search, floor), tiles, "Searching for partners"))
    pairs, found = best[:, 1:3].astype(np.intp), best[:, 3]
    if not len(best):
        return Candidates(pairs, found, np.empty((0, 3)), found)
    expected, beaten = np.zeros(len(best)), set()
    for counts, draws in shuffling.map(_count_chance, (search, found), tiles, "Testing partners against chance"):
        expected += counts
        beaten.update(draws)
    q = q_values(found, expected, len(beaten), len(labellings) - 1)
    return Candidates(pairs, found, _information(search, pairs), q)


def _set_up(scores: np.ndarray, nuisance: np.ndarray, labellings: np.ndarray, flips: np.ndarray) -> _Search:
    contrasts = np.stack([residuals(indicators(labels)[:, 1:].T, nuisance) for labels in labellings])
    _, lengths, axes = np.linalg.svd(contrasts, full_matrices=False)
    axes *= lengths[..., None] > 1e-8  # A shuffle can coincide with a batch, and then says nothing.
    model = np.hstack([nuisance, axes[0].T])
    genes = _unit_length(residuals(scores, nuisance))
    genes, axes, model, flips = (array.astype(np.float32) for array in (genes, axes, model, flips))
    return _Search(genes, axes, model, flips, len(model) - model.shape[1])


def _unit_length(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-12)[:, None]


def _effects(genes: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Labellings × classes × genes: each gene's place on the axes, and last 1 / its length within classes."""
    places = (axes.reshape(-1, axes.shape[2]) @ genes.T).reshape(*axes.shape[:2], -1)
    within = np.maximum(1 - np.square(places).sum(axis=1, keepdims=True), _RIDGE)
    return np.concatenate([places, 1 / np.sqrt(within)], axis=1)


def _sides(search: _Search, tile: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    return search.genes[tile[0] : tile[0] + _TILE], search.genes[tile[1] : tile[1] + _TILE]


def _observe(shared: tuple[_Search, float], tile: tuple[int, int]) -> np.ndarray:
    search, floor = shared
    first, second = _sides(search, tile)
    effects = _effects(first, search.axes[:1]), _effects(second, search.axes[:1])
    hits = _scan(first @ second.T, *effects, tile[0] == tile[1], search.freedom, floor)
    return best_hits(hits) + np.array([0, *tile, 0])


def _count_chance(shared: tuple[_Search, np.ndarray], tile: tuple[int, int]) -> tuple[np.ndarray, list[float]]:
    """The tile's mean number of chance pairs at each found score, and the shuffles that reach the best."""
    search, found = shared
    first, second = _sides(search, tile)
    rules = tile[0] == tile[1], search.freedom, found[-1] * (1 - 1e-6)
    expected, beaten = np.zeros(len(found)), []

    correlations, shuffles = first @ second.T, search.axes[1:]
    for start in range(0, len(shuffles), _DRAWS_AT_ONCE):
        check_cancelled()
        axes = shuffles[start : start + _DRAWS_AT_ONCE]
        hits = _scan(correlations, _effects(first, axes), _effects(second, axes), *rules)
        expected += reaching(found, hits[:, 3]) / len(shuffles)
        beaten += list(start + draws_reaching(found, hits))

    effects = _effects(first, search.axes[:1]), _effects(second, search.axes[:1])
    within = residuals(first, search.model)
    between, lengths = first - within, 1 / effects[0][0, -1, :, None]
    uncoupled_scores = []
    for signs in search.flips:
        check_cancelled()
        uncoupled = between + lengths * _unit_length(residuals(within * signs, search.model))
        uncoupled_scores.append(_scan(np.matmul(uncoupled, second.T, out=correlations), *effects, *rules)[:, 3])
    return expected + reaching(found, np.concatenate(uncoupled_scores)) / len(search.flips), beaten


def _information(search: _Search, pairs: np.ndarray) -> np.ndarray:
    genes = search.genes[pairs].astype(np.float64)
    within = residuals(genes, search.model)
    total, left = genes @ genes.transpose(0, 2, 1), within @ within.transpose(0, 2, 1)
    unexplained = np.column_stack([left[:, 0, 0], left[:, 1, 1], np.linalg.det(left) / np.linalg.det(total)])
    return -np.log2(np.clip(unexplained, 1e-12, 1)) / 2


@kernel
def _scan(
    correlations: np.ndarray, first: np.ndarray, second: np.ndarray, diagonal: bool, freedom: int, floor: float
) -> np.ndarray:
    """The hits of a tile under each labelling. A row is screened without logs, and scored only where it has a hit."""
    ratio = np.float32(np.exp(floor / freedom) * (1 - 1e-5))
    whole = np.float32(1 + _RIDGE)
    last = first.shape[1] - 1
    buffer = np.empty(correlations.shape[1], dtype=np.float32)
    passed = np.empty(correlations.shape[1], dtype=np.int32)
    hits = [(0.0, 0.0, 0.0, 0.0) for _ in range(0)]
    for draw in range(len(first)):
        for a in range(len(correlations)):
            start = a + 1 if diagonal else 0
            total = correlations[a, start:]
            left = total
            for axis in range(1, last):
                place, places = first[draw, axis, a], second[draw, axis, start:]
                for b in range(len(total)):
                    buffer[b] = total[b] - place * places[b] if axis == 1 else buffer[b] - place * places[b]
                left = buffer
            place, places = first[draw, 0, a], second[draw, 0, start:]
            scale, scales = first[draw, last, a], second[draw, last, start:]
            any_passed = np.int32(0)
            for b in range(len(total)):
                within = (left[b] - place * places[b]) * scale * scales[b]
                passed[b] = whole - total[b] * total[b] > ratio * (whole - within * within)
                any_passed |= passed[b]
            if not any_passed:
                continue
            for b in range(len(total)):
                if passed[b]:
                    score = _score(total[b], first[draw, :, a], second[draw, :, start + b], freedom)
                    if score >= floor:
                        hits.append((float(draw), float(a), float(start + b), score))
    table = np.empty((len(hits), 4))
    for row, hit in enumerate(hits):
        table[row, 0], table[row, 1], table[row, 2], table[row, 3] = hit
    return table


@kernel
def _score(total: float, first: np.ndarray, second: np.ndarray, freedom: int) -> float:
    """The synergy as a χ², less what the weaker gene says alone: two markers must do more than add up a little better.

    It is capped by how far the genes' gap outdoes their sum in telling classes apart. That holds back strong markers
    that share their signal, whose synergy is estimated loosely.
    """
    between = own = 0.0
    for axis in range(len(first) - 1):
        between += first[axis] * second[axis]
        own += (first[axis] * first[-1]) ** 2 + (second[axis] * second[-1]) ** 2
    scale = first[-1] * second[-1]
    within = min(max((total - between) * scale, -1.0), 1.0)
    synergy = freedom * np.log((1 + _RIDGE - total * total) / (1 + _RIDGE - within * within))
    shared = 2 * between * scale * np.sign(within)
    in_gap = np.sqrt(np.log1p(max(own - shared, 0.0) / (2 * (1 - abs(within)) + _RIDGE)))
    in_sum = np.sqrt(np.log1p(max(own + shared, 0.0) / (2 * (1 + abs(within)))))
    weaker = 2 * freedom * np.log(min(first[-1], second[-1]))
    return min(synergy - weaker, freedom * max(in_gap - in_sum, 0.0) ** 2)
