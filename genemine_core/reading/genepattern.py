"""GenePattern's and GSEA's formats: GCT 1.2 and 1.3, RES and CLS."""

import re
from itertools import islice

from genemine_core.errors import InputError
from genemine_core.reading.body import read_body
from genemine_core.reading.files import File
from genemine_core.reading.layout import Hints, Layout
from genemine_core.reading.limits import MAX_LINES
from genemine_core.reading.matrix import Columns, Matrix, add_column
from genemine_core.reading.numbers import find_style, is_whole
from genemine_core.reading.sheets import Sheet
from genemine_core.reading.table import Table, clean, filled_width

GCT_START = re.compile(r'\s*"?#1[.,][23]\b')
RES_START = re.compile(r"Description\tAccession\t[^\t\n]+\t[\t\n]", re.I)
CLS_START = re.compile(r"\s*\d+[ \t,]+\d+[ \t,]+1[ \t,]*\n\s*#")
NUMERIC_CLS_START = re.compile(r"\s*#numeric\s", re.I)
_NO_VALUE = "-666"
"""cmapPy's mark for an empty label."""


def read_gct(file: File, hints: Hints) -> Matrix:
    table = Table.sniffed(file)
    rows = [cells for _, cells in table.head]
    sizes = " ".join(rows[1]).split() if len(rows) > 3 else []
    if len(sizes) not in (2, 4) or not all(map(is_whole, sizes)):
        raise InputError(f"'{file.name}' starts as a GCT file, but lacks the sizes on line 2 or the values below them.")
    genes, samples, gene_columns, label_rows = map(int, sizes if len(sizes) == 4 else [*sizes, "1", "0"])
    names = [clean(cell) for cell in rows[2][: filled_width(rows[2])]]
    _check_size(file, "samples", samples, len(names) - 1 - gene_columns)
    columns = list(range(1 + gene_columns, len(names)))
    sheet: Columns = {}
    top = list(islice(table.rows(), 3, 4 + min(label_rows, MAX_LINES)))
    if len(top) <= label_rows:
        raise InputError(f"'{file.name}' is cut short: it ends before its values. Download or save it again.")
    for _, cells in top[:-1]:
        labels = [clean(cells[at]) if at < len(cells) else "" for at in columns]
        add_column(sheet, clean(cells[0]), ["" if label == _NO_VALUE else label for label in labels])
    line, cells = top[-1]
    style = find_style(file.name, cells[1 + gene_columns :] + rows[-1][columns[0] :], table.separator, hints.decimal)
    matrix = read_body(table, Layout(line, names, columns, 0, list(range(1, columns[0])), sheet, style=style))
    _check_size(file, "genes", genes, len(matrix.values))
    matrix.sheet_is_labels = False
    return matrix


def read_res(file: File) -> Matrix:
    table = Table(file, "\t")
    count = next((at for at, (_, cells) in enumerate(table.head[:3]) if is_whole("".join(cells))), None)
    if count is None or count + 1 == len(table.head):
        raise InputError(f"'{file.name}' starts as a RES file, but lacks the number of genes or the values below it.")
    header = table.head[0][1]
    names = [*map(clean, header[: filled_width(header)]), ""]
    layout = Layout(table.head[count + 1][0], names, list(range(2, len(names), 2)), 1, [0])
    layout.notes.append(f"{len(layout.value_columns):,} columns of detection calls were set aside.")
    matrix = read_body(table, layout)
    _check_size(file, "genes", int("".join(table.head[count][1])), len(matrix.values))
    return matrix


def read_cls(file: File) -> Sheet:
    with file.text() as stream:
        lines = [parts for line in stream if (parts := line.replace(",", " ").replace("#", " ", 1).split())]
    if not is_whole(lines[0][0]):
        raise InputError(f"'{file.name}' holds a number for each sample, not a class. Give a categorical CLS file.")
    names, labels = lines[1] if len(lines) > 1 else [], [label for line in lines[2:] for label in line]
    _check_size(file, "samples", int(lines[0][0]), len(labels))
    used = list(dict.fromkeys(labels))
    if set(used) <= set(names):
        meaning = {label: label for label in used}
    elif set(used) <= set(map(str, range(len(names)))):
        meaning = {str(number): name for number, name in enumerate(names)}
    else:
        _check_size(file, "classes", len(names), len(used))
        meaning = dict(zip(used, names, strict=True))
    return Sheet(file.name, [["class"], *([meaning[label]] for label in labels)])


def _check_size(file: File, what: str, stated: int, found: int) -> None:
    if stated != found or not found:
        raise InputError(
            f"'{file.name}' says that it has {stated:,} {what}, but it has {found:,}. "
            "If the file is whole, correct the number at its top."
        )
