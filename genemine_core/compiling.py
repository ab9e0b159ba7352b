"""The one way in which kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use, release the GIL, and cache the machine code where a folder is writable.

    Threads come from the Runner. Numba's own `parallel=True` aborts the process when two users call it at once.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if numba.config.DISABLE_JIT:
        return function
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)
