"""In a node of two classes, finds the few genes of a tile that rival the best so far.

A cut with i of one class and j of the other on its left gains more as i rises or j falls, once i is above its
share. So a gene reaches a given gain only if, for some (i, j) on the edge of that region, its i-th lowest value in
the one class lies below its (j + 1)-th lowest in the other. That needs each class sorted, but no merging or floats.
"""

from typing import NamedTuple

import numpy as np

from genemine_core.compiling import inner
from genemine_core.selection.trees.lanes import bits, item, load, width_of
from genemine_core.selection.trees.sorting import GROUP, groups_for, plan_merges, sort_tile


class Apart(NamedTuple):
    """Working memory: the node with each class padded to whole groups, so that they sort apart."""

    members: np.ndarray
    merges: np.ndarray
    edge: np.ndarray
    """Pairs of sorted rows. A rival has the first below the second in one of them."""


@inner
def set_apart(members: np.ndarray, size: int, first: int, padding: int, apart: Apart) -> tuple[int, int]:
    """Lay out a node whose `first` members are of one class, and count its groups and merges."""
    groups = merges = 0
    for start, stop in ((0, first), (first, size)):
        own = groups_for(stop - start)
        for i in range(own * GROUP):
            apart.members[groups * GROUP + i] = members[start + i] if start + i < stop else padding
        merges += plan_merges(groups, own, apart.merges[merges:])
        groups += own
    return groups, merges


@inner
def trace_edge(floor: float, size: int, first: int, edge: np.ndarray) -> int:
    """List the corners of the cuts whose gain reaches `floor`, and count them."""
    count, second = 0, groups_for(first) * GROUP
    for row, ours, other_row, theirs in ((0, first, second, size - first), (second, size - first, 0, first)):
        j = 0
        for i in range(1, ours + 1):
            before = j
            while _reaches(floor, i * theirs - j * ours, i + j, size):
                j += 1
            edge[count, 0], edge[count, 1] = row + i - 1, other_row + j - 1
            count += j > before
    return count


@inner
def _reaches(floor: float, gap: int, left: int, size: int) -> bool:
    return (gap > 0) & (gap * gap >= floor * (left * (size - left)))


@inner
def find_rivals(tile: np.ndarray, apart: Apart, groups: int, merges: int, corners: int, ordered: np.ndarray) -> int:
    """A bit for each gene that reaches the edge. `ordered` is left with each class sorted."""
    sort_tile(tile, apart.members, None, groups, apart.merges[:merges], ordered)
    width, found = width_of(tile), 0
    for i in range(corners):
        low, high = item(apart.edge, 2 * i), item(apart.edge, 2 * i + 1)
        found |= bits(load(ordered, low * width, tile) < load(ordered, high * width, tile))
    return found


@inner
def rival_gain(keys: np.ndarray, size: int, first: int, inverse: np.ndarray) -> float:
    """One gene's best gain, by a walk along its two sorted classes."""
    second, past = groups_for(first) * GROUP, np.int64(2**32)
    best, i, ours, theirs = 0.0, 0, np.int64(keys[0]), np.int64(keys[second])
    for n in range(1, size):
        taken, i = min(ours, theirs), i + int(ours <= theirs)
        ours = np.int64(keys[i]) if i < first else past
        theirs = np.int64(keys[second + n - i]) if n - i < size - first else past
        best = max(best, (size * i - n * first) ** 2 * inverse[n - 1] * (taken < min(ours, theirs)))
    return best
