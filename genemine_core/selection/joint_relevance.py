"""How often two genes share a tree, beside how they correlate."""

import numpy as np

from genemine_core.preparing import Prepared
from genemine_core.selection.forest import Forest


def tree_membership(forest: Forest, rows: np.ndarray) -> np.ndarray:
    """Whether each tree holds each of these rows of the study, as genes × trees."""
    held = np.zeros((len(rows), forest.tree_count), dtype=bool)
    genes, members = np.nonzero(np.asarray(rows)[:, None] == forest.member_rows)
    held[genes, forest.member_trees[members]] = True
    return held


def joint_relevance(forest: Forest, rows: np.ndarray) -> np.ndarray:
    """The share of trees that hold both genes, as genes × genes."""
    held = tree_membership(forest, rows).astype(np.float64)
    return held @ held.T / forest.tree_count


def correlations(prepared: Prepared, rows: np.ndarray) -> np.ndarray:
    """Pearson's correlation of the prepared values, as genes × genes."""
    values = prepared.values[prepared.positions(rows)]
    values = values - values.mean(axis=1, keepdims=True)
    values /= np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-300)
    return np.clip(values @ values.T, -1, 1)
