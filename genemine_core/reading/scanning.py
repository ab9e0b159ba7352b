"""The compiled scanner for large matrices. It gives up on any block that is unusual, which Python then reads."""

import numpy as np

from genemine_core.compiling import inner, kernel
from genemine_core.reading.numbers import MISSING
from genemine_core.reading.wide_reads import REACH, distance_to, whole_number

_SKIPPED, _VALUE, _TEXT = range(3)
_POWERS = 10.0 ** np.arange(23)
_WHOLE_POWERS = 10 ** np.arange(9)
_MISSING_CODES = np.array(
    sorted(int.from_bytes(word.encode(), "big") for word in MISSING if word.isascii() and len(word) < 8)
)
_NEWLINE, _QUOTE, _PLUS, _MINUS, _ZERO, _E = b'\n"+-0e'
_LOWER_CASE = 32


def column_kinds(width: int, value_columns: list[int], text_columns: list[int]) -> np.ndarray:
    kinds = np.full(width, _SKIPPED, dtype=np.uint8)
    kinds[value_columns], kinds[text_columns] = _VALUE, _TEXT
    return kinds


def scan(block: str, kinds: np.ndarray, separator: str, decimal: str) -> tuple[np.ndarray, list[list[str]]] | None:
    """The values of a block of whole lines, and the cells of each text column."""
    data = block.encode() + bytes(2 * REACH)
    text = np.frombuffer(data, dtype=np.uint8)
    lines = np.count_nonzero(text == _NEWLINE)
    values = np.empty((lines, np.count_nonzero(kinds == _VALUE)))
    spans = np.empty((np.count_nonzero(kinds == _TEXT), lines, 2), dtype=np.int64)
    if not block.endswith("\n") or not _scan(text, kinds, ord(separator), ord(decimal), values, spans):
        return None
    if block.isascii():
        return values, [[block[start:end] for start, end in zip(*column.T.tolist(), strict=True)] for column in spans]
    return values, [[data[start:end].decode() for start, end in column] for column in spans.tolist()]


@kernel
def _scan(
    text: np.ndarray, kinds: np.ndarray, separator: int, decimal: int, values: np.ndarray, spans: np.ndarray
) -> bool:
    at = 0
    for row in range(len(values)):
        value_count = text_count = 0
        for column in range(len(kinds)):
            start, end = at, _end_of_cell(text, at, separator)
            at = end
            if text[np.uint64(start)] == _QUOTE:
                start, end = start + 1, _end_of_cell(text, start + 1, _QUOTE)
                at = end + 1
                if text[end] != _QUOTE:
                    return False
            if kinds[column] == _VALUE:
                value = _plain_number(text, start, end, decimal)
                if np.isnan(value) and not _is_missing(text, start, end):
                    value = _any_number(text, start, end, decimal)
                    if np.isnan(value):
                        return False
                values[row, np.uint64(value_count)] = value
                value_count += 1
            elif kinds[column] == _TEXT:
                spans[text_count, row, 0], spans[text_count, row, 1] = start, end
                text_count += 1
            if text[np.uint64(at)] != (_NEWLINE if column == len(kinds) - 1 else separator):
                return False
            at += 1
    return True


@inner
def _end_of_cell(text: np.ndarray, at: int, stop: int) -> int:
    length = REACH
    while length == REACH:
        length = distance_to(text, at, stop, _NEWLINE)
        at += length
    return at


@inner
def _plain_number(text: np.ndarray, start: int, end: int, decimal: int) -> float:
    """Up to 7 digits before the mark and 18 in all, as nearly all values have. NaN for any other cell."""
    negative = text[np.uint64(start)] == _MINUS
    start += negative
    whole = min(distance_to(text, start, decimal, decimal), end - start)
    if not 0 < whole < 8 or end - start > 19:
        return np.nan
    places = max(end - start - whole - 1, 0)
    mantissa, at = whole_number(text, start, min(whole + places, 8), whole), start + 9
    while at < end and mantissa >= 0:
        length = min(end - at, 8)
        digits = whole_number(text, at - 1, length, 0)  # With the mark first, one byte is skipped.
        mantissa = -1 if digits < 0 else mantissa * _WHOLE_POWERS[np.uint64(length)] + digits
        at += length
    return np.nan if mantissa < 0 else _quotient(mantissa, places) * (1 - 2 * negative)


@inner
def _any_number(text: np.ndarray, at: int, end: int, decimal: int) -> float:
    """NaN for a cell that is no number, or that cannot be converted exactly."""
    negative = text[at] == _MINUS
    at += negative
    mantissa, start = 0, at
    while 0 <= text[at] - _ZERO <= 9 and mantissa < 10**17:
        mantissa = mantissa * 10 + (text[at] - _ZERO)
        at += 1
    digits, power = at - start, 0
    if text[at] == decimal and at < end:
        at += 1
        start = at
        while 0 <= text[at] - _ZERO <= 9 and mantissa < 9 * 10**17:
            mantissa = mantissa * 10 + (text[at] - _ZERO)
            at += 1
        digits, power = digits + at - start, start - at
    if digits and text[at] | _LOWER_CASE == _E:
        sign = -1 if text[at + 1] == _MINUS else 1
        at += 1 + (text[at + 1] == _MINUS or text[at + 1] == _PLUS)
        exponent, start = 0, at
        while 0 <= text[at] - _ZERO <= 9 and exponent < 1000:
            exponent = exponent * 10 + (text[at] - _ZERO)
            at += 1
        digits, power = digits * (at > start), power + sign * exponent
    if not digits or at != end or abs(power) >= len(_POWERS) or (power > 0 and mantissa > 2**53):
        return np.nan
    return (mantissa * _POWERS[power] if power > 0 else _quotient(mantissa, -power)) * (1 - 2 * negative)


@inner
def _quotient(mantissa: int, places: int) -> float:
    divisor = _POWERS[np.uint64(places)]
    return _long_quotient(mantissa, divisor) if mantissa > 2**53 else mantissa / divisor


@inner
def _long_quotient(mantissa: int, divisor: float) -> float:
    """Divides a number of more than 53 bits, and corrects by the exact remainder (Dekker's product)."""
    high = float(mantissa)
    quotient = high / divisor
    a, b = _upper_half(quotient), _upper_half(divisor)
    product = quotient * divisor
    error = ((a * b - product) + a * (divisor - b) + (quotient - a) * b) + (quotient - a) * (divisor - b)
    return quotient + ((high - product) - error + (mantissa - int(high))) / divisor


@inner
def _upper_half(value: float) -> float:
    scaled = value * (2.0**27 + 1)
    return scaled - (scaled - value)


@inner
def _is_missing(text: np.ndarray, start: int, end: int) -> bool:
    code = 0
    for at in range(start, min(end, start + 7)):
        code = code * 256 + (text[at] | _LOWER_CASE if text[at] > 64 else text[at])
    for known in _MISSING_CODES:
        if known == code:
            return end - start < 8
    return False
