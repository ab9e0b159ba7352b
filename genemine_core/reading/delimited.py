"""A plain table of values, in either orientation. The formats of featureCounts and of Golub are such tables."""

import re
from collections import Counter
from pathlib import PureWindowsPath

import numpy as np

from genemine_core.reading import words
from genemine_core.reading.body import read_body
from genemine_core.reading.layout import Hints, find_layout
from genemine_core.reading.matrix import Matrix, add_column
from genemine_core.reading.table import Table
from genemine_core.study import MAX_CLASSES, some_of

_ALIGNMENT = re.compile(r"[._]?(Aligned(\.sortedByCoord)?\.out|[._]sorted)?\.([bs]|cr)am$", re.I)
_LAST_ROWS = 6


def read_delimited(table: Table, hints: Hints) -> Matrix:
    layout = find_layout(table, hints)
    matrix = read_body(table, layout)
    if not layout.samples_in_rows:
        _take_rows_below(matrix, hints)
    if beside := [name for name in matrix.gene_table if name not in words.DESCRIPTION and name not in words.SYMBOL]:
        matrix.notes.append(f"These describe genes, and were not read as samples: {some_of(beside, 8)}.")
    _shorten_paths(matrix)
    _take_classes_from_header(matrix)
    return matrix


def _take_rows_below(matrix: Matrix, hints: Hints) -> None:
    """Totals, footnotes and labels that are numbers look like genes at first."""
    ids = matrix.gene_ids or []
    keep = np.ones(len(ids), dtype=bool)
    for row in range(len(ids) - 1, max(len(ids) - 1 - _LAST_ROWS, 0), -1):
        name, values = ids[row], matrix.values[row]
        if hints.is_label(name):
            add_column(matrix.sheet, name, ["" if np.isnan(value) else f"{value:.15g}" for value in values])
        elif name in words.TOTAL or (" " in name and np.isnan(values).all()):
            matrix.notes.append(f"The row '{name[:60]}' is not a gene, and was set aside.")
        else:
            break
        keep[row] = False
    if not keep.all():
        matrix.keep_genes(keep)


def _shorten_paths(matrix: Matrix) -> None:
    """featureCounts names each sample by the path of its alignment."""
    paths = matrix.samples or []
    if not paths or not all(map(_ALIGNMENT.search, paths)):
        return
    files = [_ALIGNMENT.sub("", PureWindowsPath(path).name) for path in paths]
    for names in (files, [PureWindowsPath(path).parent.name for path in paths]):
        if len(set(names) - {""}) == len(paths):
            add_column(matrix.sheet, "file", paths)
            matrix.samples = names
            matrix.notes.append(f"Samples were named without their path and ending: '{paths[0]}' is '{names[0]}'.")
            return


def _take_classes_from_header(matrix: Matrix) -> None:
    """A header such as 'tumour, tumour, normal, normal' gives classes, not names."""
    headings = matrix.samples or []
    if not 2 <= len(set(headings)) <= min(len(headings) / 2, MAX_CLASSES):
        return
    seen: Counter[str] = Counter()
    matrix.samples = []
    for heading in headings:
        seen[heading] += 1
        matrix.samples.append(f"{heading}_{seen[heading]}")
    add_column(matrix.sheet, "class", headings)
    matrix.notes.append("The header repeats a few names, so they were read as classes and the samples were numbered.")
