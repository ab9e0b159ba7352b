"""What the training samples look like on the panel and a few hundred other genes.

It lets a signature check a new cohort's scale, and know its own samples again, without holding their values.
"""

from dataclasses import dataclass

import numpy as np

from genemine_core.preparing.design import indicators

FEWEST_FOR_A_LEVEL = 30
_LANDMARKS = 300


@dataclass(frozen=True, eq=False)
class Landmarks:
    """The panel's genes come first. All values are on the prepared scale."""

    class_means: np.ndarray
    """Classes × genes."""
    deviations: np.ndarray
    """Each gene's standard deviation within classes."""
    level_deviation: float
    """How far whole samples lie above or below one another."""
    scatter: float
    """A typical sample's distance from its class, in those deviations, once its level is removed."""
    marks: tuple[str, ...]
    """For each training sample, a bit a gene in hexadecimal: whether it lies above its class."""

    @classmethod
    def of(cls, values: np.ndarray, classes: np.ndarray) -> "Landmarks":
        members = indicators(classes)
        means = (values @ members / members.sum(axis=0)).T
        degrees = len(classes) - len(means)
        deviations = np.sqrt(((values - means[classes].T) ** 2).sum(axis=1) / degrees)
        deviations = np.maximum(deviations, max(0.1 * float(np.median(deviations)), 1e-9))
        seen = Residuals.of(values, means, deviations)
        # A new sample lies further from the means than those that made them.
        widening = np.sqrt((len(classes) + len(means)) / degrees)
        marks = tuple(np.packbits(column).tobytes().hex() for column in (seen.standard > 0).T)
        return cls(means, deviations, float(seen.levels.std()), float(np.median(seen.scatters) * widening), marks)

    def compare(self, values: np.ndarray) -> "Residuals":
        return Residuals.of(values, self.class_means, self.deviations)

    def bits(self) -> np.ndarray:
        """Training samples × genes: the marks as 0 and 1."""
        packed = np.array([np.frombuffer(bytes.fromhex(mark), dtype=np.uint8) for mark in self.marks])
        return np.unpackbits(packed, axis=1, count=len(self.deviations))


@dataclass(frozen=True, eq=False)
class Residuals:
    """How samples differ from the training class that each is nearest to. A missing value stays NaN."""

    plain: np.ndarray
    """Genes × samples."""
    levels: np.ndarray
    """Each sample's median residual."""
    standard: np.ndarray
    """Genes × samples, less the sample's level, in each gene's deviations."""

    @classmethod
    def of(cls, values: np.ndarray, class_means: np.ndarray, deviations: np.ndarray) -> "Residuals":
        distances = []
        for means in class_means:
            plain = values - means[:, None]
            distances.append(np.nansum(np.abs(plain - _levels(plain)) / deviations[:, None], axis=0))
        plain = values - class_means[np.argmin(distances, axis=0)].T
        return cls(plain, present_median(plain), (plain - _levels(plain)) / deviations[:, None])

    @property
    def scatters(self) -> np.ndarray:
        """Each sample's robust standard deviation over genes."""
        return 1.4826 * present_median(np.abs(self.standard))


def _levels(plain: np.ndarray) -> np.ndarray:
    """On a handful of genes, a sample's level cannot be told from its class, so none is removed."""
    return np.where((~np.isnan(plain)).sum(axis=0) >= FEWEST_FOR_A_LEVEL, present_median(plain), 0.0)


def present_median(values: np.ndarray) -> np.ndarray:
    """Each column's median, or NaN for a column without values."""
    ordered, count = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    return np.take_along_axis(ordered, np.array([(count - 1) // 2, count // 2]), axis=0).mean(axis=0)


def pick_landmarks(values: np.ndarray, panel: np.ndarray) -> np.ndarray:
    """Positions of genes outside the panel, evenly spread from the least to the most expressed."""
    ordered = np.argsort(values.mean(axis=1), kind="stable")
    others = ordered[~np.isin(ordered, panel)]
    return others[np.linspace(0, len(others) - 1, min(_LANDMARKS, len(others))).astype(np.intp)]
