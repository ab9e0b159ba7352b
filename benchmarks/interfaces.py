"""Each step through the Python API, and whole runs through the command line, with peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import psutil

import genemine_core as gm
from benchmarks.common import CLASS_COLUMNS, any_files, any_study, seconds

Row = dict[str, Any]


def _timed_steps(name: str, files: tuple[Path, Path], out: Path) -> Row:
    start = time.perf_counter()
    analysis = gm.Analysis(gm.read_study(files[0], labels=files[1], class_column=CLASS_COLUMNS.get(name)))
    row: Row = {"study": name, "read": time.perf_counter() - start, "prepare": seconds(lambda: analysis.prepared)}
    ends: dict[str, float] = {}
    start = time.perf_counter()
    analysis.genes(gm.Runner(progress=lambda _, step: ends.update({step: time.perf_counter()})))
    row["ensemble"] = ends["Growing trees"] - start
    row["significance"] = time.perf_counter() - ends["Growing trees"]
    steps: dict[str, Callable[[], object]] = {
        "smallest panel": analysis.panel,
        "pairs": analysis.pairs,
        "accuracy": analysis.accuracy,
        "optimistic": analysis.optimistic,
        "export": partial(gm.write_outputs, analysis, out),
    }
    return row | {step: seconds(work) for step, work in steps.items()}


def api(names: Sequence[str], folder: Path) -> Iterator[Row]:
    """Seconds, each study in a new process, so that a step pays for the libraries that it loads."""
    for name in names:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool, tempfile.TemporaryDirectory() as out:
            yield pool.submit(_timed_steps, name, any_files(name, folder), Path(out)).result()


def _run(name: str, folder: Path, *options: str, **env: str) -> tuple[float, float]:
    """Seconds from the start of the process, and its peak in MB."""
    matrix, labels = any_files(name, folder)
    column = ["--class-column", CLASS_COLUMNS[name]] if name in CLASS_COLUMNS else []
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "genemine_core", "run", matrix, "--labels", labels, *column, "--out", out]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([*command, *options], stdout=subprocess.DEVNULL, env=os.environ | env)
        # The system's own figure for a child's peak starts from its parent's.
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        if process.returncode:
            raise RuntimeError(f"The run of {name} failed.")
        return time.perf_counter() - start, peak / 1e6


def start_up(folder: Path) -> Iterator[Row]:
    from benchmarks.peers import scikit_learn_tree

    with tempfile.TemporaryDirectory() as cache:
        for when in ("first ever", "later"):
            spent = _run("colon", folder, "--only", "genes", NUMBA_CACHE_DIR=cache)[0]
            yield {"start": when, "seconds": spent, "in scikit-learn trees": spent / scikit_learn_tree("colon")}


def command_line(names: Sequence[str], folder: Path) -> Iterator[Row]:
    """The whole default analysis."""
    from benchmarks.peers import scikit_learn_tree

    for name in names:
        spent, peak = _run(name, folder)
        yield {
            "study": name,
            "seconds": spent,
            "in scikit-learn trees": spent / scikit_learn_tree(name),
            "peak MB": peak,
            "× the matrix": peak * 1e6 / any_study(name).values.nbytes,
        }
