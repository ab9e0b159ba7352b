"""What the gene list means, in sentences."""

from collections.abc import Callable, Iterable

import numpy as np

from genemine_core.analysis import Analysis
from genemine_core.reporting.phrases import counted, percent
from genemine_core.reporting.quality.words import study_cautions
from genemine_core.selection.gene_list import GeneList
from genemine_core.settings import Threshold
from genemine_core.study import Study

METHOD_NAMES = {
    "combined": "All evidence",
    "means": "Test of means",
    "ensemble": "Tree ensemble",
    "information": "Mutual information",
    "tail": "Subgroup",
    "spread": "Spread",
}
METHOD_NOTES = {
    "means": "the gene is higher in one class",
    "ensemble": "its splits in trees also hold for samples that the tree did not see",
    "information": "being on or off tells the class",
    "tail": "it is extreme in some samples of one class",
    "spread": "it goes up in some samples of a class and down in others",
}


def cut_phrase(threshold: Threshold) -> str:
    return {
        "fdr": f"a false discovery rate of {percent(threshold.level)}",
        "fwer": f"a family-wise error rate of {percent(threshold.level)}",
        "beta": f"Li's threshold with β = {threshold.level:g}",
        "top": f"the top {threshold.top:,}",
    }[threshold.rule]


def list_summary(genes: GeneList) -> str:
    """The answer: how many genes are listed, and by what rule."""
    threshold, listed, names = genes.threshold, len(genes.positions), genes.result.class_names
    between = f"{names[1]} and {names[0]}" if len(names) == 2 else f"the {len(names)} classes"
    single = threshold.method != "combined" and genes.relevance_cut is None and not genes.parametric
    by = f", by {METHOD_NAMES[threshold.method].lower()} alone" if single and genes.evidence else ""
    if threshold.rule == "top":
        found = f"These are the top {counted(genes.passed)}{by}, with no test of significance."
    elif threshold.rule == "beta":
        found = f"{counted(genes.passed)} {_verb(genes.passed, 'reach', 'es')} {cut_phrase(threshold)}."
    elif genes.passed:
        found = f"{counted(genes.passed)} {_verb(genes.passed, 'differ')} between {between}"
        found += f" at {cut_phrase(threshold)}{by}."
    else:
        found = f"No gene differs significantly between {between} at {cut_phrase(threshold)}{by}."
    filters = " and ".join(filter_phrases(threshold))
    return f"{found} Your filters keep the {listed:,} with {filters}." if filters else found


def _verb(count: int, stem: str, ending: str = "s") -> str:
    return stem + ending if count == 1 else stem


def chance_sentence(genes: GeneList) -> str:
    if genes.by_chance is None:
        return "This selector has no null, so it cannot say how many genes chance would pass."
    chance = genes.by_chance
    amount = "fewer than 0.1" if chance < 0.095 else f"about {chance:.1f}" if chance < 9.95 else f"about {chance:,.0f}"
    if genes.passed:
        cut = f" (a relevance of {genes.relevance_cut:.3g})" if genes.relevance_cut else ""
        return f"Chance alone would pass {amount} genes at this threshold{cut}."
    if genes.threshold.rule == "beta":
        return f"Chance alone would pass {amount} genes at this threshold."
    near = (
        "The first gene falls just short" if chance < 0.5 else f"Chance alone gives {amount} genes as good as the first"
    )
    return f"{near}. The ranking is shown, but is not a finding."


def cautions(analysis: Analysis, genes: GeneList) -> list[str]:
    """What a reader must know to trust this list."""
    result, threshold, said = genes.result, genes.threshold, []
    if genes.parametric and genes.relevance_cut is None:
        said.append(
            f"These samples can be grouped in only {result.groupings:,} ways, too few for a permutation test at this "
            "level. The list comes from the parametric p-values of a moderated test of means, as in limma."
        )
    if genes.too_few_permutations:
        said.append(
            f"The permutations are too few to reach {cut_phrase(threshold)}. "
            f"Run at least {int(np.ceil(2 / threshold.level)):,}."
        )
    if threshold.rule == "beta":
        said.append("Li's threshold passes a fixed share of the genes even on shuffled labels. It is no finding.")
    if analysis.settings.genes.null_ties != analysis.settings.genes.ties:
        said.append("To give the published threshold, the null draws ties by lot. That understates what chance passes.")
    design = analysis.design
    if len(result.samples) < len(design.samples):
        said.append(f"The scores rest on {len(result.samples):,} of the {len(design.samples):,} samples.")
        if surplus := int(design.is_surplus.sum()):
            said[-1] += f" For all classes to have equally many a subject, {counted(surplus, 'replicate')} had to go."
        if alone := len(design.samples) - len(result.samples) - surplus:
            said[-1] += (
                f" For {alone:,}, there is no sample of another class to compare with on equal terms: in the batch, "
                "or among the unpaired subjects."
            )
    return said + study_cautions(analysis)


def filter_phrases(threshold: Threshold) -> list[str]:
    wanted = [
        (threshold.min_fold_change > 1, f"a fold change of at least {threshold.min_fold_change:g}"),
        (threshold.direction != "both", f"the direction '{threshold.direction}'"),
        (threshold.up_in is not None, f"their highest mean in {threshold.up_in}"),
        (threshold.min_expression is not None, f"a mean level of at least {threshold.min_expression or 0:g}"),
    ]
    return [phrase for applies, phrase in wanted if applies]


def difference_title(genes: GeneList, shorten: Callable[[Iterable[str]], list[str]] = list) -> str:
    """What a gene's difference is measured in, and between."""
    names = shorten(genes.result.class_names)
    between = f"{names[1]} against {names[0]}" if len(names) == 2 else "the class furthest out against the others"
    return f"{'log2 fold change' if genes.result.effects.is_log else 'Difference of means'}, {between}"


def gene_sentence(study: Study, genes: GeneList, position: int) -> str:
    """Where one gene stands."""
    result, row = genes.result, genes.result.rows[position]
    names, effects = result.class_names, result.effects
    difference, marked = effects.difference[position], names[effects.marked[position]]
    amount = f"{2 ** min(abs(difference), 1000):.3g} times" if effects.is_log else f"{abs(difference):.3g}"
    other = names[0] if len(names) == 2 else "the other classes"
    said = [
        f"{study.gene_names[row]} ranks {genes.places[position]:,} of {len(result.rows):,}, and is "
        f"{'on' if genes.selected[position] else 'not on'} the list.",
        f"It is {amount} {'higher' if difference >= 0 else 'lower'} in {marked} than in {other}.",
    ]
    if stability := result.stability:
        best, worst = stability.best_place[position], stability.worst_place[position]
        said.append(f"With some samples left out, it mostly ranks between {best:,} and {worst:,}.")
    if study.descriptions and study.descriptions[row]:
        said.append(f"Description: {study.descriptions[row]}")
    return " ".join(said)
