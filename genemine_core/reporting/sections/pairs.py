"""The export's section on genes that say more together than apart."""

from genemine_core.analysis import Analysis
from genemine_core.reporting.pairs.search import (
    pair_level,
    pair_scatter,
    pair_table,
    pairs_graphml,
    pairs_summary,
    search_scope,
    searched_table,
    significant_pairs,
)
from genemine_core.reporting.parts import Figure, Section
from genemine_core.reporting.phrases import percent
from genemine_core.selection.pairs.partners import UNCOUPLINGS

_PLOTTED = 3


def section(analysis: Analysis, chosen: tuple[int, int] | None = None) -> Section:
    """The best pairs are plotted, and also the `chosen` rows of the study if they are a significant pair."""
    result, pairs = analysis.pairs(), significant_pairs(analysis)

    def figures() -> list[Figure]:
        return [
            pair_scatter(analysis, pair.row_a, pair.row_b, pair.kind, f"pair_{place}")
            for place, pair in enumerate(pairs.itertuples(), start=1)
            if place <= _PLOTTED or (pair.row_a, pair.row_b) == chosen
        ]

    is_subset = len(result.searched) < result.eligible
    return Section(
        "Gene pairs",
        f"{pairs_summary(analysis)} {search_scope(result)}",
        methods=_methods(analysis),
        tables=[pair_table(analysis), *([searched_table(analysis)] if is_subset else [])],
        figures=figures,
        files={} if pairs.empty else {"pairs.graphml": pairs_graphml(analysis)},
    )


def _methods(analysis: Analysis) -> list[str]:
    result, design = analysis.pairs(), analysis.design
    level = ", with each sample's overall level as a covariate" if result.levels.size else ""
    sentences = [
        f"Gene pairs were scored on rank-based normal scores{level}.",
        search_scope(result),
        "Partners were scored by their synergy under a normal model, less the weaker gene's own information, and "
        "switches by a χ² for a change between classes in how often two genes fall on the same side of their "
        "class medians, capped by their synergy.",
        f"The q-values of pairs came from repeating the whole search on {result.permutations:,} permutations of the "
        f"labels and, for partners, on {UNCOUPLINGS} random sign flips of within-class residuals, which keep each "
        f"gene's own effect; each kind had half of a false discovery rate of {percent(pair_level(analysis))}.",
    ]
    if design.is_blocked:
        sentences.append("These permutations kept to subjects and batches, for which the scores were adjusted.")
    if len(design.unit_leaders) < len(design.samples):
        sentences.append("For the pair search, a subject's samples of one class were averaged.")
    return sentences
