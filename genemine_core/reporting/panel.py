"""The smallest panel in words, tables and figures."""

import numpy as np
import pandas as pd

from genemine_core.reporting import style
from genemine_core.reporting.genes.ensemble import SHOWN_BARS, score_bars
from genemine_core.reporting.naming import name_columns, picked
from genemine_core.reporting.parts import Figure, Table
from genemine_core.reporting.phrases import counted
from genemine_core.selection.smallest_panel import RANKINGS, PanelResult
from genemine_core.study import Study

_RANKING_NAMES = dict(zip(RANKINGS, ("Mutual information", "ANOVA", "Brown–Forsythe", "Welch"), strict=True))
_DASHES = dict(zip(RANKINGS, ("solid", "dash", "dot", "dashdot"), strict=True))


def panel_summary(result: PanelResult) -> str:
    if result.no_curve:
        return f"The genes are ranked, but no panel size can be advised. {result.no_curve}"
    if not result.beats_guessing:
        return "These panels do not clearly beat guessing the largest class."
    return f"A panel of {counted(result.smallest_size())} does about as well as any larger one."


def curves_summary(result: PanelResult) -> str:
    nested, optimistic = (
        f"{counted(int(errors['information'][size - 1]), 'error')} with {counted(size)}"
        for errors, size in (
            (result.nested_errors, result.smallest_size()),
            (result.optimistic_errors, result.smallest_size(optimistic=True)),
        )
    )
    return (
        f"In {result.samples:,} samples, the nested curve has {nested}, and the paper's optimistic one {optimistic}. "
        "A point picked from a curve flatters it: publish the headline accuracy instead."
    )


def redundancy_summary(result: PanelResult) -> str:
    dropped = len(result.rows) - len(result.kept_rows)
    return f"Genes that repeat a better-ranked one, and are listed under it: {dropped:,} of {len(result.rows):,}."


def panel_table(study: Study, result: PanelResult) -> Table:
    return Table(
        "smallest_panel",
        "Non-redundant genes, by mutual information",
        lambda: panel_frame(study, result),
        "A gene is on above its cut. Each gene in the last column says the same, and could replace it.",
    )


def panel_frame(study: Study, result: PanelResult, most: int | None = None) -> pd.DataFrame:
    is_kept = result.stand_in == result.rows
    kept = np.flatnonzero(is_kept)[:most]
    repeats: dict[int, list[str]] = {row: [] for row in result.rows[kept].tolist()}
    dropped = ~is_kept & np.isin(result.stand_in, result.rows[kept])
    for owner, name in zip(
        result.stand_in[dropped].tolist(), picked(study.gene_names, result.rows[dropped]), strict=True
    ):
        repeats[owner].append(name)
    ranks = np.arange(1, len(kept) + 1)
    return pd.DataFrame(
        name_columns(study, result.rows[kept])
        | {"rank": ranks, "in_panel": ranks <= (0 if result.no_curve else result.smallest_size())}
        | {"mutual_information": result.information[kept], "cut": result.cuts[kept]}
        | {name: values[kept] for name, values in result.statistics.items()}
        | {"stands_in_for": ["; ".join(names) for names in repeats.values()]}
    )


def information_bars(study: Study, rows: np.ndarray, information: np.ndarray, listed: np.ndarray) -> Figure:
    """The first of these genes."""
    rows, information, listed = rows[:SHOWN_BARS], information[:SHOWN_BARS], listed[:SHOWN_BARS]
    traces, layout = score_bars(study, rows, information, listed, "Mutual information with the class (bits)")
    table = pd.DataFrame(name_columns(study, rows) | {"mutual_information": information})
    return Figure("mutual_information", "Mutual information", traces, layout | {"showlegend": False}, table, height=380)


def panel_curve(result: PanelResult, *, optimistic: bool = False) -> Figure:
    errors = result.optimistic_errors if optimistic else result.nested_errors
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": _RANKING_NAMES[ranking],
            "x": np.arange(1, len(curve) + 1),
            "y": 1 - curve / result.samples,
            "line": {"color": colour, "dash": _DASHES[ranking], "width": 2.5 if ranking == "information" else 1.2},
        }
        for (ranking, curve), colour in zip(errors.items(), style.COLOURS, strict=False)
    ]
    size, guess = result.smallest_size(optimistic=optimistic), result.largest_class / result.samples
    lowest = min(
        guess, *(1 - curve.max() / result.samples for curve in (*result.nested_errors.values(), *errors.values()))
    )
    ticks = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000]
    layout = {
        "xaxis": style.axis("Genes", type="log", tickvals=ticks),
        "yaxis": style.axis("Accuracy", tickformat=".0%", range=[lowest - 0.03, 1.02]),
        "legend": {"itemsizing": "trace"},
        "shapes": [style.vertical_line(size, dash="dash"), style.horizontal_line(guess, color=style.MUTED)],
    }
    rows = pd.concat(
        pd.DataFrame({"ranking": ranking, "genes": np.arange(1, len(curve) + 1), "errors": curve})
        for ranking, curve in errors.items()
    ).assign(accuracy=lambda frame: 1 - frame["errors"] / result.samples)
    how = (
        "As published, genes are ranked once, with the left-out sample, which flatters every curve."
        if optimistic
        else "Genes are ranked anew without the left-out samples."
    )
    caption = f"Nearest neighbour, {validation_phrase(result)}. {how} The grey line is the largest class's share."
    name, title = ("panel_curve_optimistic", "Optimistic") if optimistic else ("panel_curve", "Nested")
    return Figure(name, f"{title} accuracy", traces, layout, rows, caption, 380)


def validation_phrase(result: PanelResult) -> str:
    if not result.leaves_one_out:
        return f"in {result.folds} folds"
    return f"leaving out one {'sample' if result.folds == result.samples else 'subject'} at a time"
