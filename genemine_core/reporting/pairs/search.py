"""The search for gene pairs in words, as a table and as a scatter plot."""

import numpy as np
import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.reporting import style
from genemine_core.reporting.naming import picked
from genemine_core.reporting.pairs.graphml import graphml, pair_frame
from genemine_core.reporting.parts import Figure, Table
from genemine_core.reporting.phrases import percent
from genemine_core.selection.pairs import PAIR_LEVEL, PairResult, adjusted_values

KIND_NOTES = {
    "partner": "Partners move together within a class, and the class shows in one gene's level relative to the other.",
    "switch": "In a switch, the way in which the two genes move together differs between classes.",
}


def pair_level(analysis: Analysis) -> float:
    """Pairs follow the gene list's false discovery rate, where it has one."""
    threshold = analysis.settings.threshold
    return threshold.level if threshold.rule == "fdr" else PAIR_LEVEL


def significant_pairs(analysis: Analysis) -> pd.DataFrame:
    return analysis.pairs().significant(pair_level(analysis))


def pairs_summary(analysis: Analysis) -> str:
    result, level = analysis.pairs(), pair_level(analysis)
    count, rate = len(significant_pairs(analysis)), f"a false discovery rate of {percent(level)}"
    if level < result.smallest_q:
        return (
            f"With {result.permutations:,} permutations no pair can reach {rate}. "
            f"Use {int(np.ceil(2 / level)):,} or more, or a higher rate."
        )
    number = f"At least {count:,}" if level >= result.lowest_cut and result.lowest_cut < 1 else f"{count:,}"
    pairs = {0: "No pair of genes says", 1: "One pair of genes says"}.get(count, f"{number} pairs of genes say")
    return f"{pairs} more about the class together than apart, at {rate}."


def search_scope(result: PairResult) -> str:
    """Which genes were searched."""
    if len(result.searched) == result.eligible:
        return f"All {result.pair_count:,} pairs of the {result.eligible:,} analysed genes were searched."
    return (
        f"All {result.pair_count:,} pairs of the {len(result.searched):,} most variable of {result.eligible:,} "
        "analysed genes were searched. These were chosen without a look at the classes."
    )


def pair_table(analysis: Analysis) -> Table:
    pairs = significant_pairs(analysis)
    return Table(
        "pairs",
        "Pairs that say more together than apart",
        lambda: _frame(analysis, pairs),
        "What a gene or a pair says about the class is in bits, and synergy is what the pair says beyond the sum. "
        "For partners, bits come from a normal model, in which a wider gap between the classes always says more.",
    )


def _frame(analysis: Analysis, pairs: pd.DataFrame) -> pd.DataFrame:
    facts = pairs[["q_value", "kind", "information_a", "information_b", "information_both"]]
    facts = facts.assign(synergy=synergy(pairs), score=pairs["score"])
    return pair_frame(analysis.study, pairs["row_a"].to_numpy(), pairs["row_b"].to_numpy(), facts)


def synergy(pairs: pd.DataFrame) -> pd.Series:
    return pairs["information_both"] - pairs["information_a"] - pairs["information_b"]


def searched_table(analysis: Analysis) -> Table:
    rows, study = analysis.pairs().searched, analysis.study
    return Table(
        "pair_search_genes",
        "Genes that were searched for pairs",
        lambda: pd.DataFrame(
            {"gene": picked(study.gene_ids, rows), "name": picked(study.gene_names, rows), "row": rows + 1}
        ),
    )


def pairs_graphml(analysis: Analysis) -> bytes:
    pairs = significant_pairs(analysis)
    rows, counts = np.unique(pairs[["row_a", "row_b"]].to_numpy(), return_counts=True)
    return graphml(analysis.study, pd.DataFrame({"pairs": counts}, index=rows), _frame(analysis, pairs))


def pair_scatter(
    analysis: Analysis, first: int, second: int, kind: str | None = None, name: str = "pair_scatter"
) -> Figure:
    """Two rows of the study against each other, by class: as the search for this `kind` saw them, or as prepared."""
    study, prepared, design, rows = analysis.study, analysis.prepared, analysis.design, np.array([first, second])
    values, caption = prepared.values[prepared.positions(rows)], "A point is a sample."
    if kind is not None:
        values, design = adjusted_values(prepared, design, analysis.pairs(), rows, kind)
        caption = " ".join([caption, KIND_NOTES[kind], _adjustment(analysis, kind)]).strip()
    names, samples = picked(study.gene_names, rows), np.array(design.samples)
    colours, symbols = style.class_colours(study), style.class_symbols(study)
    size = 9 if len(samples) <= 200 else 5
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": label,
            "x": values[0, design.classes == code],
            "y": values[1, design.classes == code],
            "text": [style.escape(sample) for sample in samples[design.classes == code]],
            "hovertemplate": "%{text}<br>%{x:.2f}, %{y:.2f}",
            "marker": {"color": colours[group], "symbol": symbols[group], "size": size, "opacity": 0.85},
        }
        for code, (group, label) in enumerate(zip(design.class_names, style.labels(design.class_names), strict=True))
    ]
    unit = "" if prepared.transform.scale == "raw" else " (log scale)"
    x_axis, y_axis = (style.axis(label + unit, zeroline=False) for label in style.labels(names, 30))
    classes = np.array(design.class_names)[design.classes]
    return Figure(
        name,
        f"{names[0]} and {names[1]} by class",
        traces,
        {"xaxis": x_axis, "yaxis": y_axis},
        lambda: pd.DataFrame(
            {"sample": samples, "class": classes, f"x: {names[0]}": values[0], f"y: {names[1]}": values[1]}
        ),
        caption,
        400,
    )


def _adjustment(analysis: Analysis, kind: str) -> str:
    design = analysis.design
    removed = {
        "batch": design.batches.any(),
        "subject": kind == "partner" and len(design.unit_leaders) > design.subjects.max() + 1,
        "each sample's overall level": analysis.pairs().levels.size > 0,
    }
    listed = " and for ".join(name for name, applies in removed.items() if applies)
    return f"Values are adjusted for {listed}." if listed else ""
