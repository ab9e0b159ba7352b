"""Checks of the samples: their levels, gaps and likeness, and which of them look broken, doubled or mislabelled."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from genemine_core.preparing.design import codes, indicators
from genemine_core.preparing.detection import detection_by_class
from genemine_core.preparing.prepared import Prepared
from genemine_core.study import Study

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
VARIABLE_GENES = 2000
SPREAD_GENES = 4000
_COMPONENTS = 5
_MARKERS = 50
_ROWS_AT_ONCE = 4096
_FAR = 5
_FAR_FROM_CLASS = 2.5
"""Both in robust standard deviations."""


@dataclass(frozen=True)
class Flag:
    sample: str
    kind: str
    """'outlier', 'duplicate' or 'label swap'."""
    reason: str


@dataclass(frozen=True, eq=False)
class Quality:
    """Arrays have an entry for each sample that takes part, in the order of `columns`."""

    columns: np.ndarray
    quantiles: np.ndarray
    """Of the prepared values, a row for each of QUANTILES."""
    missing: np.ndarray
    """The share of values that were missing as read."""
    reads: np.ndarray | None
    """Library sizes, for counts."""
    components: np.ndarray
    """Samples × principal components of the most variable genes."""
    explained: np.ndarray
    """Each component's share of the variance."""
    correlations: np.ndarray
    flags: tuple[Flag, ...]
    screened: bool
    """False where there are too few samples or genes to look for faults."""
    absent_in_a_class: int
    """Genes that were set aside for gaps, yet are missing throughout one class and present throughout another."""
    zeros_follow_class: bool
    """Whether one class has clearly more zeros than another, in values that cannot be thinned."""

    @property
    def level_range(self) -> float:
        """The difference in log2 between the medians of high and of low samples (the 90th and 10th percentiles)."""
        return float(np.ptp(np.quantile(self.quantiles[2], [0.1, 0.9])))


_assessed: WeakKeyDictionary[Prepared, Quality] = WeakKeyDictionary()


def assess(prepared: Prepared) -> Quality:
    """Flags are hints for the user. Nothing is excluded here."""
    if prepared not in _assessed:
        _assessed[prepared] = _assess(prepared)
    return _assessed[prepared]


def _assess(prepared: Prepared) -> Quality:
    study, values, columns = prepared.study, prepared.values, prepared.columns
    spread = values[:: math.ceil(len(values) / SPREAD_GENES)]
    variances = np.concatenate([part.var(axis=1) for part in _parts(values)])
    variable = values[np.argsort(-variances, kind="stable")[:VARIABLE_GENES]]
    variable -= variable.mean(axis=1, keepdims=True)
    quantiles = np.quantile(spread, QUANTILES, axis=0)
    missing = np.sum([np.isnan(part).sum(axis=0) for part in _parts(study.values)], axis=0)[columns] / len(study.values)
    is_counts = prepared.transform.scale == "counts"
    reads = np.sum([np.nansum(part, axis=0) for part in _parts(study.values)], axis=0)[columns] if is_counts else None
    correlations = _correlations(spread)
    distances = np.maximum(1 - correlations.astype(np.float64), 0)
    np.fill_diagonal(distances, np.inf)

    names = [study.samples[column] for column in columns]
    flags: dict[int, Flag] = {}
    if screened := len(columns) > 3 and len(values) >= 20:
        twins = dict(_duplicates(study, columns, distances))
        outliers = dict(_outliers(study, columns, distances, quantiles, missing, reads))
        swaps = dict(_swaps(study, columns, variable, distances))
        for kind, found in (("label swap", swaps), ("outlier", outliers), ("duplicate", twins)):
            flags |= {at: Flag(names[at], kind, reason) for at, reason in found.items()}
    ordered = tuple(flags[at] for at in sorted(flags))
    overall = quantiles, missing, reads, *_components(variable), correlations
    return Quality(columns, *overall, ordered, screened, *detection_by_class(prepared))


def _parts(values: np.ndarray) -> list[np.ndarray]:
    return np.split(values, range(_ROWS_AT_ONCE, len(values), _ROWS_AT_ONCE))


def _correlations(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=0)
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-150)
    return np.clip(centred.T @ centred, -1, 1)


def _components(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sizes, vectors = np.linalg.eigh(centred.T @ centred)
    sizes, vectors = np.maximum(sizes[::-1], 0), vectors[:, ::-1][:, :_COMPONENTS]
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])
    return vectors * np.sqrt(sizes[:_COMPONENTS]), sizes[:_COMPONENTS] / max(sizes.sum(), 1e-300)


def _robust_z(values: np.ndarray) -> np.ndarray:
    centred = values - np.median(values)
    return centred / max(1.4826 * np.median(np.abs(centred)), 1e-12)


def _duplicates(study: Study, columns: np.ndarray, distances: np.ndarray) -> Iterator[tuple[int, str]]:
    """The later of two samples that are far more alike than neighbours usually are."""
    subjects = study.column(study.subject_column)
    usual = np.median(distances.min(axis=1))
    for first, second in np.argwhere(np.triu(distances < max(usual / 6, 1e-9), 1)):
        a, b = columns[first], columns[second]
        if not (subjects[a] and subjects[a] == subjects[b] and study.classes[a] == study.classes[b]):
            other = f", of class '{study.classes[a]}'" if study.classes[a] != study.classes[b] else ""
            likeness = f"r = {1 - distances[first, second]:.4f}; closest samples usually have {1 - usual:.3f}"
            yield second, f"It is nearly the same as '{study.samples[a]}'{other} ({likeness})."


def _outliers(
    study: Study,
    columns: np.ndarray,
    distances: np.ndarray,
    quantiles: np.ndarray,
    missing: np.ndarray,
    reads: np.ndarray | None,
) -> Iterator[tuple[int, str]]:
    # Few neighbours, so that a small class of its own kind does not count as broken.
    smallest = min((size for size in study.class_sizes.values() if size > 1), default=len(columns) // 2)
    apart = np.sort(distances, axis=1)[:, : min(3, max(smallest - 1, 1))].mean(axis=1)
    usual = np.median(apart)
    for at in np.flatnonzero((_robust_z(apart) > _FAR) & (apart > min(2 * usual, usual + 0.2) + 0.01)).tolist():
        yield (
            at,
            f"It is unlike every other sample (r = {1 - apart[at]:.2f} with its closest; usually {1 - usual:.2f}).",
        )
    shifts = quantiles[2] - np.median(quantiles[2])
    widths = np.maximum(quantiles[3] - quantiles[1], 1e-12)
    width = np.median(widths)
    for at in np.flatnonzero((np.abs(_robust_z(widths)) > _FAR) & (np.abs(np.log2(widths / width)) > 0.75)).tolist():
        yield at, f"Its values spread {widths[at] / width:.2g} times as widely as those of most samples."
    for at in np.flatnonzero((np.abs(_robust_z(shifts)) > _FAR) & (np.abs(shifts) > width / 2)).tolist():
        yield (
            at,
            f"Its values are {'higher' if shifts[at] > 0 else 'lower'} throughout, by {abs(shifts[at]):.2g} in log.",
        )
    for at in np.flatnonzero(missing > np.median(missing) + 0.2).tolist():
        yield at, f"{missing[at]:.0%} of its values are missing; usually {np.median(missing):.0%} are."
    if reads is not None:
        for at in np.flatnonzero(reads < np.median(reads) / 10).tolist():
            yield at, f"It has {reads[at]:,.0f} reads; most samples have about {np.median(reads):,.0f}."


def _swaps(study: Study, columns: np.ndarray, variable: np.ndarray, distances: np.ndarray) -> Iterator[tuple[int, str]]:
    labels = [study.classes[column] for column in columns]
    classes, names = codes(labels), list(dict.fromkeys(labels))
    sizes = np.bincount(classes)
    judged = sizes[classes] > 2
    if np.count_nonzero(sizes > 2) < 2:
        return
    for at in np.flatnonzero(judged).tolist():
        first, second = np.argpartition(distances[at], 1)[:2]
        own = distances[at, classes == classes[at]].min()
        if classes[first] == classes[second] != classes[at] and own > 2 * distances[at, second] and len(labels) <= 12:
            yield at, f"It is labelled '{labels[at]}', but the samples most like it are '{labels[first]}'."
    likeliest, along, own_z = _held_out_classes(variable[:, judged], codes(classes[judged]))
    likeliest = np.array(list(dict.fromkeys(classes[judged])))[likeliest]
    right = likeliest == classes[judged]
    # Where the classes hardly differ, a sample that looks like the other class is no surprise.
    if len(right) > 8 and np.mean([right[classes[judged] == each].mean() for each in set(classes[judged])]) >= 0.8:
        # A swapped sample lies among the other class, and not just at the far end of a class that varies much.
        swapped = (along > 0.75) & (own_z > _FAR_FROM_CLASS)
        for at, other in zip(np.flatnonzero(judged)[swapped], likeliest[swapped], strict=True):
            yield at, f"It is labelled '{labels[at]}', but the genes that mark the classes say '{names[other]}'."


def _held_out_classes(values: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sample's nearest class centre, by markers chosen without it, and how far it lies from its own towards it.

    That is given as a share of the way, and in robust standard deviations of its class.
    """
    members = indicators(classes)
    all_sums, all_sizes, squares = values @ members, members.sum(axis=0), np.square(values).sum(axis=1)
    likeliest, along, own_z = classes.copy(), np.zeros(len(classes)), np.zeros(len(classes))
    for at, (sample, own) in enumerate(zip(np.ascontiguousarray(values.T), classes, strict=True)):
        sums, sizes = all_sums.copy(), all_sizes - members[at]
        sums[:, own] -= sample
        fitted = np.square(sums) @ (1 / sizes)
        within = np.maximum(squares - np.square(sample) - fitted, 0)
        within += np.mean(within) / 10 + 1e-12
        markers = np.argsort((np.square(sums.sum(axis=1)) / sizes.sum() - fitted) / within)[:_MARKERS]
        scale = np.sqrt(within[markers])
        centres, point = (sums[markers] / sizes).T / scale, sample[markers] / scale
        likeliest[at] = other = np.square(centres - point).sum(axis=1).argmin()
        if other != own:
            axis = centres[other] - centres[own]
            places = (values[markers].T / scale - centres[own]) @ axis / max(axis @ axis, 1e-300)
            along[at], own_z[at] = places[at], _robust_z(places[classes == own])[np.count_nonzero(classes[:at] == own)]
    return likeliest, along, own_z
