"""Files as their authors saved them, against the readings in the shared expected.tsv tables."""

import csv

import numpy as np
import pytest

from benchmarks.common import SHARED
from genemine_core.reading import read_study
from genemine_core.reading.suggestions import suggestions


def expected_rows():
    tables = [path for folder in ("files", "inputs") if (path := SHARED / folder / "expected.tsv").is_file()]
    return [
        pytest.param(table.parent, row, id=row["matrix"])
        for table in tables
        for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t")
    ] or [pytest.param(None, None, id="absent")]


@pytest.mark.parametrize(("folder", "row"), expected_rows())
def test_each_expected_reading(shared, inspect, folder, row):
    facts = inspect(folder / row["matrix"], *(["--labels", folder / row["labels"]] if row["labels"] else []))
    if row.get("error_names"):
        assert row["error_names"] in facts
        assert facts.count("\n") == 1
        return
    assert [facts[key] for key in ("genes", "samples", "missing")] == [
        int(row[k]) for k in ("genes", "samples", "missing")
    ]
    assert facts["value_sum"] == pytest.approx(float(row["value_sum"]), rel=2e-6)
    assert "/".join(map(str, sorted(facts["classes"].values(), reverse=True))) == row["class_sizes"]
    if row.get("class_column"):
        assert facts["class_column"] == row["class_column"]
    if row.get("first_sample_class"):
        assert facts["labels"][facts["sample_names"][0]] == row["first_sample_class"]
    if row.get("has_gene"):
        assert row["has_gene"] in facts["gene_ids"]


@pytest.mark.parametrize(
    "names", [["arff/Colon.arff"], ["alon/Colon_samples_in_rows.csv"], ["alon/I2000_copy.txt", "alon/labels_pm1.txt"]]
)
def test_colon_is_the_same_in_each_layout(shared, real_study, names):
    def in_order(values):
        return values[np.lexsort(values.round(2).T)]

    colon, other = real_study("colon"), read_study([shared / "files" / name for name in names])
    np.testing.assert_allclose(in_order(other.values), in_order(colon.values), rtol=1e-6)
    assert len(set(zip(colon.classes, other.classes, strict=True))) == len(other.class_sizes) == 2


def test_golubs_two_tables_join_into_the_whole_study(shared, real_study):
    joined, whole = read_study(shared / "files" / "golub_kaggle"), real_study("leukemia")
    assert joined.summary() == whole.summary() == "72 samples, 7,129 genes; ALL 47, AML 25"
    by_class = [sorted(zip(study.classes, study.values.sum(axis=0), strict=True)) for study in (joined, whole)]
    assert by_class[0] == by_class[1]


def test_golubs_numbered_patients_are_a_header_without_labels_too(shared):
    study = read_study(shared / "files" / "golub_kaggle" / "data_set_ALL_AML_train.csv")
    assert study.values.shape == (7129, 38)
    assert set(study.samples) == {str(number) for number in range(1, 39)}


def test_gpl97_names_the_probes_of_gds507(shared):
    study = read_study([shared / "files" / "geo" / name for name in ("GPL97.annot.gz", "GDS507.soft.gz")])
    assert study.symbols[study.gene_ids.index("200000_s_at")] == "PRPF8"
    assert "ids got a gene symbol from 'GPL97.annot.gz'" in study.notes[-1]


def test_a_chip_file_names_probes(shared):
    chip = shared / "files" / "gsea" / "Human_AFFY_HG_U95_MSigDB_7_0_final.chip"
    study = read_study(shared / "files" / "tsv" / "exprsData.txt", annotation=chip)
    rows = [line.split("\t") for line in chip.read_text().splitlines()]
    known = {(row[0], row[1]) for row in rows}
    named = [
        (gene, symbol.split(" /// ")[0]) for gene, symbol in zip(study.gene_ids, study.symbols, strict=True) if symbol
    ]
    assert len(named) > 200
    assert known.issuperset(named)


def test_the_pairs_of_gse14520_are_offered(shared):
    (offer,) = suggestions(read_study(shared / "files" / "geo" / "GSE14520-GPL571_series_matrix.txt.gz"))
    assert offer.role == "subject"
    assert sum(offer.cells.count(subject) == 2 for subject in set(offer.cells)) >= 19


@pytest.mark.parametrize("name", ["ReadsPerGene.out.tab", "htseq_yeast_counts.tsv"])
def test_a_counters_file_is_one_sample(shared, name):
    path = shared / "files" / "rnaseq" / name
    rows = [line.split("\t") for line in path.read_text().splitlines() if not line.startswith(("N_", "__"))]
    study = read_study(path)
    assert study.gene_ids == tuple(row[0] for row in rows)
    assert study.values.T.tolist() in [[[int(row[at]) for row in rows]] for at in range(1, len(rows[0]))]


def test_a_series_without_values_asks_for_the_counts(shared, inspect):
    assert "count table" in inspect(shared / "files" / "geo" / "GSE52778_series_matrix.txt")
