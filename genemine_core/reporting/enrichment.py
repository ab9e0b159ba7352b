"""Enrichment of the gene list in words, as a table and as a figure; and links from genes to NCBI."""

import re
from urllib.parse import quote

import numpy as np
import pandas as pd

from genemine_core.reading.gene_sets import GeneSets
from genemine_core.reporting import style
from genemine_core.reporting.parts import Figure, Table
from genemine_core.selection.enrichment import ENRICHMENT_LEVEL, Enrichment

_BARS = 12
_SAME_GENES = 0.75
_OLD_PROBE = re.compile(r"([A-Z]{1,2}\d{5,6})(_\w+)?_at")


def ncbi_link(gene_id: str, symbol: str = "") -> str:
    """The address of a search for this gene in NCBI Gene. Nothing is sent until someone follows it."""
    if gene_id.startswith("ENS"):
        term = gene_id.partition(".")[0]
    elif symbol:
        term = f"{symbol.partition(' /// ')[0]}[sym]"
    else:
        # Early Affymetrix probes are named after a GenBank accession, which NCBI knows.
        term = match[1] if (match := _OLD_PROBE.fullmatch(gene_id)) else gene_id
    return f"https://www.ncbi.nlm.nih.gov/gene/?term={quote(term, safe='')}"


def enrichment_summary(found: Enrichment, collection: GeneSets) -> str:
    one, many = ("biological process", "biological processes") if collection.is_ontology else ("gene set", "gene sets")
    if not found.tested:
        return (
            f"Too few of the study's genes are in {collection.title}. Genes are matched by symbol or id: add the "
            "platform's annotation to the study, or use a GMT file with the study's own ids."
        )
    if not found.listed:
        return "The list has no gene that these sets know, so there is nothing to test."
    count, rate = len(found.significant()), f"at a false discovery rate of {ENRICHMENT_LEVEL:.0%}"
    if not count:
        return f"No {one} is enriched in the gene list {rate}."
    number = f"One {one} is" if count == 1 else f"{count:,} {many} are"
    return f"{number} enriched in the gene list {rate}, led by “{found.table['name'].iloc[0]}”."


def enrichment_table(found: Enrichment, collection: GeneSets) -> Table:
    known = " that have a known process" if collection.is_ontology else ""
    return Table(
        "enrichment",
        "Enrichment of the gene list",
        found.table,
        f"{found.listed:,} listed genes against the {found.background:,} measured genes{known}, in {found.tested:,} "
        f"sets from {collection.title}.",
    )


def enrichment_figure(found: Enrichment) -> Figure:
    shown = _distinct(found.table)
    labels = np.array(style.labels(shown["name"], 46))
    heights = -np.log10(np.maximum(shown["q_value"].to_numpy(), 1e-300))
    passed, line = shown["q_value"].to_numpy() <= ENRICHMENT_LEVEL, float(-np.log10(ENRICHMENT_LEVEL))
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": labels,
        "x": heights,
        "text": [f"{row.listed} of {row.measured}" for row in shown.itertuples()],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [f"{style.escape(row.name)}<br>q = {row.q_value:.2g}" for row in shown.itertuples()],
        "hoverinfo": "text",
        "marker": {"color": np.where(passed, style.ACCENT, style.MUTED)},
    }
    return Figure(
        "enrichment",
        "The most enriched sets",
        [bars],
        {
            "xaxis": style.axis("−log₁₀ q", range=[0, 1.05 * max(heights.max(), line)]),
            "yaxis": {"type": "category", "autorange": "reversed"},
            "margin": {"r": 70},
            "shapes": [style.vertical_line(line, dash="dot") | {"layer": "below"}],
        },
        shown,
        f"Each bar says how many of the set's measured genes are listed. The dotted line is q = {ENRICHMENT_LEVEL}. "
        "Sets that rest on nearly the same genes as a better one are in the table only.",
        style.height_for(len(shown), per_row=22, least=200),
        least_width=7 * max(map(len, labels)) + 260,
    )


def _distinct(table: pd.DataFrame) -> pd.DataFrame:
    """The best sets, without those that repeat a better one, as a process and its parent often do."""
    kept: dict[int, set[str]] = {}
    for position, text in enumerate(table["genes"]):
        genes = set(text.split(", "))
        if all(len(genes & other) < _SAME_GENES * len(genes | other) for other in kept.values()):
            kept[position] = genes
        if len(kept) == _BARS:
            break
    return table.iloc[list(kept)]
