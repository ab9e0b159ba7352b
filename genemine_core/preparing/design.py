"""Who is compared with whom: classes, subjects and batches, and the shuffles of labels that they allow."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genemine_core.errors import InputError
from genemine_core.study import Study, some_of

_ROWS_AT_ONCE = 2048
_UNEVEN_NOISE = 1.25


def codes(labels: Iterable[Hashable]) -> np.ndarray:
    """Number labels from 0 in the order in which they first appear."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(label, len(seen)) for label in labels], dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Design:
    """The samples of an analysis, ordered by name.

    A *unit* is a subject's samples of one class: they keep one label in every shuffle. A *block* is a set of
    units among which labels may be shuffled: a subject seen in several classes, or a batch's other subjects.
    """

    samples: tuple[str, ...]
    class_names: tuple[str, ...]
    """The reference class is first."""
    classes: np.ndarray
    subjects: np.ndarray
    """Without a subject column, each sample is its own subject."""
    batches: np.ndarray

    @classmethod
    def of(cls, study: Study) -> "Design":
        """The design of `study.used_columns`. Raises an InputError where its classes cannot be compared."""
        study.check_comparable()
        used, names = study.used_columns, tuple(study.class_sizes)
        subjects, batches = study.column(study.subject_column), study.column(study.batch_column)
        design = cls(
            tuple(study.samples[i] for i in used),
            names,
            np.array([names.index(study.classes[i]) for i in used], dtype=np.intp),
            codes(subjects[i] or i for i in used),
            codes(batches[i] for i in used),
        )
        if confounded := design.confounded_classes():
            blame = f"batch ('{study.batch_column}')" if study.batch_column else f"subject ('{study.subject_column}')"
            raise InputError(
                f"Class {some_of(confounded)} is wholly confounded with {blame}: no part of the study compares it "
                "with the other classes on equal terms, so biology cannot be told from that effect. Compare "
                "classes that share a batch or subject, or leave out the column if it is not a real one."
            )
        return design

    def subset(self, keep: np.ndarray) -> "Design":
        """Keep the samples at these positions, or where this mask is true."""
        at = np.arange(len(self.samples))[keep]
        samples = tuple(self.samples[i] for i in at)
        return Design(samples, self.class_names, self.classes[at], codes(self.subjects[at]), codes(self.batches[at]))

    @property
    def class_count(self) -> int:
        return len(self.class_names)

    @cached_property
    def units(self) -> np.ndarray:
        """Each sample's unit."""
        return codes(zip(self.subjects.tolist(), self.classes.tolist(), strict=True))

    @cached_property
    def unit_leaders(self) -> np.ndarray:
        """Each unit's first sample."""
        return np.unique(self.units, return_index=True)[1]

    @cached_property
    def unit_means(self) -> np.ndarray:
        """The samples × units matrix that averages each unit's samples."""
        members = indicators(self.units)
        return members / members.sum(axis=0)

    @cached_property
    def is_surplus(self) -> np.ndarray:
        """Marks the last replicates of unpaired subjects, until all classes have about as many a subject.

        A mean of four samples varies less than one sample. Where that follows the class, shuffled labels are no null.
        """
        paired = self._is_paired[self.subjects]
        free = self.unit_leaders[~paired[self.unit_leaders]]
        counts, classes = np.bincount(self.units)[self.units[free]], self.classes[free]
        most = cap = int(counts.max(initial=1))
        while cap > 1:
            noise = [np.mean(1 / np.minimum(counts[classes == k], cap)) for k in np.unique(classes)]
            if max(noise) <= _UNEVEN_NOISE * min(noise):
                break
            cap -= 1
        if cap == most:
            return np.zeros(len(self.samples), dtype=bool)
        places = indicators(self.units).cumsum(axis=0)[np.arange(len(self.units)), self.units]
        return (places > cap) & ~paired

    @cached_property
    def _is_paired(self) -> np.ndarray:
        """Whether each subject is seen in several classes."""
        return np.bincount(self.subjects[self.unit_leaders]) > 1

    @cached_property
    def subjects_per_class(self) -> np.ndarray:
        return np.bincount(self.classes[self.unit_leaders], minlength=self.class_count)

    @cached_property
    def blocks(self) -> np.ndarray:
        """Each sample's block."""
        paired = self._is_paired
        batches_of: dict[int, set[int]] = {}
        for subject, batch in zip(self.subjects.tolist(), self.batches.tolist(), strict=True):
            batches_of.setdefault(subject, set()).add(batch)
        return codes(who if paired[who] else frozenset(batches_of[who]) for who in self.subjects.tolist())

    @cached_property
    def informative(self) -> np.ndarray:
        """Whether a sample is no surplus, and its block holds another class. Else its block's level is all it says."""
        classes_in_block = (indicators(self.blocks).T @ indicators(self.classes) > 0).sum(axis=1)
        return (classes_in_block[self.blocks] > 1) & ~self.is_surplus

    @cached_property
    def is_blocked(self) -> bool:
        return bool(self.blocks.any() or self.batches.any())

    @cached_property
    def nuisance(self) -> np.ndarray:
        """Orthonormal columns, a row a sample, that span the levels of blocks and batches."""
        return orthonormal(np.hstack([indicators(self.blocks), indicators(self.batches)]))

    def adjust(self, values: np.ndarray) -> np.ndarray:
        """Remove the levels of pairs and batches from genes × samples values, without a look at the classes.

        Each gene keeps its mean. Use it on informative samples only.
        """
        if not self.is_blocked:
            return values
        adjusted = np.empty(values.shape)
        for start in range(0, len(values), _ROWS_AT_ONCE):
            part = values[start : start + _ROWS_AT_ONCE]
            part = part - (part @ self.nuisance) @ self.nuisance.T + part.mean(axis=1, keepdims=True)
            # Rounding errors would break ties in the order of sample names, which often follows the class.
            adjusted[start : start + _ROWS_AT_ONCE] = part.round(9).astype(np.float32)
        return adjusted

    def comparable(self, values: np.ndarray) -> tuple[np.ndarray, "Design"]:
        """The adjusted values of the informative samples, with their design."""
        inner = self.compared
        return inner.adjust(values if inner is self else values.compress(self.informative, axis=1)), inner

    @property
    def compared(self) -> "Design":
        """The design of the informative samples."""
        return self if self.informative.all() or not self.informative.any() else self._informative_part

    @cached_property
    def _informative_part(self) -> "Design":
        return self.subset(self.informative)

    def confounded_classes(self) -> list[str]:
        """The classes whose difference from the others cannot be told from blocks and batches."""
        members = indicators(self.classes, self.class_count)
        free = members - self.nuisance @ (self.nuisance.T @ members)
        if np.linalg.matrix_rank(free, tol=1e-6) == self.class_count - 1:
            return []
        alone = [name for name, column in zip(self.class_names, free.T, strict=True) if np.abs(column).max() < 1e-6]
        return alone or list(self.class_names)

    def shuffles(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Shuffled classes, count × samples. Units move whole, and within their block."""
        blocks, classes = self.blocks[self.unit_leaders], self.classes[self.unit_leaders]
        shuffled = np.empty((count, len(blocks)), dtype=np.uint8)
        shuffled[:, np.argsort(blocks, kind="stable")] = classes[np.argsort(blocks + rng.random(shuffled.shape))]
        return np.ascontiguousarray(shuffled[:, self.units])

    @cached_property
    def distinct_shuffles(self) -> int:
        """The number of groupings that shuffles can reach, the true one included. Renaming classes makes no new one."""
        leaders = self.unit_leaders
        table = (indicators(self.blocks[leaders]).T @ indicators(self.classes[leaders])).astype(int)
        labellings = math.prod(
            math.factorial(sum(row)) // math.prod(map(math.factorial, row)) for row in table.tolist()
        )
        alike = np.unique(table, axis=1, return_counts=True)[1]
        return labellings // math.prod(map(math.factorial, alike.tolist()))


def indicators(labels: np.ndarray, count: int | None = None) -> np.ndarray:
    """A 0/1 column for each code."""
    return (labels[..., None] == np.arange(count or labels.max() + 1)).astype(np.float64)


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """A basis of the space that the columns span."""
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, lengths > 1e-8 * lengths[0]]
