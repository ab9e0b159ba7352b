"""The export's section on what the listed genes do."""

from genemine_core.analysis import Analysis
from genemine_core.reading.gene_sets import GeneSets, go_processes
from genemine_core.reporting import citations
from genemine_core.reporting.enrichment import enrichment_figure, enrichment_summary, enrichment_table
from genemine_core.reporting.parts import Section
from genemine_core.selection.enrichment import PROCESS_SIZES, enrich


def section(analysis: Analysis, collection: GeneSets | None = None) -> Section | None:
    """A preset follows its paper, which has no enrichment, unless the user brings gene sets."""
    rows = analysis.select().rows
    if not len(rows) or (analysis.settings.genes.preset and collection is None):
        return None
    collection = collection or go_processes()
    found = enrich(analysis.prepared, rows, collection)
    if found.table.empty:
        return None
    table = enrichment_table(found, collection)
    methods = [
        "Enrichment was tested with the one-sided Fisher test and Benjamini–Hochberg q-values, counting each gene "
        f"once: {table.caption}"
    ]
    if collection.is_ontology:
        methods.append(
            "Annotations came from Bioconductor's GO.db and org.Hs.eg.db and were propagated along is-a and part-of "
            f"relations; processes with {PROCESS_SIZES[0]} to {PROCESS_SIZES[1]} measured genes were tested."
        )
    return Section(
        "Enrichment",
        enrichment_summary(found, collection),
        methods,
        [citations.ASHBURNER] if collection.is_ontology else [],
        [table],
        lambda: [enrichment_figure(found)],
    )
