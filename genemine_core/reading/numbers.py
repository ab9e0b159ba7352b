"""Numbers as people write them: decimal commas, thousands separators, and many words for a missing value."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from genemine_core.errors import InputError

Decimal = Literal["auto", "point", "comma"]

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "<na>", "na_real_", "nan", "-nan", "1.#qnan", "null", "\\n", "none", "missing"}
    | {"nd", "n.d.", "n.d", "n/d", "not detected", "not available", "undetermined", "filtered"}
    | {"?", "-", "--", "---", ".", "–", "—", "#n/a", "#na", "#nv", "#n/d", "#n/b", "#div/0!", "#num!", "#value!"}
)
_SPREADSHEET_ERROR = re.compile(r"#[^\d\s]+0?\s?[!?]")
"""In any language, such as #WERT! or #¡DIV/0!."""

_NUMBER = re.compile(
    r"[-+−]?(?:(?:\d+(?:[.,'’ \u00a0\u202f]\d{3})*(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|inf(?:inity)?)", re.I
)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’ ])\d{3}(?:\1\d{3})*(?!\1)([.,]\d+)?")
_ENOUGH_TO_TELL = 20


def is_missing(cell: str) -> bool:
    text = cell.strip().lower()
    return text in MISSING or _SPREADSHEET_ERROR.fullmatch(text) is not None


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_whole(cell: str) -> bool:
    return cell.strip().isdecimal()


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether a column only numbers the rows, as R and pandas do."""
    return any([cell.strip() for cell in cells] == [str(first + row) for row in range(len(cells))] for first in (0, 1))


@dataclass(frozen=True)
class NumberStyle:
    decimal: str = "."
    grouped: bool = False
    """Whether the other mark separates thousands."""
    settled: bool = True
    """False while only whole numbers have been seen."""

    def parse(self, cell: str) -> float:
        """Raises ValueError for a cell that is neither a number in this style nor missing."""
        if is_missing(cell):
            return math.nan
        text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
        other = "," if self.decimal == "." else "."
        if (match := _GROUPED.fullmatch(text)) and match[1] != self.decimal and (self.grouped or match[1] != other):
            text = text.replace(match[1], "")
        if other in text or "_" in text:
            raise ValueError(cell)
        return float(text.replace(",", "."))

    def notes(self) -> list[str]:
        if self.grouped:
            return [f"{'Commas' if self.decimal == '.' else 'Points'} in numbers were read as thousands separators."]
        return ["Commas in numbers were read as decimal marks."] if self.decimal == "," else []


def find_style(name: str, cells: Iterable[str], separator: str, decimal: Decimal) -> NumberStyle:
    """The style of a sample of value cells."""
    numbers = [cell.strip() for cell in set(cells) if is_number(cell)]
    commas, points = ([cell for cell in numbers if mark in cell] for mark in ",.")
    if decimal != "auto":
        return NumberStyle(".", bool(commas)) if decimal == "point" else NumberStyle(",", bool(points))
    if not commas and not points:
        return NumberStyle(settled=False)
    if _can_be_thousands(commas, ",", numbers):
        if points or separator == "," or _must_be_thousands(commas, ",", numbers):
            return NumberStyle(".", grouped=True)
        if separator != ";":
            raise InputError(
                f"In '{name}', the comma in a value such as '{min(commas)}' could be a decimal mark or a thousands "
                "separator. Say which mark is the decimal one (--decimal point or --decimal comma)."
            )
    if _can_be_thousands(points, ".", numbers) and separator != ",":
        sure = len(points) >= _ENOUGH_TO_TELL and _must_be_thousands(points, ".", numbers)
        if sure or len(commas) * 2 >= len(points) or any(cell.count(".") > 1 for cell in points):
            return NumberStyle(",", grouped=True)
    return NumberStyle("," if len(commas) > len(points) else ".")


def _can_be_thousands(marked: list[str], mark: str, numbers: list[str]) -> bool:
    fits = all((match := _GROUPED.fullmatch(cell)) and match[1] == mark for cell in marked)
    return bool(marked) and fits and not any(len(cell) > 3 and cell.isdecimal() for cell in numbers)


def _must_be_thousands(marked: list[str], mark: str, numbers: list[str]) -> bool:
    """Values with three fixed decimals would all have the mark. Counts below 1,000 have none."""
    bare = sum(cell.lstrip("-").isdecimal() and len(cell) > 1 for cell in numbers)
    return bare > len(marked) / 50 or any(cell.count(mark) > 1 for cell in marked)
