"""What the benchmarks share: the real and planted studies, and a clock."""

import importlib.util
import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from genemine_core.study import Study

SHARED = Path(os.environ.get("GENEMINE_SHARED", Path(__file__).resolve().parents[2] / "shared"))


def study_files(name: str) -> tuple[Path, Path]:
    folder = SHARED / "studies"
    return folder / f"{name}_expression.tsv.gz", folder / f"{name}_samples.tsv"


def real_study(name: str, **options: Any) -> Study:
    from genemine_core.reading import read_study

    matrix, labels = study_files(name)
    return read_study(matrix, labels=labels, **options)


@cache
def _planter() -> ModuleType:
    spec = importlib.util.spec_from_file_location("planted", SHARED / "tools" / "planted.py")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def planted_study(kind: str, seed: int, samples: int = 100, genes: int = 2000) -> tuple[Study, np.ndarray]:
    """A simulated study and the rows of its disease genes."""
    values, classes, truth = _planter().plant(kind, seed, samples, genes)
    return Study.from_arrays(values.T, np.where(classes, "case", "control"), name=kind), truth


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest of a few timings."""
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        timings.append(time.perf_counter() - start)
    return min(timings)
