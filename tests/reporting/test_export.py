"""The files of a whole analysis, whose genes, samples and classes bear awkward names."""

import csv
import io
import json
import re
from html import escape, unescape

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from genemine_core.analysis import Analysis
from genemine_core.reporting.comparison import compare_lists, runs_table
from genemine_core.reporting.enrichment import ncbi_link
from genemine_core.reporting.export import Export
from genemine_core.reporting.writing import as_bytes
from genemine_core.settings import Threshold
from scripts.make_project_fixture import AWKWARD, awkward_study, full_analysis


@pytest.fixture(scope="module")
def export():
    return Export(full_analysis())


@pytest.fixture(scope="module")
def files(export):
    return {name: as_bytes(content) for name, content in export.files().items()}


def frame(file):
    return pd.read_csv(io.BytesIO(file))


def texts(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)
    elif isinstance(value, str):
        yield value


def test_file_names_stay_inside_the_folder(files):
    assert [name for name in files if not re.fullmatch(r"(figures/)?\w[\w-]*\.[a-z]+", name)] == []
    assert {"genes.csv", "pairs.csv", "accuracy.csv", "signature.json", "report.html", "tables.xlsx"} <= set(files)


def test_no_table_or_figure_takes_the_name_of_another(export):
    assert len(export.tables) == 1 + sum(len(section.tables) for section in export.sections)
    assert len(export.figures) == sum(len(section.built_figures) for section in export.sections)


def test_no_csv_cell_is_a_formula_and_negative_numbers_stay_numbers(files):
    cells = {
        cell
        for name, content in files.items()
        if name.endswith(".csv")
        for row in csv.reader(io.StringIO(content.decode()))
        for cell in row
    }
    assert {"'=1+1", *AWKWARD[1:]} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
    assert not [cell for cell in cells if re.fullmatch(r"'-[\d.e-]+", cell)]
    assert frame(files["joint_relevance.csv"])["correlation"].min() < 0


def test_the_workbook_holds_every_table_with_exact_names(export, files):
    book = openpyxl.load_workbook(io.BytesIO(files["tables.xlsx"]))
    assert book.sheetnames == [name[:31] for name in export.tables]
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= set("snb")
    assert {*AWKWARD, "MARCH1"} <= {cell.value for cell in book["genes"]["A"]}
    assert {row[1] for row in book["sample_sheet"].values} >= set(AWKWARD)
    correlations = [row[3] for row in book["joint_relevance"].values][1:]
    assert correlations == pytest.approx(frame(files["joint_relevance.csv"])["correlation"].tolist())


def test_no_figure_hands_plotly_a_name_as_markup(export):
    drawn = {}
    for name, figure in export.figures.items():
        spec = json.loads(figure.json)
        drawn[name] = " ".join(texts([spec["data"], spec["layout"]]))
    assert [name for name, text in drawn.items() if "<b>x</b>" in text] == []
    assert all(name in unescape(drawn["joint_relevance_heatmap"] + drawn["pair_1"]) for name in AWKWARD)


def test_the_report_shows_names_as_text(files):
    body = files["report.html"].decode().partition("</main>")[0]
    assert "<b>x</b>" not in body
    assert all(f"<td>{escape(name)}</td>" in body for name in AWKWARD)


def test_the_methods_say_what_was_done(files):
    methods = files["methods.txt"].decode()
    for fact in ("1 sample was left out (<b>x</b>): 'S7'", "1 missing value", "column 'batch'", "random seed 7"):
        assert fact in methods
    assert "Ashburner" in methods


def test_the_export_follows_the_threshold():
    genes = Export(full_analysis().with_threshold(Threshold(rule="top", top=3))).tables["genes"].frame
    assert genes["selected"].tolist() == [True] * 3 + [False] * (len(genes) - 3)


def test_an_export_starts_no_stage():
    analysis = Analysis(awkward_study())
    assert "genes.csv" not in Export(analysis).files()
    assert not analysis.results


def test_networkx_reads_the_pairs(files):
    graph = nx.read_graphml(io.BytesIO(files["pairs.graphml"]))
    edges = {frozenset(graph.nodes[end]["name"] for end in ends): facts for *ends, facts in graph.edges(data=True)}
    pairs = frame(files["pairs.csv"])
    assert len(edges) == len(pairs)
    assert edges[frozenset(AWKWARD[:2])]["kind"] == "partner"
    assert sorted(facts["q_value"] for facts in edges.values()) == pytest.approx(pairs["q_value"].tolist())


def test_the_network_matches_a_count_over_the_trees(export, files):
    analysis, graph = export.analysis, nx.read_graphml(io.BytesIO(files["joint_relevance.graphml"]))
    forest, values = analysis.genes().forest, analysis.prepared.values
    rows = {node: int(node.removeprefix("row")) - 1 for node in graph}
    trees = {node: set(forest.member_trees[forest.member_rows == row]) for node, row in rows.items()}
    assert set(map(frozenset, graph.edges)) == {
        frozenset((a, b)) for a in graph for b in graph if a != b and trees[a] & trees[b]
    }
    for a, b, facts in graph.edges(data=True):
        assert facts["joint_relevance"] == pytest.approx(len(trees[a] & trees[b]) / forest.tree_count)
        assert facts["expected_joint_relevance"] == pytest.approx(len(trees[a]) * len(trees[b]) / forest.tree_count**2)
        both = values[analysis.prepared.positions(np.array([rows[a], rows[b]]))]
        assert facts["correlation"] == pytest.approx(np.corrcoef(both)[0, 1])
        assert isinstance(facts["beyond_frequencies"], bool)
    assert {rows[node] for node, on in graph.nodes(data="selected") if on} == set(analysis.select().rows) & set(
        rows.values()
    )


def test_the_heatmap_has_joint_relevance_below_the_diagonal_and_correlation_above(export):
    below, above = (trace["z"] for trace in export.figures["joint_relevance_heatmap"].traces)
    lower = np.tri(len(below), k=-1, dtype=bool)
    assert (np.isfinite(below) == lower).all() and (np.isfinite(above) == lower.T).all()
    assert np.nanmin(below) >= 0 > np.nanmin(above)


def test_two_runs_are_compared_by_their_settings_and_lists():
    short, long = (full_analysis().with_threshold(Threshold(rule="top", top=top)) for top in (2, 5))
    runs = runs_table({1: short, 2: long})
    assert runs["genes listed"].tolist() == runs["threshold.top"].tolist() == [2, 5]
    assert "seed" not in runs
    assert compare_lists(short, long, ("a", "b"))["listed in"].tolist() == ["both"] * 2 + ["b"] * 3


@pytest.mark.parametrize(
    ("gene", "symbol", "term"),
    [
        ("ENSG00000141510.18", "TP53", "ENSG00000141510"),
        ("1007_s_at", "DDR1 /// MIR4640", "DDR1%5Bsym%5D"),
        ("M27891_at", "", "M27891"),
        ("../x&y", "", "..%2Fx%26y"),
    ],
)
def test_genes_link_to_ncbi(gene, symbol, term):
    assert ncbi_link(gene, symbol) == f"https://www.ncbi.nlm.nih.gov/gene/?term={term}"
