"""Whether two sets share more members than their sizes explain."""

import numpy as np
from scipy.special import gammaln


def overlap_p_values(shared: np.ndarray, first: np.ndarray | int, second: np.ndarray | int, total: int) -> np.ndarray:
    """The one-sided Fisher test: the chance that random sets of these sizes, out of `total`, share as many or more.

    It equals scipy.stats.hypergeom.sf(shared − 1, ...), which takes a second to load and is slow on many sets.
    """
    shared, first, second = np.broadcast_arrays(shared, first, second)
    factorial = gammaln(np.arange(total + 1) + 1.0)
    margins = factorial[first] + factorial[total - first] + factorial[second] + factorial[total - second]
    certain = shared <= np.maximum(first + second - total, 0)
    p, adding = certain.astype(np.float64), np.flatnonzero(~certain)
    count = shared[adding]
    while len(adding):
        a, b = first[adding], second[adding]
        cells = factorial[count] + factorial[a - count] + factorial[b - count] + factorial[total - a - b + count]
        term = np.exp(margins[adding] - factorial[total] - cells)
        p[adding] += term
        going = (count < np.minimum(a, b)) & ((count * total <= a * b) | (term > 1e-17 * p[adding]))
        adding, count = adding[going], count[going] + 1
    return np.minimum(p, 1)
