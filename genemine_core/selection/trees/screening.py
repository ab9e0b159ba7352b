"""Each gene's best gain in a sorted tile, nearly: in float32 or, coarser and twice as fast, in 16 bits.

With m samples, N_k of class k, and l_k of those among the n lowest, the gain of a cut is proportional to
Σ D_k² / (n·(m − n)), where D_k = m·l_k − n·N_k.
"""

from typing import NamedTuple

import numpy as np

from genemine_core.compiling import inner
from genemine_core.selection.trees.lanes import higher, load, spread, store, where, width_of

_LARGEST = 2**15 - 1


class Precision(NamedTuple):
    """Working memory in one type of number."""

    squares: np.ndarray
    inverse: np.ndarray
    """1/(n·(m − n)) for each cut."""


@inner
def set_inverses(size: int, scale: float, precision: Precision) -> None:
    for i in range(size - 1):
        precision.inverse[i] = np.float32(scale) / np.float32((i + 1) * (size - i - 1))


@inner
def coarse_scales(size: int) -> tuple[int, int]:
    """The largest factors for D and for the inverses that fit 16 bits. The first is 0 if the node is too large."""
    return 4 * _LARGEST // size**2, _LARGEST * (size - 1)


@inner
def coarse_floor(floor: float, size: int, class_count: int) -> int:
    """The least that a gain of `floor` shows as in 16 bits, or 0 where rounding leaves too little to judge by."""
    unit, scale = coarse_scales(size)
    # Each square, each inverse and their product are rounded down, by less than 1.
    scaled, slack = floor * unit**2 * scale / 2**32, class_count / 2 + 2
    return int(scaled - slack) if scaled > 3 * slack else 0


@inner
def screen(
    ordered: np.ndarray, size: int, counts: np.ndarray, class_mask: int, unit: int, no_cut: int, precision: Precision
) -> np.ndarray:
    """Each gene's best gain with D multiplied by `unit`, or `no_cut` where it has none."""
    squares, inverse = precision
    width = width_of(ordered)
    present = last = 0
    for k in range(len(counts)):
        if counts[k]:
            present, last = present + 1, k

    def all_lanes(value: int) -> np.ndarray:
        return spread(value, squares, ordered)

    # With two classes the two D are opposites, and one will do.
    several = present > 2
    summed = False
    for k in range(last if several else 0):
        if counts[k]:
            gap, rise, fall = all_lanes(0), all_lanes(unit * (size - counts[k])), all_lanes(unit * -counts[k])
            for i in range(size - 1):
                gap = gap + where((load(ordered, i * width, ordered) & class_mask) == k, rise, fall)
                store(squares, i * width, load(squares, i * width, ordered) + gap * gap if summed else gap * gap)
            summed = True
    gap, rise, fall = all_lanes(0), all_lanes(unit * (size - counts[last])), all_lanes(unit * -counts[last])
    best = all_lanes(no_cut)
    for i in range(size - 1):
        key = load(ordered, i * width, ordered)
        gap = gap + where((key & class_mask) == last, rise, fall)
        total = load(squares, i * width, ordered) + gap * gap if several else gap * gap
        distinct = (key | class_mask) < load(ordered, (i + 1) * width, ordered)
        best = where(distinct, higher(best, total * inverse[i]), best)
    return best
