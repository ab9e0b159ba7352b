"""The export's section on the gene list."""

from collections.abc import Iterator

from genemine_core.analysis import Analysis
from genemine_core.reporting import citations
from genemine_core.reporting.genes import ensemble, figures, heatmap, tables, words
from genemine_core.reporting.parts import Figure, Section
from genemine_core.reporting.phrases import counted
from genemine_core.selection.forest import Forest
from genemine_core.selection.gene_list import GeneList
from genemine_core.selection.scores import WEIGHTS
from genemine_core.selection.workload import PANEL_SIZE

_PLOTTED = 3
_TIES = {"fair": "drawn by lot", "first": "going to the first row"}
_SCHEMES = {
    "crossed": "crossed stratified {folds}-fold resampling",
    "kfold": "stratified {folds}-fold resampling",
    "bagging": "bootstrap samples",
    "holdout": "random hold-out of 1/{folds} of the samples",
}


def section(analysis: Analysis, heatmap_genes: int = heatmap.SHOWN_GENES, chosen_row: int | None = None) -> Section:
    """The first genes are plotted by class, and also the one at `chosen_row` of the study."""
    study, genes = analysis.study, analysis.select()
    result, forest = genes.result, genes.result.forest

    def drawn() -> Iterator[Figure]:
        if genes.evidence:
            yield figures.volcano(study, genes)
        if len(genes.rows) > 1:
            yield heatmap.gene_heatmap(analysis, genes.rows[:heatmap_genes])
        chosen = [] if chosen_row is None or chosen_row not in result.rows else [chosen_row]
        for place, row in enumerate(dict.fromkeys([*genes.rows[:_PLOTTED].tolist(), *chosen]), start=1):
            yield figures.gene_by_class(analysis, row, f"gene_by_class_{place}")
        if len(genes.found_by) > 1 and len(genes.rows):
            yield figures.method_agreement(genes)
        if forest:
            yield ensemble.relevance_bars(study, genes)
            yield ensemble.relevance_null(genes)
            for place in range(len(forest.best_trees[:_PLOTTED])):
                yield ensemble.tree_figure(study, result.class_names, forest, place)

    listed = [tables.gene_table(study, genes)]
    listed += [tables.set_aside_table(analysis)] if len(result.rows) < len(study.gene_ids) else []
    listed += [tables.tree_table(study, forest, adjusted=result.adjusted)] if forest else []
    cited = {None: [citations.LI, citations.GUO, citations.SMYTH], "li2004": [citations.LI], "guo2006": [citations.GUO]}
    return Section(
        "Genes",
        " ".join([words.list_summary(genes), words.chance_sentence(genes), *words.cautions(analysis, genes)]),
        methods=list(_methods(analysis, genes)),
        citations=cited[result.preset],
        tables=listed,
        figures=lambda: list(drawn()),
    )


def _methods(analysis: Analysis, genes: GeneList) -> Iterator[str]:
    result, threshold = genes.result, genes.threshold
    if result.adjusted:
        yield (
            "The levels of pairs and batches were removed before genes were scored, and labels were permuted only "
            f"within them; {len(result.samples):,} samples could be compared in this way."
        )
    if result.evidence and analysis.design.is_surplus.any():
        yield "Replicates were dropped, last by name, until all classes had about equally many for each subject."
    if result.forest:
        yield _forest_sentence(analysis, result.forest)
    if result.stand_in is not None:
        yield "Genes were ranked by mutual information with the class, with redundant ones last (Guo et al. 2006)."
    if genes.parametric:
        yield (
            f"As the samples allow only {result.groupings:,} distinct permutations, genes were tested by a moderated F "
            "test (Smyth 2004), with parametric p-values adjusted by Benjamini–Hochberg (Holm for family-wise error)."
        )
    elif result.evidence:
        yield (
            f"Each of {len(result.rows):,} genes was scored by a moderated test of means (Smyth 2004), the held-out "
            f"credit of its splits in trees on random panels of up to {PANEL_SIZE} genes, its mutual information with "
            "the class (Guo et al. 2006), a one-sided tail sum and a test of spread."
        )
        weights = ", ".join(f"{method} {weight:g}" for method, weight in WEIGHTS.items())
        joined = (
            f"Their p-values were joined in a weighted harmonic mean ({weights})"
            if threshold.method == "combined"
            else f"Only the score '{words.METHOD_NAMES[threshold.method].lower()}' was used for the list"
        )
        yield f"{joined}, and error rates were estimated from {result.permutations:,} permutations of the labels."
    filters = " and ".join(words.filter_phrases(threshold))
    kept = f"; the {len(genes.rows):,} with {filters} were kept" if filters else ""
    yield f"The list was cut at {words.cut_phrase(threshold)}, which gave {counted(genes.passed)}{kept}."
    if stability := result.stability:
        yield (
            f"A gene's stability is the share of {stability.resamples} rankings, each without a fold of the subjects, "
            f"that put it among the first {stability.top:,}."
        )


def _forest_sentence(analysis: Analysis, forest: Forest) -> str:
    chosen = analysis.settings.genes
    return (
        f"Relevance (Li et al. 2004) is the {'χ²-weighted ' if chosen.weights == 'chi2' else ''}share of "
        f"{forest.tree_count:,} unpruned Gini trees that use a gene, grown on "
        f"{_SCHEMES[chosen.scheme].format(folds=forest.folds)} with node size {chosen.node_size} and ties "
        f"{_TIES[chosen.ties]}; its null came from {forest.permutations:,} permutations of the labels"
        + ("." if chosen.null_ties == chosen.ties else f", with ties {_TIES[chosen.null_ties]}.")
    )
