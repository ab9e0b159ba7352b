"""Simulated studies for accuracy. Each gives a study to learn from and a large cohort to test on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.common import planted_study
from genemine_core.study import Study

COHORT = 300


def halves(study: Study, first: np.ndarray) -> tuple[Study, Study]:
    """The samples where a mask is true, and the others."""
    return _keeping(study, np.flatnonzero(first)), _keeping(study, np.flatnonzero(~first))


def _keeping(study: Study, columns: np.ndarray) -> Study:
    sheet = {name: tuple(cells[i] for i in columns) for name, cells in study.sheet.items()}
    return replace(
        study, values=study.values[:, columns], samples=tuple(study.samples[i] for i in columns), sheet=sheet
    )


def simulate(
    seed: int, sizes: Sequence[int], markers: int, effect: float, *, shared: float = 0.7, genes: int = 2000
) -> tuple[Study, Study]:
    """Log values with heavy tails, correlated blocks, `shared` factors over all genes, and markers of uneven effect."""
    rng = np.random.default_rng(seed)
    classes = np.concatenate([np.repeat(np.arange(len(sizes)), sizes), np.arange(COHORT) % len(sizes)])
    count = len(classes)
    values = 0.65 * rng.standard_t(6, (genes, count)) + 0.6 * np.repeat(rng.normal(size=(genes // 20, count)), 20, 0)
    values += shared * (rng.normal(size=(genes, 4)) @ rng.normal(size=(4, count)) / 2 + 0.7 * rng.normal(size=count))
    for code in range(len(sizes) == 2, len(sizes)):
        effects = effect * rng.exponential(1, markers).clip(0, 3) * rng.choice([-1, 1], markers)
        values[rng.choice(genes, markers, replace=False)] += np.outer(effects, classes == code)
    values = 0.5 * values * rng.lognormal(0, 0.35, (genes, 1)) + rng.normal(8, 1.5, (genes, 1))
    return halves(Study.from_arrays(values, [f"class {code}" for code in classes]), np.arange(count) < sum(sizes))


def _planted(seed: int, kind: str, samples: int) -> tuple[Study, Study]:
    return halves(planted_study(kind, seed, samples + COHORT)[0], np.arange(samples + COHORT) < samples)


SIMULATIONS: dict[str, Callable[[int], tuple[Study, Study]]] = {
    "no signal, 30 + 30": partial(simulate, sizes=[30, 30], markers=0, effect=0),
    "shift, 25 + 25": partial(_planted, kind="shift", samples=50),
    "twoway, 40 + 40": partial(_planted, kind="twoway", samples=80),
    "subtype, 40 + 40": partial(_planted, kind="subtype", samples=80),
    "5 markers, 30 + 30": partial(simulate, sizes=[30, 30], markers=5, effect=1.2),
    "300 weak markers, 35 + 35": partial(simulate, sizes=[35, 35], markers=300, effect=0.25),
    "unequal, 55 + 12": partial(simulate, sizes=[55, 12], markers=40, effect=0.7),
    "few samples, 7 + 7": partial(simulate, sizes=[7, 7], markers=80, effect=0.9),
    "five classes, 8 to 30": partial(simulate, sizes=[30, 20, 12, 8, 8], markers=20, effect=0.9),
}
