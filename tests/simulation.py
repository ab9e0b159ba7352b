"""Small studies with known answers, for the tests."""

import numpy as np
import pandas as pd

from genemine_core.study import Study


def shifted_study(seed=0, *, samples=40, genes=200, true=10, shift=2.0, classes=2, **roles):
    """Log values. The first `true` genes are higher in the last class."""
    labels = np.arange(samples) % classes
    values = np.random.default_rng(seed).normal(8, 1, (genes, samples))
    values[:true] += shift * (labels == classes - 1)
    return Study.from_arrays(values, np.array(list("ABCDEFGHIJ"))[labels], **roles)


def write_study(study, folder):
    """Returns the paths of the matrix and the labels."""
    folder.mkdir(exist_ok=True)
    matrix, labels = folder / "matrix.tsv", folder / "labels.tsv"
    pd.DataFrame(study.values, pd.Index(study.gene_ids, name="gene"), study.samples).to_csv(matrix, sep="\t")
    pd.DataFrame(dict(study.sheet), pd.Index(study.samples, name="sample")).to_csv(labels, sep="\t")
    return matrix, labels


def input_arguments(study, folder):
    """Writes the study, and returns the arguments with which the command line reads it."""
    matrix, labels = write_study(study, folder)
    return [str(matrix), "--labels", str(labels)]
