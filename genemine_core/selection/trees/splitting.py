"""Finds a node's best Gini split over all the genes of a panel, exactly.

Vectors screen every gene. The few that may be the best are then compared in whole numbers, so that ties are true ties.
"""

from typing import Any, NamedTuple

import numpy as np

from genemine_core.compiling import inner
from genemine_core.selection.trees.lanes import (
    bits,
    count_bits,
    higher,
    highest,
    item,
    load,
    lower,
    spread,
    store,
    width_of,
)
from genemine_core.selection.trees.rivals import Apart, find_rivals, rival_gain, set_apart, trace_edge
from genemine_core.selection.trees.screening import Precision, coarse_floor, coarse_scales, screen, set_inverses
from genemine_core.selection.trees.sorting import GROUP, groups_for, plan_merges, sort_tile

# Several times the worst rounding error of the screen, with the most classes that a study may have.
_TOLERANCE = 1e-5
# Up to this node size, unequal gains differ by more than the tolerance, so all that pass the screen are tied.
_SMALL_NODE = 10


class Scratch(NamedTuple):
    """Working memory for one thread."""

    members: np.ndarray
    """The node's samples, grouped by class and padded to whole groups. A bootstrap lists a sample repeatedly."""
    tags: np.ndarray
    """Each member's class."""
    merges: np.ndarray
    ordered: np.ndarray
    fine: Precision
    coarse: Precision
    apart: Apart
    gains: np.ndarray
    passed: np.ndarray
    """A word a tile, with a bit for each gene that may be the best."""
    left: np.ndarray
    tied: np.ndarray
    """The place and cut of each gene that is level with the best so far."""


@inner
def best_split(
    tiles: np.ndarray, size: int, counts: np.ndarray, class_mask: int, draw: float, scratch: Scratch
) -> tuple[int, int]:
    """Return the best gene's place in the panel and the highest key that goes left, or (-1, 0) if nothing varies.

    `draw`, from 0 to 1, picks among tied genes: 0 picks the first. `scratch` holds the node's members and tags.
    """
    members, tags, ordered, passed = scratch.members, scratch.tags, scratch.ordered, scratch.passed
    width = width_of(tiles)
    groups = groups_for(size)
    for i in range(size, groups * GROUP):
        members[i] = tiles.shape[1] - 1
    merges = scratch.merges[: plan_merges(0, groups, scratch.merges)]

    sorted_tile, first = -1, counts[tags[0]]
    two_classes = first + counts[tags[size - 1]] == size
    all_tied = two_classes and len(tiles) > 1 and _mark_perfect(tiles, size, first, scratch)
    if not all_tied:
        floor, sorted_tile = _screen_all(tiles, size, counts, class_mask, two_classes, merges, scratch)
        if floor < 0:
            return -1, 0
        for tile in range(len(tiles)):
            passed[tile] = bits(load(scratch.gains, tile * width, tiles) >= floor)
        all_tied = size <= _SMALL_NODE
    if all_tied:
        _keep_one(passed, draw)

    tied, ties, best_above, best_below = scratch.tied, 0, -1, 1
    for tile in range(len(tiles)):
        word = passed[tile]
        if word != 0 and tile != sorted_tile:
            sort_tile(tiles[tile], members, tags, groups, merges, ordered)
            sorted_tile = tile
        while word != 0:
            lane, word = _take_lowest(word)
            above, below, cut = _exact_best(ordered, lane, size, counts, class_mask, scratch.left)
            lead = above * best_below - best_above * below
            if lead > 0:
                ties, best_above, best_below = 0, above, below
            if lead >= 0:
                tied[ties, 0], tied[ties, 1] = tile * width + lane, cut
                ties += 1
    chosen = int(draw * ties)
    return tied[chosen, 0], tied[chosen, 1]


@inner
def _mark_perfect(tiles: np.ndarray, size: int, first: int, scratch: Scratch) -> bool:
    """In a node of two classes, mark the genes that part them wholly, and say if any does. It needs no sorting."""
    members, width = scratch.members, width_of(tiles)
    orders = 1.0
    for i in range(min(first, size - first)):
        orders *= (size - i) / (i + 1)
        if orders > 32 * len(tiles) * width:
            return False  # Too unlikely to be worth a look.
    found = 0
    for tile in range(len(tiles)):
        start = tile * tiles.shape[1]
        low = high = load(tiles, (start + members[0]) * width, tiles)
        for i in range(1, first):
            ranks = load(tiles, (start + item(members, i)) * width, tiles)
            low, high = lower(low, ranks), higher(high, ranks)
        other_low = other_high = load(tiles, (start + members[first]) * width, tiles)
        for i in range(first + 1, size):
            ranks = load(tiles, (start + item(members, i)) * width, tiles)
            other_low, other_high = lower(other_low, ranks), higher(other_high, ranks)
        scratch.passed[tile] = bits((high < other_low) | (other_high < low))
        found |= scratch.passed[tile]
    return found != 0


@inner
def _screen_all(
    tiles: np.ndarray,
    size: int,
    counts: np.ndarray,
    class_mask: int,
    two_classes: bool,
    merges: np.ndarray,
    scratch: Scratch,
) -> tuple[float, int]:
    """Fill `scratch.gains`. Return the gain that the best gene reaches at least, and the tile that lies sorted.

    The best gain so far rules most tiles out before they reach the floats.
    """
    members, ordered, apart, first = scratch.members, scratch.ordered, scratch.apart, counts[scratch.tags[0]]
    set_inverses(size, 1, scratch.fine)
    (unit, scale), apart_groups, apart_merges = coarse_scales(size), 0, 0
    if len(tiles) > 1 and two_classes:
        apart_groups, apart_merges = set_apart(members, size, first, tiles.shape[1] - 1, apart)
    elif len(tiles) > 1:
        set_inverses(size, scale, scratch.coarse)
    gains, floor, corners, least, sorted_tile = scratch.gains, -0.5, 0, 0, -1
    for tile in range(len(tiles)):
        start, best, sorted_tile = tile * width_of(tiles), -1.0, -1
        store(gains, start, spread(-1, gains, tiles))
        if corners:
            rivals = find_rivals(tiles[tile], apart, apart_groups, apart_merges, corners, ordered)
            while rivals:
                lane, rivals = _take_lowest(rivals)
                gains[tile, lane] = rival_gain(ordered[:, lane], size, first, scratch.fine.inverse)
                best = max(best, gains[tile, lane])
        else:
            sort_tile(tiles[tile], members, scratch.tags, groups_for(size), merges, ordered)
            sorted_tile = tile
            if not least or bits(screen(ordered, size, counts, class_mask, unit, 0, scratch.coarse) >= least):
                store(gains, start, screen(ordered, size, counts, class_mask, 1, -1, scratch.fine))
                best = highest(load(gains, start, tiles))
        if best * (1 - _TOLERANCE) > floor:
            floor = best * (1 - _TOLERANCE)
            if not two_classes:
                least = coarse_floor(floor, size, len(counts))
            elif apart_groups and floor > 0:
                corners = trace_edge(floor, size, first, apart.edge)
    return floor, sorted_tile


@inner
def _take_lowest(word: int) -> tuple[int, int]:
    """The place of the lowest set bit, and the word without it."""
    return count_bits(~word & (word - 1)), word & (word - 1)


@inner
def _keep_one(passed: np.ndarray, draw: float) -> None:
    total = 0
    for word in passed:
        total += count_bits(word)
    skip = int(draw * total)
    for tile in range(len(passed)):
        word, marked = passed[tile], count_bits(passed[tile])
        passed[tile] = 0
        if 0 <= skip < marked:
            for _ in range(skip):
                word &= word - 1
            passed[tile] = word & -word
        skip -= marked


@inner
def _exact_best(
    ordered: np.ndarray, lane: int, size: int, counts: np.ndarray, class_mask: int, left: np.ndarray
) -> tuple[int, int, int]:
    """One gene's best cut, with Σ l_k²/n + Σ (N_k − l_k)²/(m − n) as a fraction. The lowest of equal cuts wins."""
    left_squares = right_squares = 0
    for k in range(len(counts)):
        left[k] = 0
        right_squares += counts[k] * counts[k]
    best_above, best_below, best_cut = -1, 1, 0
    for n in range(1, size):
        key: Any = np.int64(ordered[n - 1, lane])
        k = key & class_mask
        left_squares += 2 * left[k] + 1
        left[k] += 1
        right_squares -= 2 * (counts[k] - left[k]) + 1
        above, below = left_squares * (size - n) + right_squares * n, n * (size - n)
        if ((key | class_mask) < ordered[n, lane]) & (above * best_below > best_above * below):
            best_above, best_below, best_cut = above, below, key
    return best_above, best_below, best_cut
