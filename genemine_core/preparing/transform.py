"""The learned map from values as read to prepared values. It treats each sample on its own."""

from dataclasses import dataclass, replace

import numpy as np

from genemine_core.preparing.counts import relative_depths


@dataclass(frozen=True, eq=False)
class Transform:
    """Normalises, takes the log and fills gaps. Arrays have an entry a gene, in the order of the rows it is given."""

    scale: str
    """'counts', 'linear', 'log' or 'raw'."""
    normalisation: str
    """'none', 'sample' or 'quantile'."""
    offset: float
    """Added before the log, where there are zeros."""
    noise: float
    """Where there are negative intensities, the level below which the log turns into a straight line."""
    anchors: np.ndarray
    """Positions of the genes that set a sample's level."""
    reference: np.ndarray
    """The anchors' typical counts, or log values; for quantile normalisation, the sorted values to aim for."""
    fill: np.ndarray
    """The prepared value that stands in for a missing one."""

    def apply(self, raw: np.ndarray) -> np.ndarray:
        """Prepare genes × samples values. NaN is missing, and gets the gene's fill."""
        values = self.with_gaps(raw)
        np.copyto(values, self.fill[:, None], where=np.isnan(values))
        return values

    def with_gaps(self, raw: np.ndarray) -> np.ndarray:
        """Prepare into a new array, leaving missing values missing."""
        if self.normalisation == "sample" and self.scale == "counts":
            return self.log(np.maximum(raw, 0) / np.maximum(self.depths(raw), 1e-12))
        values = self.log(raw)
        if self.normalisation == "sample":
            values -= np.nanmedian(values[self.anchors] - self.reference[:, None], axis=0)
        elif self.normalisation == "quantile":
            for column in values.T:
                present = ~np.isnan(column)
                column[present] = _to_quantiles(column[present], self.reference)
        return values

    def depths(self, counts: np.ndarray) -> np.ndarray:
        return relative_depths(counts[self.anchors], self.reference)

    def log(self, raw: np.ndarray) -> np.ndarray:
        if self.scale in ("log", "raw"):
            return raw.copy()
        if self.noise:
            # The generalised log: log2 for strong signals, yet defined, and rising, through zero and below.
            values = raw / self.noise
            np.arcsinh(values, out=values)
            values /= np.log(2)
            values += np.log2(self.noise / 2)
            return values
        values = np.maximum(raw + self.offset, self.offset or np.finfo(np.float32).tiny)
        return np.log2(values, out=values)

    def restricted(self, positions: np.ndarray) -> tuple["Transform", np.ndarray]:
        """The same map for these genes alone. Returns it with the positions that it needs: these, then any anchors."""
        needed = np.concatenate([positions, np.setdiff1d(self.anchors, positions)])
        moved = np.empty(len(self.fill), dtype=np.intp)
        moved[needed] = np.arange(len(needed))
        return replace(self, anchors=moved[self.anchors], fill=self.fill[needed]), needed


def _to_quantiles(column: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Give each value the target's value at its rank. Tied values share their middle rank."""
    _, group, sizes = np.unique(column, return_inverse=True, return_counts=True)
    ranks = np.cumsum(sizes) - (sizes + 1) / 2
    return np.interp(ranks / max(len(column) - 1, 1), np.linspace(0, 1, len(target)), target)[group]
