"""Which gene sets hold more of a gene list than chance would put there, with the measured genes as background."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from genemine_core.preparing import Prepared
from genemine_core.reading.gene_sets import GeneSets
from genemine_core.selection.overlap import overlap_p_values
from genemine_core.selection.significance import false_discovery_rates

ENRICHMENT_LEVEL = 0.05
PROCESS_SIZES = (5, 500)
"""The measured genes that a Gene Ontology process must have. Larger ones say too little."""
_SMALLEST_SET = 2


@dataclass(frozen=True, eq=False)
class Enrichment:
    table: pd.DataFrame
    """A row for each tested set with a listed gene, best first: `id`, `name`, `listed`, `measured`, `expected`,
    `fold_enrichment`, `p_value`, `q_value`, and `genes`, the listed ones in the list's order."""
    tested: int
    """The number of sets that the q-values account for."""
    listed: int
    """The distinct genes of the list that are in the background."""
    background: int

    def significant(self, level: float = ENRICHMENT_LEVEL) -> pd.DataFrame:
        return self.table[self.table["q_value"] <= level]


@dataclass(frozen=True, eq=False)
class _Background:
    """A collection, cut down to the genes that took part in an analysis."""

    collection: GeneSets
    gene_of_row: np.ndarray
    """For each row of the study, a position in `names`, or -1."""
    names: np.ndarray
    member_sets: np.ndarray
    member_genes: np.ndarray
    """With `member_sets`, each measured member of each tested set."""
    sizes: np.ndarray
    """For each set of the collection; 0 where it is not tested."""


_backgrounds: WeakKeyDictionary[Prepared, _Background] = WeakKeyDictionary()


def enrich(prepared: Prepared, rows: np.ndarray, collection: GeneSets) -> Enrichment:
    """Test these rows of the study against each set. A gene counts once, and is listed if any of its probes is."""
    background = _backgrounds.get(prepared)
    if background is None or background.collection is not collection:
        background = _backgrounds[prepared] = _background(prepared, collection)
    genes = pd.unique(background.gene_of_row[rows])
    genes, total = genes[genes >= 0], len(background.names)
    places = np.full(total, -1)
    places[genes] = np.arange(len(genes))
    held = places[background.member_genes] >= 0
    held_sets, held_places = background.member_sets[held], places[background.member_genes[held]]

    sets, listed = np.unique(held_sets, return_counts=True)
    measured, tested = background.sizes[sets], np.count_nonzero(background.sizes)
    p_values = overlap_p_values(listed, measured, len(genes), total)
    # The sets without a listed gene have p = 1: they count among the tests, and can lower no q-value.
    q_values = false_discovery_rates(-p_values, p_values * tested)
    names = background.names[genes[held_places[np.lexsort((held_places, held_sets))]]].tolist()
    ends = np.cumsum(listed).tolist()
    expected = measured * len(genes) / max(total, 1)
    table = pd.DataFrame(
        {
            "id": pd.array([collection.ids[i] for i in sets], dtype="str"),
            "name": pd.array([collection.names[i] for i in sets], dtype="str"),
            "listed": listed,
            "measured": measured,
            "expected": expected,
            "fold_enrichment": listed / expected,
            "p_value": p_values,
            "q_value": q_values,
            "genes": pd.array([", ".join(names[a:b]) for a, b in zip([0, *ends], ends, strict=False)], dtype="str"),
        }
    )
    return Enrichment(table.sort_values(["p_value", "id"], ignore_index=True), int(tested), len(genes), total)


def _background(prepared: Prepared, collection: GeneSets) -> _Background:
    known = {gene: position for position, gene in enumerate(collection.genes)}
    study, named = prepared.study, {}
    has_symbols = any(study.symbols)
    for row in prepared.rows.tolist():
        # A probe of several genes counts for one, or it alone would enrich their family.
        choices = [*(study.symbols[row].split(" /// ") if has_symbols else ()), study.gene_ids[row].strip()]
        name = next((choice for choice in choices if choice.upper() in known), None)
        # The ontology aims to cover every gene, so one that it lacks is unstudied, and no fair part of the background.
        if name := name or (None if collection.is_ontology else choices[0]):
            named[row] = name
    spellings = {name.upper(): name for name in sorted(named.values())}
    positions = {key: position for position, key in enumerate(spellings)}
    gene_of_row = np.full(len(study.gene_ids), -1)
    gene_of_row[list(named)] = [positions[name.upper()] for name in named.values()]

    member_genes = np.array([positions.get(gene, -1) for gene in collection.genes], dtype=np.int32)[collection.members]
    member_sets = np.repeat(np.arange(len(collection.ids), dtype=np.int32), collection.sizes)
    sizes = np.bincount(member_sets[member_genes >= 0], minlength=len(collection.ids))
    smallest, largest = PROCESS_SIZES if collection.is_ontology else (_SMALLEST_SET, len(positions))
    sizes[(sizes < smallest) | (sizes > largest)] = 0
    kept = (member_genes >= 0) & (sizes[member_sets] > 0)
    names = np.array(list(spellings.values()), dtype=object)
    return _Background(collection, gene_of_row, names, member_sets[kept], member_genes[kept], sizes)
