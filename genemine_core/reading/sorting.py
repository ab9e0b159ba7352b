"""Works out which file is which: a matrix, labels, or the annotation of genes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from genemine_core.errors import InputError
from genemine_core.reading import annotation, arff, excel, genepattern, geo, words
from genemine_core.reading.counts import tidy_counts
from genemine_core.reading.delimited import read_delimited
from genemine_core.reading.files import File
from genemine_core.reading.layout import Hints, NoValuesError, find_layout
from genemine_core.reading.limits import MAX_SAMPLES_READ
from genemine_core.reading.matrix import Matrix
from genemine_core.reading.sheets import Sheet, names_samples_of
from genemine_core.reading.table import Table
from genemine_core.study import MAX_SAMPLES, some_of

_GENE_SETS = re.compile(r"\.gm[tx](\.gz)?$", re.I)
_SURELY_VALUES = 8
"""A table with so many numbers in a row, and little text, is no sample sheet."""


class NoMatrixError(InputError):
    """The files hold labels or annotation, but no values."""


class OtherMatrixError(InputError):
    """Files that were to be added to a study hold values of their own."""


@dataclass
class Parts:
    matrices: list[Matrix] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    annotations: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def sort_files(files: list[File], hints: Hints, sheet_name: str | None, known_sheets: list[Sheet]) -> Parts:
    """Read files of any role. `known_sheets` are the labels that were given as such."""
    parts = Parts(sheets=list(known_sheets))
    plain, spare = _without_workbooks(files, sheet_name, hints, parts.notes)
    read, tables = _read_known_formats(plain, hints, parts)
    counts = {table: _value_count(table, hints) for table in tables} if len(tables) + len(read) > 1 else {}
    main = None
    if not read:
        main = max(tables, key=lambda table: counts.get(table, 0), default=None)
        if main is None:
            raise NoMatrixError(
                f"There are no expression values in {some_of(file.name for file in files) or 'the input'}. Add the "
                "matrix. For RNA-seq on GEO, that is the count table among the series' supplementary files."
            )
        tables.remove(main)
        small = [table for table in tables if table.head and not counts[table] and _lines(table) <= MAX_SAMPLES]
        hints = _with_sheets(hints, parts.sheets + [Sheet.of(table) for table in small if not _describes_genes(table)])
        try:
            read[main.file] = read_delimited(main, hints)
        except NoValuesError as error:
            raise NoMatrixError(str(error)) from error
    matrix = next(iter(read.values()))
    for table in tables:
        if _is_twin(table, main, counts) or not _place(table, counts[table], matrix, parts):
            read[table.file] = other = read_delimited(table, hints)
            if (other.gene_ids, other.gene_table) == (matrix.gene_ids, matrix.gene_table):
                # With a file a sample, copies of the names would take far more memory than the values.
                other.gene_ids, other.gene_table = matrix.gene_ids, matrix.gene_table
    _place_spare_sheets(spare, matrix, parts)
    order = [file for file in plain if file in read]
    parts.matrices = [read[file] for file in order]
    tidy_counts(parts.matrices, order)
    return parts


def sort_extras(files: list[File], matrix: Matrix) -> Parts:
    """The labels and annotation for a matrix that is already read."""
    parts = Parts()
    plain, spare = _without_workbooks(files, None, Hints(), [])
    read, tables = _read_known_formats(plain, Hints(), parts)
    for table in tables:
        count = _value_count(table, Hints())
        if count >= _SURELY_VALUES * _lines(table) or not _place(table, count, matrix, parts):
            raise OtherMatrixError(f"'{table.name}' holds expression values. Read it as a study of its own.")
    if read:
        raise OtherMatrixError(f"'{next(iter(read)).name}' holds expression values. Read it as a study of its own.")
    _place_spare_sheets(spare, matrix, parts)
    return parts


def read_labels(file: File) -> list[Sheet]:
    """A file that is known to hold labels. A workbook gives a sheet for each of its own."""
    if file.is_workbook:
        return [sheet for each in excel.read_sheets(file).values() for sheet in read_labels(each)]
    content = _known_format(file, Hints())
    if isinstance(content, Matrix):
        rows = zip(content.sample_names, *content.sheet.values(), strict=True)
        content = Sheet(file.name, [["sample", *content.sheet], *map(list, rows)], content.sheet_is_labels)
    return [content if isinstance(content, Sheet) else Sheet.of(content or Table.sniffed(file))]


def read_annotation(file: File) -> Table:
    if file.is_workbook:
        file = max(excel.read_sheets(file).values(), key=lambda sheet: sheet.survey.lines)
    content = _known_format(file, Hints())
    return content if isinstance(content, Table) else Table.sniffed(file)


def _known_format(file: File, hints: Hints) -> Matrix | Sheet | Table | None:
    """Formats are known by their content, since a file's ending is often wrong. A Table is an annotation."""
    with file.text() as stream:
        start = stream.read(1 << 16)
    readers: dict[re.Pattern[str], Callable[[File], Matrix | Sheet | Table]] = {
        geo.SERIES_START: partial(geo.read_series, hints=hints),
        geo.SOFT_START: partial(geo.read_soft, hints=hints),
        genepattern.GCT_START: partial(genepattern.read_gct, hints=hints),
        genepattern.RES_START: genepattern.read_res,
        genepattern.CLS_START: genepattern.read_cls,
        genepattern.NUMERIC_CLS_START: genepattern.read_cls,
        arff.ARFF_START: partial(arff.read_arff, hints=hints),
    }
    return next((read(file) for pattern, read in readers.items() if pattern.match(start)), None)


def _without_workbooks(
    files: list[File], sheet_name: str | None, hints: Hints, notes: list[str]
) -> tuple[list[File], list[File]]:
    """Each workbook gives its main sheet. Its other sheets are spare: they are used only if they fit the matrix."""
    plain: list[File] = []
    spare: list[File] = []
    offered: list[str] = []
    for file in files:
        if not file.is_workbook:
            plain.append(file)
            continue
        sheets = excel.read_sheets(file)
        offered += sheets
        chosen = next((name for name in sheets if name.casefold() == (sheet_name or "").casefold()), None)
        if len(sheets) > 1:
            chosen = chosen or max(sheets, key=lambda name: _value_count(Table.sniffed(sheets[name]), hints))
            notes.append(f"Sheet '{chosen}' of '{file.name}' was read. Its sheets are {some_of(sheets, 8)}.")
        plain.append(sheets.pop(chosen or next(iter(sheets))))
        spare += sheets.values()
    if sheet_name is not None and sheet_name.casefold() not in map(str.casefold, offered):
        choices = f"Choose from {some_of(offered, 12)}." if offered else "None of the files is a workbook."
        raise InputError(f"There is no sheet '{sheet_name}'. {choices}")
    return plain, spare


def _value_count(table: Table, hints: Hints) -> float:
    """About how many values a table has, marked down by the share of its columns that are text."""
    try:
        layout = find_layout(table, replace(hints, decimal="point"))
    except NoValuesError:
        return 0
    except InputError:
        # It has numbers, and reading it will say what is wrong with it.
        return table.file.survey.lines * len(table.head[-1][1]) / 2
    values = len(layout.value_columns)
    return _lines(table) * values * (values / (values + len(layout.text_columns))) ** 2


def _read_known_formats(files: list[File], hints: Hints, parts: Parts) -> tuple[dict[File, Matrix], list[Table]]:
    """Adds sheets and annotation to `parts`. Returns the matrices, and the plain tables, whose role is still open."""
    read, tables = {}, []
    for file in files:
        if _GENE_SETS.search(file.name):
            parts.notes.append(f"'{file.name}' holds gene sets, and was set aside. Add it where enrichment is shown.")
        elif isinstance(content := _known_format(file, hints), Matrix):
            read[file] = content
        elif isinstance(content, Sheet):
            parts.sheets.append(content)
        elif content:
            parts.annotations.append(content)
        else:
            tables.append(Table.sniffed(file))
    return read, tables


def _is_twin(table: Table, main: Table | None, counts: dict[Table, float]) -> bool:
    """Files of one sample each may be mostly annotation, but they all have the same shape and genes."""
    if main is None or not counts[table]:
        return False
    return [(len(cells), cells[0]) for _, cells in table.head[2:]] == [(len(c), c[0]) for _, c in main.head[2:]] != []


def _lines(table: Table) -> int:
    return max(table.file.survey.lines, 1)


def _place(table: Table, values: float, matrix: Matrix, parts: Parts) -> bool:
    """Add a table to the labels or the annotation, by whether it names samples or genes. False if it has values."""
    genes, samples = matrix.values.shape
    fits_genes = annotation.names_genes_of(table, matrix.gene_ids or [])
    is_numbers = values >= 0.4 * _lines(table) and len(table.head[-1][1]) > 1
    has_row_a_sample = _lines(table) <= samples + 2 < genes and values < genes
    if not (fits_genes and is_numbers) and _names_samples(table, matrix):
        parts.sheets.append(Sheet.of(table))
    elif is_numbers and (fits_genes or not has_row_a_sample):
        return False
    elif fits_genes or annotation.has_symbol_heading(table) or _lines(table) > MAX_SAMPLES_READ:
        parts.annotations.append(table)
    else:
        parts.sheets.append(Sheet.of(table))
    return True


def _place_spare_sheets(files: list[File], matrix: Matrix, parts: Parts) -> None:
    for table in map(Table.sniffed, files):
        values = _value_count(table, Hints())
        if values < _SURELY_VALUES * _lines(table) and _names_samples(table, matrix):
            if not (values and annotation.names_genes_of(table, matrix.gene_ids or [])):
                parts.sheets.append(Sheet.of(table))
        elif (
            not values
            and annotation.has_symbol_heading(table)
            and annotation.names_genes_of(table, matrix.gene_ids or [])
        ):
            parts.annotations.append(table)


def _names_samples(table: Table, matrix: Matrix) -> bool:
    return bool(table.head) and _lines(table) <= MAX_SAMPLES_READ and names_samples_of(Sheet.of(table), matrix)


def _describes_genes(table: Table) -> bool:
    by_ids = sum(bool(words.GENE_LIKE.match(cells[0])) for _, cells in table.head) * 2 > len(table.head)
    return by_ids or any(cell in words.SYMBOL or cell in words.GENE_ID for cell in table.head[0][1])


def _with_sheets(hints: Hints, sheets: list[Sheet]) -> Hints:
    names = frozenset(name for sheet in sheets for name in sheet.loose_names())
    return replace(hints, sample_names=names, label_count=len(sheets[0].rows) if sheets else 0)
