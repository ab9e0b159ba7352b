"""Works out from a table's first rows where its names, labels and values are, and which way round it lies."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Literal

from genemine_core.errors import InputError
from genemine_core.reading import words
from genemine_core.reading.matrix import Columns, add_column
from genemine_core.reading.names import loose_form
from genemine_core.reading.numbers import Decimal, NumberStyle, counts_rows, find_style, is_missing, is_number, is_whole
from genemine_core.reading.table import Row, Table, clean, filled_width
from genemine_core.study import MAX_SAMPLES, some_of

Orientation = Literal["auto", "genes_in_rows", "samples_in_rows"]

_COLUMNS_TO_LOOK_AT = 200
_CELLS_TO_LOOK_AT = 2000
_CELLS_TO_SEARCH = 500_000
_GENES_THAT_END_A_HEADER = 4


@dataclass(frozen=True)
class Hints:
    """What the user and the other files say about a table."""

    orientation: Orientation = "auto"
    decimal: Decimal = "auto"
    sample_names: frozenset[str] = frozenset()
    """The loose form of each name in the label files."""
    label_count: int = 0
    label_names: frozenset[str] = frozenset()
    """The plain form of the class, subject and batch columns that the user asked for."""

    def is_label(self, name: str) -> bool:
        return name in words.SAMPLE_PROPERTY or words.plain(name) in self.label_names


@dataclass(eq=False)
class Layout:
    first_line: int
    """The line of the first values."""
    names: list[str]
    """A heading a column; all empty where there is no header."""
    value_columns: list[int]
    id_column: int | None
    text_columns: list[int] = field(default_factory=list)
    """Kept as text beside the ids. Any other column is skipped."""
    text_rows: Columns = field(default_factory=dict)
    """Rows above the values, with a cell for each value column."""
    samples_in_rows: bool = False
    style: NumberStyle = field(default_factory=NumberStyle)
    notes: list[str] = field(default_factory=list)


class NoValuesError(InputError):
    """The table holds no column of numbers."""


def find_layout(table: Table, hints: Hints) -> Layout:
    rows = table.head
    body = _body_sample(rows)
    body += _rows_that_fill_gaps(table, body)
    kinds = _column_kinds(body)
    numeric = [at for at, kind in enumerate(kinds) if kind == "number"]
    if not numeric:
        lack = "only one row" if len(rows) == 1 else "no columns of numbers"
        raise NoValuesError(f"'{table.name}' has {lack}. Give a matrix with a row or a column for each gene.")
    above, header, start = _find_header(rows, body, numeric, hints)
    notes = []
    names = _aligned(table, header, len(kinds), body) if header else [""] * len(kinds)
    body = [_padded(cells, len(names)) for _, cells in rows[start:]]
    kinds += ["empty"] * (len(names) - len(kinds))
    if not body:
        raise NoValuesError(f"'{table.name}' has a header but no values. Save or export it again.")
    if _first_column_is_ids(names, kinds, body, numeric, header is not None, hints):
        kinds[numeric[0]] = "text"

    samples_in_rows = _samples_are_in_rows(table, names, kinds, body, above, hints)
    calls = [] if samples_in_rows else [at for at, name in enumerate(names) if _is_call(name, at, kinds, body)]
    computed = set() if samples_in_rows else _statistics(names, kinds, hints)
    for at, name in enumerate(names):
        named_as_text = hints.is_label(name) if samples_in_rows else name in words.GENE_PROPERTY or at in computed
        if at in calls or (kinds[at] == "empty" and not name and (header or at < numeric[0])):
            kinds[at] = "skipped"
        elif name and (named_as_text or name in words.ANY_ID):
            kinds[at] = "text"
    values = [at for at, kind in enumerate(kinds) if kind in ("number", "empty")]
    texts = [at for at, kind in enumerate(kinds) if kind == "text"]
    if "number" not in kinds:
        raise NoValuesError(
            f"'{table.name}' has no samples: its only numbers are {some_of(names[at] for at in numeric)}. "
            "Give the matrix with a value for each gene in each sample."
        )
    if header and (unnamed := [at for at in values if not names[at]]):
        raise InputError(f"Column {unnamed[0] + 1} of '{table.name}' has values but no name. Name it, or delete it.")
    if calls:
        notes.append(f"{len(calls):,} columns of detection calls were set aside.")

    text_rows, titles = _text_rows(above, header, names, values)
    if not header and (short := next((line for line, cells in above if all(map(is_number, cells[1:] or "x"))), 0)):
        raise InputError(f"Line {short:,} of '{table.name}' has fewer values than the lines below it. Check that line.")
    if titles:
        notes.append(f"Text above the header was skipped: {some_of(titles, 2)}.")
    id_column = _id_column(texts, names, body, samples_in_rows, hints)
    cells = (cells[at] for cells in body for at in values[:_COLUMNS_TO_LOOK_AT])
    style = find_style(table.name, cells, table.separator, hints.decimal)
    others = [at for at in texts if at != id_column and (names[at] or not counts_rows([row[at] for row in body]))]
    return Layout(rows[start][0], names, values, id_column, others, text_rows, samples_in_rows, style, notes)


def _statistics(names: list[str], kinds: list[str], hints: Hints) -> set[int]:
    """Columns of means, fold changes and p-values beside the samples."""
    numeric = {at for at, kind in enumerate(kinds) if kind == "number" and names[at] not in words.GENE_PROPERTY}
    found = {at for at, name in enumerate(names) if name in words.STATISTIC}
    if not found or len(numeric - found) < 2:
        return set()
    unlabelled = {at for at in numeric if loose_form(names[at]) not in hints.sample_names}
    # limma's t and B are told from samples with such names by their neighbours.
    for step in (1, -1):
        for at in sorted(unlabelled)[::step]:
            if at - step in found and names[at] in words.SHORT_STATISTIC:
                found.add(at)
    return found & unlabelled


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _body_sample(rows: list[Row]) -> list[list[str]]:
    """Rows that are surely below any title and header."""
    full = [cells for _, cells in rows if filled_width(cells) > 1] or [cells for _, cells in rows]
    lower = full[max(len(full) // 3, min(1, len(full) - 1)) :]
    usual = Counter(map(len, lower)).most_common(1)
    return [cells for cells in lower if len(cells) == usual[0][0]]


def _rows_that_fill_gaps(table: Table, body: list[list[str]]) -> list[list[str]]:
    """Later rows that show what a column holds, where the first rows leave it empty."""
    if not body:
        return []
    width = min(len(body[0]), max(filled_width(cells) for _, cells in table.head))
    gaps = {at for at in range(width) if all(is_missing(cells[at]) for cells in body)}
    found = []
    for _, cells in islice(table.rows(), len(table.head), _CELLS_TO_SEARCH // len(body[0])) if gaps else ():
        if len(cells) == len(body[0]) and (filled := {at for at in gaps if not is_missing(cells[at])}):
            found.append(cells)
            if not (gaps := gaps - filled):
                break
    return found


def _column_kinds(body: list[list[str]]) -> list[str]:
    vote = cache(lambda cell: 0 if is_missing(cell) else 3 if is_number(cell) else -2)
    step = max(1, len(body) * len(body[0]) // _CELLS_TO_LOOK_AT) if body else 1
    kinds = []
    for column in zip(*body, strict=True):
        votes = list(map(vote, (*column[::step], column[-1])))
        votes = votes if min(votes) > 0 else list(map(vote, column))
        kinds.append("number" if sum(votes) > 0 else "text" if any(votes) else "empty")
    while kinds and kinds[-1] == "empty":
        kinds.pop()
    return kinds


def _find_header(
    rows: list[Row], body: list[list[str]], numeric: list[int], hints: Hints
) -> tuple[list[Row], Row | None, int]:
    """The other rows above the values, the row that names the columns, and the position of the first values."""
    looked_at = (numeric[1:] or numeric)[:_COLUMNS_TO_LOOK_AT]
    width = max(map(filled_width, body))
    candidates: list[tuple[tuple[int, bool, bool], int]] = []
    start = run = 0
    first_full = None
    for position, (_, cells) in enumerate(rows):
        shift = len(cells) < width
        filled = [cell for at in looked_at if at - shift < len(cells) and (cell := cells[at - shift].strip())]
        present = [cell for cell in filled if not is_missing(cell)]
        is_text = sum(map(is_number, present)) * 2 < len(present)
        is_full = len(cells) >= width - 1 and len(filled) * 2 > len(looked_at) and (width < 2 or len(cells) > 1)
        opens = is_full and first_full is None
        first_full = position if opens else first_full
        if is_full and (is_text or (opens and _numbers_are_names(cells, body, looked_at, hints))):
            distinct = len(set(filled))
            if run and candidates and distinct * 2 > len(looked_at) > 1 and max(candidates)[0][1]:
                break
            candidates.append(((distinct, is_text, cells[0] in words.ANY_ID), -position))
            start, run = position + 1, 0
        elif start == position and (hints.is_label(cells[0]) if candidates else not present or len(cells) < width):
            start = position + 1
        elif (run := run + 1) >= _GENES_THAT_END_A_HEADER:
            break
    if not candidates:
        return rows[:start], None, start
    header = -max(candidates)[1]
    return rows[:header] + rows[header + 1 : start], rows[header], start


def _numbers_are_names(cells: list[str], body: list[list[str]], columns: list[int], hints: Hints) -> bool:
    """Whether a first row of numbers is a header, as where patients are numbered."""
    lacks_corner = len(cells) == len(body[0]) - 1 and not _has_fractions(body, [0])
    if lacks_corner or (not is_number(cells[0]) and cells[0] in words.ANY_ID):
        return True
    if any(cell in words.GENE_PROPERTY or cell in words.SYMBOL or cell in words.CALL for cell in cells[:2]):
        return True
    names = [cells[at].strip() for at in columns if at < len(cells)]
    if len(set(names)) < max(len(names), 2) or not all(map(is_whole, names)):
        return False
    numbers = [int(name) for name in names]
    return (len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers))) and numbers[0] <= 2) or (
        not is_number(cells[0]) and (hints.sample_names.issuperset(names) or _has_fractions(body, columns))
    )


def _has_fractions(body: list[list[str]], columns: list[int]) -> bool:
    cells = [cell for row in body[:20] for at in columns[:20] if is_number(cell := row[at])]
    return sum(not is_whole(cell.strip(" -")) for cell in cells) > 0.7 * len(cells)


def _aligned(table: Table, header: Row, width: int, body: list[list[str]]) -> list[str]:
    """A name a column. R leaves out the name of the first."""
    names = [clean(cell) for cell in header[1][: filled_width(header[1])]]
    if names:
        names[0] = names[0].lstrip("# ")
    if len(names) < width and names[0] not in words.ANY_ID and (len(names) == width - 1):
        names.insert(0, "")
    if len(names) > len(body[0]):
        raise InputError(
            f"The header of '{table.name}' (line {header[0]:,}) has {len(names):,} names, but the rows below have "
            f"{len(body[0]):,} cells. Check that the file is whole, and that no name holds the separator."
        )
    return _padded(names, width)


def _first_column_is_ids(
    names: list[str], kinds: list[str], body: list[list[str]], numeric: list[int], has_header: bool, hints: Hints
) -> bool:
    """Whether a first column of numbers holds ids or row numbers."""
    first = numeric[0]
    if "text" in kinds[:first] or len(kinds) < 2:
        return False
    if has_header and (names[first] in words.ANY_ID or (first == 0 and names[0] in ("X", "...1"))):
        return True
    cells = [row[first].strip() for row in body if is_number(row[first])]
    if len(cells) < 3 or not all(map(is_whole, cells)) or len(set(cells)) < 0.9 * len(cells):
        return False
    numbers = [int(cell) for cell in cells]
    is_labelled = [loose_form(names[at]) in hints.sample_names for at in numeric[:_COLUMNS_TO_LOOK_AT]]
    # Counts repeat among a few hundred genes, and ids do not.
    repeating = all(len({row[at] for row in body}) < 0.95 * len(body) for at in numeric[1:20])
    if len(set(cells)) == len(body) > max(200, len(kinds)) and repeating:
        return True
    rising = len(numbers) >= 10 and numbers == sorted(numbers)
    before_text = kinds[first + 1 : first + 2] == ["text"] and kinds.count("text") < len(numeric) - 1
    alone_unlabelled = (
        len(numeric) > 2 and not is_labelled[0] and all(is_labelled[1:]) and len(set(cells)) == len(cells)
    )
    return (
        rising
        or before_text
        or (alone_unlabelled and bool(words.ID_LIKE.search(names[first])))
        or _has_fractions(body, numeric[1:])
    )


def _is_call(name: str, at: int, kinds: list[str], body: list[list[str]]) -> bool:
    if at < 2 or kinds[at - 1] != "number":
        return False
    return name in words.CALL or (kinds[at] == "text" and {row[at].strip() for row in body} <= set("AMP"))


def _samples_are_in_rows(
    table: Table, names: list[str], kinds: list[str], body: list[list[str]], above: list[Row], hints: Hints
) -> bool:
    if hints.orientation != "auto":
        return hints.orientation == "samples_in_rows"
    headings = [name for name, kind in zip(names, kinds, strict=True) if kind == "number"]
    texts = [at for at, kind in enumerate(kinds) if kind == "text"]
    across = headings[:_COLUMNS_TO_LOOK_AT]
    down = [row[texts[0]].strip() for row in body] if texts else []
    columns, rows = (
        len(headings),
        len(body) if table.head[-1][0] >= table.file.survey.lines else table.file.survey.lines,
    )

    def lean(test: Callable[[str], object]) -> float:
        """Above 0 where more of the row names than of the column names pass."""
        shares = [sum(bool(test(name)) for name in side) / max(len(side), 1) for side in (down, across)]
        return shares[0] - shares[1]

    def is_known(name: str) -> bool:
        return bool(hints.sample_names) and loose_form(name) in hints.sample_names and not is_whole(name)

    corner = names[texts[0]] if texts else ""
    edges = names[:8] + names[-8:]
    lopsided = max(rows, columns) > MAX_SAMPLES or max(rows, columns) > max(1000, 5 * min(rows, columns))
    votes = (
        10 * lean(is_known)
        + 4 * (lean(words.SAMPLE_LIKE.match) - lean(words.GENE_LIKE.match))
        + 2 * (corner in words.SAMPLE_ID or corner in words.SUBJECT)
        - 4 * (corner in words.GENE_ID or corner in words.SYMBOL)
        + 2 * any(name in words.CLASS or words.plain(name) in hints.label_names for name in edges)
        - 2 * any(name in words.DESCRIPTION or name in words.CALL for name in edges)
        - 2 * any(hints.is_label(cells[0]) for _, cells in above)
        + 1.5
        * ((abs(rows - hints.label_count) <= 1) - (abs(columns - hints.label_count) <= 1))
        * bool(hints.label_count)
        + (5 if lopsided else 1) * (1 if columns > rows else -1)
    )
    return votes > 0


def _text_rows(above: list[Row], header: Row | None, names: list[str], values: list[int]) -> tuple[Columns, list[str]]:
    """The rows that label the columns, and the titles that do not."""
    text_rows: Columns = {}
    titles = []
    for line, cells in above:
        labels = [clean(cell) for cell in _padded(cells, len(names))]
        name = next((cell for cell in labels[: values[0]] if cell), "")
        labels = [labels[at] for at in values]
        filled = sum(map(bool, labels))
        is_below_header = header is not None and line > header[0]
        if header is None or not (is_below_header or (len(cells) > values[-1] - 2 and filled > 1)):
            titles.append(clean(" ".join(cells))[:60])
            continue
        if not is_below_header and not name and filled * 2 <= len(labels):
            # Merged cells of a spreadsheet hold their text in the first of their columns.
            for at in range(1, len(labels)):
                labels[at] = labels[at] or labels[at - 1]
        add_column(text_rows, name or f"line {line}", labels)
    return text_rows, titles


def _id_column(
    texts: Sequence[int], names: list[str], body: list[list[str]], samples_in_rows: bool, hints: Hints
) -> int | None:
    def cells(at: int) -> list[str]:
        return [row[at].strip() for row in body]

    if samples_in_rows:
        distinct = [at for at in texts if len(set(cells(at))) == len(body)]
        named = [at for at in distinct if not hints.is_label(names[at]) or names[at] in words.ANY_ID]
        named = [at for at in named if not counts_rows(cells(at)) or names[at] not in ("", "index")] or named
        return min(named, key=lambda at: (names[at] not in words.SAMPLE_ID, at), default=None)

    def rank(at: int) -> tuple[bool, bool, bool, int]:
        name = names[at]
        is_id = name in words.ANY_ID or name in words.SYMBOL
        return (not is_id and name in words.GENE_PROPERTY, counts_rows(cells(at)), not is_id, at)

    return min(texts, key=rank, default=None)
