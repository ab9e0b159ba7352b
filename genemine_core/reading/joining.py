"""Several matrices with the same genes become one."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from genemine_core.errors import InputError
from genemine_core.reading import limits
from genemine_core.reading.matrix import Matrix, add_column
from genemine_core.study import some_of


def join(matrices: Sequence[Matrix]) -> Matrix:
    """Put the samples side by side, with genes matched by id and in the order of the first matrix."""
    first = matrices[0]
    if len(matrices) == 1:
        return first
    sizes = [matrix.values.shape[1] for matrix in matrices]
    limits.check_shape("The joined study", len(first.values), sum(sizes))
    samples = [name for m in matrices for name in m.samples or [f"{m.name}_{name}" for name in m.sample_names]]
    if twice := [name for name, count in Counter(samples).items() if count > 1]:
        files = some_of(matrix.name for matrix in matrices if twice[0] in (matrix.samples or twice))
        raise InputError(f"Sample {some_of(twice)} is in more than one file: {files}. Give each sample once.")
    joined = Matrix(
        _common_name(matrices),
        np.hstack([matrix.values[_rows_in_order(first, matrix)] for matrix in matrices]),
        first.gene_ids,
        samples if any(matrix.samples for matrix in matrices) else None,
        gene_table=first.gene_table,
        id_name=first.id_name,
        notes=list(dict.fromkeys(note for matrix in matrices for note in matrix.notes)),
        sheet_is_labels=all(matrix.sheet_is_labels for matrix in matrices),
    )
    for column in dict.fromkeys(column for matrix in matrices for column in matrix.sheet):
        parts = (matrix.sheet.get(column, [""] * size) for matrix, size in zip(matrices, sizes, strict=True))
        joined.sheet[column] = [cell for part in parts for cell in part]
    if max(sizes) > 1:
        add_column(joined.sheet, "file", np.repeat([matrix.name for matrix in matrices], sizes).tolist())
    joined.notes.append(f"{len(matrices):,} files were joined: {some_of((matrix.name for matrix in matrices), 3)}.")
    return joined


def _common_name(matrices: Sequence[Matrix]) -> str:
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*(matrix.name for matrix in matrices), strict=False))
    start = "".join(letters[0] for letters in shared).strip("_-. ")
    return start if len(start) > 3 else "study"


def _rows_in_order(first: Matrix, other: Matrix) -> slice | list[int]:
    if first.gene_ids == other.gene_ids and len(first.values) == len(other.values):
        return slice(None)
    wanted, found = _numbered(first), _numbered(other)
    if wanted.keys() == found.keys() and len(first.values) == len(other.values):
        return [found[gene] for gene in wanted]
    odd = some_of((gene for gene, _ in sorted(wanted.keys() ^ found.keys())), 3)
    raise InputError(
        f"'{first.name}' ({len(first.values):,} genes) and '{other.name}' ({len(other.values):,}) cannot be joined, "
        f"since their genes differ{odd and f': only one has {odd}'}. Check that both files are whole and from one "
        "platform. If one holds labels, its sample names must match those of the matrix."
    )


def _numbered(matrix: Matrix) -> dict[tuple[str, int], int]:
    """The row of each id. The second row with an id goes with the second in the other file."""
    seen: Counter[str] = Counter()
    rows = {}
    for row, gene in enumerate(matrix.gene_ids or []):
        seen[gene] += 1
        rows[gene, seen[gene]] = row
    return rows
