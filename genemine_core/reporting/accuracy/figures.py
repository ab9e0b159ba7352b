"""The figures of accuracy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from genemine_core.reporting import style
from genemine_core.reporting.accuracy.protocols import optimism_gaps
from genemine_core.reporting.accuracy.words import MEASURE_LABELS
from genemine_core.reporting.naming import picked
from genemine_core.reporting.parts import Figure
from genemine_core.reporting.phrases import counted
from genemine_core.study import Study
from genemine_core.validation import names
from genemine_core.validation.accuracy import AccuracyResult
from genemine_core.validation.headline import Headline
from genemine_core.validation.measures import Performance, positive_classes

_MOST_BARS = 25
_MOST_CLASSES_WITH_SHARES = 6
_CHANCE_LINE = {"color": style.MUTED, "dash": "dot", "width": 1.5}
_TINT = [[0, "rgba(0,114,178,0.08)"], [1, "rgba(0,114,178,0.6)"]]
"""See-through, so that numbers stay legible on it in both themes."""
_BALANCED = style.axis("Balanced accuracy", tickformat=".0%")


def confusion_figure(name: str, classes: Sequence[str], counts: np.ndarray, caption: str) -> Figure:
    """`counts` are true classes × calls. A class without samples gets no row."""
    present, labels = np.flatnonzero(counts.sum(axis=1)), style.labels(classes, 18)
    shares = counts[present] / counts[present].sum(axis=1, keepdims=True)
    template = "{:g}<br>{:.0%}" if len(classes) <= _MOST_CLASSES_WITH_SHARES else "{:g}"
    cells = np.vectorize(template.format)(counts[present].round(1), shares).tolist()
    trace = _heatmap(labels, [labels[code] for code in present], shares, cells, 0)
    table = pd.DataFrame(
        {"class": np.repeat(classes, len(classes)), "called": list(classes) * len(classes), "samples": counts.ravel()}
    )
    layout = _heatmap_axes("Called as", "True class")
    return Figure(name, "Calls against the truth", [trace], layout, table, caption, max(330, 26 * len(classes)))


def tested_confusion(tested: Performance, name: str = "confusion_matrix") -> Figure:
    mean = " Counts are means over the repeats." if tested.folds.repeats > 1 else ""
    caption = f"Held-out samples, and their share of the true class.{mean}"
    return confusion_figure(name, tested.folds.class_names, tested.confusion, caption)


def roc_figure(study: Study, tested: Performance, positive: str | None, name: str = "roc") -> Figure:
    classes, colours = tested.folds.class_names, style.class_colours(study)
    labels = style.labels(classes, 18)
    curves = {code: tested.roc(classes[code]) for code in positive_classes(classes, positive)}
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": f"{labels[code]} (AUC {tested.measures(classes[code])['auc']:.2f})",
            "x": curve["false_positive_rate"],
            "y": curve["true_positive_rate"],
            "line": {"color": colours[classes[code]], "width": 2.5},
        }
        for code, curve in curves.items()
    ]
    axis = {"range": [-0.02, 1.02], "tickformat": ".0%", "zeroline": False}
    layout = {
        "xaxis": axis | style.axis("False positives (1 − specificity)"),
        "yaxis": axis | style.axis("Sensitivity"),
        "shapes": [{"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": _CHANCE_LINE}],
        "showlegend": True,
    }
    return Figure(
        name,
        "ROC curve",
        traces,
        layout,
        lambda: pd.concat([curve.assign(positive=classes[code]) for code, curve in curves.items()]),
        "The mean over folds, for a class against all others. The dotted line is chance.",
        330 + 10 * max(len(curves) - 4, 0),
    )


def table_figure(result: AccuracyResult, table: pd.DataFrame, measure: str = "balanced_accuracy") -> Figure:
    """One measure of `result.table()`, as gene sets × classifiers."""
    cells = table.set_index(["gene_set", "classifier"])[measure]
    grid = cells.unstack().loc[list(result.gene_sets), list(names.CLASSIFIERS)]
    rows = [f"{name} ({tested.sizes.mean():,.0f})" for name, tested in result.gene_sets.items()]
    columns = [name.replace(", ", "<br>") if "," in name else name.replace(" ", "<br>") for name in grid.columns]
    texts = [["" if np.isnan(value) else f"{value:.2f}" for value in row] for row in grid.to_numpy()]
    trace = _heatmap(columns, rows, grid.to_numpy(), texts, 1 / len(result.folds.class_names))
    nested = result.protocol == "nested"
    how = "Genes were chosen anew in each fold" if nested else "Optimistic: genes were chosen on all samples"
    return Figure(
        f"accuracy_{result.protocol}",
        f"{MEASURE_LABELS[measure]} by gene set and classifier ({result.protocol})",
        [trace],
        _heatmap_axes("", ""),
        grid.reset_index(),
        f"{how}. In brackets is their mean number. Always calling the commonest class gives "
        f"{cells[names.BASELINE]:.2f}, and the headline procedure {cells[names.HEADLINE]:.2f}.",
        style.height_for(len(rows), per_row=28, least=200),
    )


def size_figure(headline: Headline) -> Figure:
    curve, smallest = headline.curve(), headline.smallest_size()
    genes, heights, errors = curve["genes"], curve["balanced_accuracy"], curve["standard_error"]
    point = "%{x} genes: %{y:.1%}<extra></extra>"
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": "Held-out samples",
            "x": genes,
            "y": heights,
            "error_y": {"array": errors, "color": style.MUTED, "thickness": 1, "width": 3},
            "line": {"color": style.ACCENT},
            "hovertemplate": point,
        }
    ]
    if headline.beats_chance:
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "Smallest that will do",
                "x": [headline.genes_at(smallest)],
                "y": [headline.at(smallest).balanced_accuracy],
                "marker": {"color": style.UP, "size": 13, "symbol": "diamond"},
                "hovertemplate": point,
            }
        )
    chance = headline.folds.chance
    layout = {
        "xaxis": style.axis("Genes in the panel", type="log", tickvals=genes, tickangle=0),
        "yaxis": _BALANCED | {"range": [min(chance, (heights - errors).min()) - 0.04, 1.02]},
        "shapes": [style.horizontal_line(chance, **_CHANCE_LINE)],
    }
    caption = (
        "Bars are one standard error, and the dotted line is chance. A size picked from this curve flatters a little."
    )
    return Figure(
        "panel_size", "Accuracy by panel size", traces, layout, curve.drop(columns="size"), caption, height=380
    )


def frequency_figure(study: Study, headline: Headline, size: int) -> Figure:
    rows, shares = headline.most_chosen(size)
    genes = picked(study.gene_names, rows)
    shown = min(len(rows), _MOST_BARS)
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": style.labels(genes[:shown]),
        "x": shares[:shown],
        "marker": {"color": style.ACCENT},
        "hovertemplate": "%{y}: %{x:.0%}<extra></extra>",
    }
    layout = {
        "xaxis": style.axis("Share of folds", tickformat=".0%", range=[0, 1]),
        "yaxis": {"type": "category", "autorange": "reversed", "dtick": 1, "ticklabelstandoff": 5},
    }
    return Figure(
        "gene_frequency",
        "Most chosen genes",
        [trace],
        layout,
        pd.DataFrame({"gene": genes, "row": rows + 1, "share_of_folds": shares}),
        f"For panels of {headline.genes_at(size)}, the folds chose {counted(len(rows))} in all."
        + (f" The first {shown} are shown." if shown < len(rows) else ""),
        380,
    )


def optimism_figure(nested: AccuracyResult, optimistic: AccuracyResult) -> Figure:
    gaps = optimism_gaps(nested, optimistic)
    looks = {"nested": (style.ACCENT, "circle"), "optimistic": (style.UP, "diamond")}
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": protocol.capitalize(),
            "x": gaps[protocol],
            "y": gaps["gene_set"].tolist(),
            "marker": {"color": colour, "symbol": symbol, "size": 11},
            "hovertemplate": "%{y}: %{x:.1%}",
        }
        for protocol, (colour, symbol) in looks.items()
    ]
    links = [
        {"type": "line", "layer": "below", "x0": gap.nested, "x1": gap.optimistic, "y0": place, "y1": place}
        | {"line": {"color": style.MUTED, "width": 3}}
        for place, gap in enumerate(gaps.itertuples())
    ]
    return Figure(
        "optimism",
        "What choosing genes on all samples adds",
        traces,
        {
            "xaxis": _BALANCED,
            "yaxis": {"type": "category", "autorange": "reversed", "showgrid": False},
            "shapes": links,
        },
        gaps,
        "Means over the classifiers. The gap comes from testing on samples that helped to choose the genes.",
        style.height_for(len(gaps), per_row=24),
    )


def _heatmap(
    columns: list[str], rows: list[str], values: np.ndarray, texts: list[list[str]], palest: float
) -> dict[str, Any]:
    return {
        "type": "heatmap",
        "x": columns,
        "y": rows,
        "z": values.tolist(),
        "text": texts,
        "texttemplate": "%{text}",
        "textfont": {"size": 13, "color": style.INK},
        "hoverinfo": "skip",
        "colorscale": _TINT,
        "showscale": False,
        "zmin": palest,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
    }


def _heatmap_axes(across: str, down: str) -> dict[str, Any]:
    axis = {"type": "category", "showgrid": False, "dtick": 1}
    return {
        "xaxis": axis | style.axis(across),
        "yaxis": axis | style.axis(down, autorange="reversed"),
    }
