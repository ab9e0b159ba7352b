"""Which genes take part, and in what order. No rule here looks at the classes."""

import re

import numpy as np

from genemine_core.settings import PreparationSettings
from genemine_core.study import Study

SET_ASIDE = (
    "",
    "control probe",
    "too many missing values",
    "the same value in all samples",
    "too few reads",
    "a more expressed row has the same gene",
)
"""Why a gene takes no part. Results store positions in this list, so add new reasons at its end."""
KEPT, CONTROL, MISSING, CONSTANT, LOW_COUNT, REPEATED = range(len(SET_ASIDE))

_CONTROL = re.compile(
    r"AFFX[-_.]|hum_alu_at$|ERCC[-_.]\d{5}$|\(-\)3xSLv1|\(\+\)E1A_r60|DarkCorner$|GE_BrightCorner$", re.I
)


def first_pass(study: Study, values: np.ndarray, settings: PreparationSettings) -> np.ndarray:
    """A reason a gene for the rules that hold on any scale."""
    reasons = np.full(len(values), KEPT, dtype=np.uint8)
    reasons[~(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))] = CONSTANT
    reasons[np.isnan(values).mean(axis=1) > settings.max_missing] = MISSING
    if settings.drop_controls:
        reasons[np.array([bool(_CONTROL.match(gene)) for gene in study.gene_ids])] = CONTROL
    return reasons


def order_by_content(study: Study, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Order rows by their values and ids, so that no later step can depend on the file's order."""
    probes = np.nan_to_num(values[:, np.linspace(0, values.shape[1] - 1, 3).astype(int)][rows])
    ramp = np.sqrt(np.arange(1.0, values.shape[1] + 1))
    weighted = np.concatenate([np.nansum(values[part] * ramp, axis=1) for part in np.array_split(rows, 32)])
    return rows[np.lexsort((np.array(study.gene_ids)[rows], *probes.T, weighted))]


def lesser_repeats(study: Study, rows: np.ndarray, means: np.ndarray, rule: str) -> np.ndarray:
    """Whether another of these rows has the same id or symbol and a higher mean."""
    lesser = np.zeros(len(rows), dtype=bool)
    if rule != "keep":
        symbols = study.symbols if rule == "by_symbol" and study.symbols else study.gene_ids
        names = np.array([symbols[row] or study.gene_ids[row] for row in rows])
        highest_first = np.argsort(-means, kind="stable")
        lesser[:] = True
        lesser[highest_first[np.unique(names[highest_first], return_index=True)[1]]] = False
    return lesser
