"""What a classifier's test scores say: Li's Acc, pP and dP, balanced accuracy, AUC and an interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genemine_core.errors import InputError
from genemine_core.preparing.design import indicators
from genemine_core.study import some_of
from genemine_core.validation.folds import Folds

MEASURES = ("accuracy", "balanced_accuracy", "precision", "recall", "auc")
_Z = 1.959964


@dataclass(frozen=True, eq=False)
class Performance:
    """One classifier on one gene set, over all folds."""

    folds: Folds
    scores: np.ndarray
    """Tests × classes. The highest is the call."""

    @cached_property
    def calls(self) -> np.ndarray:
        return self.scores.argmax(axis=1)

    @cached_property
    def _tests(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each test's fold, true class and weight."""
        tested = self.folds.tested
        return self.folds.fold_of, self.folds.classes[tested], self.folds.weights[tested]

    @cached_property
    def _confusions(self) -> np.ndarray:
        """Folds × true classes × calls."""
        fold, truth, weights = self._tests
        shape = (len(self.folds.training), self.scores.shape[1], self.scores.shape[1])
        cells = np.ravel_multi_index((fold, truth, self.calls), shape)
        return np.bincount(cells, weights, minlength=shape[0] * shape[1] * shape[2]).reshape(shape)

    @property
    def confusion(self) -> np.ndarray:
        """True classes × calls, in samples: the mean over repeats."""
        return self._confusions.sum(axis=0) / self.folds.repeats

    @property
    def balanced_accuracy(self) -> float:
        return float(np.mean(np.diag(self.confusion) / self.confusion.sum(axis=1)))

    @property
    def _sizes(self) -> np.ndarray:
        """The independent samples that each class is worth, given that training sets overlap.

        Nadeau and Bengio (2003) multiply a fold's variance by 1/folds + test/training in place of 1/folds.
        """
        folds = self.folds
        inflation = folds.parts * (1 / len(folds.training) + 1 / (folds.parts - 1))
        return effective_sizes(folds.classes, folds.subjects, folds.weights) / inflation

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the balanced accuracy."""
        return balanced_interval(np.diag(self.confusion) / self.confusion.sum(axis=1), self._sizes)

    @property
    def standard_error(self) -> float:
        """Of the balanced accuracy. It counts subjects, not folds, so more repeats do not shrink it."""
        sizes = effective_sizes(self.folds.classes, self.folds.subjects, self.folds.weights)
        # Half a right and half a wrong call are added, or a class without errors would seem known exactly.
        recalls = (np.diag(self.confusion) / self.confusion.sum(axis=1) * sizes + 0.5) / (sizes + 1)
        return float(np.sqrt(np.sum(recalls * (1 - recalls) / sizes)) / len(recalls))

    def measures(self, positive: str | None = None) -> dict[str, float]:
        """Each of MEASURES, and under NAME_sd its standard deviation over folds."""
        chosen = positive_classes(self.folds.class_names, positive)
        pooled = _from_confusions(self.confusion[None], chosen, undefined=0.0)
        by_fold = _from_confusions(self._confusions, chosen, undefined=np.nan)
        by_fold["auc"] = present_mean(np.array([self._areas(code) for code in chosen]).T)
        pooled["auc"] = present_mean(by_fold["auc"][None])
        return {
            key: value
            for name in MEASURES
            for key, value in ((name, float(pooled[name][0])), (f"{name}_sd", _deviation(by_fold[name])))
        }

    def roc(self, name: str) -> pd.DataFrame:
        """One class against the others: the folds' curves averaged at each false-positive rate."""
        fold, hits, misses = self._steps(self.folds.class_names.index(name))
        rates = np.linspace(0, 1, 201)
        curves = []
        for part in np.split(np.arange(len(fold)), np.flatnonzero(np.diff(fold)) + 1):
            found, false = np.cumsum(np.append(0, hits[part])), np.cumsum(np.append(0, misses[part]))
            if found[-1] and false[-1]:
                curves.append(np.interp(rates + 1e-9, false / false[-1], found / found[-1]))
        heights = np.mean(curves, axis=0) if curves else np.full(len(rates), np.nan)
        return pd.DataFrame({"false_positive_rate": np.append(0, rates), "true_positive_rate": np.append(0, heights)})

    def by_sample(self) -> pd.DataFrame:
        """How often each sample was misclassified, and as what. The worst are first."""
        folds = self.folds
        names, everyone = np.array(folds.class_names), np.arange(len(folds.samples))
        called = np.zeros((len(everyone), len(names)), dtype=int)
        np.add.at(called, (folds.tested, self.calls), 1)
        tests = called.sum(axis=1)
        called[everyone, folds.classes] = 0
        wrong = called.sum(axis=1)
        table = pd.DataFrame(
            {
                "sample": folds.samples,
                "class": names[folds.classes],
                "tests": tests,
                "wrong": wrong,
                "share_wrong": wrong / tests,
                "mistaken_for": np.where(wrong > 0, names[called.argmax(axis=1)], ""),
            }
        )
        return table.sort_values("share_wrong", ascending=False, kind="stable", ignore_index=True)

    def _steps(self, code: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The steps of each fold's ROC curve, the highest score first: their fold, rise and run. Ties share a step."""
        fold, truth, weights = self._tests
        margins = self.scores[:, code] - np.delete(self.scores, code, axis=1).max(axis=1)
        order = np.lexsort((-margins, fold))
        starts = np.flatnonzero(np.append(True, (np.diff(fold[order]) != 0) | (np.diff(margins[order]) != 0)))
        hits, misses = (np.add.reduceat((weights * side)[order], starts) for side in (truth == code, truth != code))
        return fold[order][starts], hits, misses

    def _areas(self, code: int) -> np.ndarray:
        """Each fold's AUC. Scores of different folds come from different models, so they are never pooled."""
        fold, hits, misses = self._steps(code)
        positives, negatives = np.bincount(fold, hits), np.bincount(fold, misses)
        above = np.cumsum(hits) - hits / 2 - (np.cumsum(positives) - positives)[fold]
        return _ratio(np.bincount(fold, above * misses), positives * negatives, np.nan)


def positive_classes(names: tuple[str, ...], positive: str | None) -> list[int]:
    """The classes that pP, dP and AUC are averaged over."""
    if positive is None:
        return [1] if len(names) == 2 else list(range(len(names)))
    if positive not in names:
        raise InputError(f"There is no class '{positive}' to take as positive. Choose from {some_of(names, 12)}.")
    return [names.index(positive)]


def effective_sizes(classes: np.ndarray, subjects: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The independent samples in each class, by Kish's rule, with a subject's samples taken to agree."""
    by_subject = np.array([np.bincount(subjects, weights * member) for member in indicators(classes).T])
    return by_subject.sum(axis=1) ** 2 / (by_subject**2).sum(axis=1)


def balanced_interval(recalls: np.ndarray, sizes: np.ndarray) -> tuple[float, float]:
    """Wilson's 95% interval for the mean of the classes' recalls, at the sample size that gives its variance."""
    mean, count = float(recalls.mean()), len(recalls)
    size = count**2 / np.sum(1 / sizes)
    if variance := np.sum(recalls * (1 - recalls) / sizes) / count**2:
        size = min(size, mean * (1 - mean) / variance)
    middle = (mean + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    half = _Z * np.sqrt(mean * (1 - mean) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
    return float(np.clip(middle - half, 0, mean)), float(np.clip(middle + half, mean, 1))


def _from_confusions(confusions: np.ndarray, chosen: list[int], undefined: float) -> dict[str, np.ndarray]:
    right = np.diagonal(confusions, axis1=1, axis2=2)
    recalls = _ratio(right, confusions.sum(axis=2), np.nan)
    return {
        "accuracy": _ratio(right.sum(axis=1), confusions.sum(axis=(1, 2)), np.nan),
        "balanced_accuracy": present_mean(recalls),
        "precision": present_mean(_ratio(right, confusions.sum(axis=1), undefined)[:, chosen]),
        "recall": present_mean(recalls[:, chosen]),
    }


def _ratio(top: np.ndarray, bottom: np.ndarray, undefined: float) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(top.shape, undefined), where=bottom > 0)


def present_mean(rows: np.ndarray) -> np.ndarray:
    """Each row's mean, or NaN for a row without values."""
    return _ratio(np.nansum(rows, axis=1), (~np.isnan(rows)).sum(axis=1), np.nan)


def _deviation(values: np.ndarray) -> float:
    present = values[~np.isnan(values)]
    return float(present.std(ddof=1)) if len(present) > 1 else np.nan
