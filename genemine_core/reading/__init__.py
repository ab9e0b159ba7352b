"""From the files that users have to a Study."""

from pathlib import Path

import pandas as pd

from genemine_core.study import Study


def read_study(
    matrix: str | Path,
    *,
    labels: str | Path | None = None,
    class_column: str | None = None,
    subject_column: str | None = None,
    batch_column: str | None = None,
) -> Study:
    """Read a tab-separated matrix with genes in rows, and its sample sheet."""
    table = pd.read_csv(matrix, sep="\t", index_col=0, converters={0: str, "description": str})
    descriptions = tuple(table.pop("description")) if "description" in table else ()
    sheet = {}
    if labels is not None:
        rows = pd.read_csv(labels, sep="\t", dtype=str, keep_default_na=False)
        rows = rows.set_index(rows.columns[0]).loc[table.columns]
        sheet = {name: tuple(rows[name]) for name in rows}
    return Study(
        table.to_numpy(float).copy(order="C"),
        tuple(map(str, table.index)),
        tuple(table.columns),
        sheet,
        class_column=class_column or next(iter(sheet), None),
        subject_column=subject_column,
        batch_column=batch_column,
        descriptions=descriptions,
        name=Path(matrix).name.split(".")[0],
    )
