"""Simulated studies that hold no gene pair but could pass for it, and studies with pairs in each kind of design."""

from collections.abc import Callable

import numpy as np

from genemine_core.study import Study

Rng = np.random.Generator
SAMPLES = 90
MARKERS = 60


def _background(rng: Rng, genes: int) -> tuple[np.ndarray, np.ndarray]:
    """Independent genes, and classes of 60 and 30."""
    return rng.normal(8, 1, (genes, SAMPLES)), (np.arange(SAMPLES) % 3 == 0).astype(int)


def _effects(rng: Rng, low: float, high: float) -> np.ndarray:
    return rng.uniform(low, high, (MARKERS, 1)) * rng.choice([-1, 1], (MARKERS, 1))


def independent_markers(rng: Rng, genes: int) -> Study:
    values, classes = _background(rng, genes)
    values[:MARKERS] += _effects(rng, 1, 8) * classes
    return Study.from_arrays(values, classes)


def shared_signal(rng: Rng, genes: int) -> Study:
    """Markers that all follow one hidden signal, more or less closely, some of them up to a ceiling."""
    values, classes = _background(rng, genes)
    signal = 2.5 * classes + rng.normal(size=SAMPLES)
    values[:MARKERS] += _effects(rng, 0.3, 5) * signal
    values[:10] = np.minimum(values[:10], np.quantile(values[:10], 0.7, axis=1, keepdims=True))
    return Study.from_arrays(values, classes)


def signal_in_one_class(rng: Rng, genes: int) -> Study:
    """Markers that are noise in one class, and rise together to a varying height in the other."""
    values, classes = _background(rng, genes)
    values[:MARKERS] += _effects(rng, 1, 3) * classes * rng.uniform(0, 3, SAMPLES)
    return Study.from_arrays(values, classes)


def tails_and_outlier(rng: Rng, genes: int) -> Study:
    """Heavy tails, markers, genes whose spread differs by class, and one sample that is far off in every gene."""
    values, classes = _background(rng, genes)
    values = rng.standard_t(2, values.shape).clip(-12, 12)
    values[:MARKERS] += _effects(rng, 1, 6) * classes
    values[MARKERS : 2 * MARKERS] *= 1 + classes
    values[:, 0] = 15 * rng.choice([-1, 1], genes)
    return Study.from_arrays(values, classes)


def counts_with_zeros(rng: Rng, genes: int) -> Study:
    """Sparse counts at uneven depths, with markers that are nearly silent in one class."""
    _, classes = _background(rng, genes)
    means = rng.normal(0.5, 1.5, (genes, 1)) + np.zeros(SAMPLES)
    means[:MARKERS] += _effects(rng, 1, 3) * classes
    counts = rng.poisson(np.exp(means + rng.normal(0, 0.4, SAMPLES)) * rng.gamma(0.7, 1 / 0.7, means.shape))
    return Study.from_arrays(counts, classes)


def clipped_then_normalised(rng: Rng, genes: int) -> Study:
    """Old arrays: values are cut off at a floor, and each sample is then shifted, so that it has a floor of its own."""
    values, classes = _background(rng, genes)
    values += rng.normal(0, 1.5, (genes, 1))
    values[:MARKERS] += _effects(rng, 1, 3) * classes
    values = np.maximum(values + rng.normal(0, 0.2, SAMPLES), 7)
    return Study.from_arrays(values - values.mean(axis=0), classes)


def four_classes(rng: Rng, genes: int) -> Study:
    values, _ = _background(rng, genes)
    classes = np.repeat(np.arange(4), [40, 25, 17, 8])
    values[:MARKERS] += rng.normal(0, 2, (MARKERS, 4))[:, classes]
    return Study.from_arrays(values, classes)


def confounded_batch(rng: Rng, genes: int) -> Study:
    """Markers, and a batch that matches the class in 75% of samples, moves all genes and has its own co-expression."""
    values, classes = _background(rng, genes)
    batches = np.where(rng.random(SAMPLES) < 0.75, classes, 1 - classes)
    values[:MARKERS] += _effects(rng, 1, 5) * classes
    values += rng.normal(0, 2, (genes, 1)) * batches
    values[MARKERS : 2 * MARKERS] += 2 * batches * rng.normal(size=SAMPLES)
    return Study.from_arrays(values, classes, batches=batches)


def paired_subjects(rng: Rng, genes: int) -> Study:
    values, _ = _background(rng, genes)
    subjects, classes = np.divmod(np.arange(SAMPLES), 2)
    values += rng.normal(0, 2, values.shape)[:, subjects]
    values[:MARKERS] += _effects(rng, 1, 5) * classes
    return Study.from_arrays(values, classes, subjects=subjects)


def repeated_samples(rng: Rng, genes: int) -> Study:
    values, _ = _background(rng, genes)
    subjects = np.arange(SAMPLES) // 3
    values += rng.normal(0, 2, values.shape)[:, subjects]
    values[:MARKERS] += _effects(rng, 1, 6) * (subjects % 2)
    return Study.from_arrays(values, subjects % 2, subjects=subjects)


WITHOUT_PAIRS: tuple[Callable[[Rng, int], Study], ...] = (
    independent_markers,
    shared_signal,
    signal_in_one_class,
    tails_and_outlier,
    counts_with_zeros,
    clipped_then_normalised,
    four_classes,
    confounded_batch,
    paired_subjects,
    repeated_samples,
)

DESIGNS = ("plain", "three classes", "batches", "paired", "repeated", "uneven brightness")
PLANTED = {(0, 1): "partner", (2, 3): "switch"}


def with_pairs(design: str, rng: Rng, genes: int) -> Study:
    """120 samples (or subjects measured twice), with the pairs of PLANTED."""
    position = np.arange(120)
    classes = position % (3 if design == "three classes" else 2)
    values = rng.normal(size=(genes, 120))
    values[:2] = rng.normal(size=120) + 0.35 * values[:2]
    values[0] += 1.3 * (classes == 1)
    values[2:4] += 2 * rng.choice([-1, 1], 120) * np.stack([np.ones(120), np.where(classes == 1, -1, 1)])
    if design == "batches":
        batches = np.where(rng.random(120) < 0.75, classes, 1 - classes)
        return Study.from_arrays(values + rng.normal(0, 2, (genes, 1)) * batches, classes, batches=batches)
    if design == "paired":
        subjects = position // 2
        return Study.from_arrays(values + rng.normal(0, 0.7, values.shape)[:, subjects], classes, subjects=subjects)
    if design == "repeated":
        twice = np.repeat(position, 2)
        return Study.from_arrays(values[:, twice] + rng.normal(0, 0.2, (genes, 240)), classes[twice], subjects=twice)
    if design == "uneven brightness":
        values += rng.normal(0, 1, 120)
    return Study.from_arrays(values, classes)
