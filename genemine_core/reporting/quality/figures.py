"""The figures of quality."""

from typing import Any

import numpy as np
import pandas as pd

from genemine_core.preparing.confounding import Association, levels_of
from genemine_core.preparing.quality import QUANTILES, SPREAD_GENES, Quality
from genemine_core.reporting import style
from genemine_core.reporting.parts import Figure
from genemine_core.reporting.quality.samples import sample_classes, sample_frame, sample_names
from genemine_core.study import MAX_CLASSES, Study

_NAMED_SAMPLES = 80
_HEATMAP_SAMPLES = 400
_LABELLED_POINTS = 12


def colour_columns(study: Study) -> list[str]:
    """The columns that split the samples into few enough groups to tell by colour, the class first."""
    few = [name for name, cells in study.sheet.items() if levels_of(cells) or 1 < len(set(cells)) <= 2 * MAX_CLASSES]
    return sorted(few, key=lambda name: name != study.class_column)


def pca_figure(study: Study, quality: Quality, column: str | None = None, axes: tuple[int, int] = (0, 1)) -> Figure:
    column = column or study.class_column
    if column != study.class_column and column:
        study = study.with_column(column, levels_of(study.sheet[column]) or study.sheet[column])
    cells = study.classes if column == study.class_column else study.column(column)
    groups = np.array([cells[at] for at in quality.columns])
    names = np.array(sample_names(study, quality))
    colours, symbols = style.class_colours(study, column), style.class_symbols(study, column)
    x, y = (quality.components[:, axis] for axis in axes)
    levels = sorted(set(groups.tolist()))
    size = 10 if len(names) < 200 else 6
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": label or "unknown",
            "x": x[groups == level],
            "y": y[groups == level],
            "text": [style.escape(name) for name in names[groups == level]],
            "hoverinfo": "text+name",
            "marker": {"color": colours[level], "symbol": symbols[level], "size": size, "opacity": 0.85},
        }
        for level, label in zip(levels, style.labels(levels), strict=True)
    ]
    if (flagged := np.isin(names, [flag.sample for flag in quality.flags])).any():
        traces.append(
            {
                "type": "scatter",
                "mode": "markers+text" if flagged.sum() <= _LABELLED_POINTS else "markers",
                "name": "needs a look",
                "x": x[flagged],
                "y": y[flagged],
                "text": style.labels(names[flagged]),
                "textposition": "top center",
                "cliponaxis": False,
                "hoverinfo": "skip",
                "marker": {"color": style.INK, "symbol": "circle-open", "size": size + 9},
            }
        )
    titles = [f"PC{axis + 1} ({quality.explained[axis]:.0%} of the variance)" for axis in axes]
    return Figure(
        "pca",
        f"Samples on their principal components{f', by {column}' if column else ''}",
        traces,
        {"xaxis": _axis(titles[0]), "yaxis": _axis(titles[1]), "showlegend": len(traces) > 1},
        lambda: sample_frame(study, quality).assign(
            group=groups, **{f"pc{axis + 1}": quality.components[:, axis] for axis in axes}
        ),
        "Samples that lie close together are alike. They should gather by class, not by batch.",
        height=400,
    )


def distribution_figure(study: Study, quality: Quality) -> Figure:
    keys = ("lowerfence", "q1", "median", "q3", "upperfence")
    traces = [
        {"type": "box", "line": {"width": 1}, **trace, **dict(zip(keys, quality.quantiles[:, members], strict=True))}
        for trace, members in _by_class(study, quality)
    ]
    columns = {f"percentile_{share * 100:g}": row for share, row in zip(QUANTILES, quality.quantiles, strict=True)}
    return Figure(
        "distributions",
        "The values of each sample",
        traces,
        _sample_layout(study, quality, "Prepared value (log scale)"),
        lambda: sample_frame(study, quality).assign(**columns),
        "Boxes span the middle half of the genes, and whiskers the 5th to the 95th percentile. If their levels "
        "differ much, normalise the samples under Preparation on the Data page.",
    )


def missing_figure(study: Study, quality: Quality) -> Figure | None:
    if not quality.missing.any():
        return None
    return _bars(study, quality, "missing_values", "Missing values (%)", 100 * quality.missing)


def depth_figure(study: Study, quality: Quality) -> Figure | None:
    return None if quality.reads is None else _bars(study, quality, "library_sizes", "Reads", quality.reads)


def correlation_figure(study: Study, quality: Quality) -> Figure:
    names = np.array(sample_names(study, quality))
    order = np.lexsort((quality.components[:, 0], sample_classes(study, quality)))
    shown = order[np.unique(np.linspace(0, len(order) - 1, _HEATMAP_SAMPLES).round().astype(int))]
    values = quality.correlations[np.ix_(shown, shown)]
    others = values[~np.eye(len(shown), dtype=bool)]
    labels = style.labels(names[shown])
    heatmap = {"type": "heatmap", "z": values, "x": labels, "y": labels, "colorscale": style.SEQUENTIAL}
    heatmap |= {"zmin": others.min(), "zmax": others.max(), "colorbar": {"title": {"text": "r"}, "thickness": 12}}
    axis = {
        "type": "category",
        "showticklabels": len(shown) <= 40,
        "showgrid": False,
        "constrain": "domain",
        "ticks": "",
    }
    classes = sample_classes(study, quality)[shown]
    strips = [
        {"type": "scatter", "mode": "markers", "hoverinfo": "name", **trace, "xaxis": "x", "yaxis": "y2"}
        | {"x": np.array(labels)[classes == name], "y": np.zeros(np.count_nonzero(classes == name))}
        | {"marker": {**trace["marker"], "symbol": "square", "size": 8}}
        for (trace, _), name in zip(_by_class(study, quality), sorted(set(sample_classes(study, quality))), strict=True)
    ]
    part = f" Of the samples, {len(shown)} are drawn; the CSV has all." if len(shown) < len(order) else ""
    return Figure(
        "sample_correlations",
        "Correlations between samples",
        [heatmap, *strips],
        {
            "xaxis": {**axis, "range": [-0.5, len(shown) - 0.5]},
            "yaxis": {**axis, "autorange": "reversed", "domain": [0, 0.96]},
            "yaxis2": {"domain": [0.965, 1], "visible": False},
            "showlegend": bool(study.class_sizes),
        },
        lambda: pd.DataFrame(quality.correlations[np.ix_(order, order)], names[order], names[order]).reset_index(
            names="sample", allow_duplicates=True
        ),
        f"Pearson's r over up to {SPREAD_GENES:,} genes, with samples ordered by class. A pale stripe is a sample "
        f"unlike the rest.{part}",
        height=520,
    )


def balance_figure(study: Study, link: Association) -> Figure:
    colours = style.class_colours(study)
    traces = [
        {"type": "bar", "name": label, "x": style.labels(link.levels), "y": counts, "marker": {"color": colours[name]}}
        for name, label, counts in zip(link.classes, style.labels(link.classes), link.counts.T, strict=True)
    ]
    rows = [
        (level, name, link.counts[i, j]) for i, level in enumerate(link.levels) for j, name in enumerate(link.classes)
    ]
    return Figure(
        "class_balance",
        f"The classes within each {link.column}",
        traces,
        {
            "barmode": "stack",
            "xaxis": {"type": "category", **_axis(style.escape(link.column))},
            "yaxis": _axis("Samples"),
        },
        pd.DataFrame(rows, columns=["group", "class", "samples"]),
        "In a balanced study, each bar has the same mix of classes.",
        height=320,
    )


def _axis(title: str) -> dict[str, Any]:
    return style.axis(title, zeroline=False)


def _by_class(study: Study, quality: Quality) -> list[tuple[dict[str, Any], np.ndarray]]:
    """The start of a trace for each class, with its samples along x, and which samples those are."""
    classes, colours = sample_classes(study, quality), style.class_colours(study)
    labels, names = np.array(style.labels(sample_names(study, quality))), sorted(set(classes.tolist()))
    return [
        ({"name": label, "x": labels[classes == name], "marker": {"color": colours[name]}}, classes == name)
        for name, label in zip(names, style.labels(names), strict=True)
    ]


def _sample_layout(study: Study, quality: Quality, title: str) -> dict[str, Any]:
    across = {
        "type": "category",
        "showticklabels": len(quality.columns) <= _NAMED_SAMPLES,
        "ticks": "",
        **_axis("Sample"),
    }
    return {"xaxis": across, "yaxis": _axis(title), "showlegend": bool(study.class_sizes)}


def _bars(study: Study, quality: Quality, name: str, title: str, heights: np.ndarray) -> Figure:
    return Figure(
        name,
        f"{title} in each sample",
        [{"type": "bar", **trace, "y": heights[members]} for trace, members in _by_class(study, quality)],
        _sample_layout(study, quality, title),
        lambda: sample_frame(study, quality).assign(**{name: heights}),
        height=320,
    )
