"""Whether it depends on the class if a gene is detected at all."""

import numpy as np

from genemine_core.preparing.design import codes, indicators
from genemine_core.preparing.filters import MISSING
from genemine_core.preparing.prepared import Prepared

_GENES_FOR_ZEROS = 4000


def detection_by_class(prepared: Prepared) -> tuple[int, bool]:
    """The number of set-aside genes that only one class lacks, and whether zeros go with the class."""
    study, columns = prepared.study, prepared.columns
    members = indicators(codes(study.classes[column] for column in columns))
    members = members[:, members.sum(axis=0) > 2]
    if members.shape[1] < 2:
        return 0, False
    averaging = members / members.sum(axis=0)
    gaps = np.isnan(study.values[np.ix_(np.flatnonzero(prepared.set_aside == MISSING), columns)]) @ averaging
    absent = int(np.count_nonzero((gaps.max(axis=1) > 0.9) & (gaps.min(axis=1) < 0.1)))

    rows = prepared.rows[:: 1 + len(prepared.rows) // _GENES_FOR_ZEROS]
    zeros = (study.values[np.ix_(rows, columns)] == 0).mean(axis=0)
    shares = zeros @ averaging
    errors = np.sqrt(np.maximum(zeros**2 @ averaging - shares**2, 0) / (members.sum(axis=0) - 1))
    apart = (shares - 2 * errors).max() - (shares + 2 * errors).min()
    return absent, bool(prepared.depths is None and len(rows) >= 100 and apart > 0.05)
