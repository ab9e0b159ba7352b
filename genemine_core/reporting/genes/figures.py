"""Figures of the gene list: the volcano plot, one gene's values, and where the methods agree."""

from typing import Any

import numpy as np
import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.reporting import style
from genemine_core.reporting.genes.words import METHOD_NAMES, difference_title
from genemine_core.reporting.naming import name_columns, picked
from genemine_core.reporting.parts import Figure
from genemine_core.selection.gene_list import GeneList
from genemine_core.study import Study

_EVERY_POINT = 1200
_GRID = (72, 50)
_NAMED_POINTS = 8
_MOST_COMBINATIONS = 14
_LABELS = {
    "type": "scatter",
    "mode": "markers+text",
    "marker": {"opacity": 0, "size": 4},
    "textposition": "top center",
    "textfont": {"size": 11},
    "cliponaxis": False,
    "showlegend": False,
    "hoverinfo": "skip",
}


def volcano(study: Study, genes: GeneList) -> Figure:
    """For a result with evidence, which a preset lacks."""
    result, (heights, height_title) = genes.result, _evidence_axis(genes)
    across, listed = result.effects.difference, genes.selected
    cells = [_cells(values, count) for values, count in zip((across, heights), _GRID, strict=True)]
    shown = genes.ranking
    if len(shown) > _EVERY_POINT:
        # Points on top of each other cost time and show nothing. The best of each spot stays.
        best = np.full(2 * _GRID[0] * _GRID[1], -1)
        best[((cells[0] * _GRID[1] + cells[1]) * 2 + listed)[shown[::-1]]] = shown[::-1]
        shown = best[best >= 0]
    groups = {
        "Not listed": (~listed, style.MUTED),
        "Listed, down": (listed & (across < 0), style.DOWN),
        "Listed, up": (listed & (across >= 0), style.UP),
    }
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"{name} ({np.count_nonzero(members):,})",
            "x": across[at],
            "y": heights[at],
            "text": [style.escape(gene) for gene in picked(study.gene_names, result.rows[at])],
            "hoverinfo": "text",
            "marker": {"color": colour, "size": 6},
        }
        for name, (members, colour) in groups.items()
        if len(at := shown[members[shown]])
    ]
    named = _apart(genes.positions[: 4 * _NAMED_POINTS], *cells)[:_NAMED_POINTS]
    # As a trace, since annotations take several times as long to draw.
    labels = style.labels(picked(study.gene_names, result.rows[named]), 16)
    traces.append({"x": across[named], "y": heights[named], "text": labels, **_LABELS})
    axes = {"xaxis": style.axis(difference_title(genes, style.labels)), "yaxis": style.axis(height_title)}

    def rows() -> pd.DataFrame:
        order = genes.ranking
        values = {"difference": across[order], "evidence": heights[order], "selected": listed[order]}
        return pd.DataFrame(name_columns(study, result.rows[order]) | values)

    thinned = " Where genes overlap, one is drawn." if len(shown) < len(listed) else ""
    caption = f"A dot is a gene. One with little fold change can be listed for a subgroup or its spread.{thinned}"
    return Figure("volcano", "Volcano plot", traces, axes, rows, caption, 380)


def _evidence_axis(genes: GeneList) -> tuple[np.ndarray, str]:
    assert genes.evidence is not None
    score, method = genes.evidence.score, genes.threshold.method
    if genes.parametric:
        return -np.log10(np.maximum(genes.evidence.by_chance / len(score), 1e-300)), "−log10 p, moderated test"
    if method == "combined":
        return score / np.log(10), "Evidence (−log10 of the combined p)"
    return score, f"{METHOD_NAMES[method]} (score)"


def _cells(values: np.ndarray, count: int) -> np.ndarray:
    low = values.min()
    return ((values - low) * ((count - 1) / ((values.max() - low) or 1))).astype(np.intp)


def _apart(positions: np.ndarray, columns: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Those whose labels would not touch an earlier one."""
    kept: list[int] = []
    for at in positions.tolist():
        if all(abs(columns[at] - columns[other]) > 15 or abs(lines[at] - lines[other]) > 4 for other in kept):
            kept.append(at)
    return np.array(kept, dtype=np.intp)


def gene_by_class(analysis: Analysis, row: int, name: str = "gene_by_class") -> Figure:
    """One analysed row of the study."""
    study, prepared, design = analysis.study, analysis.prepared, analysis.design
    values, samples = prepared.values[prepared.positions(np.array([row]))[0]], np.array(design.samples)
    colours, gene = style.class_colours(study), study.gene_names[row]
    traces = [
        {
            "type": "box",
            "name": label,
            "y": values[design.classes == number],
            "text": [style.escape(sample) for sample in samples[design.classes == number]],
            "boxpoints": "all",
            "jitter": 0.6,
            "pointpos": 0,
            "fillcolor": "rgba(0,0,0,0)",
            "line": {"color": colours[known], "width": 1.5},
            "marker": {"color": colours[known], "size": 6 if len(samples) < 300 else 3},
        }
        for number, (known, label) in enumerate(zip(design.class_names, style.labels(design.class_names), strict=True))
    ]
    unit = "as read" if prepared.transform.scale == "raw" else "log scale"
    layout = {
        "xaxis": {"type": "category"},
        "yaxis": style.axis(f"{style.labels([gene])[0]} ({unit})", zeroline=False),
        "showlegend": False,
    }
    rows = pd.DataFrame({"sample": samples, "class": picked(design.class_names, design.classes), "value": values})
    caption = "A dot is a sample. The box holds the middle half of a class, with its median."
    upright = 7 * min(max(map(len, design.class_names)), 24) if design.class_count > 4 else 0  # Crowded labels turn.
    return Figure(name, f"{gene} by class", traces, layout, rows, caption, 360 + upright)


def method_agreement(genes: GeneList) -> Figure:
    """An UpSet plot of the listed genes."""
    methods = list(genes.found_by)
    found = np.array([flags[genes.positions] for flags in genes.found_by.values()]).T
    combinations, counts = np.unique(found, axis=0, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    rows = pd.DataFrame(combinations[order], columns=methods).assign(genes=counts[order])
    combinations, counts = combinations[order[:_MOST_COMBINATIONS]], counts[order[:_MOST_COMBINATIONS]]
    across, down = np.indices(combinations.shape).reshape(2, -1)
    colours = np.where(combinations.ravel(), style.INK, style.FAINT)
    dots = {"type": "scatter", "mode": "markers", "x": across, "y": down, "marker": {"color": colours, "size": 12}}
    bars = {"type": "bar", "x": np.arange(len(counts)), "y": counts, "text": counts, "textposition": "outside"}
    names = [f"{METHOD_NAMES[method]} ({total:,})" for method, total in zip(methods, found.sum(axis=0), strict=True)]
    layout = {
        "xaxis": {"visible": False, "anchor": "y2"},
        "yaxis": style.axis("Listed genes", domain=[0.38, 1]),
        "yaxis2": {
            "domain": [0, 0.34],
            "tickvals": list(range(len(methods))),
            "ticktext": names,
            "range": [len(methods) - 0.5, -0.5],
            "zeroline": False,
        },
        "showlegend": False,
    }
    traces: list[Any] = [
        bars | {"marker": {"color": style.ACCENT}, "cliponaxis": False, "hoverinfo": "skip"},
        dots | {"yaxis": "y2", "hoverinfo": "skip"},
    ]
    caption = (
        "A bar counts the listed genes that just the methods marked below it would find alone. "
        "Genes with no mark pass only on all evidence together."
    )
    return Figure("method_agreement", "Where the methods agree", traces, layout, rows, caption, 420)
