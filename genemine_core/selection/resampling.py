"""Training and test pairs. They follow from the seed, the labels and the subjects, never from values."""

import numpy as np

from genemine_core.preparing import Design


def usable_folds(design: Design, wanted: int) -> int:
    """Folds shrink to the number of subjects in the smallest class."""
    return max(2, min(wanted, int(design.subjects_per_class.min())))


def pairs_per_repeat(scheme: str, folds: int) -> int:
    return folds if scheme == "kfold" else folds * folds


def training_weights(
    scheme: str, classes: np.ndarray, subjects: np.ndarray, folds: int, repeats: int, rng: np.random.Generator
) -> np.ndarray:
    """Return pairs × samples: how often each sample is in the training set. Zero marks the test set.

    A subject's samples always share a side. 'kfold' gives each repeat's folds in turn.
    """
    strata = _strata(classes, subjects)
    count = repeats * pairs_per_repeat(scheme, folds)
    if scheme == "bagging":
        weights = _bootstrap(strata, count, rng)
    elif scheme == "holdout":
        weights = _deal(strata, folds, count, rng) != rng.integers(folds, size=(count, 1))
    elif scheme == "kfold" or not strata.any():
        # With one stratum, as when all subjects are paired, there is nothing to cross.
        weights = _deal(strata, folds, count // folds, rng)[:, None, :] != np.arange(folds)[:, None]
    else:
        weights = _deal(strata, folds, repeats, rng)[:, None, :] != _crossings(strata, folds, repeats, rng)
    return np.ascontiguousarray(weights.reshape(count, -1).astype(np.uint8)[:, subjects])


def _strata(classes: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """A subject counts for the rarest class among its samples."""
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    strata = np.full(subjects.max() + 1, len(rarity))
    np.minimum.at(strata, subjects, rarity[classes])
    return (np.cumsum(np.bincount(strata) > 0) - 1)[strata]


def _deal(strata: np.ndarray, folds: int, repeats: int, rng: np.random.Generator) -> np.ndarray:
    """Deal shuffled subjects into parts like cards, a stratum after the other. Returns repeats × subjects."""
    order = np.argsort(strata + rng.random((repeats, len(strata))))
    parts = np.empty(order.shape, dtype=np.uint16)
    np.put_along_axis(parts, order, np.arange(len(strata)) % folds, axis=1)
    return parts


def _crossings(strata: np.ndarray, folds: int, repeats: int, rng: np.random.Generator) -> np.ndarray:
    """The part of each subject's stratum that is tested, as repeats × folds² × subjects.

    Two strata are crossed in full. Further ones follow random Latin squares, so each part is tested equally often.
    """
    first, second = np.divmod(np.arange(folds * folds), folds)
    shuffled = np.argsort(rng.random((2, repeats, strata.max() + 1, folds)))
    tested = ((shuffled[0][..., first] + shuffled[1][..., second]) % folds).astype(np.uint8)
    tested[:, 0], tested[:, 1] = first, second
    return tested.transpose(0, 2, 1)[..., strata]


def _bootstrap(strata: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw subjects with replacement within each stratum, so that no training set lacks a class."""
    weights = np.empty((count, len(strata)), dtype=np.int64)
    for stratum, size in enumerate(np.bincount(strata)):
        weights[:, strata == stratum] = rng.multinomial(size, np.full(size, 1 / size), size=count)
    return weights
