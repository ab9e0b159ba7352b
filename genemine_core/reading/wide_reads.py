"""Steps of the compiled scanner that look at many bytes at once, with no branch for each."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from genemine_core.compiling import inner

REACH = 32
"""These steps read up to so many bytes ahead, so the text must be padded."""

_BYTES = ir.VectorType(ir.IntType(8), REACH)
_ZEROS, _SIXES, _HIGH_HALVES = (np.uint64(byte * 0x0101010101010101) for byte in (0x30, 0x06, 0xF0))


def _load(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    text = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.load(builder.bitcast(builder.gep(text.data, [arguments[1]]), kind.as_pointer()), typ=kind, align=1)


@intrinsic
def distance_to(_: Any, text: Any, at: Any, one: Any, other: Any) -> Any:
    """The number of bytes from `at` to the first that is `one` or `other`, and at most REACH."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        window, everywhere = _load(context, builder, signature, arguments, _BYTES), ir.VectorType(ir.IntType(32), REACH)
        found = []
        for byte in arguments[2:]:
            first = builder.insert_element(_BYTES(None), builder.trunc(byte, ir.IntType(8)), ir.IntType(32)(0))
            found.append(builder.icmp_unsigned("==", window, builder.shuffle_vector(first, first, everywhere(None))))
        bits = builder.bitcast(builder.or_(*found), ir.IntType(REACH))
        return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), ir.IntType(64))

    return types.int64(text, types.int64, types.int64, types.int64), build


@intrinsic
def _eight_bytes(_: Any, text: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load(context, builder, signature, arguments, ir.IntType(64))

    return types.uint64(text, types.int64), build


@inner
def whole_number(text: np.ndarray, at: int, length: int, mark: int) -> int:
    """The value of one to eight digits, which have one other byte among them after `mark` digits. Else -1."""
    after = ~np.uint64(0) << np.uint64(8 * mark)
    word = (_eight_bytes(text, at) & ~after) | (_eight_bytes(text, at + 1) & after)
    digits = (word ^ _ZEROS) << np.uint64(64 - 8 * length)
    pairs = (digits * np.uint64(10 * 2**8 + 1)) >> np.uint64(8) & np.uint64(0x00FF00FF00FF00FF)
    fours = (pairs * np.uint64(100 * 2**16 + 1)) >> np.uint64(16) & np.uint64(0x0000FFFF0000FFFF)
    eight = (fours * np.uint64(10_000 * 2**32 + 1)) >> np.uint64(32)
    return -1 if (digits | (digits + _SIXES)) & _HIGH_HALVES else int(np.int64(eight))
