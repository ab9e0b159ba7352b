"""Builds genemine_core/data/go_processes.npz from Bioconductor's GO.db and org.Hs.eg.db.

apt-get download r-bioc-go.db r-bioc-org.hs.eg.db && for deb in r-bioc-*.deb; do dpkg-deb -x $deb debs; done
python scripts/build_go_table.py debs/usr/lib/R/site-library
"""

import sqlite3
import sys
from collections import defaultdict
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

TARGET = Path(__file__).resolve().parents[1] / "genemine_core" / "data" / "go_processes.npz"
SIZES = range(5, 2001)

TERMS = "SELECT go_id, term FROM go_term WHERE ontology = 'BP' ORDER BY go_id"
RELEASE = "SELECT value FROM metadata WHERE name = 'GOSOURCEDATE'"
# A gene that regulates a process is not thereby part of it, so only these two relations pass genes upwards.
PARENTS = """
    SELECT child.go_id, parent.go_id
    FROM go_bp_parents p JOIN go_term child USING (_id) JOIN go_term parent ON parent._id = p._parent_id
    WHERE relationship_type IN ('isa', 'part of')
"""
# The evidence code ND says that nothing is known.
ANNOTATIONS = "SELECT DISTINCT symbol, go_id FROM go_bp JOIN gene_info USING (_id) WHERE evidence != 'ND'"


def query(database: Path, sql: str) -> list[tuple[str, ...]]:
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(sql).fetchall()


def main(library: Path) -> None:
    ontology = library / "GO.db/extdata/GO.sqlite"
    parents = defaultdict(list)
    for child, parent in query(ontology, PARENTS):
        parents[child].append(parent)

    @cache
    def lineage(term: str) -> frozenset[str]:
        return frozenset([term]).union(*map(lineage, parents[term]))

    annotations = query(library / "org.Hs.eg.db/extdata/org.Hs.eg.sqlite", ANNOTATIONS)
    positions = {symbol: i for i, symbol in enumerate(sorted({symbol for symbol, _ in annotations}))}
    genes = defaultdict(set)
    for symbol, term in annotations:
        for ancestor in lineage(term):
            genes[ancestor].add(positions[symbol])
    terms = [(term, name) for term, name in query(ontology, TERMS) if len(genes[term]) in SIZES]
    members = np.concatenate([sorted(genes[term]) for term, _ in terms]).astype(np.uint16)
    texts = {
        "release": [query(ontology, RELEASE)[0][0]],
        "ids": [term for term, _ in terms],
        "names": [name for _, name in terms],
        "genes": list(positions),
    }
    np.savez_compressed(
        TARGET,
        sizes=np.array([len(genes[term]) for term, _ in terms], dtype=np.uint16),
        steps=np.diff(members, prepend=np.uint16(0)),  # Differences, modulo 2¹⁶, pack better than positions.
        **{key: np.frombuffer("\n".join(lines).encode(), dtype=np.uint8) for key, lines in texts.items()},
    )
    print(f"{len(terms):,} processes, {len(positions):,} genes, {TARGET.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
