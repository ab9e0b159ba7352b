"""The classifiers of Li's Tables 5 and 6. All of them work from one Gram matrix a gene set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from genemine_core.runner import check_cancelled
from genemine_core.settings import AccuracySettings
from genemine_core.validation.names import CLASSIFIERS, DEGREES

_ROWS_AT_ONCE = 4096
_WEIGHTS_FOR_NEWTON = 150


@dataclass(frozen=True, eq=False)
class Geometry:
    """Samples as points in the space of some genes, standardised on the training samples, which come first."""

    genes: int
    gram: np.ndarray
    """Samples × training samples: inner products."""
    points: np.ndarray
    """Samples × axes. Where genes outnumber training samples, the axes are those that the samples span."""

    @classmethod
    def of(cls, train: np.ndarray, test: np.ndarray, positions: np.ndarray) -> "Geometry":
        """`train` and `test` are genes × samples, of which the genes at `positions` are used."""
        size = train.shape[1]
        gram = np.zeros((size + test.shape[1], size))
        for start in range(0, len(positions), _ROWS_AT_ONCE):
            part = positions[start : start + _ROWS_AT_ONCE]
            values = np.hstack([train[part], test[part]])
            values -= values[:, :size].mean(axis=1, keepdims=True)
            spreads = np.sqrt(np.einsum("ij,ij->i", values[:, :size], values[:, :size]) / size)
            values /= np.where(spreads > 1e-12, spreads, 1.0)[:, None]
            gram += values.T @ values[:, :size]
        if len(positions) < min(size, _ROWS_AT_ONCE):
            return cls(len(positions), gram, np.ascontiguousarray(values.T))
        lengths, axes = np.linalg.eigh(gram[:size])
        spanned = lengths > 1e-9 * lengths[-1]
        return cls(len(positions), gram, gram @ (axes[:, spanned] / np.sqrt(lengths[spanned])))


def classify(
    train: np.ndarray,
    test: np.ndarray,
    classes: np.ndarray,
    gene_sets: Sequence[np.ndarray],
    settings: AccuracySettings,
) -> np.ndarray:
    """Scores as gene sets × CLASSIFIERS × test samples × classes. Without genes, the call is the commonest class."""
    sizes = np.bincount(classes)
    scores = np.empty((len(gene_sets), len(CLASSIFIERS), test.shape[1], len(sizes)), dtype=np.float32)
    scores[:] = sizes
    # Equal sets, such as two best trees with the same genes, are fitted once.
    twins: dict[bytes, list[int]] = {}
    for index, positions in enumerate(gene_sets):
        if len(positions):
            twins.setdefault(np.sort(positions).tobytes(), []).append(index)
    if not twins:
        return scores
    distances = []
    # The fit draws nothing at random, but it would seed a new generator each time, which costs a quarter of it.
    machine = SVC(kernel="precomputed", C=settings.cost, random_state=np.random.RandomState(0))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for indices in twins.values():
            check_cancelled()
            geometry = Geometry.of(train, test, np.sort(gene_sets[indices[0]]))
            scores[indices, :-1] = [
                *_support_vectors(machine, geometry, classes),
                _fisher(geometry.points, classes),
                _logistic(geometry.points, classes, settings.cost),
                _mahalanobis(geometry.points, classes),
            ]
            distances.append(_distances(geometry))
        for indices, votes in zip(twins.values(), _neighbours(distances, classes, settings.neighbours), strict=True):
            scores[indices, -1] = votes
    return scores


def _support_vectors(machine: SVC, geometry: Geometry, classes: np.ndarray) -> list[np.ndarray]:
    """The linear kernel x·y, then the polynomial kernels (x·y / genes + 1) ^ degree."""
    size = len(classes)
    base = geometry.gram / geometry.genes + 1
    kernels = [geometry.gram, *(base**degree for degree in DEGREES)]
    return [_decisions(machine.fit(kernel[:size], classes), kernel[size:]) for kernel in kernels]


def _fisher(points: np.ndarray, classes: np.ndarray) -> np.ndarray:
    size, axes = len(classes), points.shape[1]
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=axes / (axes + size))
    return _linear_decisions(model.fit(points[:size], classes), points[size:])


def _logistic(points: np.ndarray, classes: np.ndarray, cost: float) -> np.ndarray:
    size = len(classes)
    solver = "newton-cholesky" if points.shape[1] * classes.max() <= _WEIGHTS_FOR_NEWTON else "lbfgs"
    model = LogisticRegression(C=cost, solver=solver, max_iter=2000)
    return _linear_decisions(model.fit(points[:size], classes), points[size:])


def _mahalanobis(points: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Minus the squared distance to each class, in that class's own covariance, shrunk as far as it is unsure."""
    size, axes = len(classes), points.shape[1]
    groups = [points[:size][classes == code] for code in range(classes.max() + 1)]
    typical = max(sum(len(group) * group.var(axis=0).mean() for group in groups) / size, 1e-9)
    scores = []
    for group in groups:
        shrinkage, centre = axes / (axes + len(group)), group.mean(axis=0)
        covariance = (1 - shrinkage) * (group - centre).T @ (group - centre) / len(group)
        offsets = (points[size:] - centre).T
        scores.append(-(offsets * np.linalg.solve(covariance + shrinkage * typical * np.eye(axes), offsets)).sum(0))
    return np.transpose(scores)


def _distances(geometry: Geometry) -> np.ndarray:
    """Test × training samples: squared distances, less each test sample's smallest."""
    size = geometry.gram.shape[1]
    distances = np.diag(geometry.gram) - 2 * geometry.gram[size:]
    return distances - distances.min(axis=1, keepdims=True)


def _neighbours(distances: list[np.ndarray], classes: np.ndarray, count: int) -> list[np.ndarray]:
    """Given distances, the model holds only the labels, so one call serves all gene sets."""
    size = len(classes)
    model = KNeighborsClassifier(min(count, size), metric="precomputed").fit(np.zeros((size, size)), classes)
    return np.split(model.predict_proba(np.vstack(distances)), len(distances))


def _decisions(machine: SVC, kernel: np.ndarray) -> np.ndarray:
    if len(machine.classes_) > 2:
        return machine.decision_function(kernel)
    return _per_class(kernel[:, machine.support_] @ machine.dual_coef_.T + machine.intercept_)


def _linear_decisions(model: Any, points: np.ndarray) -> np.ndarray:
    return _per_class(points @ model.coef_.T + model.intercept_)


def _per_class(decisions: np.ndarray) -> np.ndarray:
    return np.hstack([-decisions, decisions]) if decisions.shape[1] == 1 else decisions
