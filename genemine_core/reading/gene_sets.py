"""Collections of gene sets: the Gene Ontology processes that ship with the package, and GMT files."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from genemine_core.errors import InputError
from genemine_core.reading.files import File, Sources, open_files
from genemine_core.reading.human_genes import human_symbols

MAX_MEMBERS = 10_000_000

_LAYOUT = "A GMT file has a set on each line: its name, a description, then its genes, with tabs between them."


@dataclass(frozen=True, eq=False)
class GeneSets:
    title: str
    ids: tuple[str, ...]
    names: tuple[str, ...]
    genes: tuple[str, ...]
    """Every gene that the collection knows, in capitals."""
    sizes: np.ndarray
    members: np.ndarray
    """Positions in `genes`, one set after the other."""
    is_ontology: bool = False


@cache
def go_processes() -> GeneSets:
    """Human biological processes, each with the genes of all processes below it."""
    with (files("genemine_core") / "data" / "go_processes.npz").open("rb") as stream, np.load(stream) as table:
        release, ids, names, genes = (table[key].tobytes().decode() for key in ("release", "ids", "names", "genes"))
        return GeneSets(
            f"human Gene Ontology biological processes (release {release})",
            tuple(ids.split("\n")),
            tuple(names.split("\n")),
            tuple(genes.upper().split("\n")),
            table["sizes"].astype(np.intp),
            np.cumsum(table["steps"], dtype=np.uint16),
            is_ontology=True,
        )


def read_gene_sets(sources: Sources) -> GeneSets:
    """Read GMT files, plain or packed. Human Entrez and Ensembl ids also match a study by their symbols."""
    opened = open_files(sources)
    sets: dict[str, set[str]] = {}
    for file in opened:
        _add_sets(file, sets)
    if not sets:
        raise InputError(f"No gene set was found. {_LAYOUT}")
    written = sorted(set().union(*sets.values()))
    symbols = {gene: symbol.upper() or gene for gene, symbol in zip(written, human_symbols(written), strict=True)}
    positions = {gene: i for i, gene in enumerate(sorted({*written, *symbols.values()}))}
    members = [sorted({positions[name] for gene in genes for name in (gene, symbols[gene])}) for genes in sets.values()]
    title = ", ".join(file.name for file in opened)
    sizes = np.array([len(genes) for genes in members])
    return GeneSets(title, tuple(sets), tuple(sets), tuple(positions), sizes, np.concatenate(members))


def _add_sets(file: File, sets: dict[str, set[str]]) -> None:
    count = sum(map(len, sets.values()))
    with file.text() as stream:
        for number, line in enumerate(stream, start=1):
            name, *rest = (cell.strip().strip('"') for cell in line.split("\t"))
            if name.startswith("#") or not (name or any(rest)):
                continue
            if not name or not rest:
                raise InputError(f"Line {number:,} of '{file.name}' lacks a set's name, or tabs. {_LAYOUT}")
            # Enrichr writes a weight after each gene, as in 'TP53,1.0'.
            genes = {re.sub(r",[-\d.eE]+$", "", gene).upper() if "," in gene else gene.upper() for gene in rest[1:]}
            if not (genes := genes - {""}):
                continue
            if sets.setdefault(name, genes) != genes:
                raise InputError(f"Line {number:,} of '{file.name}' names a second set '{name}'. Rename one of them.")
            if (count := count + len(genes)) > MAX_MEMBERS:
                raise InputError(f"'{file.name}' lists more than the limit of {MAX_MEMBERS:,} genes. Keep fewer sets.")
