"""Enrichment against SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import false_discovery_control, fisher_exact, hypergeom

from genemine_core.errors import InputError
from genemine_core.preparing import prepare
from genemine_core.reading import Upload
from genemine_core.reading.gene_sets import go_processes, read_gene_sets
from genemine_core.selection.enrichment import enrich
from genemine_core.selection.overlap import overlap_p_values
from genemine_core.study import Study


def prepared(genes, symbols=()):
    values = np.random.default_rng(0).normal(size=(len(genes), 8))
    return prepare(replace(Study.from_arrays(values, np.arange(8) % 2, genes=genes), symbols=tuple(symbols)))


def gmt(sets):
    text = "".join("\t".join([name, "", *genes]) + "\n" for name, genes in sets.items())
    return read_gene_sets(Upload("sets.gmt", text.encode()))


@pytest.mark.parametrize("total", [1, 7, 500, 20_000])
def test_overlaps_are_hypergeometric(total):
    rng = np.random.default_rng(total)
    first, second = rng.integers(0, total + 1, (2, 200))
    shared = rng.integers(np.maximum(first + second - total, 0), np.minimum(first, second) + 1)
    expected = hypergeom.sf(shared - 1, total, first, second)
    assert overlap_p_values(shared, first, second, total) == pytest.approx(expected, rel=1e-8, abs=1e-290)


def test_p_and_q_values_match_scipy_with_the_measured_genes_as_background():
    rng = np.random.default_rng(1)
    universe = np.array([f"gene{i}" for i in range(400)])
    sets = {f"set{i}": rng.choice(universe, rng.integers(8, 60), replace=False) for i in range(40)}
    sets["true"] = universe[:12]
    measured, listed = set(universe[:300]), set(universe[:15])
    p_values = {}
    for name, genes in sets.items():
        inside = measured & set(genes)
        table = [[len(inside & listed), len(inside - listed)], [len(listed - inside), len(measured - inside - listed)]]
        p_values[name] = fisher_exact(table, alternative="greater").pvalue
    q_values = dict(zip(p_values, false_discovery_control(list(p_values.values())), strict=True))

    found = enrich(prepared(universe[:300]), np.arange(15), gmt(sets))

    assert (found.tested, found.listed, found.background) == (41, 15, 300)
    assert set(found.table["name"]) == {name for name, genes in sets.items() if listed & set(genes)}
    assert found.table["p_value"].tolist() == pytest.approx([p_values[name] for name in found.table["name"]])
    assert found.table["q_value"].tolist() == pytest.approx([q_values[name] for name in found.table["name"]])
    assert found.significant()["genes"].tolist() == [", ".join(universe[:12])]


def test_a_gene_counts_once_however_many_probes_it_has():
    symbols = ["TP53"] * 5 + ["Myc", "EGFR", "KRAS"]
    study = prepared([f"probe{i}" for i in range(8)], symbols)
    found = enrich(study, np.arange(6), gmt({"set": ["tp53", "MYC", "ABSENT"]}))
    assert found.table[["listed", "measured", "genes"]].to_numpy().tolist() == [[2, 2, "TP53, Myc"]]
    assert found.background == 4


def test_the_shipped_ontology_knows_glycolysis():
    listed = ["HK1", "GPI", "PFKL", "ALDOA", "TPI1", "GAPDH", "PGK1", "PGAM1", "ENO1", "PKM"]
    others = [gene for gene in go_processes().genes[::10] if gene not in listed]
    found = enrich(prepared([*listed, *others, "no such gene"]), np.arange(10), go_processes())
    assert found.significant().set_index("id").loc["GO:0006096", ["name", "listed"]].tolist() == [
        "glycolytic process",
        10,
    ]
    assert found.background == len(listed) + len(others)


def test_an_empty_list_or_unknown_ids_enrich_nothing():
    assert enrich(prepared(["A", "B", "C"]), np.arange(0), gmt({"set": ["A", "B"]})).table.empty
    assert enrich(prepared(["x_1", "x_2"]), np.arange(1), go_processes()).tested == 0


def test_a_gmt_file_as_windows_and_enrichr_save_it():
    sets = read_gene_sets(Upload("a.gmt", "\ufeff# note\r\nfirst\t\tTP53,1.0\tMYC,0.5\t\r\n\r\n".encode()))
    assert sets.names == ("first",)
    assert {sets.genes[i] for i in sets.members} == {"TP53", "MYC"}


def test_entrez_ids_in_a_gmt_file_match_symbols():
    found = enrich(prepared(["TP53", "MYC", "EGFR"]), np.arange(2), gmt({"set": ["7157", "4609"]}))
    assert found.table["genes"].tolist() == ["TP53, MYC"]


@pytest.mark.parametrize(
    ("text", "words"),
    [("a,b,c\n", "Line 1 of 'a.gmt'"), ("a\t\n", "No gene set"), ("a\t\tX\na\t\tY\n", "Line 2 .* a second set")],
)
def test_a_bad_gmt_file_is_named(text, words):
    with pytest.raises(InputError, match=words):
        read_gene_sets(Upload("a.gmt", text.encode()))


def test_msigdb_hallmarks_are_read(shared):
    sets = read_gene_sets(shared / "files" / "gsea" / "h.all.v7.0.symbols.gmt")
    assert (len(sets.names), sets.sizes.max()) == (50, 200)
