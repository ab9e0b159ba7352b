"""The names of a study's rows, for tables and figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from genemine_core.study import Study


def picked(names: Sequence[str], rows: np.ndarray) -> list[str]:
    return [names[row] for row in rows.tolist()]


def name_columns(study: Study, rows: np.ndarray) -> dict[str, Any]:
    """What identifies these rows of the study."""
    symbols = {"symbol": picked(study.symbols, rows)} if study.symbols else {}
    return {"gene": picked(study.gene_ids, rows), **symbols, "row": rows + 1}
