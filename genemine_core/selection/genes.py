"""The gene stage: every gene's scores with their nulls, so that any threshold can be applied at once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from genemine_core.errors import InputError
from genemine_core.preparing import Design, Prepared
from genemine_core.runner import Runner
from genemine_core.selection.effects import Effects, measure_effects
from genemine_core.selection.evidence import Stability, Weigher
from genemine_core.selection.forest import Forest, grow_forest
from genemine_core.selection.means import ClassModel, moderated_test
from genemine_core.selection.significance import Evidence, parametric_evidence
from genemine_core.selection.smallest_panel import rank_by_information
from genemine_core.selection.workload import plan
from genemine_core.settings import Settings

FEWEST_GROUPINGS = 100
"""With fewer distinct shuffles than this, too many of them resemble the truth for a permutation test to have power."""


@dataclass(frozen=True, eq=False)
class GeneResult:
    """Arrays have an entry for each of `rows`. A preset leaves out what its paper does not compute."""

    rows: np.ndarray
    """The analysed genes' rows in the study."""
    class_names: tuple[str, ...]
    preset: str | None
    effects: Effects
    samples: tuple[str, ...]
    """Those that the scores rest on. A sample whose batch or subject offers nothing to compare it with is left out."""
    adjusted: bool = False
    """Whether the levels of pairs or batches were removed first."""
    forest: Forest | None = None
    information: np.ndarray | None = None
    """Mutual information with the class, in bits."""
    stand_in: np.ndarray | None = None
    """For guo2006: the row of the kept gene that stands in for each, which is its own if it is kept."""
    evidence: dict[str, Evidence] | None = None
    """By method, with 'combined' for the one list and 'parametric' for the moderated test's own p-values."""
    stability: Stability | None = None
    permutations: int = 0
    groupings: int = 0
    """The number of distinct shuffles, up to 10¹⁵."""

    @cached_property
    def relevance_ranking(self) -> np.ndarray:
        """Positions by falling relevance. Among equals, the other evidence decides, or under a preset the file."""
        assert self.forest is not None
        return np.lexsort((-self.evidence["combined"].score if self.evidence else self.rows, -self.forest.relevance))

    def positions(self, rows: np.ndarray) -> np.ndarray:
        """Where these rows of the study are in the arrays, or -1 for a gene that was set aside."""
        at = self._by_row[np.minimum(np.searchsorted(self.rows, rows, sorter=self._by_row), len(self.rows) - 1)]
        return np.where(self.rows[at] == rows, at, -1)

    @cached_property
    def _by_row(self) -> np.ndarray:
        return np.argsort(self.rows)


def mine_genes(
    prepared: Prepared,
    design: Design,
    settings: Settings,
    runner: Runner,
    *,
    quick: bool = False,
    list_only: bool = False,
) -> GeneResult:
    """Score every gene. `quick` is for the folds of a validation: fewer permutations, and no stability.

    `list_only` gives the very same default list, without the forest's relevance and the stability.
    """
    rows, preset = prepared.rows, settings.genes.preset
    bare = GeneResult(rows, design.class_names, preset, measure_effects(prepared, design), design.samples)
    if preset == "li2004":
        work = plan(len(rows), design, settings, quick=quick)
        return replace(bare, forest=grow_forest(prepared.values, rows, design, settings, work, runner))
    if preset == "guo2006":
        ranked = rank_by_information(prepared.values, rows, design, settings)
        stand_in = rows[ranked.owners][np.argsort(ranked.by_information)]
        return replace(bare, information=ranked.cuts.information, stand_in=stand_in)

    values, design = prepared.for_comparing(design)
    if not quick and ClassModel(design.subset(design.unit_leaders)).residual_df < 1:
        raise InputError(
            "Once subjects and batches are allowed for, no replicate is left to measure the noise. "
            "Add samples, or leave out the subject or batch column."
        )
    work = plan(len(rows), design, settings, quick=quick)
    growing, testing, resampling = runner.split(work.forest_seconds, work.evidence_seconds, work.stability_seconds)
    forest = None if list_only else grow_forest(values, rows, design, settings, work, growing)
    test = moderated_test(values, design, trend=prepared.transform.scale == "counts")
    weigher = Weigher(values, design, test.prior, work, settings.seed)
    evidence = weigher.evidence(testing) | {"parametric": parametric_evidence(test.f, test.p_values)}
    few = design.distinct_shuffles < FEWEST_GROUPINGS
    listed = int(np.sum(evidence["parametric" if few else "combined"].q_value <= 0.05))
    return replace(
        bare,
        samples=design.samples,
        adjusted=design.is_blocked,
        forest=forest,
        information=evidence["information"].score / len(design.samples),
        evidence=evidence,
        stability=None if quick or list_only else weigher.stability(listed, resampling, means_only=few),
        permutations=work.permutations,
        groupings=min(design.distinct_shuffles, 10**15),
    )
