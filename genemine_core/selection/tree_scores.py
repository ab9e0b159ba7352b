"""How well each tree classifies its test samples."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class TreeScores:
    """An entry a tree. With two classes the second is the positive one; with more, pP and dP are class averages."""

    chi_square: np.ndarray
    accuracy: np.ndarray
    precision: np.ndarray
    """Li's pP. NaN where no sample was called positive."""
    recall: np.ndarray
    """Li's dP."""
    beats_chance: np.ndarray

    @property
    def merit(self) -> np.ndarray:
        """χ², but nothing for a tree that is no better than chance: χ² also rewards being always wrong."""
        return np.where(self.beats_chance, self.chi_square, 0.0)


def confusions(classes: np.ndarray, predictions: np.ndarray, tested: np.ndarray, class_count: int) -> np.ndarray:
    """Counts of test samples, as trees × true class × predicted class."""
    trees, samples = np.nonzero(tested)
    cells = (trees * class_count + classes[samples]) * class_count + predictions[trees, samples]
    return np.bincount(cells, minlength=len(tested) * class_count**2).reshape(-1, class_count, class_count)


def score_trees(tables: np.ndarray) -> TreeScores:
    """Li's χ², with Yates's correction, for two classes, and Pearson's for more. An empty margin adds nothing."""
    true, called, right = tables.sum(axis=2), tables.sum(axis=1), np.einsum("tkk->tk", tables)
    total, two = true.sum(axis=1), tables.shape[1] == 2
    expected = true[:, :, None] * called[:, None, :] / np.maximum(total, 1)[:, None, None]
    gaps = np.maximum(np.abs(tables - expected) - (0.5 if two else 0.0), 0)
    judged = slice(1, 2) if two else slice(None)
    return TreeScores(
        np.nan_to_num(_share(gaps**2, expected)).sum(axis=(1, 2)),
        _share(right.sum(axis=1), total),
        _mean_of_known(_share(right, called)[:, judged]),
        _mean_of_known(_share(right, true)[:, judged]),
        right.sum(axis=1) * total > (true * called).sum(axis=1),
    )


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)


def _mean_of_known(shares: np.ndarray) -> np.ndarray:
    return _share(np.nansum(shares, axis=1), (~np.isnan(shares)).sum(axis=1))
