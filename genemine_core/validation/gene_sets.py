"""The gene sets of the accuracy table, as rows of the study."""

import numpy as np

from genemine_core.errors import InputError
from genemine_core.preparing import Design, Prepared
from genemine_core.runner import Runner
from genemine_core.selection.gene_list import select
from genemine_core.selection.genes import GeneResult, mine_genes
from genemine_core.selection.information import best_cuts, stand_ins
from genemine_core.settings import DEFAULT_LEVELS, PanelSettings, Settings, Threshold
from genemine_core.study import Study, some_of
from genemine_core.validation import names
from genemine_core.validation.matching import rows_named

INFORMATIVE_GENES = 20
_CANDIDATES = 1000
_NONE = np.empty(0, dtype=np.intp)
_SETS = {
    None: (names.GENE_LIST, names.RELEVANT, *names.BEST_TREES, names.INFORMATIVE),
    "li2004": (names.RELEVANT, *names.BEST_TREES),
    "guo2006": (names.INFORMATIVE,),
}
"""By preset. The first is the list that the Genes page shows."""


def chosen_sets(genes: GeneResult, prepared: Prepared, design: Design, settings: Settings) -> dict[str, np.ndarray]:
    sets = dict.fromkeys(_SETS[genes.preset], _NONE)
    sets[_SETS[genes.preset][0]] = select(genes, settings.threshold).rows
    if genes.forest:
        sets |= {name: tree.rows for name, tree in zip(names.BEST_TREES, genes.forest.best_trees, strict=False)}
    if genes.preset is None:
        sets[names.RELEVANT] = select(genes, Threshold(rule="beta", level=DEFAULT_LEVELS["beta"])).rows
        sets[names.INFORMATIVE] = _informative(genes, prepared, design)
    return sets


def sets_in_fold(prepared: Prepared, design: Design, settings: Settings, runner: Runner) -> dict[str, np.ndarray]:
    """Choose genes on a fold's training samples. Where those cannot tell class from batch, every set is empty."""
    if design.confounded_classes():
        return dict.fromkeys(_SETS[settings.genes.preset], _NONE)
    return chosen_sets(mine_genes(prepared, design, settings, runner, quick=True), prepared, design, settings)


def own_rows(study: Study, settings: Settings) -> dict[str, np.ndarray]:
    """The user's own gene set, if there is one."""
    wanted = settings.accuracy.own_genes
    if not wanted:
        return {}
    rows, _ = rows_named(study, wanted)
    if not len(rows):
        raise InputError(
            f"None of your genes is in the study: {some_of(wanted)}. Its genes are named like "
            f"{some_of(study.gene_names[:3])}."
        )
    return {names.OWN_GENES: rows}


def _informative(genes: GeneResult, prepared: Prepared, design: Design) -> np.ndarray:
    """The best non-redundant genes by mutual information."""
    assert genes.information is not None and genes.evidence
    best = np.lexsort((-genes.evidence["combined"].score, -genes.information))[:_CANDIDATES]
    values, places = prepared.tested[best], np.arange(len(best))
    cuts = best_cuts(values, design.classes).cuts
    owners = stand_ins(values > cuts[:, None], places, PanelSettings().redundancy, INFORMATIVE_GENES)
    return genes.rows[best[np.unique(owners)[:INFORMATIVE_GENES]]]
