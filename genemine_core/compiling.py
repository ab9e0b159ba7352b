"""The one way in which kernels are compiled."""

import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use, release the GIL, and cache the machine code where a folder is writable.

    Threads come from the Runner. Numba's own `parallel=True` aborts the process when two users call it at once.
    """
    # Numba watches only the kernel's own file, but it names the cache after the function. The function's
    # true name is then put back, since that is how a Dask worker finds it.
    name = function.__qualname__
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    function.__qualname__ = f"{name}_{_imported_code(function.__module__):x}"
    with suppress(RuntimeError):
        compiled.enable_caching()
    function.__qualname__ = name
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """A step that only kernels call, and that allocates nothing, so it can skip the counting of references."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


@cache
def _imported_code(module: str) -> int:
    """A checksum of the package's other files from which this module takes compiled code."""
    origins = set()
    for value in vars(sys.modules[module]).values() if module in sys.modules else ():
        if isinstance(value, ModuleType):
            origins.add(value.__name__)
        elif type(value).__module__.startswith("numba."):
            origins.add(getattr(value, "__module__", ""))
    checksum = 0
    for origin in sorted(origins - {module}):
        if origin.startswith("genemine_core.") and not hasattr(sys.modules[origin], "__path__"):
            source = Path(str(sys.modules[origin].__file__)).read_bytes()
            checksum = zlib.crc32(source, checksum ^ _imported_code(origin))
    return checksum
