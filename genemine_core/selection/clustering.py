"""Orders genes and samples by likeness, for a heatmap."""

from dataclasses import dataclass

import numpy as np

from genemine_core.preparing import Design, Prepared


@dataclass(frozen=True, eq=False)
class Dendrogram:
    order: np.ndarray
    along: np.ndarray
    height: np.ndarray
    """With `along`, which counts leaves from 0, a line through all joins. NaN lifts the pen."""


@dataclass(frozen=True, eq=False)
class Clustered:
    rows: np.ndarray
    design: Design
    z_scores: np.ndarray
    """In the order of `rows` and of the design's samples. Each gene has mean 0 and SD 1."""
    genes: Dendrogram
    samples: Dendrogram


def cluster(prepared: Prepared, design: Design, rows: np.ndarray) -> Clustered:
    """Ward's clustering of these rows of the study and of the samples, once pairs and batches are allowed for."""
    values, design = design.comparable(prepared.values[prepared.positions(rows)])
    z_scores = (values - values.mean(axis=1, keepdims=True)) / np.maximum(values.std(axis=1, keepdims=True), 1e-12)
    return Clustered(rows, design, z_scores, _dendrogram(z_scores), _dendrogram(z_scores.T))


def _dendrogram(points: np.ndarray) -> Dendrogram:
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(points) < 2:
        return Dendrogram(np.arange(len(points)), np.empty(0), np.empty(0))
    joins = linkage(points, "ward")
    order = leaves_list(joins)
    # SciPy's own `dendrogram` recurses, which fails on a deep tree of thousands of samples.
    places, heights = np.argsort(order).astype(float).tolist(), [0.0] * len(points)
    along, height = [], []
    for (left, right), top in zip(joins[:, :2].astype(int).tolist(), joins[:, 2].tolist(), strict=True):
        along += [places[left], places[left], places[right], places[right], np.nan]
        height += [heights[left], top, top, heights[right], np.nan]
        places.append((places[left] + places[right]) / 2)
        heights.append(top)
    return Dendrogram(order, np.array(along), np.array(height))
