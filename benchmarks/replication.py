"""The presets beside the published figures, as Markdown.

python -m benchmarks.replication [--seeds 20]
"""

import argparse
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.common import SHARED, real_study
from genemine_core.analysis import Analysis
from genemine_core.selection.joint_relevance import correlations, joint_relevance
from genemine_core.selection.smallest_panel import RANKINGS
from genemine_core.settings import GeneSettings, PreparationSettings, Settings
from genemine_core.study import Study

TABLE_2_ROWS = (
    np.array([1671, 249, 47, 2, 493, 1, 576, 72, 5, 3, 1346, 682, 201, 9, 776, 737, 1772, 1473, 11, 1423]) - 1
)
"""The paper's genes in the colon matrix, whose ids repeat."""


def published(table: int, genes: int) -> list[list[str]]:
    """The cells of one of Li's tables, below its header."""
    lines = [line for line in (SHARED / "papers" / "li2004.txt").read_text(encoding="utf-8").splitlines() if line]
    start = next(i for i, line in enumerate(lines) if line.startswith(f"Table {table}. ")) + 2
    return [line.replace("–", "-").split("\t") for line in lines[start : start + genes]]


class Agreement(NamedTuple):
    in_top_30: int
    correlation: float
    threshold: float


def colon_agreement(analysis: Analysis) -> Agreement:
    theirs = [float(cells[1]) for cells in published(2, 20)]
    genes = analysis.select()
    ours = relevance_of(analysis, TABLE_2_ROWS)
    shared = int(np.isin(TABLE_2_ROWS, genes.ranked_rows[:30]).sum())
    return Agreement(shared, float(np.corrcoef(ours, theirs)[0, 1]), genes.relevance_cut)


def relevance_of(analysis: Analysis, rows: np.ndarray) -> np.ndarray:
    result = analysis.genes()
    return result.forest.relevance[result.positions(rows)]


def _beside(study: Study, cells: list[list[str]], rows: np.ndarray) -> Analysis:
    analysis = Analysis(study, Settings.preset("li2004"))
    fair = Settings(preparation=PreparationSettings(scale="raw"), genes=GeneSettings(preset="li2004", repeats=20))
    print("\n| gene | row | published | `li2004` | fair ties |\n|---|---|---|---|---|")
    both = zip(relevance_of(analysis, rows), relevance_of(Analysis(study, fair), rows), strict=True)
    for (gene, theirs, *_), row, (ours, ours_fair) in zip(cells, rows, both, strict=True):
        print(f"| {gene} | {row + 1} | {theirs} | {ours:.3f} | {ours_fair:.3f} |")
    genes = analysis.select()
    print(f"\nThreshold {genes.relevance_cut:.3f}: {genes.passed} genes pass, and {genes.by_chance:.1f} by chance.")
    first = replace(analysis.settings, genes=GeneSettings(ties="first", repeats=20, permutations=100))
    null = Analysis(study, first).genes().forest
    print(
        f"With first-row ties in the null too: threshold {null.threshold(0.01):.3f}, "
        f"and {null.by_chance(genes.relevance_cut):.1f} genes reach {genes.relevance_cut:.3f} by chance."
    )
    return analysis


def _table_3(analysis: Analysis) -> None:
    theirs = np.array([[float(cell or "nan") for cell in [*cells[1:], ""][:20]] for cells in published(3, 20)])
    upper, lower = np.triu_indices(20, 1), np.tril_indices(20, -1)
    gaps = np.abs(correlations(analysis.prepared, TABLE_2_ROWS) - theirs)[upper]
    joint = joint_relevance(analysis.genes().forest, TABLE_2_ROWS)
    print(f"\nCorrelations: {np.sum(gaps <= 0.001)} of {len(gaps)} within 0.001; the largest gap is {gaps.max():.3f}.")
    print(f"Joint relevance: r = {np.corrcoef(joint[lower], theirs[lower])[0, 1]:.3f}.")
    print("\n| pair | published | `li2004` |\n|---|---|---|")
    names = [cells[0] for cells in published(3, 20)]
    for at in np.argsort(-theirs[lower])[:6]:
        a, b = lower[1][at], lower[0][at]
        print(f"| {names[a]} and {names[b]} | {theirs[b, a]:.3f} | {joint[b, a]:.3f} |")


def _guo(name: str, study: Study) -> None:
    result = Analysis(study, Settings.preset("guo2006")).panel()
    for protocol, errors in (("optimistic", result.optimistic_errors), ("nested", result.nested_errors)):
        cells = (f"{errors[ranking].min()} ({errors[ranking].argmin() + 1})" for ranking in RANKINGS)
        print(f"| {name}, {result.samples} samples | {protocol} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    seeds = parser.parse_args().seeds
    colon, leukemia = real_study("colon"), real_study("leukemia")

    analysis = _beside(colon, published(2, 20), TABLE_2_ROWS)
    print(f"Seed 0: {colon_agreement(analysis)}")
    runs = np.array([colon_agreement(Analysis(colon, Settings.preset("li2004", seed=seed))) for seed in range(seeds)])
    print(f"{seeds} seeds: from {runs.min(axis=0).round(3)} to {runs.max(axis=0).round(3)}")
    _table_3(analysis)

    cells = published(4, 23)
    rows = [next(row for row, gene in enumerate(leukemia.gene_ids) if gene.startswith(name)) for name, *_ in cells]
    analysis = _beside(leukemia, cells, np.array(rows))
    print(f"{np.isin(rows, analysis.select().ranked_rows[:30]).sum()} of 23 are in the top 30.")
    order = np.r_[rows[0], np.delete(np.arange(len(leukemia.values)), rows[0])]
    moved = Study.from_arrays(leukemia.values[order], leukemia.classes, genes=np.array(leukemia.gene_ids)[order])
    relevance = relevance_of(Analysis(moved, Settings.preset("li2004", permutations=1)), np.array([0]))[0]
    print(f"In the first row, {cells[0][0]} has a relevance of {relevance:.3f}.")

    print(f"\n| study | protocol | {' | '.join(RANKINGS)} |\n|---|---|---|---|---|---|")
    _guo("leukemia", real_study("leukemia", class_column="class3"))
    _guo("Hedenfalk", real_study("hedenfalk"))


if __name__ == "__main__":
    main()
