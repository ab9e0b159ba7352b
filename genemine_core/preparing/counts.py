"""Sequencing depth: measuring it, and thinning samples to a common one."""

import zlib
from collections.abc import Sequence

import numpy as np


def relative_depths(counts: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Each sample's depth against reference counts of the same genes, as in DESeq: the median ratio.

    A few dominant genes cannot move it. A sample with mostly zeros takes the ratio of the totals.
    """
    median = np.nanmedian(counts / reference[:, None], axis=0)
    totals = np.nansum(counts, axis=0) / (reference @ ~np.isnan(counts))
    return np.where(np.mean(counts == 0, axis=0) < 0.25, median, totals)


def common_depth(depths: np.ndarray) -> float:
    """The lowest depth, apart from a failed library or two that would cost all the others their reads."""
    ordered = np.sort(depths)
    sound = ordered[max(1, len(ordered) // 50)] / 2
    return float(ordered[ordered >= sound][0])


def hidden_depths(values: np.ndarray) -> np.ndarray | None:
    """The factors that turn each sample's values back into counts, where they are scaled counts, as CPM are.

    A sample's smallest value is then one read, and its other small values are multiples of it.
    """
    depths = []
    for column in values.T:
        positive = column[column > 0]
        reads = positive / positive.min(initial=np.inf)
        few = reads[(reads > 1.05) & (reads < 8.5)]
        if len(few) < 20 or np.mean(np.abs(few - few.round()) < 0.1) < 0.95:
            return None
        depths.append(1 / positive.min())
    # Values that are merely rounded have one step in all samples.
    return np.array(depths) if max(depths) > 1.1 * min(depths) else None


def log_offset(depths: np.ndarray) -> float:
    """What to add before the log, so that a low count does not look lower still in a shallow sample.

    The log of a count is biased by up to 1 / (8 · offset · depth). This keeps the gap between samples under 1/32.
    """
    return float(4 * (1 / common_depth(depths) - 1 / np.quantile(depths, 0.9)))


def thin(counts: np.ndarray, shares: np.ndarray, samples: Sequence[str], seed: int) -> np.ndarray:
    """Keep each read of a sample with that sample's share.

    Scaling alone leaves shallow samples with more zeros and more noise, which any test can read as biology.
    """
    thinned = np.empty(counts.shape)
    for column, (share, sample) in enumerate(zip(shares, samples, strict=True)):
        rng = np.random.default_rng([seed, zlib.crc32(sample.encode())])
        reads = counts[:, column]
        kept = rng.binomial(np.nan_to_num(reads).round().astype(np.int64), min(share, 1.0))
        thinned[:, column] = np.where(np.isnan(reads), np.nan, kept)
    return thinned
