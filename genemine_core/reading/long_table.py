"""A long table, as R's tidyverse makes: a row for each gene in each sample."""

from collections import Counter

import numpy as np

from genemine_core.errors import InputError
from genemine_core.reading import limits, words
from genemine_core.reading.body import read_body
from genemine_core.reading.layout import Hints, Layout
from genemine_core.reading.matrix import Columns, Matrix
from genemine_core.reading.numbers import find_style
from genemine_core.reading.table import Table, clean, filled_width
from genemine_core.study import some_of


def read_long(table: Table, hints: Hints) -> Matrix | None:
    """None for any other table."""
    if len(table.head) < 3 or len(table.head[0][1]) > 200:
        return None
    names = [clean(cell) for cell in table.head[0][1][: filled_width(table.head[0][1])]]
    gene = words.GENE_ID.best(names) or words.SYMBOL.best(names)
    sample, measure = words.SAMPLE_ID.best(names), words.MEASURE.best(names)
    if not (gene and sample and measure):
        return None
    names = [""] * (len(table.head[1][1]) == len(table.head[0][1]) + 1) + names
    gene_at, value_at = names.index(gene), names.index(measure)
    cells = (cell for _, row in table.head[1:] for cell in row[value_at : value_at + 1])
    style = find_style(table.name, cells, table.separator, hints.decimal)
    texts = [at for at, name in enumerate(names) if name and at != gene_at and name not in words.MEASURE]
    rows = read_body(table, Layout(table.head[1][0], names, [value_at], gene_at, texts, style=style))
    rows.notes.append(f"Each row was read as one gene in one sample, with its value in the column '{measure}'.")
    return _spread(rows, rows.gene_ids or [], rows.gene_table.pop(sample))


def _spread(rows: Matrix, genes: list[str], samples: list[str]) -> Matrix:
    if twice := [pair for pair, count in Counter(zip(genes, samples, strict=True)).items() if count > 1]:
        raise InputError(
            f"'{rows.name}' has more than one row for gene '{twice[0][0]}' in sample '{twice[0][1]}'. Keep one of them."
        )
    row_of, column_of = ({name: at for at, name in enumerate(dict.fromkeys(names))} for names in (genes, samples))
    limits.check_shape(rows.name, len(row_of), len(column_of))
    values = np.full((len(row_of), len(column_of)), np.nan)
    values[[row_of[gene] for gene in genes], [column_of[sample] for sample in samples]] = rows.values[:, 0]
    if lacking := values.size - len(genes):
        short = some_of(name for name, count in Counter(samples).items() if count < len(row_of))
        rows.notes.append(f"{lacking:,} of the values have no row, in {short}. Check that the file is whole.")
    sheet, gene_table = _constant_within(samples, rows.gene_table), _constant_within(genes, rows.gene_table)
    return Matrix(rows.name, values, list(row_of), list(column_of), sheet, gene_table, rows.id_name, rows.notes)


def _constant_within(keys: list[str], columns: Columns) -> Columns:
    """The columns that have one cell for each key, with that cell."""
    cells_of = {name: dict(zip(keys, cells, strict=True)) for name, cells in columns.items()}
    return {
        name: list(cell_of.values())
        for name, cell_of in cells_of.items()
        if list(map(cell_of.__getitem__, keys)) == columns[name]
    }
