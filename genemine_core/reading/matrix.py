"""What every reader of values returns."""

from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from genemine_core.reading import words
from genemine_core.study import some_of

Columns = dict[str, list[str]]


@dataclass(eq=False)
class Matrix:
    """One file's values, before labels and gene symbols are added."""

    name: str
    values: np.ndarray
    """Genes × samples."""
    gene_ids: list[str] | None
    samples: list[str] | None
    """None where the file has no names."""
    sheet: Columns = field(default_factory=dict)
    """What the file says about each sample."""
    gene_table: Columns = field(default_factory=dict)
    """What it says about each gene."""
    id_name: str = ""
    """The heading of the gene ids."""
    notes: list[str] = field(default_factory=list)
    sheet_is_labels: bool = True
    """False where the sheet is a repository's record, in which only a column's name can make it the class."""

    def keep_genes(self, keep: np.ndarray) -> None:
        self.values = self.values[keep]
        self.gene_ids = self.gene_ids and _kept(self.gene_ids, keep)
        self.gene_table = {name: _kept(cells, keep) for name, cells in self.gene_table.items()}

    def keep_samples(self, keep: np.ndarray) -> None:
        self.values = self.values.compress(keep, axis=1)
        self.samples = self.samples and _kept(self.samples, keep)
        self.sheet = {name: _kept(cells, keep) for name, cells in self.sheet.items()}

    def note_gene_columns(self) -> None:
        if beside := [name for name in self.gene_table if name not in words.DESCRIPTION and name not in words.SYMBOL]:
            self.notes.append(f"These describe genes, and were not read as samples: {some_of(beside, 8)}.")

    @property
    def sample_names(self) -> list[str]:
        return self.samples or [f"S{number}" for number in range(1, self.values.shape[1] + 1)]


def add_column(columns: Columns, name: str, cells: list[str]) -> str:
    """Add a column under its name, numbered if that is taken, and return the name that it got."""
    free, number = name, 1
    while free in columns and columns[free] != cells:
        number += 1
        free = f"{name} {number}"
    columns[free] = cells
    return free


def _kept(cells: list[str], keep: np.ndarray) -> list[str]:
    return list(compress(cells, keep.tolist()))
