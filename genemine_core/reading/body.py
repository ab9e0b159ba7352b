"""Reads the rows of a table whose layout is known."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice

import numpy as np

from genemine_core.errors import InputError
from genemine_core.reading import limits, words
from genemine_core.reading.layout import Layout
from genemine_core.reading.matrix import Columns, Matrix, add_column
from genemine_core.reading.numbers import MISSING, find_style, is_missing, is_number
from genemine_core.reading.scanning import Scanned, Shape, scan
from genemine_core.reading.table import Table, clean, clean_all, filled_width
from genemine_core.runner import usable_cores

_BLOCKS_AHEAD = 4


def read_body(table: Table, layout: Layout) -> Matrix:
    width, lines = len(layout.value_columns), table.file.survey.lines - layout.first_line + 1
    spaced = len(table.head) > 3 and table.head[-1][0] - table.head[-3][0] == 4
    rows = (lines + 1) // 2 if spaced else max(lines, 1)
    limits.check_shape(table.name, *((width, rows) if layout.samples_in_rows else (rows, width)))
    reader = _Reader(table, layout, _Rows(rows, width, layout.samples_in_rows))
    reader.read()
    return reader.matrix()


def _has_empty_row(values: np.ndarray) -> bool:
    return bool(np.isnan(values[np.isnan(values[:, 0])]).all(axis=1).any())


class _Rows:
    """Collects rows in the matrix that the study will keep, so that the values are in memory once."""

    def __init__(self, expected: int, width: int, transposed: bool) -> None:
        self._rows = np.empty((expected, width), order="F" if transposed else "C")
        self._transposed, self._count = transposed, 0

    def add(self, block: np.ndarray) -> None:
        end = self._count + len(block)
        if end > len(self._rows):
            kept, self._rows = self._rows[: self._count], np.empty_like(self._rows, shape=(2 * end, block.shape[1]))
            self._rows[: self._count] = kept
        self._rows[self._count : end] = block
        self._count = end

    def values(self) -> np.ndarray:
        rows = self._rows[: self._count]
        return np.ascontiguousarray(rows.T if self._transposed else rows)


class _Reader:
    def __init__(self, table: Table, layout: Layout, rows: _Rows) -> None:
        self.table, self.layout, self.rows = table, layout, rows
        kept = [*layout.text_columns, *([] if layout.id_column is None else [layout.id_column])]
        self.texts: dict[int, list[str]] = {at: [] for at in sorted(kept)}
        self.text_rows: Columns = dict(layout.text_rows)
        self.notes = [*layout.notes, *layout.style.notes()]
        self.footer: InputError | None = None
        """Set after a row that is only in order if no values follow it."""

    def read(self) -> None:
        line, block = self.layout.first_line, "\n"
        for block, scanned in self._scanned_blocks():
            if scanned is None or self.footer or _has_empty_row(scanned[0]):
                self._parse(block, line)
                line += block.count("\n")
                continue
            self.rows.add(scanned[0])
            for kept, cells in zip(self.texts.values(), scanned[1], strict=True):
                kept.extend(clean_all(cells))
            line += len(scanned[0])
        if block and not block.endswith("\n"):
            if self.footer and not block.rpartition("\n")[2].startswith("#"):
                raise self.footer
            self.notes.append(f"The last line of '{self.table.name}' has no line end. Check that the file is whole.")

    def _scanned_blocks(self) -> Iterator[tuple[str, Scanned | None]]:
        """The blocks in order, while threads scan the next few."""
        table, layout = self.table, self.layout
        spare = max(len(table.head[-1][1]) - len(layout.names), 0)
        columns = len(layout.names) + spare, np.array(layout.value_columns), list(self.texts)
        shape = Shape(*columns, table.separator, layout.style.decimal, spare)
        marks = {table.comment, table.quote} - {"", '"'}
        with ThreadPoolExecutor(min(usable_cores(), _BLOCKS_AHEAD)) as pool:
            started = ((block, pool.submit(scan, shape, block)) for block in table.blocks(layout.first_line))
            waiting = deque(islice(started, _BLOCKS_AHEAD))
            while waiting:
                block, scanning = waiting.popleft()
                waiting.extend(islice(started, 1))
                is_plain = shape.decimal == layout.style.decimal and not any(mark in block for mark in marks)
                yield block, scanning.result() if is_plain else None

    def _parse(self, block: str, first_line: int) -> None:
        columns, width = self.layout.value_columns, len(self.layout.names)
        run = slice(columns[0], columns[-1] + 1) if columns[-1] - columns[0] + 1 == len(columns) else None
        rows = []
        for line, cells in self.table.split(block, first_line):
            if len(cells) != width and not filled_width(cells) <= width < len(cells):
                self._ragged(line, cells)
                continue
            numbers = self._numbers(line, cells, cells[run] if run else [cells[at] for at in columns])
            if numbers is None:
                continue
            if self.footer:
                raise self.footer
            rows.append(numbers)
            for at, kept in self.texts.items():
                kept.append(clean(cells[at]))
        self.rows.add(np.array(rows, dtype=np.float64).reshape(-1, len(columns)))

    def _ragged(self, line: int, cells: list[str]) -> None:
        error = InputError(
            f"Line {line:,} of '{self.table.name}' ('{clean(cells[0])[:40]}') has {len(cells):,} cells, and the table "
            f"has {len(self.layout.names):,} columns. The file may be cut short or damaged: check that line."
        )
        if not cells[0].startswith("#"):
            if len(cells) > 2 or any(map(is_number, cells)) or " " not in cells[0].strip():
                raise error
            self.footer = self.footer or error
        self.notes.append(f"Line {line:,} is not part of the table, and was skipped: '{clean(cells[0])[:60]}'.")

    def _numbers(self, line: int, row: list[str], cells: list[str]) -> list[float] | None:
        """None for a row of labels."""
        style, joined = self.layout.style, "\t".join(cells)
        if "_" not in joined and (style.decimal == "." or "." not in joined):
            plain = cells if style.decimal == "." else [cell.replace(",", ".") for cell in cells]
            with suppress(ValueError):
                return list(map(float, plain))
            with suppress(ValueError):
                return [np.nan if cell.lower() in MISSING else float(cell) for cell in plain]
        numbers = []
        for at, cell in zip(self.layout.value_columns, cells, strict=True):
            try:
                numbers.append(style.parse(cell))
            except ValueError:
                if not style.settled and "," in cell and is_number(cell):
                    self.layout.style = find_style(self.table.name, cells, self.table.separator, "auto")
                    self.notes += self.layout.style.notes()
                    return self._numbers(line, row, cells)
                self._not_a_number(line, row, cells, at)
                return None
        return numbers

    def _not_a_number(self, line: int, row: list[str], cells: list[str], at: int) -> None:
        layout = self.layout
        name = "" if layout.id_column is None else clean(row[layout.id_column])
        column = f"'{layout.names[at]}'" if layout.names[at] else str(at + 1)
        advice = "Write all numbers with the same decimal mark" if is_number(row[at]) else "Give a number there"
        error = InputError(
            f"'{self.table.name}' has '{clean(row[at])[:40]}' among its values, at line {line:,}"
            f"{f' ({name[:40]})' if name else ''} in column {column}. {advice}, or leave the cell empty."
        )
        labels = [clean(cell) for cell in cells]
        if labels == [layout.names[at] for at in layout.value_columns]:
            self.notes.append(f"Line {line:,} repeats the header, and was skipped.")
        elif any(map(is_number, cells)) or sum(not is_missing(cell) for cell in cells) < 2:
            raise error
        else:
            add_column(self.text_rows, name or f"line {line}", labels)
            self.footer = self.footer or (None if name in words.SAMPLE_PROPERTY else error)

    def matrix(self) -> Matrix:
        layout = self.layout
        values = self.rows.values()
        if not values.size:
            raise InputError(f"'{self.table.name}' has a header but no values. Save or export it again.")
        down = None if layout.id_column is None else self.texts.pop(layout.id_column)
        headings = [layout.names[at] for at in layout.value_columns]
        across = headings if any(headings) else None
        text_columns: Columns = {}
        for at, cells in self.texts.items():
            add_column(text_columns, layout.names[at] or f"column {at + 1}", cells)
        name = self.table.file.stem
        if layout.samples_in_rows:
            self.notes.append("Each row was read as a sample, and each column as a gene.")
            return Matrix(name, values, across, down, text_columns, self.text_rows, notes=self.notes)
        id_name = "" if layout.id_column is None else layout.names[layout.id_column]
        return Matrix(name, values, down, across, self.text_rows, text_columns, id_name, self.notes)
