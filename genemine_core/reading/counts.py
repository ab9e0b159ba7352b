"""The output of read counters, often a file a sample: HTSeq, STAR, Salmon, kallisto, RSEM and StringTie."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from genemine_core.errors import InputError
from genemine_core.reading import words
from genemine_core.reading.files import File
from genemine_core.reading.matrix import Matrix
from genemine_core.study import some_of

_SUMMARY = re.compile(
    r"N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|_*(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
)
_FILE_ENDING = re.compile(
    r"([._-]?(ReadsPerGene\.out|htseq|(feature|raw|read|gene)?[._-]?counts?|quant\.sf|abundance|genes\.results))+$",
    re.I,
)
_STRANDS = ("unstranded", "forward-strand", "reverse-strand")
_STRANDED_SHARE = 0.8


def tidy_counts(matrices: Sequence[Matrix], files: Sequence[File]) -> None:
    """Set summary rows aside, keep one column of a one-sample file, and name that sample after the file."""
    star = []
    for matrix in matrices:
        ids = matrix.gene_ids or []
        if matrix.samples is None and ids[:1] == ["N_unmapped"] and matrix.values.shape[1] == len(_STRANDS):
            star.append(matrix)
        summary = np.array([gene[:1] in "N_nat" and _SUMMARY.fullmatch(gene) is not None for gene in ids], dtype=bool)
        if summary.any():
            rows = some_of(ids[row] for row in np.flatnonzero(summary))
            matrix.notes.append(f"The counter's summary rows are not genes, and were set aside: {rows}.")
            matrix.keep_genes(~summary)
        if not matrix.values.size:
            raise InputError(f"'{matrix.name}' holds no genes. Save or export it again.")
        headings = matrix.samples or []
        if all(name in words.OF_ONE_SAMPLE for name in headings) and (measure := words.MEASURE.best(headings)):
            matrix.keep_samples(np.arange(len(headings)) == headings.index(measure))
            matrix.samples = None
            matrix.notes.append(f"Values were taken from the column '{measure}'.")
    if star:
        _keep_one_strand(star)
    single = [pair for pair in zip(matrices, files, strict=True) if pair[0].values.shape[1] == 1]
    sizes = Counter(matrix.sample_names[0] for matrix, _ in single)
    unnamed = [(m, file) for m, file in single if m.samples is None or sizes[m.samples[0]] > 1]
    for (matrix, _), name in zip(unnamed, _sample_names([file for _, file in unnamed]), strict=True):
        matrix.samples = [name]


def _keep_one_strand(matrices: list[Matrix]) -> None:
    """One choice for all files, so that no sample is counted differently from the others."""
    forward, reverse = np.sum([np.nansum(matrix.values[:, 1:], axis=0) for matrix in matrices], axis=0)
    share = forward / max(forward + reverse, 1)
    column = 1 if share > _STRANDED_SHARE else 2 if reverse and share < 1 - _STRANDED_SHARE else 0
    for matrix in matrices:
        matrix.keep_samples(np.arange(len(_STRANDS)) == column)
        matrix.notes.append(
            f"STAR's {_STRANDS[column]} counts were used: {share:.0%} of reads lie on the forward strand."
        )


def _sample_names(files: list[File]) -> list[str]:
    stems = [file.stem for file in files]
    if not files:
        return []
    for names in ([_FILE_ENDING.sub("", stem) for stem in stems], [file.folder for file in files]):
        if len(set(names) - {""}) == len(files) and (len(files) > 1 or names[0] != files[0].folder):
            return names
    return stems
