"""GeneMine against other programs: trees, mutual information and a whole gene run."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import mutual_info_classif
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.common import any_study, seconds
from genemine_core import Analysis, GeneSettings, Runner, Settings
from genemine_core.runner import usable_cores
from genemine_core.selection.forest import grow_forest
from genemine_core.selection.information import best_cuts
from genemine_core.selection.resampling import training_weights

Row = dict[str, Any]
_SECONDS = 2.5
"""About how long each program is timed for."""
_RANGER = """
suppressMessages(library(ranger))
given <- commandArgs(TRUE)
samples <- as.integer(given[2]); genes <- as.integer(given[3]); trees <- as.integer(given[4])
cells <- matrix(readBin(given[1], "double", samples * (genes + 1)), samples)
x <- cells[, -1]; colnames(x) <- seq_len(genes)
grow <- function(count) system.time(ranger(x = x, y = factor(sample(cells[, 1])), num.trees = count, mtry = genes,
  replace = FALSE, sample.fraction = 0.8, min.node.size = 1, num.threads = 1, verbose = FALSE))[["elapsed"]]
invisible(grow(1)); cat(mean(replicate(3, grow(trees))) / trees)
"""


def _matrix(analysis: Analysis) -> tuple[np.ndarray, np.ndarray]:
    return np.ascontiguousarray(analysis.prepared.values.T, dtype=np.float32), analysis.design.classes


@cache
def scikit_learn_tree(name: str) -> float:
    """Seconds to fit one tree to four fifths of a study's samples, with shuffled labels."""
    (values, classes), rng, timings = _matrix(Analysis(any_study(name))), np.random.default_rng(0), []
    while sum(timings) < 2 * _SECONDS or len(timings) < 2:
        shuffled = rng.permutation(classes)
        train = training_weights("kfold", shuffled, np.arange(len(classes)), 5, 1, rng)[0] > 0
        timings.append(seconds(partial(DecisionTreeClassifier(random_state=0).fit, values[train], shuffled[train])))
    return float(np.mean(timings))


def _xgboost_tree(analysis: Analysis, trees: int) -> float:
    if not find_spec("xgboost"):
        return np.nan
    import xgboost

    values, classes = _matrix(analysis)
    # Squared error on one class's indicator is Gini for two classes. With more it flatters XGBoost.
    data = xgboost.DMatrix(values, np.random.default_rng(0).permutation(classes) == 0, nthread=1)
    options = {"tree_method": "exact", "max_depth": 40, "subsample": 0.8, "lambda": 0, "min_child_weight": 0}
    return seconds(partial(xgboost.train, options | {"num_parallel_tree": trees, "nthread": 1}, data, 1)) / trees


def _ranger_tree(analysis: Analysis, trees: int) -> float:
    if not shutil.which("Rscript"):
        return np.nan
    values, classes = _matrix(analysis)
    with tempfile.TemporaryDirectory() as folder:
        np.vstack([classes, values.T]).astype(np.float64).tofile(path := Path(folder) / "cells")
        sizes = map(str, (*values.shape, trees))
        done = subprocess.run(["Rscript", "-e", _RANGER, path, *sizes], capture_output=True, text=True, check=False)
    return float(done.stdout) if done.returncode == 0 else np.nan


def our_tree(analysis: Analysis, ties: Any, threads: int) -> float:
    """Seconds a tree for the whole permutation step: ranking the genes, resampling, growing and pooling the null."""
    prepared, settings = analysis.prepared, Settings(genes=GeneSettings(ties=ties))
    design = replace(analysis.design, classes=np.random.default_rng(0).permutation(analysis.design.classes))
    work = analysis.workload
    labellings = 2 * max(1, int(_SECONDS / (work.tree_seconds * work.trees) / 2))
    work = replace(work, forest_permutations=labellings - 1)
    grow = partial(grow_forest, prepared.values, prepared.rows, design, settings)
    grow(replace(work, repeats=1, trees=work.trees // work.repeats, forest_permutations=1), Runner())  # Compiles.
    return seconds(partial(grow, work, Runner(threads))) / (labellings * work.trees)


def trees(names: Sequence[str]) -> Iterator[Row]:
    for name in names:
        analysis, theirs = Analysis(any_study(name)), scikit_learn_tree(name)
        fair, count = our_tree(analysis, "fair", 1), max(2, int(_SECONDS / theirs))
        yield {
            "study": name,
            "ms a tree": 1000 * fair,
            "× scikit-learn": theirs / fair,
            "with first-row ties": theirs / our_tree(analysis, "first", 1),
            "× XGBoost": _xgboost_tree(analysis, 2 * count) / fair,
            "× ranger": _ranger_tree(analysis, count) / fair,
            "two threads": fair / our_tree(analysis, "fair", 2),
        }


def _boruta(analysis: Analysis) -> float:
    if not find_spec("boruta"):
        return np.nan
    from boruta import BorutaPy

    forest = RandomForestClassifier(max_depth=5, n_jobs=usable_cores())
    return seconds(partial(BorutaPy(forest, n_estimators=300, max_iter=50, random_state=0).fit, *_matrix(analysis)))


def selectors(names: Sequence[str]) -> Iterator[Row]:
    for name in names:
        analysis = Analysis(any_study(name))
        values, classes = analysis.prepared.values, analysis.design.classes
        with threadpool_limits(1):
            ours = seconds(lambda v=values, c=classes: np.argsort(-best_cuts(v, c).information), repeats=5)
            theirs = seconds(partial(mutual_info_classif, values.T, classes, random_state=0))
        run = seconds(lambda study=analysis.study: Analysis(study).select(), repeats=2)
        yield {
            "study": name,
            "mutual information, ms": 1000 * ours,
            "× `mutual_info_classif`": theirs / ours,
            "gene run, s": run,
            "× BorutaPy": _boruta(analysis) / run,
        }
