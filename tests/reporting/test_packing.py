import io
import json
import zipfile
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pytest

from genemine_core.reporting.packing import Packer, Unpacker


@dataclass(frozen=True)
class Inner:
    number: float


@dataclass(frozen=True)
class Outer:
    content: Any
    inner: tuple[Inner, ...] | None = None


@dataclass(frozen=True)
class Stranger:
    pass


def round_trip(value, edit=lambda packed: packed):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        text = json.dumps(Packer(archive).pack(value, Outer), allow_nan=False)
    with zipfile.ZipFile(file) as archive:
        return Unpacker(archive).unpack(edit(json.loads(text)), Outer)


def test_plain_values_come_back_equal():
    value = Outer({"type": (1, 0.1, None, "χ²", True, 10**30), "float": {"array": -np.inf}}, (Inner(np.float32(0.5)),))
    assert round_trip(value) == value


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "int64", "float32", "float64"])
@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (5,), (3, 4, 2)])
def test_arrays_come_back_equal(dtype, shape):
    array = np.asarray(np.random.default_rng(0).random(shape) * 100).astype(dtype).T
    np.testing.assert_array_equal(round_trip(Outer(array)).content, array, strict=True)


@pytest.mark.parametrize("rows", [slice(None), slice(0), [1, 0]])
def test_tables_come_back_equal(rows):
    frame = pd.DataFrame(
        {"gene": ["a", None], "q": [np.nan, 0.1], "on": [True, False], "n": pd.array([1, None]), "in": [(1, 2), ()]}
    ).iloc[rows]
    pd.testing.assert_frame_equal(round_trip(Outer(frame)).content, frame)


@pytest.mark.parametrize("content", [Stranger(), np.array([None]), {1: 2}, {1}])
def test_other_things_are_not_stored(content):
    with pytest.raises(TypeError, match="cannot store"):
        round_trip(Outer(content))


@pytest.mark.parametrize(
    "content",
    [
        {"type": "Stranger", "fields": {}},
        {"array": "arrays/0", "dtype": "object", "shape": [3]},
        {"array": "arrays/0", "dtype": "float64", "shape": [10**12]},
        [{"array": "arrays/0", "dtype": "float64", "shape": [3]}] * 2,
    ],
)
def test_other_things_are_not_rebuilt(content):
    with pytest.raises((LookupError, ValueError)):
        round_trip(Outer(np.zeros(3)), lambda packed: {**packed, "fields": {"content": content}})
