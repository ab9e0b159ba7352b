"""A study: the values as read, the names of genes and samples, and what the user says about the samples."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from genemine_core.errors import InputError

MAX_CLASSES = 32
MAX_SAMPLES = 4000

_REFERENCE_WORDS = re.compile(
    r"(?<![a-z])(normal|control|ctrl|ctl|healthy|untreated|vehicle|dmso|mock|sham|wt|wild.?type|baseline|benign"
    r"|adjacent|non.?tumou?r|negative|none|no)(?![a-z])",
    re.IGNORECASE,
)


def some_of(names: Iterable[str], most: int = 5) -> str:
    """Quote the first few names for a message."""
    listed = list(names)
    shown = ", ".join(f"'{name}'" for name in listed[:most])
    return shown if len(listed) <= most else f"{shown} and {len(listed) - most:,} more"


@dataclass(frozen=True, eq=False)
class Study:
    """Expression values with their sample sheet. Each edit returns a new study that shares the values.

    A study need not be fit for analysis: it may lack classes, or have a class of one sample.
    `check_comparable` says whether it is.
    """

    values: np.ndarray
    """Genes × samples in the file's order, as read. NaN is missing."""
    gene_ids: tuple[str, ...]
    samples: tuple[str, ...]
    sheet: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Columns of text, a cell a sample. An empty cell is unknown."""
    class_column: str | None = None
    subject_column: str | None = None
    batch_column: str | None = None
    reference: str | None = None
    """The class that fold changes are measured against. None picks a name such as 'normal', else the first."""
    compared: tuple[str, ...] = ()
    """Empty for all classes, one class to set it against the rest, or the classes to keep."""
    excluded: Mapping[str, str] = field(default_factory=dict)
    """Samples left out, each with the reason."""
    symbols: tuple[str, ...] = ()
    """A symbol a gene, empty where unknown; or no entry at all."""
    descriptions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """What was set aside, repaired or edited, a sentence each."""
    name: str = "study"

    def __post_init__(self) -> None:
        values = np.asarray(self.values, dtype=np.float64).view()
        values.flags.writeable = False
        object.__setattr__(self, "values", values)
        if values.shape != (len(self.gene_ids), len(self.samples)):
            raise InputError(
                f"The values have the shape {values.shape}, but there are {len(self.gene_ids):,} gene ids and "
                f"{len(self.samples):,} sample names. Give genes in rows and samples in columns."
            )
        if repeated := [name for name, count in Counter(self.samples).items() if count > 1]:
            raise InputError(f"More than one sample is named {some_of(repeated)}. Give each sample its own name.")
        for column, cells in self.sheet.items():
            if len(cells) != len(self.samples):
                raise InputError(f"Column '{column}' has {len(cells):,} labels for {len(self.samples):,} samples.")
        for role in (self.class_column, self.subject_column, self.batch_column):
            if role is not None and role not in self.sheet:
                known = f"Choose from {some_of(self.sheet, 12)}." if self.sheet else "Add a file of labels."
                raise InputError(f"The samples have no column '{role}'. {known}")
        for names in (self.symbols, self.descriptions):
            if len(names) not in (0, len(self.gene_ids)):
                raise InputError(f"There are {len(names):,} gene names for {len(self.gene_ids):,} genes.")

    @classmethod
    def from_arrays(
        cls,
        values: Any,
        classes: Iterable[Any] | None = None,
        *,
        genes: Iterable[Any] | None = None,
        samples: Iterable[Any] | None = None,
        subjects: Iterable[Any] | None = None,
        batches: Iterable[Any] | None = None,
        name: str = "study",
    ) -> "Study":
        """Make a study from a genes × samples array or DataFrame, with labels in the order of its columns."""
        try:
            matrix = np.array(values, dtype=np.float64, order="C")
        except (TypeError, ValueError) as error:
            raise InputError(f"The values must all be numbers: {error}.") from error
        if matrix.ndim != 2:
            raise InputError(f"The values must be a table of genes × samples, not of the shape {matrix.shape}.")
        if hasattr(values, "columns"):
            genes = values.index if genes is None else genes
            samples = values.columns if samples is None else samples
        given = {"class": classes, "subject": subjects, "batch": batches}
        sheet = {column: _as_text(cells) for column, cells in given.items() if cells is not None}
        return cls(
            matrix,
            _as_text((f"G{i + 1}" for i in range(matrix.shape[0])) if genes is None else genes),
            _as_text((f"S{i + 1}" for i in range(matrix.shape[1])) if samples is None else samples),
            sheet,
            class_column="class" if "class" in sheet else None,
            subject_column="subject" if "subject" in sheet else None,
            batch_column="batch" if "batch" in sheet else None,
            name=name,
        )

    def column(self, name: str | None) -> tuple[str, ...]:
        """A column of the sheet, or empty cells for None."""
        return ("",) * len(self.samples) if name is None else self.sheet[name]

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """Each sample's class in the comparison; empty for a sample that takes no part."""
        cells = zip(self.samples, self.column(self.class_column), strict=True)
        labels = ["" if sample in self.excluded else label for sample, label in cells]
        if len(self.compared) == 1:
            return tuple(label if label in ("", *self.compared) else self._rest for label in labels)
        return tuple(label if not self.compared or label in self.compared else "" for label in labels)

    @property
    def _rest(self) -> str:
        return f"not {self.compared[0]}"

    @cached_property
    def class_sizes(self) -> dict[str, int]:
        """The size of each compared class, the reference first and the others by name."""
        sizes = Counter(label for label in self.classes if label)
        names = sorted(sizes)
        wanted = self._rest if len(self.compared) == 1 else self.reference
        names.sort(key=lambda name: name != wanted if wanted in sizes else not _REFERENCE_WORDS.search(name))
        if wanted not in sizes:
            names[1:] = sorted(names[1:])
        return {name: sizes[name] for name in names}

    @cached_property
    def used_columns(self) -> np.ndarray:
        """The samples that take part, ordered by name so that the file's order cannot matter."""
        if self.class_column is None:
            used = [i for i, sample in enumerate(self.samples) if sample not in self.excluded]
        else:
            used = [i for i, label in enumerate(self.classes) if label]
        return np.array(sorted(used, key=self.samples.__getitem__), dtype=np.intp)

    @cached_property
    def gene_names(self) -> tuple[str, ...]:
        """A distinct name a gene for figures: its symbol or id, with the id or row added where that repeats."""
        names = [symbol or gene for gene, symbol in zip(self.gene_ids, self.symbols or self.gene_ids, strict=True)]
        name_counts, id_counts = Counter(names), Counter(self.gene_ids)
        for row, (name, gene) in enumerate(zip(names, self.gene_ids, strict=True)):
            if name_counts[name] > 1:
                names[row] = f"{name} ({gene})" if id_counts[gene] == 1 and gene != name else f"{name} (row {row + 1})"
        return tuple(names)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two studies exactly when each analysis of them is."""
        roles = (self.classes, list(self.class_sizes), self.column(self.subject_column), self.column(self.batch_column))
        text = json.dumps([self.gene_ids, self.symbols, self.samples, self.used_columns.tolist(), roles])
        digest = hashlib.sha256(text.encode())
        digest.update(np.ascontiguousarray(self.values).data)
        return digest.hexdigest()

    def summary(self) -> str:
        """For example '62 samples, 2,000 genes; tumour 40, normal 22'."""
        largest_first = sorted(self.class_sizes.items(), key=lambda item: -item[1])
        classes = ", ".join(f"{name} {size:,}" for name, size in largest_first)
        return f"{len(self.used_columns):,} samples, {len(self.gene_ids):,} genes; {classes or 'no classes yet'}"

    def small_classes(self) -> list[str]:
        """The classes with fewer than two subjects."""
        cells = zip(self.classes, self.column(self.subject_column), self.samples, strict=True)
        subjects = Counter(label for label, _ in {(label, who or (sample,)) for label, who, sample in cells})
        return [name for name in self.class_sizes if subjects[name] < 2]

    def check_comparable(self) -> None:
        """Raise an InputError unless there are classes that can be compared."""
        sizes = self.class_sizes
        if not sizes:
            raise InputError("The samples have no classes. Add a file of labels, or choose the class column.")
        if len(sizes) == 1:
            raise InputError(
                f"All samples are in one class, {some_of(sizes)}. Choose a class column with two or more classes."
            )
        if len(sizes) > MAX_CLASSES:
            raise InputError(
                f"Column '{self.class_column}' has {len(sizes):,} classes, and the limit is {MAX_CLASSES}. "
                "Choose another class column, or merge classes."
            )
        if small := self.small_classes():
            unit = "subject" if self.subject_column else "sample"
            raise InputError(
                f"There is only one {unit} in class {some_of(small)}, and a class needs two or more. "
                "Exclude it, or merge it with another class."
            )
        if len(self.used_columns) > MAX_SAMPLES:
            raise InputError(
                f"The study has {len(self.used_columns):,} samples, and the limit is {MAX_SAMPLES:,}. Keep a subset."
            )

    def with_note(self, note: str) -> "Study":
        return replace(self, notes=(*self.notes, note))

    def with_column(self, name: str, cells: Sequence[str]) -> "Study":
        """Add or replace a column of the sheet."""
        return replace(self, sheet={**self.sheet, name: _as_text(cells)})

    def excluding(self, samples: Iterable[str], reason: str = "excluded by the user") -> "Study":
        """Leave samples out of every analysis. The reason goes into the report."""
        names = list(samples)
        if unknown := sorted(set(names) - set(self.samples)):
            raise InputError(f"There is no sample {some_of(unknown)}. The samples are {some_of(self.samples)}.")
        return replace(self, excluded={**dict.fromkeys(names, reason), **self.excluded})

    def comparing(self, *classes: str) -> "Study":
        """One class against the rest; or only these classes, against the last; or, with none, all classes."""
        known = sorted(set(self.column(self.class_column)) - {""})
        if unknown := [name for name in classes if name not in known]:
            raise InputError(f"There is no class {some_of(unknown)}. Choose from {some_of(known, 12)}.")
        return replace(self, compared=classes, reference=classes[-1] if len(classes) > 1 else self.reference)


def _as_text(cells: Iterable[Any]) -> tuple[str, ...]:
    return tuple("" if cell is None or (isinstance(cell, float) and np.isnan(cell)) else str(cell) for cell in cells)
