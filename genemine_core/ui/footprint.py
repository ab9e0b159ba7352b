"""Estimates the memory that studies and results hold, and hands back what is free."""

import ctypes
import sys
from collections.abc import Mapping

import numpy as np
import pandas as pd

_BYTES_A_NAME = 70


def return_free_memory() -> None:
    """glibc keeps what each thread has freed, so a server's size would creep up with every job."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def footprint(*roots: object) -> int:
    """The bytes of the arrays, tables and text within these objects, with shared ones counted once."""
    total, waiting = 0, list(roots)
    seen: dict[int, object] = {}
    while waiting:
        value = waiting.pop()
        while isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
            value = value.base
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, np.ndarray):
            total += value.nbytes
        elif isinstance(value, pd.DataFrame):
            total += 8 * value.size
        elif isinstance(value, str | bytes):
            total += len(value)
        elif isinstance(value, Mapping):
            waiting += list(value.values())
        elif isinstance(value, tuple | list):
            if value and isinstance(value[0], str) and isinstance(value[-1], str):
                total += _BYTES_A_NAME * len(value)
            else:
                waiting += value
        elif type(value).__module__.startswith("genemine_core."):
            waiting.append(getattr(value, "__dict__", None))
    return total
