"""Builds genemine_core/data/human_genes.tsv.gz from Bioconductor's org.Hs.eg.db.

apt-get download r-bioc-org.hs.eg.db && dpkg-deb -x r-bioc-org.hs.eg.db*.deb org
python scripts/build_gene_table.py org/usr/lib/R/site-library/org.Hs.eg.db/extdata/org.Hs.eg.sqlite
"""

import gzip
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

TARGET = Path(__file__).resolve().parents[1] / "genemine_core" / "data" / "human_genes.tsv.gz"

# Where genes share an Ensembl id, the reader takes the first: so protein-coding and older genes come first.
QUERY = """
    SELECT gene_id, symbol, COALESCE((SELECT GROUP_CONCAT(ensembl_id) FROM ensembl e WHERE e._id = g._id), '')
    FROM genes g JOIN gene_info USING (_id) JOIN genetype USING (_id)
    WHERE gene_type != 'biological-region'
    ORDER BY gene_type != 'protein-coding', CAST(gene_id AS INTEGER)
"""


def main(database: str) -> None:
    with closing(sqlite3.connect(database)) as connection:
        rows = [("entrez", "symbol", "ensembl"), *connection.execute(QUERY)]
    TARGET.write_bytes(gzip.compress("".join("\t".join(row) + "\n" for row in rows).encode(), mtime=0))
    print(f"{len(rows) - 1:,} genes, {TARGET.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(sys.argv[1])
