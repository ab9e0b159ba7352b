from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.error_rates import small_groups, unequal_depth
from genemine_core import gene_table
from genemine_core.analysis import Analysis
from genemine_core.errors import InputError
from genemine_core.preparing import Design, prepare
from genemine_core.runner import Runner
from genemine_core.selection.gene_list import select
from genemine_core.selection.genes import mine_genes
from genemine_core.settings import GeneSettings, Settings, Threshold
from genemine_core.study import Study
from tests.simulation import shifted_study

QUICK = Settings(genes=GeneSettings(permutations=60, repeats=1))


def listed(study):
    result = mine_genes(prepare(study), Design.of(study), QUICK, Runner(1), list_only=True)
    return select(result, Threshold()).rows


@pytest.fixture(scope="module")
def analysis():
    return Analysis(shifted_study(samples=60, classes=3), QUICK)


def test_the_result_is_the_same_on_any_threads_and_in_any_order():
    study = shifted_study(genes=1100, shift=1.2)
    study = replace(study, values=study.values.round(1))
    rng = np.random.default_rng(0)
    rows, columns = rng.permutation(1100), rng.permutation(40)
    frame = pd.DataFrame(study.values, study.gene_ids, study.samples).iloc[rows, columns]
    tables = []
    for variant, threads in ((study, 1), (study, 3), (Study.from_arrays(frame, np.array(study.classes)[columns]), 2)):
        analysis = Analysis(variant, QUICK)
        analysis.genes(Runner(threads))
        tables.append(gene_table(analysis).drop(columns="row"))
    pd.testing.assert_frame_equal(tables[0], tables[1], check_exact=True)
    pd.testing.assert_frame_equal(tables[0], tables[2], check_exact=True)


def test_it_finds_shifts_subgroups_and_genes_that_go_both_ways():
    rng, case = np.random.default_rng(0), np.arange(100) % 2 == 1
    values = rng.normal(8, 1, (400, 100))
    values[:10] += 1.2 * case
    values[10:20] += 2.5 * case * rng.choice([-1, 1], (10, 100))
    values[20:30] += 3.5 * (case & (rng.random((10, 100)) < 0.35))
    rows = listed(Study.from_arrays(values, case))
    assert (np.bincount(rows // 10, minlength=3)[:3] >= 8).all()
    assert np.sum(rows >= 30) <= 4


def null_study(kind, seed):
    rng, classes = np.random.default_rng(seed), np.arange(36) // 18
    values = rng.normal(8, 1, (150, 36))
    if kind == "repeated":
        return Study.from_arrays(
            values + 2 * rng.normal(size=(150, 12)).repeat(3, 1), classes, subjects=np.arange(36) // 3
        )
    if kind == "batch":
        batches = classes ^ (np.arange(36) % 4 == 0)
        return Study.from_arrays(values + rng.normal(0, 2, (150, 1)) * batches, classes, batches=batches)
    if kind == "uneven replicates":
        subjects = np.r_[np.arange(30) // 3, 10:16]
        return Study.from_arrays(values, subjects >= 10, subjects=subjects)
    if kind in ("depth", "cpm"):
        study = unequal_depth(10, seed)[0]
        counts = study.values[:400, :30]
        return Study.from_arrays(counts if kind == "depth" else 1e6 * counts / counts.sum(axis=0), study.classes[:30])
    return Study.from_arrays(values + rng.normal(size=(15, 36)).repeat(10, 0), classes)


@pytest.mark.parametrize("kind", ["correlated", "repeated", "uneven replicates", "batch", "depth", "cpm"])
def test_null_studies_seldom_list_a_gene(kind):
    # At a true rate of 5%, more than 7 of 50 happens three times in a thousand.
    assert sum(len(listed(null_study(kind, seed))) > 0 for seed in range(50)) <= 7


@pytest.mark.parametrize(("kind", "role"), [("repeated", "subject_column"), ("batch", "batch_column")])
def test_those_nulls_would_fool_an_analysis_without_the_design(kind, role):
    assert len(listed(replace(null_study(kind, 0), **{role: None}))) > 5


def test_the_false_share_holds_where_genes_are_found():
    runs = [listed(shifted_study(seed, true=30, shift=1.3)) for seed in range(30)]
    shares = np.array([np.mean(rows >= 30) for rows in runs])
    assert shares.mean() <= 0.05 + 2 * shares.std() / 30**0.5
    assert np.mean([np.sum(rows < 30) for rows in runs]) >= 22


def test_pairing_reveals_what_differences_between_patients_hide():
    study = shifted_study(samples=30, shift=2.0, subjects=np.arange(30) // 2)
    study = replace(study, values=study.values + np.random.default_rng(1).normal(0, 4, (200, 15)).repeat(2, 1).round(2))
    settings = replace(QUICK, preparation=replace(QUICK.preparation, scale="log"))
    assert np.sum(Analysis(study, settings).select().rows < 10) >= 8
    assert len(Analysis(replace(study, subject_column=None), settings).select().rows) <= 2


def test_three_against_three_falls_back_on_the_moderated_test():
    study, truth = small_groups(3, 0)
    genes = Analysis(study, QUICK).select()
    assert genes.parametric
    assert genes.result.groupings == 10
    assert np.isin(truth, genes.rows).mean() > 0.9
    assert np.isin(genes.rows, truth).mean() > 0.9


def test_each_rule_and_filter(analysis):
    def rows(**threshold):
        return analysis.select(Threshold(**threshold)).rows.tolist()

    assert set(rows()) >= set(range(10))
    assert set(rows(rule="fwer")) <= set(rows()) <= set(rows(level=0.2))
    assert rows(rule="top", top=4) == rows()[:4]
    assert set(rows(up_in="C", direction="up", min_fold_change=2.5)) == set(range(10))
    assert not rows(min_fold_change=16)
    assert not rows(min_expression=12)
    assert set(rows(method="information")) >= set(range(10))
    by_beta = analysis.select(Threshold(rule="beta", level=0.05))
    assert by_beta.by_chance >= 0.05 * 200
    assert analysis.genes().forest.relevance[by_beta.positions].min() >= by_beta.relevance_cut
    assert analysis.select(Threshold(level=0.01)).too_few_permutations
    with pytest.raises(InputError, match="no class 'Z'"):
        rows(up_in="Z")


def test_one_class_against_another(analysis):
    assert set(Analysis(analysis.study.comparing("C", "A"), QUICK).select().rows) >= set(range(10))
    assert len(Analysis(analysis.study.comparing("B", "A"), QUICK).select().rows) <= 1


def test_a_threshold_or_a_classifier_regrows_no_tree(analysis):
    other = replace(QUICK, threshold=Threshold(rule="top"), accuracy=replace(QUICK.accuracy, neighbours=7))
    assert analysis.genes() is analysis.with_settings(other).genes()
    assert not analysis.with_settings(replace(QUICK, seed=1)).has("genes")


@pytest.mark.parametrize(("name", "fewest"), [("colon", 20), ("leukemia", 100)])
def test_real_studies_give_a_steady_list(real_study, name, fewest):
    one, other = (Analysis(real_study(name), Settings(seed=seed)).select().rows for seed in (0, 1))
    assert len(one) >= fewest
    assert len(set(one[:20]) & set(other[:20])) >= 16
