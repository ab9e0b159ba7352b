"""Reads a block of ordinary rows at once: NumPy finds the cells, and Arrow converts the numbers.

Arrow's CSV reader would do both, but it pays for each column, and a matrix can have 60,000.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from genemine_core.reading.numbers import is_missing

_NEWLINE, _QUOTE, _ZERO = b'\n"0'
_COMMA_AS_POINT = bytes.maketrans(b",.", b".,")


class Shape(NamedTuple):
    width: int
    value_columns: np.ndarray
    text_columns: list[int]
    separator: str
    decimal: str
    spare: int = 0
    """Separators after the last column."""


Scanned = tuple[np.ndarray, list[list[str]]]


def scan(shape: Shape, block: str) -> Scanned | None:
    """The values of whole lines, and the cells of each text column. None for a block with anything unusual."""
    data = block.encode()
    text = np.frombuffer(data if shape.decimal == "." else data.translate(_COMMA_AS_POINT), dtype=np.uint8)
    original = np.frombuffer(data, dtype=np.uint8)
    is_newline = original == _NEWLINE
    is_end = is_newline | (original == ord(shape.separator))
    if '"' in block:
        quotes = np.flatnonzero(original == _QUOTE).tolist()
        if len(quotes) % 2:
            return None
        for opening, closing in zip(quotes[::2], quotes[1::2], strict=True):
            if not (is_end[opening - 1] and is_end[min(closing + 1, len(data) - 1)]):
                return None
            is_end[opening:closing] = False
    ends, lines = np.flatnonzero(is_end), np.count_nonzero(is_newline)
    if not block.endswith("\n") or len(ends) != lines * shape.width:
        return None
    if not is_newline[ends[shape.width - 1 :: shape.width]].all():
        return None
    last = ends.reshape(lines, -1)[:, -1 - shape.spare :]
    if (last[:, -1] - last[:, 0] > shape.spare).any():
        return None
    values = _numbers(text, is_end, ends, shape)
    if values is None:
        return None
    spans = (
        zip(np.where(at, ends[at - 1] + 1, 0).tolist(), ends[at].tolist(), strict=True)
        for at in (np.arange(column, len(ends), shape.width) for column in shape.text_columns)
    )
    return values, [[data[start:end].decode().strip('"') for start, end in column] for column in spans]


def _numbers(text: np.ndarray, is_end: np.ndarray, ends: np.ndarray, shape: Shape) -> np.ndarray | None:
    offsets = np.empty(len(ends) + 1, dtype=np.int32)
    offsets[0] = 0
    np.subtract(ends, np.arange(len(ends)), out=offsets[1:], casting="unsafe")
    buffers = [pa.py_buffer(offsets), pa.py_buffer(text.compress(~is_end))]
    wanted = np.zeros(shape.width, dtype=bool)
    wanted[shape.value_columns] = True
    is_number = (text[ends - 1] - _ZERO < 10).reshape(-1, shape.width)
    if len(others := np.flatnonzero(wanted & ~is_number)):
        words = pa.Array.from_buffers(pa.string(), len(ends), [None, *buffers]).take(others).unique()
        if not all(map(is_missing, words.to_pylist())):
            return None
    present = pa.py_buffer(np.packbits(wanted & is_number, bitorder="little"))
    try:
        numbers = pa.Array.from_buffers(pa.string(), len(ends), [present, *buffers]).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    values = np.frombuffer(numbers.buffers()[1], np.float64, len(ends))
    values = np.where(is_number.ravel(), values, np.nan) if len(others) else values
    return values.reshape(-1, shape.width).take(shape.value_columns, axis=1)
