"""The clustered heatmap of the listed genes."""

from typing import Any

import numpy as np
import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.reporting import style
from genemine_core.reporting.naming import name_columns, picked
from genemine_core.reporting.parts import Figure
from genemine_core.selection.clustering import Clustered, cluster

SHOWN_GENES = 40
MOST_GENES = 200
_MOST_NAMED_SAMPLES = 40
_BRANCHES = {"type": "scatter", "mode": "lines", "line": {"color": style.INK, "width": 0.8}, "hoverinfo": "skip"}


def gene_heatmap(analysis: Analysis, rows: np.ndarray) -> Figure:
    study, clustered = analysis.study, cluster(analysis.prepared, analysis.design, rows)
    genes, samples, design = clustered.genes, clustered.samples, clustered.design
    z_scores = clustered.z_scores[np.ix_(genes.order, samples.order)]
    sample_names = picked(design.samples, samples.order)
    height = style.height_for(len(rows), per_row=14, least=300) + 90
    top, strip = 1 - 55 / height, 14 / height

    cells = {"type": "heatmap", "z": z_scores, "zmin": -2.5, "zmax": 2.5, "colorscale": style.DIVERGING}
    bar = {"title": {"text": "z-score"}, "len": min(160 / height, 0.6), "y": 1, "yanchor": "top", "x": 1.0}
    traces = [
        cells | {"colorbar": bar, "hovertemplate": "z = %{z:.2f}<extra></extra>"},
        _BRANCHES | {"x": samples.along, "y": samples.height, "yaxis": "y3", "showlegend": False},
        _BRANCHES | {"x": genes.height, "y": genes.along, "xaxis": "x2", "showlegend": False},
        *_class_strip(analysis, clustered),
    ]
    named = len(sample_names) <= _MOST_NAMED_SAMPLES
    layout = {
        "xaxis": _leaves(style.labels(sample_names, 14), [0, 0.92]) | {"showticklabels": named, "tickangle": -90},
        "xaxis2": {"domain": [0.925, 1], "visible": False},
        "yaxis": _leaves(style.labels(picked(study.gene_names, rows[genes.order])), [0, top - 1.3 * strip]),
        "yaxis2": {"domain": [top - strip, top], "visible": False, "range": [0, 1], "fixedrange": True},
        "yaxis3": {"domain": [top, 1], "visible": False, "fixedrange": True},
        "barmode": "overlay",
        "bargap": 0,
    }

    def table() -> pd.DataFrame:
        values = pd.DataFrame(z_scores, columns=sample_names)
        return pd.concat([pd.DataFrame(name_columns(study, rows[genes.order])), values], axis=1)

    adjusted = ", after allowing for pairs and batches" if design.is_blocked else ""
    caption = (
        f"Each gene is scaled to mean 0 and SD 1{adjusted}; genes and samples are ordered by Ward's clustering. "
        "The genes were chosen to separate these samples, so a clean split here proves nothing."
    )
    return Figure("heatmap", f"Heatmap of the first {len(rows)} genes", traces, layout, table, caption, height)


def _leaves(names: list[str], domain: list[float]) -> dict[str, Any]:
    ticks = {"tickvals": np.arange(len(names)), "ticktext": names, "tickfont": {"size": 11}, "ticks": ""}
    return ticks | {"domain": domain, "range": [-0.5, len(names) - 0.5], "showgrid": False, "zeroline": False}


def _class_strip(analysis: Analysis, clustered: Clustered) -> list[dict[str, Any]]:
    design, order, colours = clustered.design, clustered.samples.order, style.class_colours(analysis.study)
    places = [np.flatnonzero(design.classes[order] == number) for number in range(design.class_count)]
    return [
        {
            "type": "bar",
            "name": label,
            "x": at,
            "y": np.ones(len(at), dtype=int),
            "width": 1,
            "yaxis": "y2",
            "hovertext": [style.escape(sample) for sample in picked(design.samples, order[at])],
            "hoverinfo": "text+name",
            "marker": {"color": colours[name]},
        }
        for name, label, at in zip(design.class_names, style.labels(design.class_names), places, strict=True)
    ]
