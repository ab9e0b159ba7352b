"""Loads the gene stage's kernels, or on first use compiles them, while the user still looks at the data."""

import threading

import numpy as np

from genemine_core.analysis import Analysis
from genemine_core.runner import Runner
from genemine_core.settings import GeneSettings, Settings
from genemine_core.study import MAX_CLASSES, Study

_once = threading.Lock()


def warm_up(study: Study) -> None:
    """Only the first call does anything."""
    if _once.acquire(blocking=False):
        # The tree kernel is compiled for the width of its keys, which follows from the samples and classes.
        classes = min(max(len(study.class_sizes), 2), MAX_CLASSES)
        samples = min(max(len(study.used_columns), 2 * classes), 300)
        toy = Study.from_arrays(np.random.default_rng(0).normal(size=(4, samples)), np.arange(samples) % classes)
        analysis = Analysis(toy, Settings(genes=GeneSettings(repeats=1, permutations=1)))
        threading.Thread(target=analysis.genes, args=(Runner(threads=1),), name="genemine-warm", daemon=True).start()
