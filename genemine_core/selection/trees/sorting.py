"""Sorts a node's samples for a register's worth of genes at once, with Batcher's networks.

A network makes the same comparisons whatever the data, so every gene can take a lane. Samples move in groups
of eight that stay in registers: each group is sorted, and a second network then merges whole groups.
"""

from typing import Any

import numpy as np

from genemine_core.compiling import inner
from genemine_core.selection.trees.lanes import item, load, network, prefetch, store, width_of

GROUP = 8


def _merging(rows: list[int]) -> list[tuple[int, int]]:
    """The comparisons that merge the two sorted halves of `rows`."""
    if len(rows) == 2:
        return [(rows[0], rows[1])]
    return [*_merging(rows[::2]), *_merging(rows[1::2]), *zip(rows[1:-1:2], rows[2::2], strict=True)]


def _sorting(rows: list[int]) -> list[tuple[int, int]]:
    half = len(rows) // 2
    return [*_sorting(rows[:half]), *_sorting(rows[half:]), *_merging(rows)] if half else []


_sort_group = network(_sorting(list(range(GROUP))))
_merge_groups = network(_merging(list(range(2 * GROUP))))


def most_merges(samples: int) -> int:
    groups = samples // GROUP + 1
    return groups * groups.bit_length() ** 2


@inner
def groups_for(samples: int) -> int:
    return (samples + GROUP - 1) // GROUP


@inner
def plan_merges(start: int, groups: int, merges: np.ndarray) -> int:
    """List the pairs of groups to merge, and count them (merge exchange: Knuth's Algorithm 5.2.2M)."""
    count, top = 0, 1
    while 2 * top < groups:
        top *= 2
    p = top
    while p > 0:
        q, r, distance = top, 0, p
        while distance > 0:
            for first in range(groups - distance):
                merges[count, 0], merges[count, 1] = start + first, start + first + distance
                count += (first & p) == r
            distance, q, r = q - p, q // 2, p
        p //= 2
    return count


@inner
def sort_tile(
    tile: np.ndarray, members: np.ndarray, tags: np.ndarray | None, groups: int, merges: np.ndarray, ordered: np.ndarray
) -> None:
    """Fill `ordered` with the keys of a tile's genes, lowest first. A key is a member's rank joined with its tag."""
    width = width_of(tile)

    def key(at: int) -> Any:
        row = item(members, at) * width
        prefetch(tile, tile.size + row)  # The next tile: a large study's do not fit the cache.
        return load(tile, row, tile) if tags is None else load(tile, row, tile) | item(tags, at)

    def group(at: int) -> Any:
        def row(i: int) -> Any:
            return load(ordered, at + i * width, tile)

        return row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)

    for i in range(0, groups * GROUP, GROUP):
        keys = key(i), key(i + 1), key(i + 2), key(i + 3), key(i + 4), key(i + 5), key(i + 6), key(i + 7)
        store(ordered, i * width, _sort_group(keys))
    for step in range(len(merges)):
        low, high = merges[step, 0] * GROUP * width, merges[step, 1] * GROUP * width
        merged = _merge_groups(group(low) + group(high))
        store(ordered, low, merged[:8])
        store(ordered, high, merged[8:])
