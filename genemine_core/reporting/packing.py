"""Frozen dataclasses as JSON, with their arrays beside it in a zip. A file can name no type but those expected."""

import math
import operator
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, get_args, get_type_hints

import numpy as np
import pandas as pd

from genemine_core.reporting.writing import open_entry

_NUMBER_TYPES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    "float16",
    "float32",
    "float64",
)
_CHUNK_BYTES = 2**24
_WORTH_PACKING_BYTES = 2**19


@cache
def known_types(root: type) -> dict[str, type]:
    """A dataclass and those that its annotations lead to, by name."""
    known: dict[str, type] = {}
    hints: list[Any] = [root]
    while hints:
        hint = hints.pop()
        hints += get_args(hint)
        if isinstance(hint, type) and is_dataclass(hint) and hint.__name__ not in known:
            known[hint.__name__] = hint
            hints += get_type_hints(hint).values()
    return known


class Packer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def pack(self, value: Any, root: type) -> Any:
        """`value` is a `root`, or a part of one."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple | list):
            return [self.pack(item, root) for item in value]
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, pd.DataFrame):
            columns = [[self.pack(name, root), self._column(column, root)] for name, column in value.items()]
            return {"table": columns, "index": self._column(value.index, root), "index_name": value.index.name}
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return {"dict": {key: self.pack(item, root) for key, item in value.items()}}
        name = type(value).__name__
        if not is_dataclass(value) or known_types(root).get(name) is not type(value):
            raise TypeError(f"A project cannot store this {name}: no annotation within {root.__name__} names it.")
        return {
            "type": name,
            "fields": {f.name: self.pack(getattr(value, f.name), root) for f in fields(value) if f.init},
        }

    def _column(self, column: Any, root: type) -> Any:
        if isinstance(column.dtype, np.dtype) and column.dtype.name in _NUMBER_TYPES:
            return self._array(column.to_numpy())
        cells = [None if cell is pd.NA else self.pack(cell, root) for cell in column.tolist()]
        return {"cells": cells, "dtype": str(column.dtype)}

    def _array(self, array: np.ndarray) -> Any:
        if array.dtype.name not in _NUMBER_TYPES:
            raise TypeError(f"A project cannot store an array of {array.dtype}.")
        name = f"arrays/{len(self._archive.filelist)}"
        little = np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("<"))
        # Large arrays are measurements, which deflate slowly and shrink little.
        with open_entry(self._archive, name, pack=array.nbytes < _WORTH_PACKING_BYTES) as entry:
            entry.write(little.reshape(-1).view(np.uint8).data)
        return {"array": name, "dtype": array.dtype.name, "shape": list(array.shape)}


class Unpacker:
    """Raises a LookupError, TypeError or ValueError for anything that a Packer would not have written."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        # Each entry is read once, so the zip's sizes bound the memory.
        self._unread = {entry.filename: entry for entry in archive.infolist()}

    def unpack(self, packed: Any, root: type) -> Any:
        value = self._value(packed, known_types(root))
        if type(value) is not root:
            raise TypeError(f"Expected a {root.__name__}.")
        return value

    def _value(self, packed: Any, known: Mapping[str, type]) -> Any:
        match packed:
            case list():
                return tuple(self._value(item, known) for item in packed)
            case {"float": str(text)}:
                return float(text)
            case {"array": str(name), "dtype": str(dtype), "shape": list(shape)} if dtype in _NUMBER_TYPES:
                return self._array(self._unread.pop(name), np.dtype(dtype).newbyteorder("<"), shape)
            case {
                "cells": list(cells),
                "dtype": "str" | "string" | "object" | "category" | "boolean" | "Int64" | "Float64",
            }:
                return pd.Index(list(self._value(cells, known)), dtype=packed["dtype"], tupleize_cols=False)
            case {"table": list(columns), "index": index, "index_name": index_name}:
                rows = pd.Index(self._value(index, known), name=index_name)
                return pd.DataFrame(dict(self._value(columns, known)), index=rows)
            case {"dict": dict(items)}:
                return {key: self._value(item, known) for key, item in items.items()}
            case {"type": str(name), "fields": dict(items)}:
                return known[name](**{key: self._value(item, known) for key, item in items.items()})
            case dict():
                raise ValueError("An unknown kind of value.")
        return packed

    def _array(self, entry: zipfile.ZipInfo, dtype: np.dtype, shape: list[int]) -> np.ndarray:
        if math.prod(map(operator.index, shape)) * dtype.itemsize != entry.file_size:
            raise ValueError("An array's shape does not match its size.")
        raw = np.empty(entry.file_size, dtype=np.uint8)
        with self._archive.open(entry) as stream:
            for start in range(0, len(raw), _CHUNK_BYTES):
                part = raw[start : start + _CHUNK_BYTES]
                part.data[:] = stream.read(len(part))
        return raw.view(dtype).reshape(shape)
