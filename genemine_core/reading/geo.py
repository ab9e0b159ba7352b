"""GEO's files: the series matrix, the GDS data set, and a platform's annotation."""

import re
from itertools import takewhile

from genemine_core.errors import InputError
from genemine_core.reading.body import read_body
from genemine_core.reading.files import File
from genemine_core.reading.layout import Hints, Layout
from genemine_core.reading.matrix import Columns, Matrix, add_column
from genemine_core.reading.numbers import find_style
from genemine_core.reading.sheets import Sheet
from genemine_core.reading.table import Table, clean, filled_width
from genemine_core.study import some_of

SERIES_START = re.compile(r'\s*"?!(Series|Sample|series_matrix)_')
SOFT_START = re.compile(r"\s*\^(DATABASE|DATASET|Annotation|PLATFORM)", re.I)
_PLAIN_FIELDS = {"title": "title", "source_name_ch1": "source", "description": "description"}


def read_series(file: File, hints: Hints) -> Matrix | Sheet:
    """A series matrix. One without values, as is usual for RNA-seq, is a sample sheet."""
    lines = _lines_before(file, "!series_matrix_table_begin")
    table = Table.sniffed(file, len(lines) + 2, "!series_matrix_table_end")
    if len(table.head) < 2:
        table = Table(file, "\t" if any("\t" in line for line in lines) else ",", table.first_line, table.end_mark)
    fields = [cells for _, cells in table.split("".join(lines), 1) if cells[0].startswith("!Sample_")]
    accessions = next((cells[1:] for cells in fields if cells[0] == "!Sample_geo_accession"), None)
    samples = [clean(cell) for cell in accessions or (table.head[0][1][1:] if table.head else []) if cell.strip()]
    sheet = _sample_sheet(fields, len(samples))
    if len(table.head) < 2:
        rows = zip(samples, *sheet.values(), strict=True)
        return Sheet(file.name, [["sample", *sheet], *map(list, rows)], is_labels=False)
    matrix = _read_values(
        table, {sample: {n: c[at] for n, c in sheet.items()} for at, sample in enumerate(samples)}, hints
    )
    matrix.name = matrix.name.removesuffix("_series_matrix")
    return matrix


def platform_of(file: File) -> str | None:
    """The GPL accession of a series matrix."""
    found = (re.match(r"!Sample_platform_id\W+(GPL\d+)", line) for line in _lines_before(file, "_table_begin"))
    return next((match[1] for match in found if match), None)


def read_soft(file: File, hints: Hints) -> Matrix | Table:
    """A GDS data set, or the table of a platform."""
    lines = _lines_before(file, "_table_begin")
    if any(line.startswith("^SERIES") for line in lines):
        raise InputError(
            f"'{file.name}' is a SOFT family file. Download the series matrix file of that series instead."
        )
    if not any(line.startswith("^DATASET") for line in lines):
        return Table(file, "\t", len(lines) + 2, "!platform_table_end", quote="\0")
    labels: dict[str, dict[str, str]] = {}
    for subset in "".join(lines).split("^SUBSET")[1:]:
        said = {key: clean(text) for key, text in re.findall(r"^!subset_(\w+) *=(.*)", subset, re.M)}
        for sample in said.get("sample_id", "").split(","):
            labels.setdefault(sample.strip(), {})[said.get("type", "subset")] = said.get("description", "")
    for sample, title in re.findall(r"^#(GSM\d+) = (?:Value for \w+: )?(.*?)(?:; src:.*)?$", "".join(lines), re.M):
        labels.setdefault(sample, {})["title"] = clean(title)
    matrix = _read_values(Table(file, "\t", len(lines) + 2, "!dataset_table_end"), labels, hints)
    matrix.sheet_is_labels = True
    return matrix


def _lines_before(file: File, mark: str) -> list[str]:
    with file.text() as stream:
        lines = list(takewhile(lambda line: mark not in line[:40].lower(), stream))
        if not stream.readline():
            raise InputError(f"'{file.name}' is cut short: it ends before its table begins. Download it again.")
    return lines


def _sample_sheet(fields: list[list[str]], count: int) -> Columns:
    """Each cell names its own key, since GEO shifts cells up where a sample lacks a characteristic."""
    characteristics: Columns = {}
    plain: Columns = {}
    spellings: dict[str, str] = {}
    for number, (field, *cells) in enumerate(fields):
        kind, cells = field.removeprefix("!Sample_"), [clean(cell) for cell in (cells + [""] * count)[:count]]
        if kind in _PLAIN_FIELDS:
            add_column(plain, _PLAIN_FIELDS[kind], cells)
        for at, cell in enumerate(cells if kind.startswith("characteristics") else []):
            key, colon, label = cell.partition(":")
            if not colon:
                earlier = sum(other[0] == field for other in fields[:number])
                key, label = f"characteristic {earlier + 1}", cell
            key = key.strip() + (" (channel 2)" if kind.endswith("ch2") else "")
            if label := label.strip():
                column = characteristics.setdefault(spellings.setdefault(key.lower(), key), [""] * count)
                column[at] = f"{column[at]}; {label}" if column[at] else label
    for name, cells in plain.items():
        add_column(characteristics, name, cells)
    return characteristics


def _read_values(table: Table, labels: dict[str, dict[str, str]], hints: Hints) -> Matrix:
    names = [clean(cell) for cell in table.head[0][1][: filled_width(table.head[0][1])]] if table.head else []
    columns = [at for at, name in enumerate(names) if at and (name in labels or name.startswith("GSM"))]
    if len(table.head) < 2 or not columns:
        raise InputError(f"The table in '{table.name}' has no samples or no values. Download it again.")
    if lost := [sample for sample in labels if sample and sample not in names]:
        raise InputError(f"The table in '{table.name}' lacks sample {some_of(lost)}. Download it again.")
    sheet = {
        key: [labels.get(names[at], {}).get(key, "") for at in columns]
        for key in dict.fromkeys(key for said in labels.values() for key in said)
    }
    cells = (cell for _, cells in table.head[1:] for cell in cells[columns[0] : columns[-1] + 1])
    style = find_style(table.name, cells, table.separator, hints.decimal)
    texts = sorted(set(range(1, len(names))) - set(columns))
    matrix = read_body(table, Layout(table.head[1][0], names, columns, 0, texts, sheet, style=style))
    matrix.sheet_is_labels = False
    matrix.note_gene_columns()
    return matrix
