"""The tables of the gene stage."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.preparing.filters import SET_ASIDE
from genemine_core.reporting.genes.words import difference_title
from genemine_core.reporting.naming import name_columns, picked
from genemine_core.reporting.parts import Table
from genemine_core.selection.forest import Forest
from genemine_core.selection.gene_list import GeneList
from genemine_core.selection.scores import WEIGHTS
from genemine_core.study import Study
from genemine_core.validation.matching import rows_named


def gene_table(study: Study, genes: GeneList) -> Table:
    """All analysed genes: the listed ones are marked `selected`."""
    return Table(
        "genes",
        "Genes, best first",
        lambda: pd.DataFrame(gene_columns(study, genes, genes.ranking) | _detail_columns(study, genes, genes.ranking)),
        f"Differences are the {difference_title(genes).replace('Difference', 'difference', 1)}.",
    )


def gene_columns(study: Study, genes: GeneList, positions: np.ndarray) -> dict[str, Any]:
    """The main columns of genes.csv, for these positions of the result."""
    result, effects = genes.result, genes.result.effects
    columns = name_columns(study, result.rows[positions])
    columns |= {"rank": genes.places[positions], "selected": genes.selected[positions]}
    if genes.evidence:
        columns["q_value"] = genes.evidence.q_value[positions]
    if result.forest:
        columns["relevance"] = result.forest.relevance[positions]
    if result.information is not None:
        columns["mutual_information"] = result.information[positions]
    if result.stand_in is not None:
        owners, rows = result.stand_in[positions], result.rows[positions]
        columns["stand_in"] = np.where(owners == rows, "", np.array(picked(study.gene_names, owners), dtype=str))
    difference = effects.difference[positions]
    columns["log2_fold_change" if effects.is_log else "difference"] = difference
    if len(result.class_names) > 2:
        columns["changed_in"] = picked(result.class_names, effects.marked[positions])
    columns["direction"] = picked(("down", "none", "up"), np.sign(difference).astype(int) + 1)
    columns["up_in"] = picked(result.class_names, effects.class_means[positions].argmax(axis=1))
    if genes.found_by:
        columns["found_by"] = _found_by(genes, positions)
    if result.stability:
        columns["stability"] = result.stability.share[positions]
    return columns


def _found_by(genes: GeneList, positions: np.ndarray) -> list[str]:
    methods = list(genes.found_by)
    codes = sum(found[positions].astype(int) << bit for bit, found in enumerate(genes.found_by.values()))
    texts = [", ".join(m for bit, m in enumerate(methods) if code >> bit & 1) for code in range(2 ** len(methods))]
    together = (codes == 0) & genes.selected[positions] & (genes.threshold.rule in ("fdr", "fwer"))
    return picked([*texts, "all together"], np.where(together, len(texts), codes))


def _detail_columns(study: Study, genes: GeneList, positions: np.ndarray) -> dict[str, Any]:
    result = genes.result
    columns: dict[str, np.ndarray] = {}
    if result.stability:
        columns |= {"best_place": result.stability.best_place, "worst_place": result.stability.worst_place}
    if result.evidence and genes.evidence:
        columns["family_wise_p"] = genes.evidence.family_wise
        for method in ("combined", *WEIGHTS):
            columns[f"{method}_score"] = result.evidence[method].score.astype(np.float32)
            columns[f"{method}_q_value"] = result.evidence[method].q_value
        moderated = result.evidence["parametric"]
        columns |= {"moderated_p_value": moderated.by_chance / len(result.rows), "moderated_q_value": moderated.q_value}
    columns["average_level"] = result.effects.mean
    columns |= {f"mean_in_{name}": result.effects.class_means[:, k] for k, name in enumerate(result.class_names)}
    described = {"description": picked(study.descriptions, result.rows[positions])} if study.descriptions else {}
    return {name: values[positions] for name, values in columns.items()} | described


def method_table(genes: GeneList, position: int) -> pd.DataFrame:
    """One gene's score and q-value by each method."""
    evidence = genes.result.evidence or {}
    methods = [method for method in ("combined", *WEIGHTS) if method in evidence]
    return pd.DataFrame(
        {
            "method": methods,
            "score": [evidence[method].score[position] for method in methods],
            "q_value": [evidence[method].q_value[position] for method in methods],
        }
    )


def set_aside_table(analysis: Analysis) -> Table:
    reasons = analysis.prepared.set_aside
    rows = np.flatnonzero(reasons)
    columns = name_columns(analysis.study, rows) | {"reason": picked(SET_ASIDE, reasons[rows])}
    return Table("genes_set_aside", "Genes that took no part", pd.DataFrame(columns))


def search(study: Study, genes: GeneList, text: str) -> np.ndarray:
    """The positions, best first, of the genes whose id, symbol or description holds this text. Exact names lead."""
    wanted, rows = text.strip().casefold(), genes.ranked_rows.tolist()
    holds, exact = np.zeros((2, len(rows)), dtype=bool)
    for names in filter(None, (study.gene_ids, study.symbols, study.descriptions)):
        folded = [names[row].casefold() for row in rows]
        holds |= [wanted in name for name in folded]
        exact |= [wanted == name for name in folded]
    return np.concatenate([genes.ranking[exact], genes.ranking[holds & ~exact]])


def standings_table(analysis: Analysis, genes: GeneList, names: Sequence[str]) -> Table:
    """Where each named gene stands, or why it is not on the list."""
    study = analysis.study
    rows, unknown = rows_named(study, names)
    positions = genes.result.positions(rows)
    analysed = positions[positions >= 0]
    analysed = analysed[np.argsort(genes.places[analysed])]
    standing = np.full(len(analysed), "on the list", dtype=object)
    for reason, removed in genes.filtered_out(analysed).items():
        standing[removed] = f"passes the threshold, but not your filter on {reason}"
    standing[genes.places[analysed] > genes.passed] = "below the threshold"
    aside = rows[positions < 0]
    reasons = [f"set aside: {reason}" for reason in picked(SET_ASIDE, analysis.prepared.set_aside[aside])]
    absent = "not in the study" if study.symbols else "no such id; to match symbols, add an annotation on Data"
    parts = [
        gene_columns(study, genes, analysed) | {"standing": standing},
        name_columns(study, aside) | {"standing": reasons},
        {"gene": unknown, "standing": [absent] * len(unknown)},
    ]
    frame = pd.concat([pd.DataFrame(part) for part in parts], ignore_index=True).drop(columns="selected")
    frame.insert(1 + bool(study.symbols), "standing", frame.pop("standing"))
    return Table("your_genes", "Where your genes stand", frame.astype({"row": "Int64", "rank": "Int64"}))


def tree_table(study: Study, forest: Forest, *, adjusted: bool) -> Table:
    def rows() -> pd.DataFrame:
        members: list[list[str]] = [[] for _ in range(forest.tree_count)]
        for tree, name in zip(forest.member_trees.tolist(), picked(study.gene_names, forest.member_rows), strict=True):
            members[tree].append(name)
        scores = forest.scores
        frame = pd.DataFrame(
            {
                "tree": np.arange(1, forest.tree_count + 1),
                "chi_square": scores.chi_square,
                "accuracy": scores.accuracy,
                "precision": scores.precision,
                "recall": scores.recall,
                "beats_chance": scores.beats_chance,
                "genes": ["; ".join(sorted(names)) for names in members],
            }
        )
        return frame.iloc[np.argsort(-scores.merit, kind="stable")]

    caption = "Scores are on each tree's few test samples, so the best of them are partly luck."
    if adjusted:
        caption += " They compare samples within a pair or batch, which is easier than calling a new sample alone."
    return Table("trees", "The trees, by their χ²", rows, caption)


def list_text(study: Study, genes: GeneList, *, symbols: bool = False) -> str:
    """The listed genes, one on a line. A gene with no symbol keeps its id."""
    names = zip(picked(study.gene_ids, genes.rows), picked(study.symbols or study.gene_ids, genes.rows), strict=True)
    return "\n".join(dict.fromkeys(symbol if symbols and symbol else gene for gene, symbol in names))
