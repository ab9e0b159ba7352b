"""Each gene's order of samples, which trees and mutual information use in place of its values."""

from typing import Any

import numpy as np

_CELLS_AT_ONCE = 1 << 18


def sample_order(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each gene, its samples from lowest to highest, and whether the value rises after each but the last."""
    order = np.argsort(values, axis=1)
    ordered = np.sort(values, axis=1)
    return order, ordered[:, 1:] > ordered[:, :-1]


def dense_ranks(values: np.ndarray, dtype: Any) -> np.ndarray:
    """The number of distinct lower values in each value's row."""
    ranks = np.zeros(values.shape, dtype=dtype)
    step = max(1, _CELLS_AT_ONCE // values.shape[1])
    for start in range(0, len(values), step):
        order, rises = sample_order(values[start : start + step])
        np.put_along_axis(ranks[start : start + step], order[:, 1:], np.cumsum(rises, axis=1, dtype=dtype), axis=1)
    return ranks
