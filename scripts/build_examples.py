"""Builds the example studies in sample_data/.

apt-get download r-bioc-multtest && dpkg-deb -x r-bioc-multtest*.deb multtest
uv run --group data scripts/build_examples.py multtest/usr/lib/R/site-library/multtest/data/golub.RData ORG_SQLITE

ORG_SQLITE is the file that build_gene_table.py reads. Without arguments, only the simulated studies are built.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).resolve().parents[1] / "sample_data"
GENES = 2000
BLOCK = 20


def save(name: str, expression: pd.DataFrame, samples: pd.DataFrame, truth: pd.DataFrame | None = None) -> None:
    options = {"sep": "\t", "index": False, "lineterminator": "\n"}
    expression.to_csv(FOLDER / f"{name}_expression.tsv.gz", compression={"method": "gzip", "mtime": 0}, **options)
    samples.to_csv(FOLDER / f"{name}_samples.tsv", **options)
    if truth is not None:
        truth.sort_values("gene").to_csv(FOLDER / f"{name}_truth.tsv", **options)


def symbols_of(probes: np.ndarray, descriptions: np.ndarray, database: str) -> list[str]:
    """By the accession that starts a probe's name, or else by the symbol that starts its description."""
    query = "SELECT accession, MIN(symbol) FROM accessions JOIN gene_info USING (_id) GROUP BY 1 HAVING COUNT(*) = 1"
    with closing(sqlite3.connect(database)) as connection:
        by_accession = dict(connection.execute(query))
        known = {symbol: symbol for (symbol,) in connection.execute("SELECT symbol FROM gene_info")}
    return [
        by_accession.get(probe.partition("_")[0]) or known.get(text.partition(" ")[0], "")
        for probe, text in zip(probes, descriptions, strict=True)
    ]


def golub(path: str, database: str) -> None:
    import rdata

    data = rdata.read_rda(path, default_encoding="ascii")
    values = np.asarray(data["golub"])
    _, descriptions, probes = np.asarray(data["golub.gnames"]).reshape(3, len(values))
    names = [f"P{number}" for number in range(1, values.shape[1] + 1)]
    genes = {"probe": probes, "symbol": symbols_of(probes, descriptions, database), "description": descriptions}
    expression = pd.DataFrame(genes | dict(zip(names, values.T, strict=True)))
    save("golub", expression, pd.DataFrame({"sample": names, "class": np.where(data["golub.cl"], "AML", "ALL")}))


def background(rng: np.random.Generator, samples: int) -> np.ndarray:
    """Heavy-tailed noise of unit variance, correlated within blocks of genes."""
    shared = np.repeat(rng.normal(size=(GENES // BLOCK, samples)), BLOCK, axis=0)
    return 0.65 * rng.standard_t(6, (GENES, samples)) + 0.6 * shared


def as_table(values: np.ndarray, names: list[str]) -> pd.DataFrame:
    return pd.DataFrame({"gene": gene_ids(np.arange(GENES))} | dict(zip(names, values.T, strict=True)))


def gene_ids(rows: np.ndarray) -> list[str]:
    return [f"SIM{row + 1:04}" for row in rows]


def paired() -> None:
    """As in Alon's colon study: intensities of 40 tumours, of which 22 have their normal tissue."""
    rng = np.random.default_rng(1999)
    patients = np.r_[np.arange(40), np.arange(22)]
    tumours = np.arange(62) < 40
    z = 0.85 * background(rng, 62) + 0.5 * rng.normal(size=(GENES, 40))[:, patients]
    rows = rng.choice(GENES, 44, replace=False)
    up, down, either, partners = np.split(rows, [15, 30, 40])
    z[np.ix_(up, tumours)] += rng.uniform(1.1, 2, (15, 1))
    z[np.ix_(down, tumours)] -= rng.uniform(1.1, 2, (15, 1))
    z[np.ix_(either, tumours)] += 3 * rng.choice([-1, 1], (10, 40))
    for first, second in partners.reshape(-1, 2):
        z[second] = z[first] + rng.normal(0, 0.2, 62) + 0.7 * tumours
    roles = ["up in tumour"] * 15 + ["down in tumour"] * 15 + ["up in some tumours, down in the others"] * 10
    roles += [f"pair {number}" for number in (1, 1, 2, 2)]
    names = [f"{'T' if tumour else 'N'}{patient + 1:02}" for tumour, patient in zip(tumours, patients, strict=True)]
    sheet = {"sample": names, "class": np.where(tumours, "tumour", "normal"), "patient": patients + 1}
    intensities = 2 ** (rng.normal(7.8, 1.4, (GENES, 1)) + 0.7 * z)
    truth = pd.DataFrame({"gene": gene_ids(rows), "role": roles})
    save("simulated_paired", as_table(intensities.round(1), names), pd.DataFrame(sheet), truth)


def subtypes() -> None:
    """Log values of four subtypes with ten markers each, measured in two batches."""
    rng = np.random.default_rng(2006)
    classes = np.repeat(list("ABCD"), [26, 22, 18, 14])
    batches = np.arange(80) % 2 + 1
    z = background(rng, 80)
    z[np.ix_(rng.choice(GENES, 200, replace=False), batches == 2)] += rng.normal(0, 1.2, (200, 1))
    rows = rng.choice(GENES, 40, replace=False)
    for subtype, markers in zip("ABCD", np.split(rows, 4), strict=True):
        z[np.ix_(markers, classes == subtype)] += rng.uniform(1.6, 2.8, (10, 1))
    names = [f"S{number:02}" for number in range(1, 81)]
    sheet = pd.DataFrame({"sample": names, "class": [f"subtype {name}" for name in classes], "batch": batches})
    truth = pd.DataFrame(
        {"gene": gene_ids(rows), "role": [f"up in subtype {name}" for name in np.repeat(list("ABCD"), 10)]}
    )
    save("simulated_subtypes", as_table((rng.normal(8, 1.5, (GENES, 1)) + 0.6 * z).round(2), names), sheet, truth)


if __name__ == "__main__":
    if sys.argv[1:]:
        golub(*sys.argv[1:])
    paired()
    subtypes()
