"""Figures of Li's ensemble: relevance, its null, and single trees."""

from typing import Any

import numpy as np
import pandas as pd

from genemine_core.reporting import style
from genemine_core.reporting.naming import name_columns, picked
from genemine_core.reporting.parts import Figure
from genemine_core.selection.forest import Forest, Tree
from genemine_core.selection.gene_list import GeneList
from genemine_core.settings import DEFAULT_LEVELS
from genemine_core.study import Study

SHOWN_BARS = 20
_DRAWN_LEVELS = 3


def beta_of(genes: GeneList) -> float:
    return genes.threshold.level if genes.threshold.rule == "beta" else DEFAULT_LEVELS["beta"]


def relevance_bars(study: Study, genes: GeneList, count: int = SHOWN_BARS) -> Figure:
    result, forest = genes.result, genes.result.forest
    assert forest is not None
    top = result.relevance_ranking[: min(count, max(np.count_nonzero(forest.relevance), 1))]
    cut = forest.threshold(beta_of(genes))
    caption = (
        f"The share of {forest.tree_count:,} trees that use each gene. On shuffled labels, "
        f"{forest.by_chance(cut):.3g} genes reach the dashed line (β = {beta_of(genes):g})."
    )
    if forest.relevance.max() < 0.1 and len(forest.member_rows) < 1.2 * forest.tree_count:
        caption += " Many genes split these classes equally well, so the trees pick among them by lot."
    traces, layout = score_bars(study, result.rows[top], forest.relevance[top], genes.selected[top], "Relevance")
    values = {"relevance": forest.relevance[top], "selected": genes.selected[top]}
    return Figure(
        "relevance",
        "Relevance in the trees",
        traces,
        layout | {"shapes": [style.vertical_line(cut, dash="dash")]},
        lambda: pd.DataFrame(name_columns(study, result.rows[top]) | values),
        caption,
        style.height_for(len(top), per_row=14, least=380),
    )


def score_bars(
    study: Study, rows: np.ndarray, scores: np.ndarray, listed: np.ndarray, title: str
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Traces and layout for a bar a gene, coloured by whether it is on the list."""
    names = style.labels(picked(study.gene_names, rows), 20)
    traces = [
        {"type": "bar", "orientation": "h", "name": name, "y": picked(names, at), "x": scores[at], "marker": marker}
        for name, at, marker in (
            ("On the list", np.flatnonzero(listed), {"color": style.ACCENT}),
            ("Not on the list", np.flatnonzero(~listed), {"color": style.MUTED}),
        )
        if len(at)
    ]
    axis = {"type": "category", "categoryarray": names[::-1], "dtick": 1, "tickfont": {"size": 11}}
    axis["ticksuffix"] = " "
    return traces, {"xaxis": style.axis(title), "yaxis": axis, "barmode": "overlay", "showlegend": True}


def relevance_null(genes: GeneList) -> Figure:
    forest = genes.result.forest
    assert forest is not None
    levels = np.unique(np.concatenate([forest.relevance, forest.null_levels]))
    levels = levels[levels > 0]
    levels = levels[np.unique(np.linspace(0, len(levels) - 1, min(len(levels), 300)).astype(int))]
    true = len(forest.relevance) - np.searchsorted(np.sort(forest.relevance), levels)
    shuffled = np.array([forest.by_chance(level) for level in levels])
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": levels[counts > 0],
            "y": counts[counts > 0],
            "line": {"color": colour, "shape": "vh"},
        }
        for name, counts, colour in (("Shuffled labels", shuffled, style.MUTED), ("True labels", true, style.ACCENT))
    ]
    layout = {
        "xaxis": style.axis("Relevance", rangemode="tozero"),
        "yaxis": style.axis("Genes at or above it", type="log", dtick=1, exponentformat="none"),
        "shapes": [style.vertical_line(forest.threshold(beta_of(genes)), dash="dash")],
    }
    rows = pd.DataFrame({"relevance": levels, "genes": true, "genes_on_shuffled_labels": shuffled})
    caption = (
        f"The null is the mean of {forest.permutations:,} forests on shuffled labels. The dashed line is Li's "
        f"threshold at β = {beta_of(genes):g}. Where the curves lie together, relevance is no evidence."
    )
    return Figure("relevance_null", "Relevance against chance", traces, layout, rows, caption, 380)


def tree_figure(study: Study, class_names: tuple[str, ...], forest: Forest, place: int) -> Figure:
    """The best tree at this place, from 0."""
    tree, colours = forest.best_trees[place], style.class_colours(study)
    split_at = {branch: split for split, branch in enumerate(tree.branches.tolist())}
    genes, classes = style.labels(picked(study.gene_names, tree.split_rows), 16), style.labels(class_names, 12)
    boxes: list[dict[str, Any]] = []
    lines: list[tuple[Any, Any]] = []
    ends: list[int] = []

    def draw(branch: int, level: int) -> float:
        split = split_at.get(branch)
        if split is not None and level < _DRAWN_LEVELS:
            below = [draw(2 * split + side, level + 1) for side in (0, 1)]
            across, text, border = sum(below) / 2, f"<b>{genes[split]}</b><br>≤ {tree.cuts[split]:.4g}?", style.INK
            for child, word in zip(below, ("yes", "no"), strict=True):
                lines.extend([(across, level), (child, level + 1), (None, None)])
                boxes.append({"x": (across + child) / 2, "y": level + 0.5, "text": word, "font": {"size": 10}})
        else:
            counts = tree.class_counts[branch // 2, branch % 2]
            ends.append(level)
            across, border = len(ends) - 1, colours[class_names[counts.argmax()]]
            more = "" if split is None else "<br>splits further"
            text = f"<b>{classes[counts.argmax()]}</b><br>{counts.max()} of {counts.sum()}{more}"
        boxes.append({"x": across, "y": level, "text": text, "bordercolor": border, "borderwidth": 2, "borderpad": 4})
        return across

    draw(-1, 0)
    x, y = zip(*lines, strict=True)
    layout = {
        "xaxis": {"visible": False, "range": [-0.6, len(ends) - 0.4]},
        "yaxis": {"visible": False, "range": [max(ends) + 0.4, -0.35]},
        "annotations": [{"showarrow": False, "bgcolor": style.PAPER, **box} for box in boxes],
    }
    edges = {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": {"color": style.MUTED}, "hoverinfo": "skip"}
    scores, at = forest.scores, tree.number
    caption = (
        f"On its test samples: χ² {scores.chi_square[at]:.2f}, Acc {scores.accuracy[at]:.2f}, pP "
        f"{scores.precision[at]:.2f}, dP {scores.recall[at]:.2f}. It is picked from {forest.tree_count:,} trees, so "
        "these flatter it. An end box counts its training samples of the class that it names."
    )
    rows = _split_table(study, class_names, tree)
    height, width = 90 + 95 * max(ends), 105 * len(ends)
    return Figure(f"best_tree_{place + 1}", f"Best tree {place + 1}", [edges], layout, rows, caption, height, width)


def _split_table(study: Study, class_names: tuple[str, ...], tree: Tree) -> pd.DataFrame:
    where = ["root" if at < 0 else f"{('left', 'right')[at % 2]} of {at // 2 + 1}" for at in tree.branches.tolist()]
    counts = {
        f"{side}_{name}": tree.class_counts[:, s, k]
        for s, side in enumerate(("left", "right"))
        for k, name in enumerate(class_names)
    }
    splits = {"split": np.arange(1, len(where) + 1), "position": where}
    return pd.DataFrame(splits | name_columns(study, tree.split_rows) | {"cut": tree.cuts} | counts)
