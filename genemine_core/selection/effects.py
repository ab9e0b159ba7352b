"""How large each gene's difference is, and in which class."""

from dataclasses import dataclass

import numpy as np

from genemine_core.preparing import Design, Prepared
from genemine_core.selection.means import ClassModel, unit_values


@dataclass(frozen=True, eq=False)
class Effects:
    class_means: np.ndarray
    """Genes × classes on the prepared scale, adjusted for pairs and batches."""
    mean: np.ndarray
    marked: np.ndarray
    """The class that `difference` is about: of two, the one that is not the reference; of more, the furthest out."""
    difference: np.ndarray
    """That class's mean less the average of the other classes' means."""
    is_log: bool
    """Whether `difference` is a log2 fold change. Raw values have none."""

    @property
    def up_in(self) -> np.ndarray:
        return self.class_means.argmax(axis=1)


def measure_effects(prepared: Prepared, design: Design) -> Effects:
    values, units = unit_values(prepared.values, design)
    effects, mean, count = ClassModel(units).effects(values), values.mean(axis=1), design.class_count
    marked = np.ones(len(values), dtype=np.intp) if count == 2 else np.abs(effects).argmax(axis=1)
    difference = effects[np.arange(len(values)), marked] * count / (count - 1)
    class_means = effects + (mean - effects @ (units.subjects_per_class / len(units.samples)))[:, None]
    return Effects(class_means, mean, marked, difference, prepared.transform.scale != "raw")
