"""Tests of class means: the moderated F of Smyth 2004, and the three statistics that Guo compares."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from genemine_core.preparing import Design
from genemine_core.preparing.design import indicators


class ClassModel:
    """The linear model of class, pairs and batches, for many labellings of one design at once."""

    def __init__(self, design: Design, labellings: np.ndarray | None = None) -> None:
        """`labellings` has a row for each; by default there is one, the true classes."""
        members = indicators(design.classes[None] if labellings is None else labellings, design.class_count)
        self._nuisance = design.nuisance
        free = self.residuals(members.transpose(0, 2, 1))
        lengths, axes = np.linalg.eigh(free @ members)
        scales = np.where(lengths > 1e-8, 1 / np.sqrt(np.maximum(lengths, 1e-8)), 0)
        # Class indicators add up to a constant, so the shortest axis is always empty.
        self._to_classes = (axes * scales[:, None, :])[:, :, 1:]
        self._contrasts = self._to_classes.transpose(0, 2, 1) @ free
        self.class_df = design.class_count - 1
        self.residual_df = max(len(design.samples) - self._nuisance.shape[1] - self.class_df, 0)

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """What is left of each row once its mean, pairs and batches are removed."""
        return values - (values @ self._nuisance) @ self._nuisance.T

    def explained(self, values: np.ndarray) -> np.ndarray:
        """The sum of squares that the classes explain, as labellings × genes."""
        labellings, axes, samples = self._contrasts.shape
        projected = self._contrasts.reshape(-1, samples) @ values.T
        return np.square(projected, out=projected).reshape(labellings, axes, -1).sum(axis=1)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Each gene's sum of squares before the classes are fitted."""
        left = self.residuals(values)
        return np.einsum("ij,ij->i", left, left)

    def effects(self, values: np.ndarray) -> np.ndarray:
        """How far each class lies from the average class under the first labelling, as genes × classes."""
        return values @ (self._to_classes[0] @ self._contrasts[0]).T


@dataclass(frozen=True, eq=False)
class VariancePrior:
    """What all genes together say about each gene's variance. It counts as `df` further samples."""

    df: float
    variances: np.ndarray

    def moderated_f(self, model: ClassModel, values: np.ndarray) -> np.ndarray:
        explained = model.explained(values)
        variances = self.variances
        if np.isfinite(self.df):
            unexplained = np.maximum(model.total(values) - explained, 0)
            variances = (unexplained + self.df * variances) / max(model.residual_df + self.df, 1)
        return explained / model.class_df / np.maximum(variances, 1e-300)


@dataclass(frozen=True, eq=False)
class ModeratedTest:
    f: np.ndarray
    p_values: np.ndarray
    prior: VariancePrior


def unit_values(values: np.ndarray, design: Design) -> tuple[np.ndarray, Design]:
    """Average a subject's repeated samples of one class, since they are not independent."""
    if len(design.unit_leaders) == len(design.samples):
        return values, design
    return values @ design.unit_means, design.subset(design.unit_leaders)


def moderated_test(values: np.ndarray, design: Design, *, trend: bool = False) -> ModeratedTest:
    """limma's eBayes on genes × samples values. With `trend`, the prior variance follows the mean, as counts need."""
    values, design = unit_values(values, design)
    model = ClassModel(design)
    parts = np.array_split(values, 1 + values.size // 4_000_000)
    unexplained = np.concatenate([model.total(part) - model.explained(part)[0] for part in parts])
    df = max(model.residual_df, 1)
    prior = _fit_prior(np.maximum(unexplained, 0) / df, df, values.mean(axis=1) if trend else None)
    priors = (VariancePrior(prior.df, variances) for variances in np.array_split(prior.variances, len(parts)))
    f = np.concatenate([own.moderated_f(model, part)[0] for own, part in zip(priors, parts, strict=True)])
    return ModeratedTest(f, special.fdtrc(model.class_df, min(df + prior.df, df * len(values)), f), prior)


def _fit_prior(variances: np.ndarray, df: int, means: np.ndarray | None) -> VariancePrior:
    """Match the moments of the log variances to those of a scaled F distribution."""
    if len(variances) < 3:
        return VariancePrior(0.0, np.zeros(len(variances)))
    variances = np.maximum(variances, 1e-5 * (np.median(variances) or 1))
    logs = np.log(variances) - special.digamma(df / 2) + np.log(df / 2)
    basis = np.ones((len(logs), 1)) if means is None or len(logs) < 30 else _natural_spline(means)
    weights, _, rank, _ = np.linalg.lstsq(basis, logs)
    fitted = basis @ weights
    excess = np.sum((logs - fitted) ** 2) / (len(logs) - rank) - special.polygamma(1, df / 2)
    if excess <= 1e-8:
        return VariancePrior(np.inf, np.exp(fitted) if rank > 1 else np.full(len(logs), variances.mean()))
    half = 0.5 + 1 / excess
    for _ in range(50):  # Newton's method on 1 / trigamma, which is nearly straight.
        trigamma = special.polygamma(1, half)
        half += trigamma * (1 - trigamma / excess) / special.polygamma(2, half)
    return VariancePrior(float(2 * half), np.exp(fitted + special.digamma(half) - np.log(half)))


def _natural_spline(x: np.ndarray) -> np.ndarray:
    knots = np.quantile(x, [0, 1 / 3, 2 / 3, 1])
    cubes = np.maximum(x[:, None] - knots[:3], 0) ** 3 / np.maximum(knots[3] - knots[:3], 1e-12)
    return np.column_stack([np.ones_like(x), x, cubes[:, :2] - cubes[:, 2:]])


def classic_statistics(values: np.ndarray, classes: np.ndarray) -> dict[str, np.ndarray]:
    """Each gene's ANOVA F, Brown–Forsythe statistic for means, and Welch statistic."""
    members = indicators(np.unique(classes, return_inverse=True)[1])
    sizes, (n, k) = members.sum(axis=0), members.shape
    centred = values - values.mean(axis=1, keepdims=True)
    means = centred @ members / sizes
    squares = np.square(centred, out=centred) @ members
    # A class with no spread would give 0 / 0. The floor ranks such a gene first only if its means differ.
    floor = 1e-12 * squares.sum(axis=1, keepdims=True) / n + 1e-200
    spare = np.maximum(sizes - 1, 1)
    variances = np.maximum((squares - sizes * means**2) / spare, floor)
    between = means**2 @ sizes
    weights = sizes / variances
    shares = weights / weights.sum(axis=1, keepdims=True)
    weighted = (weights * (means - (shares * means).sum(axis=1, keepdims=True)) ** 2).sum(axis=1)
    return {
        "anova": (n - k) * between / (max(k - 1, 1) * (variances @ spare)),
        "brown_forsythe": between / np.maximum(variances @ (1 - sizes / n), floor[:, 0]),
        "welch": weighted / (max(k - 1, 1) + 2 * max(k - 2, 0) / (k + 1) * ((1 - shares) ** 2 / spare).sum(axis=1)),
    }
