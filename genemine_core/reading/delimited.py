"""A plain table of values, in either orientation. The formats of featureCounts and of Golub are such tables."""

import re
from collections import Counter, defaultdict
from pathlib import PureWindowsPath

import numpy as np

from genemine_core.reading import words
from genemine_core.reading.body import read_body
from genemine_core.reading.layout import Hints, find_layout
from genemine_core.reading.long_table import read_long
from genemine_core.reading.matrix import Matrix, add_column
from genemine_core.reading.table import Table
from genemine_core.study import MAX_CLASSES, some_of

_ALIGNMENT = re.compile(r"[._]?(Aligned(\.sortedByCoord)?\.out|[._]sorted)?\.([bs]|cr)am$", re.I)
_LAST_ROWS = 6


def read_delimited(table: Table, hints: Hints) -> Matrix:
    if long := read_long(table, hints):
        return long
    layout = find_layout(table, hints)
    matrix = read_body(table, layout)
    if not layout.samples_in_rows:
        _take_rows_below(matrix, hints)
        _keep_one_measure(matrix)
    elif matrix.samples and len(matrix.samples) > 1 and matrix.samples[-1] in words.TOTAL:
        matrix.notes.append(f"The row '{matrix.samples[-1]}' is not a sample, and was set aside.")
        matrix.keep_samples(np.arange(len(matrix.samples)) < len(matrix.samples) - 1)
    _drop_blank_rows(matrix)
    _take_coded_classes(matrix)
    matrix.note_gene_columns()
    _shorten_paths(matrix)
    _take_classes_from_header(matrix)
    return matrix


def _take_rows_below(matrix: Matrix, hints: Hints) -> None:
    """Totals, footnotes and labels that are numbers look like genes at first."""
    ids = matrix.gene_ids or []
    keep = np.ones(len(ids), dtype=bool)
    for row in range(len(ids) - 1, max(len(ids) - 1 - _LAST_ROWS, 0), -1):
        name = ids[row] or next((cells[row] for cells in matrix.gene_table.values() if cells[row]), "")
        values = matrix.values[row]
        if hints.is_label(name):
            add_column(matrix.sheet, name, ["" if np.isnan(value) else f"{value:.15g}" for value in values])
        elif name in words.TOTAL or (" " in name and np.isnan(values).all()):
            matrix.notes.append(f"The row '{name[:60]}' is not a gene, and was set aside.")
        else:
            break
        keep[row] = False
    if not keep.all():
        matrix.keep_genes(keep)


def _drop_blank_rows(matrix: Matrix) -> None:
    """Such as a rule of dashes, or an empty row of units."""
    ids = matrix.gene_ids or []
    gaps = np.flatnonzero(np.isnan(matrix.values[: len(ids), 0])).tolist()
    nameless = [row for row in gaps if not ids[row].strip("-: ") or (row == 0 and ids[0] in words.ANY_ID)]
    blank = [row for row in nameless if np.isnan(matrix.values[row]).all()]
    if 0 < len(blank) < len(ids):
        matrix.keep_genes(~np.isin(np.arange(len(ids)), blank))
        matrix.notes.append(f"Rows with neither an id nor a value were set aside: {len(blank):,}.")


def _take_coded_classes(matrix: Matrix) -> None:
    """A first or last 'gene' of a few small whole numbers, among measurements that are never such, is the class."""
    if len(matrix.values) < 10 or matrix.values.shape[1] < 6:
        return
    inner = matrix.values[1 : -1 : 1 + len(matrix.values) // 100]
    # Whole measurements may be counts, so a row with a gene's id stays a gene among them.
    unlike = np.mean(inner > np.floor(inner)) > 0.85 or (matrix.gene_ids is None and np.mean(np.abs(inner) < 4) < 0.05)
    for row in (len(matrix.values) - 1, 0) if unlike else ():
        codes, sizes = np.unique(matrix.values[row], return_counts=True)
        is_coded = len(codes) > 1 and sizes.min() > 1 and np.isin(codes, np.arange(-1, len(codes) + 1)).all()
        name = matrix.gene_ids[row] if matrix.gene_ids else ""
        if is_coded and not words.GENE_LIKE.match(name):
            name = add_column(matrix.sheet, name or "class", [f"{code:.0f}" for code in matrix.values[row]])
            matrix.notes.append(f"'{name}' holds only a few whole numbers, so it was read as labels, not as a gene.")
            matrix.keep_genes(np.arange(len(matrix.values)) != row)
            return


def _keep_one_measure(matrix: Matrix) -> None:
    """Sequencing companies give each sample several columns, such as S1_count and S1_fpkm."""
    stems: dict[str, dict[int, str]] = defaultdict(dict)
    for at, heading in enumerate(matrix.samples or []):
        cuts = [(heading[: cut.start()], heading[cut.end() :]) for cut in re.finditer(r"[\W_]+", heading)]
        splits = [*cuts, *((stem, measure) for measure, stem in reversed(cuts))]
        stem, measure = next(((s, m) for s, m in splits if s and m in words.MEASURE), ("", ""))
        stems[measure][at] = stem
    if len(stems) > 1 and (best := words.MEASURE.best(stems)):
        names = list(stems[best].values())
        repeats = [measure for measure in stems if measure != best and sorted(stems[measure].values()) == sorted(names)]
        if repeats:
            dropped = [at for measure in repeats for at in stems[measure]]
            matrix.samples = [stems[best].get(at, heading) for at, heading in enumerate(matrix.sample_names)]
            matrix.keep_samples(~np.isin(np.arange(len(matrix.samples)), dropped))
            matrix.notes.append(f"Each sample's '{best}' column was read, and its {some_of(repeats)} was set aside.")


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
