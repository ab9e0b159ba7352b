"""Recognises what kind of numbers a matrix holds."""

import numpy as np

_CELLS_TO_LOOK_AT = 400_000
_HIGHEST_LOG = 40
HIGHEST_COUNT = 1e15


def typical_cells(values: np.ndarray) -> np.ndarray:
    """The present values of evenly spaced rows, sorted."""
    cells = values[:: max(1, values.size // _CELLS_TO_LOOK_AT)].ravel()
    return np.sort(cells[~np.isnan(cells)])


def recognise_scale(cells: np.ndarray) -> tuple[str, str]:
    """Return 'counts', 'linear' or 'log' for sorted values, and the reason."""
    low, high = cells[0], cells[int(0.999 * (len(cells) - 1))]
    if low < 0:
        if high > _HIGHEST_LOG:
            return "linear", f"they reach {cells[-1]:,.0f}, far above any log, and some are negative"
        return "log", f"they are small ({low:.3g} to {cells[-1]:.3g}) and some are negative"
    positive = cells[cells > 0]
    whole = np.mean(positive == np.round(positive)) if len(positive) and cells[-1] <= HIGHEST_COUNT else 0.0
    if whole > 0.999 and low >= 10 and np.mean(cells == low) > 0.01:
        return "linear", f"they are whole numbers, but raised to a floor of {low:g}, as intensities are"
    if whole > 0.999 and cells[-1] > 2:
        return "counts", "they are whole numbers, and none is negative"
    if whole > 0.5 and low == 0 and high > _HIGHEST_LOG:
        return "counts", "most are whole numbers and none is negative, as with estimated counts"
    if high > _HIGHEST_LOG:
        return "linear", f"they reach {cells[-1].round():,.12g}, far above any log"
    if low > 0 and _skew(cells) > max(2, 2 * abs(_skew(np.log(cells)))):
        return "linear", "they are positive and have a long upper tail, as ratios and shares do"
    if high < 1 and _skew(positive) > 2:
        return "linear", "they are below 1 and have a long upper tail, as shares do"
    return "log", f"they span only {low:.3g} to {cells[-1]:.3g}"


def _skew(cells: np.ndarray) -> float:
    centred = cells - cells.mean()
    return float(np.mean((centred / max(centred.std(), 1e-300)) ** 3))
