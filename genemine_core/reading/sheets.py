"""Files of labels, and how their rows are matched to the samples of a matrix."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from genemine_core.errors import InputError
from genemine_core.reading import limits, words
from genemine_core.reading.matrix import Columns, Matrix, add_column
from genemine_core.reading.names import loose_form, match_names, match_parts
from genemine_core.reading.numbers import counts_rows, is_number, is_whole
from genemine_core.reading.table import Table, clean, filled_width
from genemine_core.study import MAX_CLASSES, some_of

_MOST_ROWS = 5 * limits.MAX_SAMPLES_READ
_KEYS_TO_TRY = 100


@dataclass(frozen=True)
class Sheet:
    """Rows of text. Which row is the header, and which column has the names, shows only beside a matrix."""

    name: str
    rows: list[list[str]]
    is_labels: bool = True
    """False for a repository's record, in which only a column's name can make it the class."""

    @classmethod
    def of(cls, table: Table) -> "Sheet":
        rows = [
            [clean(cell) for cell in cells[: filled_width(cells)]] for _, cells in islice(table.rows(), _MOST_ROWS + 1)
        ]
        if len(rows) > _MOST_ROWS:
            raise InputError(f"'{table.name}' has more than {_MOST_ROWS:,} rows, the limit for a file of labels.")
        if table.separator == " " and len(rows) > 2 and len({row[0] for row in rows}) <= len(rows) / 2:
            rows = [[" ".join(row)] for row in rows]
        width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0] if rows else 0
        rows = [row for row in rows if any(row) and not (row[0].startswith("#") and (len(row) != width or width == 1))]
        if not rows:
            raise InputError(f"'{table.name}' holds no labels. Save or export it again.")
        return cls(table.name, [[cell] for cell in rows[0]] if len(rows) == 1 else rows)

    def loose_names(self) -> set[str]:
        """Every name that could be a sample's."""
        lines = [self.rows[0], *(_column(self.rows, at) for at in range(min(max(map(len, self.rows)), 4)))]
        return {loose_form(cell) for cells in lines if len(set(cells)) * 2 > len(cells) for cell in cells} - {""}


@dataclass(frozen=True)
class _Match:
    rows: list[list[str]]
    key: int
    row_of: dict[int, int]
    """For each matched sample, its row."""


def add_sheet(matrix: Matrix, sheet: Sheet) -> list[str]:
    """Add a sheet's columns to a matrix, by name wherever both have names. Returns the names of the new columns."""
    sheet = _from_lists(matrix, sheet) or sheet
    match = _find_match(matrix, sheet)
    columns = _by_name(matrix, sheet, match) if match else _by_position(matrix, sheet)
    columns = _from_indicators(matrix, columns) | columns
    return [add_column(matrix.sheet, name, cells) for name, cells in columns.items()]


def names_samples_of(sheet: Sheet, matrix: Matrix) -> bool:
    match = _find_match(matrix, _from_lists(matrix, sheet) or sheet)
    return match is not None and len(match.row_of) * 2 > max(matrix.values.shape[1], len(match.rows) // 20)


def _column(rows: list[list[str]], at: int) -> list[str]:
    return [row[at] if at < len(row) else "" for row in rows]


def _from_lists(matrix: Matrix, sheet: Sheet) -> Sheet | None:
    """A sheet with a column for each class, which lists its samples, as a row a sample."""
    header, *rows = sheet.rows
    if matrix.samples is None or not 1 < len(header) <= MAX_CLASSES:
        return None
    listed = [[cell, name] for row in rows for cell, name in zip(row, header, strict=False) if cell]
    found = match_names(matrix.samples, [cell for cell, _ in listed]).values()
    if len({listed[at][1] for at in found}) < len(header) or len(found) < 0.8 * len(listed):
        return None
    return Sheet(sheet.name, [["sample", "class"], *listed])


def _from_indicators(matrix: Matrix, columns: Columns) -> Columns:
    """A design matrix has a column of 0 and 1 for each class."""
    rows = list(zip(*columns.values(), strict=True))
    if len(columns) < 2 or not all(set(row) == {"0", "1"} and row.count("1") == 1 for row in rows):
        return {}
    matrix.notes.append(f"The columns {some_of(columns)} mark one class each, and were read as the classes.")
    return {"class": [list(columns)[row.index("1")] for row in rows]}


def _find_match(matrix: Matrix, sheet: Sheet) -> _Match | None:
    for match_some in (match_names, match_parts):
        match = _best_match(matrix, sheet, match_some)
        if match and len(match.row_of) * 2 >= min(matrix.values.shape[1], len(match.rows) - 1):
            return match
    return None


def _one_row_a_sample(rows: list[list[str]], samples: list[str]) -> list[list[str]]:
    """Sheets from sequencing have a row for each run. Rows are merged where they differ only in files and the like."""
    rows = [list(row) for row in dict.fromkeys(map(tuple, rows))]
    header, known = rows[0], set(samples)
    runs = [at for at, name in enumerate(header) if name in words.OF_A_RUN]
    key = max(range(min(len(header), _KEYS_TO_TRY)), key=lambda at: len(known.intersection(_column(rows, at))))
    if key in runs or len(set(_column(rows, key))) == len(rows):
        return rows
    kept = (tuple(cell for at, cell in enumerate(row) if at not in runs) for row in rows)
    return [list(row) for row in dict.fromkeys(kept) if row]


def _best_match(
    matrix: Matrix, sheet: Sheet, match_some: Callable[[list[str], list[str]], dict[int, int]]
) -> _Match | None:
    if matrix.samples is None:
        return None
    rows = _one_row_a_sample(sheet.rows, matrix.samples)
    width = max(map(len, rows))
    if width == 1:
        return None
    aliases = [cells for cells in matrix.sheet.values() if len(set(cells)) == len(cells) and not is_number(cells[0])]
    turned = [_column(rows, at) for at in range(width)]
    best, best_rank = None, (0, False)
    for names in (matrix.samples, *aliases[:4]):
        for table, keys in ((rows, turned[:_KEYS_TO_TRY]), (turned, rows[:2])):
            for key, cells in enumerate(keys):
                row_of = match_some(names, cells) if len(set(cells)) * 4 > len(names) else {}
                rank = (len(row_of), cells[0] != "" and cells[0] in words.ANY_ID)
                if row_of and rank > best_rank:
                    best, best_rank = _Match(table, key, row_of), rank
        if best_rank[0] == len(names):
            break
    return best


def _by_name(matrix: Matrix, sheet: Sheet, match: _Match) -> Columns:
    rows, samples = match.rows, matrix.sample_names
    first = min(match.row_of.values())
    width = max(len(rows[row]) for row in match.row_of.values())
    header = _header_among(rows[:first], width)
    names = _headings(None if header is None else rows[header], width, match.key)
    keys = _column(rows, match.key)
    taken = set(match.row_of.values())
    spare = [
        keys[row] for row in range(0 if header is None else header + 1, len(rows)) if row not in taken and keys[row]
    ]
    unlabelled = [sample for at, sample in enumerate(samples) if at not in match.row_of]
    _check_one_row_each(sheet, unlabelled, spare)
    if unlabelled:
        matrix.notes.append(f"'{sheet.name}' has no row for {some_of(unlabelled)}, so there is no label for them.")
    if spare:
        matrix.notes.append(f"Rows of '{sheet.name}' that match no sample were set aside: {some_of(spare)}.")
    if loose := [(samples[at], keys[row]) for at, row in sorted(match.row_of.items()) if samples[at] != keys[row]]:
        matrix.notes.append(
            f"{len(loose):,} of the samples are named otherwise in '{sheet.name}', and were matched one to one, "
            f"as '{loose[0][0]}' with '{loose[0][1]}'."
        )
    ordered = [rows[match.row_of[at]] if at in match.row_of else [] for at in range(len(samples))]
    if match.key and _is_row_number(_column(rows[(header or 0) + 1 :], 0), names[0]):
        ordered = [["", *row[1:]] for row in ordered]
    if not (columns := _columns(names, ordered, skip=match.key)):
        raise _no_labels(sheet)
    return columns


def _no_labels(sheet: Sheet) -> InputError:
    return InputError(f"'{sheet.name}' lists the samples, but no labels. Add a column with each sample's class.")


def _check_one_row_each(sheet: Sheet, samples: list[str], keys: list[str]) -> None:
    forms = Counter(map(loose_form, keys))
    if twice := [sample for sample in samples if forms[loose_form(sample)] > 1]:
        raise InputError(f"'{sheet.name}' has rows that differ for sample {some_of(twice)}. Keep one row a sample.")


def _header_among(rows: list[list[str]], width: int) -> int | None:
    """Of the rows above the labels, the one that reads most like a header."""

    def rank(at: int) -> tuple[int, bool, int]:
        known = sum(cell in words.ANY_ID or cell in words.SAMPLE_PROPERTY for cell in rows[at])
        return known, len(rows[at]) >= width, -at

    full = [at for at, row in enumerate(rows) if len(row) >= width - 1 and (len(row) > 1 or rank(at)[0] or at == 0)]
    return max(full, key=rank, default=None)


def _headings(header: list[str] | None, width: int, key: int | None) -> list[str]:
    if header is None:
        unnamed = [at for at in range(width) if at != key]
        return ["class" if unnamed == [at] else f"column {at + 1}" for at in range(width)]
    header = [header[0].lstrip("# "), *header[1:]]
    if len(header) == width - 1 and (
        header[0] not in words.ANY_ID or header[0] in words.SUBJECT or key not in (0, None)
    ):
        header = ["", *header]
    return [
        header[at] if at < len(header) and header[at] else f"column {at + 1}" for at in range(max(width, len(header)))
    ]


def _columns(names: list[str], rows: list[list[str]], skip: int | None) -> Columns:
    columns: Columns = {}
    for at, name in enumerate(names):
        if at != skip and any(cells := _column(rows, at)):
            add_column(columns, name, cells)
    return columns


def _by_position(matrix: Matrix, sheet: Sheet) -> Columns:
    rows, samples = sheet.rows, matrix.sample_names
    if len(rows) < len(samples) <= min(map(len, rows)) <= len(samples) + 1 and len(rows) < 4:
        rows = [_column(rows, at) for at in range(max(map(len, rows)))]
    width = max(map(len, rows))
    has_header = any(cell in words.SAMPLE_PROPERTY or cell in words.SAMPLE_ID or cell == "x" for cell in rows[0])
    has_header = (has_header or len(rows) == len(samples) + 1) and rows[0] not in rows[1:]
    has_header = has_header and not (width == 1 and is_number(rows[0][0]))
    header, rows = (rows[0], rows[1:]) if has_header else (None, rows)
    if not rows or (width == 1 and len(rows) < len(samples) and all(row[0] in words.SAMPLE_PROPERTY for row in rows)):
        raise InputError(f"'{sheet.name}' has a header but no labels. Save or export it again.")
    key = _name_column(_headings(header, width, None), rows)
    names = _headings(header, width, key)
    if key is not None and matrix.samples is not None and not _is_row_number(_column(rows, key), names[key]):
        _check_one_row_each(sheet, samples, _column(rows, key))
        raise InputError(
            f"The sample names in '{sheet.name}' ({some_of(_column(rows, key), 3)}) do not match those of the matrix "
            f"({some_of(samples, 3)}). Use the same names in both files."
        )
    if len(rows) != len(samples):
        raise InputError(
            f"'{sheet.name}' has {len(rows):,} labels, and the matrix has {len(samples):,} samples. Give a label "
            "for each sample in the matrix's order, or add a column of sample names."
        )
    if width == 1 and len(match_names(samples, _column(rows, 0))) * 2 > len(samples):
        raise _no_labels(sheet)
    nameless = "matrix" if matrix.samples is None else f"file '{sheet.name}'"
    matrix.notes.append(f"The {nameless} has no sample names, so labels were matched to samples by their order.")
    if key is not None and matrix.samples is None and len(set(_column(rows, key)) - {""}) == len(rows):
        matrix.samples = _column(rows, key)
    if width == 1 and _are_signed_patients(numbers := _column(rows, 0)):
        matrix.notes.append("The labels are signed patient numbers, as Alon's: negative is tumour, positive is normal.")
        classes = ["tumour" if number.startswith("-") else "normal" for number in numbers]
        return {"class": classes, "patient": [number.lstrip("+-") for number in numbers]}
    return _columns(names, rows, skip=key)


def _name_column(names: list[str], rows: list[list[str]]) -> int | None:
    """The column that names samples, if any does."""
    if len(names) == 1:
        return None
    named = [at for at, name in enumerate(names) if name in words.SAMPLE_ID]
    distinct = [at for at in range(len(names)) if len(set(_column(rows, at))) > 0.9 * len(rows)]
    texts = [at for at in distinct if not all(map(is_number, _column(rows, at)))]
    return next(iter(named + texts + [at for at in distinct if at == 0 or names[at] in words.ANY_ID]), None)


def _is_row_number(cells: list[str], name: str) -> bool:
    return name.startswith("column ") and counts_rows(cells)


def _are_signed_patients(cells: list[str]) -> bool:
    signs = {cell.startswith("-") for cell in cells}
    whole = all(is_whole(cell.lstrip("+-")) and cell.strip("+-0") for cell in cells)
    return whole and len(signs) == 2 and len(set(cells)) > max(2, 0.8 * len(cells))
