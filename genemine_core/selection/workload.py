"""How much work a study gets by default, and how long that takes.

Nulls are pooled over genes, so a larger study reaches the same error rate with fewer permutations. The amounts
follow from the study's shape alone, never from the machine, so that results are the same everywhere.
"""

import math
from dataclasses import dataclass

from genemine_core.preparing import Design
from genemine_core.selection.resampling import pairs_per_repeat, usable_folds
from genemine_core.settings import Settings

PANEL_SIZE = 16
"""The genes that compete in one tree of the ensemble evidence."""


@dataclass(frozen=True)
class Workload:
    folds: int
    repeats: int
    trees: int
    """In the forest over all genes, for each labelling."""
    forest_permutations: int
    permutations: int
    """For the gene list."""
    turns: int
    """How many panels each gene joins."""
    resamples: int
    """For the stability of the ranking."""
    tree_seconds: float
    forest_seconds: float
    evidence_seconds: float
    stability_seconds: float
    """Rough times on one laptop core."""

    def seconds_on(self, cores: int) -> float:
        return (self.forest_seconds + self.evidence_seconds + self.stability_seconds) / cores**0.85


def plan(genes: int, design: Design, settings: Settings, *, quick: bool = False) -> Workload:
    """`quick` is for a gene run that repeats in each fold of a validation: it does the least that holds the level."""
    chosen, samples = settings.genes, len(design.samples)
    classes = 1 if design.class_count == 2 else 1 + design.class_count / 2
    tree = 1e-5 + 3e-12 * genes * samples**2 * classes
    turn = genes / PANEL_SIZE * 6e-8 * samples * math.sqrt(classes)
    folds = usable_folds(design, chosen.folds)
    per_repeat = pairs_per_repeat(chosen.scheme, folds)

    repeats = chosen.repeats or _within((1 if quick else 15) / (tree * per_repeat), 1 if quick else 4, 20)
    forest = tree * per_repeat * repeats
    if quick:
        forest_permutations, permutations = (
            _within(0.06 / forest, 1, 5),
            max(_within(1e7 / (genes * samples), 1, 63), math.ceil(1.2 / settings.threshold.level)),
        )
        turns, resamples = _within(0.002 / turn, 1, 3), 0
    else:
        forest_permutations = chosen.permutations or _within((2 if chosen.preset else 0.5) / forest, 3, 100)
        permutations = chosen.permutations or 50 * _within(1e6 / (genes * samples), 2 if turn > 0.02 else 4, 10)
        turns, resamples = _within(0.02 / turn, 3, 5), _within(1e8 / (genes * samples), 10, 20)
    if chosen.preset:
        permutations = resamples = 0
    labelling = turns * turn + genes * (2e-7 + 4e-9 * samples)
    return Workload(
        folds=folds,
        repeats=repeats,
        trees=repeats * per_repeat,
        forest_permutations=forest_permutations,
        permutations=permutations,
        turns=turns,
        resamples=resamples,
        tree_seconds=tree,
        forest_seconds=0.0 if chosen.preset == "guo2006" else forest * (forest_permutations + 1),
        evidence_seconds=labelling * permutations,
        stability_seconds=resamples * (labelling + 8e-8 * genes * samples),
    )


def _within(amount: float, least: int, most: int) -> int:
    return max(least, min(int(amount), most))
