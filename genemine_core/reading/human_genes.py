"""The table of human genes that ships with the package: Entrez id, symbol and Ensembl ids."""

import gzip
from collections.abc import Sequence
from functools import cache
from importlib.resources import files


@cache
def human_genes() -> tuple[tuple[str, ...], ...]:
    """A row a gene: its Entrez id, its symbol, and its Ensembl ids joined by commas."""
    table = gzip.decompress((files("genemine_core") / "data" / "human_genes.tsv.gz").read_bytes())
    return tuple(tuple(line.split("\t")) for line in table.decode().splitlines()[1:])


def human_symbols(ids: Sequence[str]) -> tuple[str, ...]:
    """The symbol of each Ensembl or Entrez id, empty where unknown. An Ensembl id may carry its version."""
    known: dict[str, str] = {}
    for entrez, symbol, ensembl in reversed(human_genes()):
        known[entrez] = symbol
        if ensembl:
            known.update(dict.fromkeys(ensembl.split(","), symbol))
    return tuple(known.get(gene.partition(".")[0] if gene.startswith("ENSG") else gene, "") for gene in ids)
