"""Exact Gini trees, the only tree code of the package.

Each gene is ranked once. The ranks lie in tiles, a register's worth of genes wide, so that one instruction
works on that many genes, and a node costs time in proportion to its own samples.
"""

from functools import cached_property
from typing import Any

import numpy as np

from genemine_core.selection.ranks import dense_ranks
from genemine_core.selection.trees.growing import Grown, Lists, Rules, grow_all
from genemine_core.selection.trees.lanes import REGISTER_BYTES
from genemine_core.selection.trees.rivals import Apart
from genemine_core.selection.trees.screening import Precision
from genemine_core.selection.trees.sorting import GROUP, most_merges
from genemine_core.selection.trees.splitting import Scratch

__all__ = ["Grower", "Grown"]


class Grower:
    """Grows trees on one genes × samples matrix of finite values. Threads may share it."""

    def __init__(self, values: np.ndarray, class_count: int) -> None:
        self.values = np.ascontiguousarray(values, dtype=np.float64).view()
        self.values.flags.writeable = False
        self.class_count = class_count
        self._class_bits = int(class_count - 1).bit_length()
        self._key_type = np.min_scalar_type((values.shape[1] << self._class_bits) - 1)
        self._keys = dense_ranks(self.values, self._key_type)
        self._keys <<= self._class_bits

    def __getstate__(self) -> dict[str, Any]:
        # Tiles fit this CPU's registers, and a cluster's worker may have others.
        return {name: value for name, value in vars(self).items() if name != "_all_genes"}

    def grow(
        self,
        labellings: np.ndarray,
        weights: np.ndarray,
        rng: np.random.Generator,
        *,
        panels: np.ndarray | None = None,
        node_size: int = 1,
        depth: int | None = None,
        fair: bool = True,
    ) -> Grown:
        """Grow a tree for each panel (a row of genes; by default all), each labelling and each row of weights.

        A weight says how often a sample trains; samples of weight 0 test. A tie between genes is drawn by
        lot or, if not `fair`, goes to the first.
        """
        panels, tiles = self._all_genes if panels is None else self._tiled(panels)
        labellings = np.array(labellings, dtype=np.uint8, order="C", ndmin=2)
        weights = np.array(weights, dtype=np.uint8, order="C", ndmin=2)
        samples, sizes = self.values.shape[1], weights.sum(axis=1)
        if not (labellings.shape[1] == weights.shape[1] == samples and labellings.max() < self.class_count):
            raise ValueError("The labellings and weights do not fit the matrix.")
        if not sizes.all():
            raise ValueError("Each tree needs a training sample.")
        trees, largest = len(panels) * len(labellings) * len(weights), max(int(sizes.max()), samples)
        depth = samples if depth is None else depth
        splits = trees * min(samples, 2 ** min(depth, 16))
        out = Grown(
            np.zeros(trees + 1, dtype=np.int64),
            np.empty(splits, dtype=np.int32),
            np.empty(splits),
            np.empty(splits, dtype=np.int32),
            np.empty(splits),
            np.zeros((trees, samples), dtype=np.uint8),
        )
        grow_all(
            tiles,
            panels,
            self.values,
            labellings,
            np.argsort(labellings, axis=1, kind="stable").astype(np.uint32),
            weights,
            rng.integers(2**64, size=trees, dtype=np.uint64),
            Rules(int(node_size), int(depth), bool(fair), (1 << self._class_bits) - 1),
            *self._working_memory(largest + 2 * GROUP, tiles.shape[1], tiles.shape[3]),
            out,
        )
        return Grown._make([out.starts, *(column[: out.starts[-1]].copy() for column in out[1:-1]), out.predictions])

    @cached_property
    def _all_genes(self) -> tuple[np.ndarray, np.ndarray]:
        return self._tiled(np.arange(len(self.values))[None])

    def _tiled(self, panels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Lay keys out as panels × tiles × samples × lanes. Spare lanes are constant, so they are never chosen.

        One more row, with all bits set, pads a node to whole groups and sorts last.
        """
        width = REGISTER_BYTES // self._key_type.itemsize
        (count, size), samples = panels.shape, self.values.shape[1]
        tiles = _aligned((count, -(-size // width), samples + 1, width), self._key_type)
        tiles[:, :, samples] = np.iinfo(self._key_type).max
        for tile, start in enumerate(range(0, size, width)):
            keys = self._keys[panels[:, start : start + width]]
            tiles[:, tile, :samples, : keys.shape[1]] = keys.transpose(0, 2, 1)
        return np.ascontiguousarray(panels, dtype=np.int32), tiles

    def _working_memory(self, size: int, tiles: int, width: int) -> tuple[Lists, Scratch]:
        train, test, spare, members = np.empty((4, size), dtype=np.uint32)
        lists = Lists(train, test, spare, np.empty((size, 6), np.int64), np.empty((2, self.class_count), np.int64))
        merges = np.empty((most_merges(size), 2), np.uint32)
        return lists, Scratch(
            members=members,
            tags=np.empty(size, self._key_type),
            merges=merges,
            ordered=_aligned((size, width), self._key_type),
            fine=Precision(_aligned((size, width), np.float32), np.empty(size, np.float32)),
            coarse=Precision(_aligned((size, width), np.uint16), np.empty(size, np.uint16)),
            apart=Apart(np.empty_like(members), np.empty_like(merges), np.empty((size, 2), np.uint32)),
            gains=_aligned((tiles, width), np.float32),
            passed=np.empty(tiles, np.int64),
            left=np.empty(self.class_count, np.int64),
            tied=np.empty((tiles * width, 2), np.int64),
        )


def _aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line. A vector that straddles two lines takes twice as long to move."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, dtype=np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)
