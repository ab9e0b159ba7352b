"""Cuts the list at a threshold. Nothing is recomputed, so it is instant."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genemine_core.errors import InputError
from genemine_core.selection.genes import FEWEST_GROUPINGS, GeneResult
from genemine_core.selection.scores import WEIGHTS
from genemine_core.selection.significance import Evidence
from genemine_core.settings import Threshold
from genemine_core.settings.genes import DEFAULT_LEVELS, check_threshold


@dataclass(frozen=True, eq=False)
class GeneList:
    """Positions refer to the arrays of `result`."""

    result: GeneResult
    threshold: Threshold
    ranking: np.ndarray
    """The positions of all genes, best first."""
    passed: int
    """How many of them pass the threshold, before any filter."""
    by_chance: float | None
    """How many would score as well as the last of those (or, if none passes, as the best gene) if no gene were
    related to the class. guo2006 has no null."""
    evidence: Evidence | None = None
    """Whose q-values apply. Presets have none."""
    parametric: bool = False
    """Whether they come from the moderated test, because the study has too few distinct shuffles."""
    too_few_permutations: bool = False
    """Whether more permutations would be needed for any gene to reach the level."""
    relevance_cut: float | None = None
    """Li's threshold, under the rule 'beta'."""

    @cached_property
    def positions(self) -> np.ndarray:
        """The listed genes, best first."""
        passed = self.ranking[: self.passed]
        for removed in self.filtered_out(passed).values():
            passed = np.where(removed, -1, passed)
        return passed[passed >= 0]

    @property
    def rows(self) -> np.ndarray:
        """The listed genes' rows in the study, best first."""
        return self.result.rows[self.positions]

    @property
    def ranked_rows(self) -> np.ndarray:
        """All analysed genes' rows, best first."""
        return self.result.rows[self.ranking]

    @cached_property
    def selected(self) -> np.ndarray:
        """Whether each gene is listed."""
        flags = np.zeros(len(self.ranking), dtype=bool)
        flags[self.positions] = True
        return flags

    @cached_property
    def places(self) -> np.ndarray:
        """Each gene's place in the ranking, from 1."""
        places = np.empty(len(self.ranking), dtype=np.intp)
        places[self.ranking] = np.arange(1, len(places) + 1)
        return places

    @cached_property
    def found_by(self) -> dict[str, np.ndarray]:
        """Whether each method alone passes each gene: at this level or, under a rule that has none, at 5% FDR."""
        evidence, threshold = self.result.evidence, self.threshold
        if evidence is None:
            return {}
        level = threshold.level if threshold.rule in ("fdr", "fwer") else DEFAULT_LEVELS["fdr"]
        verdicts = {"means": evidence["parametric"]} if self.parametric else {kind: evidence[kind] for kind in WEIGHTS}
        return {
            kind: (verdict.family_wise if threshold.rule == "fwer" else verdict.q_value) <= level
            for kind, verdict in verdicts.items()
        }

    def filtered_out(self, positions: np.ndarray) -> dict[str, np.ndarray]:
        """For each filter in force, which of these genes it removes."""
        threshold, effects, removed = self.threshold, self.result.effects, {}
        difference = effects.difference[positions]
        if threshold.min_fold_change > 1:
            removed["fold change"] = np.abs(difference) < np.log2(threshold.min_fold_change)
        if threshold.direction != "both":
            removed["direction"] = difference <= 0 if threshold.direction == "up" else difference >= 0
        if threshold.up_in is not None:
            removed["class"] = effects.up_in[positions] != self.result.class_names.index(threshold.up_in)
        if threshold.min_expression is not None:
            removed["expression level"] = effects.mean[positions] < threshold.min_expression
        return removed


def select(result: GeneResult, threshold: Threshold) -> GeneList:
    check_threshold(threshold, result.preset, result.class_names)
    if threshold.min_fold_change > 1 and not result.effects.is_log:
        raise InputError("Raw values have no fold change to filter by. Drop that filter, or set another scale.")
    if result.stand_in is not None and result.information is not None:
        redundant = result.stand_in != result.rows
        ranking = np.lexsort((result.rows, -result.information, redundant))
        return GeneList(result, threshold, ranking, min(threshold.top, int((~redundant).sum())), None)

    by_level = threshold.rule in ("fdr", "fwer")
    parametric = bool(result.evidence) and result.groupings < max(FEWEST_GROUPINGS, by_level / threshold.level)
    evidence = result.evidence["parametric" if parametric else threshold.method] if result.evidence else None
    if evidence is None or threshold.rule == "beta":
        return _by_relevance(result, threshold, evidence, parametric)
    if by_level:
        rates = evidence.q_value if threshold.rule == "fdr" else evidence.family_wise
        passed = int(np.count_nonzero(rates <= threshold.level))
    else:
        passed = min(threshold.top, len(result.rows))
    by_chance = float(evidence.by_chance[evidence.ranking[max(passed - 1, 0)]])
    too_few = by_level and not parametric and (result.permutations + 1) * threshold.level < 1
    return GeneList(result, threshold, evidence.ranking, passed, by_chance, evidence, parametric, too_few)


def _by_relevance(result: GeneResult, threshold: Threshold, evidence: Evidence | None, parametric: bool) -> GeneList:
    forest, ranking = result.forest, result.relevance_ranking
    assert forest is not None
    if threshold.rule == "beta":
        cut = forest.threshold(threshold.level)
        passed = int(np.count_nonzero((forest.relevance >= cut) & (forest.relevance > 0)))
    else:
        passed = min(threshold.top, int(np.count_nonzero(forest.relevance)))
        cut = float(forest.relevance[ranking[max(passed - 1, 0)]])
    too_few = threshold.rule == "beta" and forest.null_counts.sum() * threshold.level < 1
    return GeneList(result, threshold, ranking, passed, forest.by_chance(cut), evidence, parametric, bool(too_few), cut)
