"""Switches: two genes agree in one class and disagree, or part ways, in another.

Each gene is cut at its median within each class, so no shift or spread of its own can reach the score: a χ² for
whether the share of samples in which the two genes disagree differs between classes.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from scipy.special import entr

from genemine_core.compiling import kernel
from genemine_core.runner import Runner, check_cancelled
from genemine_core.selection.pairs.significance import (
    MOST_PAIRS,
    Candidates,
    best_hits,
    best_of_all,
    draws_reaching,
    lowest_score,
    q_values,
    reaching,
)

_BITS = 32
_PAIRS_A_TASK = 20_000_000
_PAIRS_A_BAND = 500_000
# Genes that nearly always agree would otherwise score on a few samples of a small class.
_LEAST_VARIANCE = 3 / 16


def find_switches(values: np.ndarray, labellings: np.ndarray, runner: Runner) -> Candidates:
    """Score every pair of rows. `labellings` has the true classes first, and then their shuffles."""
    count, classes, shuffles = len(values), labellings[0], labellings[1:]
    order = np.argsort(values, axis=1).astype(np.uint16)
    observing, shuffling = runner.split(1, 50)
    shared = _upper_halves(order, classes), np.bincount(classes), lowest_score(count, int(classes.max()) + 1)
    best = best_of_all(observing.map(_observe, shared, _bands(count), "Searching for switches"), 4 * MOST_PAIRS)

    # Two markers that share a signal in one class also change their agreement, but they have no synergy.
    # So a pair scores no more than its synergy, as a χ².
    high = values > np.median(values, axis=1, keepdims=True)
    synergy = _information(high, best[:, 1:3].astype(np.intp), classes) @ np.array([-1, -1, 1])
    best[:, 3] = np.minimum(best[:, 3], 2 * np.log(2) * len(classes) * synergy)
    best = best_hits(best[best[:, 3] >= shared[2]])
    pairs, found = best[:, 1:3].astype(np.intp), best[:, 3]
    if not len(best):
        return Candidates(pairs, found, np.empty((0, 3)), found)

    chunks = np.array_split(shuffles, min(len(shuffles), 1 + len(shuffles) * count * count // (2 * _PAIRS_A_TASK)))
    reached, beaten = np.zeros(len(best)), 0
    for counts, draws in shuffling.map(_count_chance, (order, found), chunks, "Testing switches against chance"):
        reached += counts
        beaten += draws
    q = q_values(found, reached / len(shuffles), beaten, len(shuffles))
    return Candidates(pairs, found, _information(high, pairs, classes), q)


def _bands(count: int) -> list[tuple[int, int]]:
    rows = max(1, _PAIRS_A_BAND // count)
    return [(start, min(start + rows, count)) for start in range(0, count, rows)]


def _observe(shared: tuple[np.ndarray, np.ndarray, float], band: tuple[int, int]) -> np.ndarray:
    return best_hits(_scan(*shared, *band), 4 * MOST_PAIRS)


def _count_chance(shared: tuple[np.ndarray, np.ndarray], shuffles: np.ndarray) -> tuple[np.ndarray, int]:
    """How many pairs reach each found score under these shuffles, and how many shuffles reach the best."""
    order, found = shared
    reached, beaten = np.zeros(len(found)), 0
    for classes in shuffles:
        check_cancelled()
        hits = _scan(_upper_halves(order, classes), np.bincount(classes), found[-1] * (1 - 1e-6), 0, len(order))
        reached += reaching(found, hits[:, 3])
        beaten += len(draws_reaching(found, hits))
    return reached, beaten


def _information(high: np.ndarray, pairs: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Bits about the class in each gene's being high or low, and in the four states of the two."""
    states = 2 * high[pairs[:, 0]].astype(np.uint8) + high[pairs[:, 1]]
    members = [states[:, classes == label] for label in range(classes.max() + 1)]
    counts = np.array([[np.count_nonzero(part == state, axis=1) for state in range(4)] for part in members])
    shares = counts.T.reshape(len(pairs), 2, 2, len(members)) / len(classes)

    def mutual(table: np.ndarray) -> np.ndarray:
        margins = entr(table.sum(axis=1)).sum(axis=1) + entr(table.sum(axis=2)).sum(axis=1)
        return np.maximum(margins - entr(table).sum(axis=(1, 2)), 0) / np.log(2)

    tables = shares.sum(axis=2), shares.sum(axis=1), shares.reshape(len(pairs), 4, len(members))
    return np.column_stack([mutual(table) for table in tables])


@kernel
def _upper_halves(order: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Words × genes: a bit for each unit above the median of its class. Each class fills words of its own."""
    sizes = np.bincount(classes)
    words = (sizes + _BITS - 1) // _BITS
    free = (np.cumsum(words) - words) * _BITS
    slots = np.empty(len(classes), dtype=np.uint32)
    for unit, label in enumerate(classes):
        slots[unit] = free[label]
        free[label] += 1
    masks = np.zeros((words.sum(), len(order)), dtype=np.uint32)
    seen = np.empty_like(sizes)
    for gene in range(len(order)):
        seen[:] = 0
        for unit in order[gene]:
            label = classes[unit]
            masks[slots[unit] // _BITS, gene] |= (2 * seen[label] >= sizes[label]) << (slots[unit] % _BITS)
            seen[label] += 1
    return masks


def _count_differing(_context: Any, _first: Any, _second: Any) -> Any:
    """The population count of an exclusive or, in one instruction where the processor has it."""

    def build(_context: Any, builder: Any, _signature: Any, words: Any) -> Any:
        return builder.ctpop(builder.xor(*words))

    return types.int32(types.uint32, types.uint32), build


_differing_bits: Any = intrinsic(_count_differing)


@kernel
def _scan(masks: np.ndarray, sizes: np.ndarray, floor: float, start: int, stop: int) -> np.ndarray:
    """The hits of a band of genes with all later ones. Each loop runs along the later genes, so that it vectorises."""
    count = masks.shape[1]
    differing = np.zeros(count, dtype=np.int32)
    total, squares = np.zeros(count, dtype=np.float32), np.zeros(count, dtype=np.float32)
    scores = np.empty(count, dtype=np.float32)
    per_unit, lowest = np.float32(1 / sizes.sum()), np.float32(floor)
    hits = [(0.0, 0.0, 0.0) for _ in range(0)]
    for a in range(start, stop):
        word = 0
        for size in sizes:
            for _ in range((size - 1) // _BITS):
                mine, others = masks[word, a], masks[word, a + 1 :]
                for b in range(len(others)):
                    differing[b] += _differing_bits(mine, others[b])
                word += 1
            mine, others, weight = masks[word, a], masks[word, a + 1 :], np.float32(1 / size)
            for b in range(len(others)):
                in_class = np.float32(np.int32(differing[b] + _differing_bits(mine, others[b])))
                differing[b] = 0
                total[b] += in_class
                squares[b] += in_class * in_class * weight
            word += 1
        any_passed = False
        for b in range(count - a - 1):
            share = total[b] * per_unit
            scores[b] = (squares[b] - total[b] * share) / max(share - share * share, np.float32(_LEAST_VARIANCE))
            any_passed |= scores[b] >= lowest
            total[b] = squares[b] = 0
        if any_passed:
            for b in range(count - a - 1):
                if scores[b] >= lowest:
                    hits.append((float(a), float(a + 1 + b), np.float64(scores[b])))
    table = np.zeros((len(hits), 4))
    for row, hit in enumerate(hits):
        table[row, 1], table[row, 2], table[row, 3] = hit
    return table
