"""Mutual information between a gene, cut into off and on, and the class (Guo, Lyu and Lok 2006)."""

from dataclasses import dataclass

import numpy as np

from genemine_core.compiling import kernel
from genemine_core.runner import check_cancelled
from genemine_core.selection.ranks import sample_order
from genemine_core.selection.trees.lanes import count_bits

# Entropies are summed as whole numbers, so that equal tables of counts give equal scores.
_ONE_BIT = 2**32
_GENES_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Cuts:
    information: np.ndarray
    """I(gene; class) in bits."""
    cuts: np.ndarray
    """A gene is on above its cut. A constant gene is never on."""


def best_cuts(values: np.ndarray, classes: np.ndarray) -> Cuts:
    """For each row of genes × samples values, the cut that maximises I(G;C)/H(G,C)."""
    information, cuts = np.empty(len(values)), np.empty(len(values))
    for start in range(0, len(values), _GENES_AT_ONCE):
        part = slice(start, start + _GENES_AT_ONCE)
        order, rises = sample_order(values[part])
        bits, off = _search(order, rises, classes[None])
        neighbours = np.take_along_axis(order, np.minimum(off.T + np.array([-1, 0]), len(classes) - 1), axis=1)
        below, above = np.take_along_axis(values[part], neighbours, axis=1).T
        middle = below / 2 + above / 2
        information[part], cuts[part] = bits[0], np.where(middle < above, middle, below)
    return Cuts(information, cuts)


def information_under(values: np.ndarray, labellings: np.ndarray) -> np.ndarray:
    """I(G;C) at the best cut, as labellings × genes."""
    return _search(*sample_order(values), labellings)[0]


def _search(order: np.ndarray, rises: np.ndarray, labellings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shape = len(labellings), len(order)
    bits, off = np.empty(shape), np.empty(shape, dtype=np.intp)
    counts = np.empty((2, int(labellings.max()) + 1), dtype=np.uint32)
    labellings = np.array(labellings, dtype=np.uint8, order="C")
    _try_every_cut(order.astype(np.uint32), rises, labellings, _n_log_n(order.shape[1]), counts, bits, off)
    return bits, off


def _n_log_n(most: int) -> np.ndarray:
    n = np.arange(most + 2)
    return np.round(n * np.log2(np.maximum(n, 1)) * _ONE_BIT).astype(np.int64)


@kernel
def _try_every_cut(
    order: np.ndarray,
    rises: np.ndarray,
    labellings: np.ndarray,
    n_log_n: np.ndarray,
    counts: np.ndarray,
    bits: np.ndarray,
    off: np.ndarray,
) -> None:
    samples = order.shape[1]
    sizes, left, one = counts[0], counts[1], np.uint32(1)
    for labelling in range(len(labellings)):
        classes = labellings[labelling]
        for k in range(len(sizes)):
            sizes[k] = 0
        for k in classes:
            sizes[k] += one
        class_cells = 0
        for size in sizes:
            class_cells += n_log_n[size]
        for gene in range(len(order)):
            for k in range(len(left)):
                left[k] = 0
            cells, best_shared, best_joint, best_off = class_cells, -1.0, 1.0, samples
            for i in range(samples - 1):
                k = classes[order[gene, i]]
                moved, staying = left[k], np.uint32(sizes[k] - left[k] - one)
                left[k] = moved + one
                cells += n_log_n[moved + one] - n_log_n[moved] + n_log_n[staying] - n_log_n[staying + one]
                margins = class_cells + n_log_n[np.uint32(i + 1)] + n_log_n[np.uint32(samples - 1 - i)]
                shared, joint = float(n_log_n[samples] + cells - margins), float(n_log_n[samples] - cells)
                if rises[gene, i] & (shared * best_joint > best_shared * joint):
                    best_shared, best_joint, best_off = shared, joint, i + 1
            bits[labelling, gene], off[labelling, gene] = max(best_shared, 0.0) / (samples * _ONE_BIT), best_off


def stand_ins(is_on: np.ndarray, ranking: np.ndarray, cutoff: float, enough: int = 0) -> np.ndarray:
    """Go down a ranking of genes, and keep each that is not redundant with a kept one. `is_on` is genes × samples.

    Two genes are redundant where I/H of their on/off states reaches `cutoff`. Returns, for each place in the
    ranking, the gene that stands in for it: itself if kept. With `enough`, it stops soon after that many are kept.
    """
    samples = is_on.shape[1]
    words = -(-samples // 64)
    states = np.zeros((len(ranking), words * 8), dtype=np.uint8)
    on_counts, kept, owners = np.empty((3, len(ranking)), dtype=np.int64)
    kept_count = stop = 0
    while stop < len(ranking) and not 0 < enough <= kept_count:
        check_cancelled()
        start, stop = stop, min(stop + _GENES_AT_ONCE // 4, len(ranking))
        on = is_on[ranking[start:stop]]
        states[start:stop, : -(-samples // 8)], on_counts[start:stop] = np.packbits(on, axis=1), on.sum(axis=1)
        table = _n_log_n(samples)[:-1]
        kept_count = _match(states.view(np.int64), on_counts, table, cutoff, start, stop, kept, kept_count, owners)
    return ranking[owners[:stop]]


@kernel
def _match(
    states: np.ndarray,
    on_counts: np.ndarray,
    n_log_n: np.ndarray,
    cutoff: float,
    start: int,
    stop: int,
    kept: np.ndarray,
    kept_count: int,
    owners: np.ndarray,
) -> int:
    n = len(n_log_n) - 1
    entropies = n_log_n[n] - n_log_n - n_log_n[::-1]
    for gene in range(start, stop):
        owners[gene], on = gene, on_counts[gene]
        for other in kept[:kept_count]:
            other_on = on_counts[other]
            own, others = entropies[on], entropies[other_on]
            if min(own, others) < cutoff * max(own, others):
                continue  # I is at most the lower entropy, and H at least the higher.
            both = 0
            for word in range(states.shape[1]):
                both += count_bits(states[gene, word] & states[other, word])
            cells = n_log_n[both] + n_log_n[on - both] + n_log_n[other_on - both] + n_log_n[n - on - other_on + both]
            joint = n_log_n[n] - cells
            if own + others - joint >= cutoff * joint:
                owners[gene] = other
                break
        if owners[gene] == gene:
            kept[kept_count] = gene
            kept_count += 1
    return kept_count
