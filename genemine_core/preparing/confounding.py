"""How each column of the sample sheet goes with the class, and with the main axes of variation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from genemine_core.preparing.design import indicators
from genemine_core.preparing.quality import Quality
from genemine_core.study import MAX_CLASSES, Study

_FEW_NUMBERS = 8


@dataclass(frozen=True, eq=False)
class Association:
    column: str
    levels: tuple[str, ...]
    classes: tuple[str, ...]
    counts: np.ndarray
    """Levels × classes."""
    strength: float
    """Cramér's V with the class: 0 for no link, 1 where one gives away the other."""
    p_value: float
    """Of Pearson's χ²."""
    variance: float
    """The share of the leading components' variance that lies between the column's levels, beyond chance."""

    @property
    def is_linked(self) -> bool:
        return self.strength > 0.99 or (self.strength > 0.3 and self.p_value < 0.01)

    @property
    def verdict(self) -> str:
        if self.strength > 0.99:
            return "cannot be told from the class"
        return "goes with the class" if self.is_linked else "no clear link with the class"


def levels_of(cells: Sequence[str]) -> list[str] | None:
    """The cells as a few groups: measurements such as age are cut into thirds. None where there are too many."""
    distinct = set(cells) - {""}
    if len(distinct) > _FEW_NUMBERS and all(cell.lstrip("-").replace(".", "", 1).isdecimal() for cell in distinct):
        low, high = np.quantile([float(cell) for cell in cells if cell], [1 / 3, 2 / 3], method="lower")
        thirds = (f"low (to {low:g})", f"middle (to {high:g})", f"upper (above {high:g})")
        return [cell and thirds[int(float(cell) > low) + int(float(cell) > high)] for cell in cells]
    return list(cells) if 1 < len(distinct) <= min(MAX_CLASSES, max(len(cells) // 2, 2)) else None


def associations(study: Study, quality: Quality) -> list[Association]:
    """One for each column that splits the samples into a few groups, the most linked to the class first."""
    found = []
    for name, cells in study.sheet.items():
        levels = levels_of([cells[column] for column in quality.columns])
        if levels and name not in (study.class_column, study.subject_column):
            known = np.flatnonzero([bool(level) for level in levels])
            labels = [study.classes[column] for column in quality.columns[known]]
            found.append(_association(name, [levels[at] for at in known], labels, quality.components[known]))
    return sorted(found, key=lambda each: (not each.is_linked, -each.strength, each.column))


def _association(name: str, cells: list[str], labels: list[str], components: np.ndarray) -> Association:
    from scipy.special import chdtrc

    (levels, level_of), (classes, class_of) = (np.unique(each, return_inverse=True) for each in (cells, labels))
    members = indicators(level_of)
    counts = members.T @ indicators(class_of)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(cells)
    chi_square = float((np.square(counts - expected) / expected).sum())
    freedom = (len(levels) - 1) * (len(classes) - 1)
    strength = math.sqrt(chi_square / len(cells) / (min(counts.shape) - 1)) if freedom else 0.0
    centred = components - components.mean(axis=0)
    between = (np.square(members.T @ centred).T / members.sum(axis=0)).sum() / max(np.square(centred).sum(), 1e-300)
    adjusted = 1 - (1 - between) * (len(cells) - 1) / max(len(cells) - len(levels), 1)
    p_value = float(chdtrc(freedom, chi_square)) if freedom else 1.0
    return Association(
        name, tuple(levels.tolist()), tuple(classes.tolist()), counts.astype(int), strength, p_value, max(adjusted, 0.0)
    )
