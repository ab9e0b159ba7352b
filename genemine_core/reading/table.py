"""Delimited text as rows of cells."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from genemine_core.errors import InputError
from genemine_core.reading.files import File
from genemine_core.reading.numbers import is_number

Row = tuple[int, list[str]]
"""A line's number in the file, from 1, and its cells."""

_SEPARATORS = "\t;,|"
_BLOCK_CHARACTERS = 1 << 18
_LINES_IN_A_CELL = 20
_HEAD_ROWS = (24, 400)
_HEAD_CELLS = 20_000
_NOT_A_ROW = re.compile(r"\s*(```\w*|\"?sep=.\"?|\x1a)?\s*")
_ALREADY_CLEAN = re.compile(r"[(-<>-~]*")
"""Printable ASCII without spaces, quotes or the equals sign."""
_WRAPPED = re.compile(r"""="([^"]+)"|'([^']+)'""")
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\ufeff]")


def clean(cell: str) -> str:
    """A name or label without surrounding spaces and invisible characters, and with one spelling of each accent."""
    if cell.startswith(("=", "'")) and (wrapped := _WRAPPED.fullmatch(cell)):
        cell = wrapped[1] or wrapped[2]
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    return " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", cell)).split())


def clean_all(cells: list[str]) -> list[str]:
    return cells if _ALREADY_CLEAN.fullmatch("".join(cells)) else list(map(clean, cells))


def filled_width(cells: list[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


@dataclass(frozen=True, eq=False)
class Table:
    """A file's lines from `first_line`, up to a line that starts with `end_mark` if there must be one."""

    file: File
    separator: str
    first_line: int = 1
    end_mark: str = ""
    quote: str = '"'
    comment: str = ""

    @classmethod
    def sniffed(cls, file: File, first_line: int = 1, end_mark: str = "") -> "Table":
        with file.text() as stream:
            lines = [line[:4000] for line in islice(stream, first_line - 1, first_line + 99)]
        return cls(file, _find_separator(lines), first_line, end_mark)

    @property
    def name(self) -> str:
        return self.file.name

    @cached_property
    def head(self) -> list[Row]:
        """The first rows: enough to tell the layout."""
        rows, cells = [], 0
        for row in self.rows():
            rows.append(row)
            cells += len(row[1])
            if len(rows) >= _HEAD_ROWS[0 if cells > _HEAD_CELLS else 1]:
                break
        return rows

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything."""
        line = self.first_line
        for block in self.blocks(line):
            yield from self.split(block, line)
            line += block.count("\n")

    def blocks(self, first_line: int) -> Iterator[str]:
        """The text from a line on, in pieces of whole rows."""
        with self.file.text() as stream:
            for _ in islice(stream, first_line - 1):
                pass
            while block := stream.read(_BLOCK_CHARACTERS) + stream.readline():
                if self.quote in block and block.count(self.quote) % 2:
                    for line in islice(stream, _LINES_IN_A_CELL):
                        block += line
                        if line.count(self.quote) % 2:
                            break
                if self.end_mark and (end := block.lower().find(self.end_mark)) >= 0:
                    yield block[: block.rfind("\n", 0, end) + 1]
                    return
                yield block
        if self.end_mark:
            raise InputError(f"'{self.name}' is cut short: it ends before '{self.end_mark}'. Download it again.")

    def split(self, block: str, first_line: int) -> Iterator[Row]:
        lines = block.split("\n")
        at = 0
        while at < len(lines):
            line, number = lines[at], first_line + at
            at += 1
            if _NOT_A_ROW.fullmatch(line) or (self.comment and line.lstrip().startswith(self.comment)):
                continue
            if line.count(self.quote) % 2:
                rest = self._rest_of_cell(line, lines[at : at + _LINES_IN_A_CELL])
                line, at = " ".join([line, *rest]), at + len(rest)
            try:
                cells = _cells(line, self.separator, self.quote)
            except csv.Error as error:
                raise InputError(f"Line {number:,} of '{self.name}' is garbled ({error}).") from error
            if any(map(str.strip, cells)):
                yield number, cells

    def _rest_of_cell(self, line: str, following: list[str]) -> list[str]:
        """The lines that finish a quoted cell. A stray quote, as in 5" UTR, must not swallow the rows below."""
        opens_cell = re.search(rf"(^|{re.escape(self.separator)}) *{self.quote}[^{self.quote}]*$", line)
        end = next((at for at, text in enumerate(following) if text.count(self.quote) % 2), None)
        if not opens_cell or end is None:
            return []
        counts = [text.count(self.separator) for text in [line, *following]]
        usual = Counter(counts[end + 2 : -1] or counts[:1]).most_common(1)[0][0]
        return [] if min(counts[:2]) >= usual > 0 else following[: end + 1]


def _cells(line: str, separator: str, quote: str = '"') -> list[str]:
    if quote not in line or line.count(quote) % 2:
        return line.split() if separator == " " else line.split(separator)
    line = line.strip() if separator == " " else line
    return next(csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True))


def _find_separator(lines: list[str]) -> str:
    lines = [line.rstrip("\n") for line in lines if not _NOT_A_ROW.fullmatch(line)]
    lines = ([line for line in lines if not line.startswith("#")] or lines)[-40:]

    def fit(separator: str) -> tuple[int, int]:
        rows = [row for line in lines if len(row := _cells(line, separator)) > 1]
        if len(rows) * 2 <= len(lines):
            return 0, 0
        cells = [cell for row in rows for cell in row[:20]]
        numbers = sum(map(is_number, cells))
        # Cutting at decimal commas also yields numbers, but it leaves the true separator inside cells.
        torn = sum("\t" in cell or (separator == "," and re.search(r"\d[; ]+-?\d", cell) is not None) for cell in cells)
        return (numbers if numbers * 2 > len(cells) > torn * 4 else 0), len(rows) - (torn * 4 >= len(cells))

    fits = {separator: fit(separator) for separator in _SEPARATORS + " "}
    best = max(_SEPARATORS, key=fits.__getitem__)
    spaces_fit = fits[" "] > fits[best] and fits[best][0] == 0 and not any("\t" in line for line in lines)
    return " " if spaces_fit and (fits[best][1] == 0 or (fits[" "][0] and best == ",")) else best
