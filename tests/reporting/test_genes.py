import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster import hierarchy

from genemine_core import Analysis, GeneSettings, Settings, Threshold
from genemine_core.reporting.genes import figures, tables, words
from genemine_core.reporting.sections.genes import section
from genemine_core.selection.clustering import cluster
from genemine_core.validation.matching import pasted_names
from tests.simulation import shifted_study

QUICK = Settings(genes=GeneSettings(permutations=60, repeats=1))


@pytest.fixture(scope="module")
def analysis():
    study = shifted_study(genes=1500, shift=3)
    values = study.values.copy()
    values[20], values[9] = 5, 16 - values[9]
    symbols = ("TP53", "HLA A", "TP53BP1", *[""] * 1497)
    return Analysis(replace(study, values=values, symbols=symbols), QUICK)


def test_pasted_genes_are_told_where_they_stand(analysis):
    names = pasted_names(analysis.study, ' tp53, "G10";G21 G900\nHLA A\n\nnonsense\ttp53')
    assert names == ("tp53", "G10", "G21", "G900", "HLA A", "nonsense")
    frame = tables.standings_table(analysis, analysis.select(Threshold(direction="up")), names).frame
    assert dict(zip(frame["gene"], frame["standing"], strict=True)) == {
        "G1": "on the list",
        "G2": "on the list",
        "G10": "passes the threshold, but not your filter on direction",
        "G900": "below the threshold",
        "G21": "set aside: the same value in all samples",
        "nonsense": "not in the study",
    }


def test_search_puts_the_exact_name_first(analysis):
    genes = analysis.select()
    assert genes.result.rows[tables.search(analysis.study, genes, " tp53 ")].tolist() == [0, 2]


def test_the_table_gives_fold_change_and_direction(analysis):
    frame = tables.gene_table(analysis.study, analysis.select()).frame.set_index("gene")
    values = analysis.study.values[9]
    assert frame.loc["G10", "log2_fold_change"] == pytest.approx(values[1::2].mean() - values[::2].mean())
    assert frame.loc["G10", ["direction", "up_in", "stability"]].tolist() == ["down", "A", 1]
    assert frame.loc["G1", "found_by"].startswith("means")


def test_the_volcano_thins_its_points_but_not_its_table(analysis):
    figure = figures.volcano(analysis.study, analysis.select())
    assert sum(len(trace["x"]) for trace in figure.traces) < len(figure.table.frame) == 1499
    assert "G10" in figure.traces[1]["text"]


def test_the_clustering_matches_scipy(analysis):
    clustered = cluster(analysis.prepared, analysis.design, np.arange(10))
    reference = hierarchy.dendrogram(hierarchy.linkage(clustered.z_scores, "ward"), no_plot=True)
    assert clustered.genes.order.tolist() == reference["leaves"]
    joins = clustered.genes.along.reshape(-1, 5)[:, :4] * 10 + 5
    assert sorted(joins.tolist()) == sorted(reference["icoord"])


def test_no_gene_is_said_plainly():
    twins = np.random.default_rng(0).normal(8, 1, (200, 20)).repeat(2, axis=1)
    analysis = Analysis(replace(shifted_study(), values=twins), QUICK)
    assert words.list_summary(analysis.select()).startswith("No gene differs significantly")
    assert len(section(analysis).tables[0].frame) == 200


@pytest.mark.parametrize("samples", [4, 30])
@pytest.mark.parametrize("genes", [1, 2, 60])
@pytest.mark.parametrize("preset", [None, "li2004", "guo2006"])
def test_each_figure_and_table_is_built_at_any_size(samples, genes, preset):
    settings = Settings.preset(preset, permutations=2) if preset else QUICK
    built = section(Analysis(shifted_study(samples=samples, genes=genes, shift=6), settings))
    assert all(json.loads(figure.json)["data"] and figure.table.csv for figure in built.built_figures)
    assert len(built.tables[0].frame) == genes


@pytest.mark.parametrize("fault", ["duplicated sample", "missing in one class only", "more zeros", None])
def test_faults_of_the_study_stand_beside_the_list(fault):
    study = shifted_study(samples=20, true=0)
    values = study.values.copy()
    if fault == "duplicated sample":
        values[:, 2] = values[:, 0]
    elif fault == "missing in one class only":
        values[:5, ::2] = np.nan
    elif fault == "more zeros":
        values = np.where(values < 6.5 + np.arange(20) % 2, 0, 2**values)
    analysis = Analysis(replace(study, values=values), QUICK)
    assert [fault in caution for caution in words.cautions(analysis, analysis.select())] == [True] * bool(fault)
