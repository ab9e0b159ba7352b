"""What the benchmarks share: the real and planted studies, and a clock."""

import importlib.util
import os
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from genemine_core.study import Study

SHARED = Path(os.environ.get("GENEMINE_SHARED", Path(__file__).resolve().parents[2] / "shared"))
CLASS_COLUMNS = {"montpick_counts": "sex"}
"""Where the study's own classes are confounded."""


def study_files(name: str) -> tuple[Path, Path]:
    folder = SHARED / "studies"
    return folder / f"{name}_expression.tsv.gz", folder / f"{name}_samples.tsv"


def real_study(name: str, **options: Any) -> Study:
    from genemine_core.reading import read_study

    matrix, labels = study_files(name)
    return read_study(matrix, labels=labels, **options)


@cache
def planter() -> ModuleType:
    """The simulator that comes with the real studies."""
    spec = importlib.util.spec_from_file_location("planted", SHARED / "tools" / "planted.py")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def planted_study(kind: str, seed: int, samples: int = 100, genes: int = 2000) -> tuple[Study, np.ndarray]:
    """A simulated study and the rows of its disease genes."""
    values, classes, truth = planter().plant(kind, seed, samples, genes)
    return Study.from_arrays(values.T, np.where(classes, "case", "control"), name=kind), truth


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest of a few timings."""
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        timings.append(time.perf_counter() - start)
    return min(timings)


def any_study(name: str) -> Study:
    """A real study by its name, or a simulated one by its size, such as 500x20000."""
    if not name[0].isdigit():
        return real_study(name, class_column=CLASS_COLUMNS.get(name))
    samples, genes = map(int, name.split("x"))
    rng, classes = np.random.default_rng(0), np.arange(samples) % 2
    values = rng.normal(8, 1, (genes, samples))
    values[: genes // 100] += rng.normal(0, 6 / samples**0.5, (genes // 100, 1)) * classes
    sheet = {"class": tuple(np.where(classes, "case", "control").tolist())}
    ids, names = (tuple(f"{letter}{i}" for i in range(count)) for letter, count in (("G", genes), ("S", samples)))
    return Study(values.round(3, out=values), ids, names, sheet, "class", name=name)


def any_files(name: str, folder: Path) -> tuple[Path, Path]:
    """The matrix and labels of `any_study`. A simulated study is written into the folder once."""
    import pyarrow.csv

    if not name[0].isdigit():
        return study_files(name)
    matrix, labels = folder / f"{name}.csv", folder / f"{name}_labels.csv"
    if not labels.exists():
        study = any_study(name)
        columns = {"gene": study.gene_ids, **dict(zip(study.samples, study.values.T, strict=True))}
        pyarrow.csv.write_csv(pyarrow.table(columns), matrix)
        pyarrow.csv.write_csv(pyarrow.table({"sample": study.samples, "class": study.classes}), labels)
    return matrix, labels


def print_table(title: str, rows: Iterable[dict[str, Any]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print(f"\n## {title}\n")
    for place, row in enumerate(rows):
        if not place:
            print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
        print(f"| {' | '.join(map(_cell, row.values()))} |", flush=True)


def _cell(value: Any) -> str:
    return f"{value:{',.0f' if value >= 100 else '.3g'}}" if isinstance(value, float) else str(value)
