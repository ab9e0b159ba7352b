"""From files as their authors saved them to a gene list, with nothing edited by hand."""

import io
import re

import pandas as pd
import pytest

from tests.reading.tables import LABELS, matrix, text


@pytest.fixture
def files(shared):
    return shared / "files"


def listed_genes(dashboard):
    dashboard.go("Run")
    dashboard.click("Find genes")
    dashboard.go("Genes")
    genes = pd.read_csv(io.BytesIO(dashboard.download_table("genes")), dtype={"gene": str}, low_memory=False)
    listed = genes[genes["selected"]]
    assert f"{len(listed):,} genes" in dashboard.text()
    return listed


def group_by_name(dashboard, words):
    dashboard.click("Edit labels")
    dashboard.page.get_by_label("A word for each group").fill(words)
    dashboard.click("Group")


def test_gse14520_is_paired_and_has_two_stray_samples(dashboard, files):
    dashboard.upload(files / "geo" / "GSE14520-GPL571_series_matrix.txt.gz")
    assert "Too small to analyse" in dashboard.text()
    dashboard.click("Exclude")
    assert "paired: 19 subjects" in dashboard.text()
    dashboard.click("Match by subject")
    assert "41 samples, 22,268 genes; Liver Tumor Tissue 22, Liver Non-Tumor Tissue 19" in dashboard.text()
    assert "209220_at" in set(listed_genes(dashboard)["gene"])  # GPC3, a marker of liver cancer.


def test_gds507_gets_the_symbols_of_gpl97(dashboard, files):
    dashboard.upload(files / "geo" / "GDS507.soft.gz")
    dashboard.upload(files / "geo" / "GPL97.annot.gz")
    assert re.search(r"of 22,645 ids got a gene symbol from .GPL97", dashboard.text())
    assert "EGLN3" in set(listed_genes(dashboard)["symbol"])  # A target of HIF, which is high in renal cancer.


def test_golubs_tables_join_and_take_their_labels(dashboard, files):
    folder = files / "golub_kaggle"
    dashboard.upload(folder / "data_set_ALL_AML_train.csv", folder / "actual.csv")
    assert "38 samples, 7,129 genes; ALL 27, AML 11" in dashboard.text()
    dashboard.upload(folder / "data_set_ALL_AML_independent.csv")
    dashboard.click("Join them into one study")
    assert "72 samples, 7,129 genes; ALL 47, AML 25" in dashboard.text()
    assert {"X95735_at", "M27891_at"} <= set(listed_genes(dashboard)["gene"])  # Zyxin and cystatin C.


def test_gse42872_is_grouped_in_the_editor(dashboard, files):
    dashboard.upload(files / "geo" / "GSE42872_series_matrix.txt.gz")
    group_by_name(dashboard, "Control, Vemurafenib")
    assert "6 samples, 33,297 genes; Control 3, Vemurafenib 3" in dashboard.text()
    assert len(listed_genes(dashboard)) > 100


def test_srp029880_is_read_as_counts(dashboard, files):
    dashboard.upload(*(files / "r_write_table").iterdir())
    assert "10 samples, 19,719 genes; CTRL 5, CASE 5" in dashboard.text()
    assert "taken as counts" in dashboard.text()
    assert len(listed_genes(dashboard)) > 100


def test_labels_may_come_first_and_bad_files_lose_nothing(dashboard, tmp_path):
    contents = {
        "labels": LABELS,
        "values": matrix(),
        "cut": [*matrix(), ["CD8", 1.5]],
        "other": [["sample", "class"], "xa", "yb"],
    }
    for name, rows in contents.items():
        (tmp_path / f"{name}.tsv").write_text(text(rows))
    dashboard.upload(tmp_path / "labels.tsv")
    dashboard.upload(tmp_path / "values.tsv")
    for name, problem in (("cut", "Line 14"), ("other", "do not match")):
        dashboard.upload(tmp_path / f"{name}.tsv")
        assert problem in dashboard.text()
        assert "6 samples, 12 genes; control 3, tumour 3" in dashboard.text()
    group_by_name(dashboard, "1, 2, 3")
    assert "1 2, 2 2, 3 2" in dashboard.text()
    assert "A sample joins the group" in dashboard.text()
    dashboard.click("Undo")
    assert "control 3, tumour 3" in dashboard.text()


def test_a_sample_excluded_on_quality_is_recorded(dashboard):
    dashboard.click("Simulated subtypes")
    dashboard.go("Quality")
    dashboard.choose("Colour by", "batch")
    assert "by batch" in dashboard.figure("pca").inner_text()
    page = dashboard.page
    samples = page.get_by_test_id("stMultiSelect")
    samples.scroll_into_view_if_needed()
    dashboard.wait()
    samples.get_by_role("combobox").press_sequentially("S07")
    dashboard.wait()  # The list moves while it is filtered.
    page.get_by_role("option", name="S07").click(timeout=30_000)
    samples.get_by_text("S07").first.wait_for(timeout=10_000)
    page.keyboard.press("Escape")
    page.get_by_label("Why (goes into the report)").fill("degraded *RNA*")
    dashboard.click("Exclude")
    assert "79 samples" in dashboard.text()
    dashboard.go("Data")
    assert "'S07' (degraded *RNA*)" in dashboard.text()
