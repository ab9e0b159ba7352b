"""Finds a signature's genes in another file."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from genemine_core.study import Study

_ENSEMBL_VERSION = re.compile(r"^(ens[a-z]+\d+)\.\d+$")


@dataclass(frozen=True, eq=False)
class GeneKeys:
    """What tells some genes from all others, an entry a gene."""

    ids: tuple[str, ...]
    symbols: tuple[str, ...]
    rows: np.ndarray
    """In the training file."""
    copies: np.ndarray
    """The number of rows with this id."""
    ranks: np.ndarray
    """The gene's place among those rows, from 0 for the most expressed."""
    layout: str
    """A digest of the training file's ids in their order. In a file with the same one, `rows` hold."""

    @classmethod
    def of(cls, study: Study, rows: np.ndarray) -> "GeneKeys":
        by_id = _index(study.gene_ids)
        namesakes = [_highest_first(study, by_id[_key(study.gene_ids[row])]) for row in rows]
        return cls(
            tuple(study.gene_ids[row] for row in rows),
            tuple(study.symbols[row] if study.symbols else "" for row in rows),
            rows,
            np.array([len(group) for group in namesakes]),
            np.array([group.index(row) for group, row in zip(namesakes, rows, strict=True)]),
            _layout(study),
        )

    @property
    def names(self) -> list[str]:
        return [symbol or gene for gene, symbol in zip(self.ids, self.symbols, strict=True)]

    def find(self, study: Study) -> tuple[np.ndarray, bool]:
        """Each gene's row in another study, or -1; and whether symbols had to stand in for ids.

        Symbols serve only where the two files name genes differently: on one platform, another probe of the same
        gene has a level of its own.
        """
        if _layout(study) == self.layout and self.rows.max() < len(study.gene_ids):
            return self.rows, False
        by_id = _index(study.gene_ids)
        rows = np.full(len(self.ids), -1)
        for index, (gene, copies, rank) in enumerate(zip(self.ids, self.copies, self.ranks, strict=True)):
            found = by_id.get(_key(gene), [])
            # With another number of copies, there is no telling which of several rows was meant.
            if found and copies in (1, len(found)):
                rows[index] = _highest_first(study, found)[rank]
        by_symbol = by_id | _index(study.symbols)
        groups = [by_symbol.get(_key(name)) if name else None for name in self.names]
        if sum(map(bool, groups)) <= 2 * sum(_key(gene) in by_id for gene in self.ids):
            return rows, False
        return np.array([_highest_first(study, group)[0] if group else -1 for group in groups]), True


def rows_named(study: Study, names: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """The rows with these ids or symbols, and the names that no row has."""
    indexes = [_index(known) for known in (study.gene_ids, study.symbols, study.gene_names)]
    found = {name: [row for index in indexes for row in index.get(_key(name), [])] for name in names if name.strip()}
    rows = sorted({row for group in found.values() for row in group})
    return np.array(rows, dtype=np.intp), [name for name, group in found.items() if not group]


def pasted_names(study: Study, text: str) -> tuple[str, ...]:
    """Names on lines, or between commas, semicolons or spaces. A name of the study may itself hold those."""
    known = {_key(name) for name in (*study.gene_ids, *study.symbols, *study.gene_names)} if text else set()

    def split(piece: str, separators: list[str]) -> list[str]:
        piece = piece.strip().strip("\"'")
        if _key(piece) in known or not separators:
            return [piece]
        return [name for part in re.split(separators[0], piece) for name in split(part, separators[1:])]

    return tuple(dict.fromkeys(filter(None, split(text, [r"[\r\n\t]", r"[,;]", r"\s"]))))


def _key(name: str) -> str:
    return _ENSEMBL_VERSION.sub(r"\1", name.strip().casefold())


def _index(names: Sequence[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        rows.setdefault(_key(name), []).append(row)
    return rows


def _highest_first(study: Study, rows: list[int]) -> list[int]:
    return rows if len(rows) == 1 else sorted(rows, key=lambda row: -np.nansum(study.values[row]))


def _layout(study: Study) -> str:
    return hashlib.sha256("\n".join(study.gene_ids).encode()).hexdigest()[:16]
