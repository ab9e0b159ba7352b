from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import precision_score, recall_score

from benchmarks.replication import TABLE_2_ROWS, colon_agreement, relevance_of
from genemine_core.analysis import Analysis
from genemine_core.selection.joint_relevance import correlations, joint_relevance
from genemine_core.selection.resampling import training_weights
from genemine_core.selection.tree_scores import confusions, score_trees
from genemine_core.settings import Settings
from genemine_core.study import Study
from tests.simulation import shifted_study


def li(study, **changes):
    settings = Settings.preset("li2004", permutations=3)
    return Analysis(study, replace(settings, genes=replace(settings.genes, **changes)))


def test_the_papers_perfect_tree_and_its_opposite():
    scores = score_trees(np.array([[[8, 0], [0, 5]], [[0, 8], [5, 0]], [[8, 0], [5, 0]]]))
    assert scores.chi_square.round(3).tolist() == [9.118, 9.118, 0]
    assert scores.merit.round(3).tolist() == [9.118, 0, 0]


@pytest.mark.parametrize("class_count", [2, 4])
def test_tree_scores_match_scipy_and_scikit_learn(class_count):
    rng = np.random.default_rng(0)
    truth, called = rng.integers(class_count, size=60), rng.integers(class_count, size=(5, 60))
    tables = confusions(truth, called, np.ones((5, 60), bool), class_count)
    scores, average = score_trees(tables), "binary" if class_count == 2 else "macro"
    for tree, table in enumerate(tables):
        assert scores.chi_square[tree] == pytest.approx(chi2_contingency(table).statistic)
        assert scores.accuracy[tree] == pytest.approx(np.mean(truth == called[tree]))
        assert scores.precision[tree] == pytest.approx(precision_score(truth, called[tree], average=average))
        assert scores.recall[tree] == pytest.approx(recall_score(truth, called[tree], average=average))


@pytest.mark.parametrize("class_count", [2, 4])
def test_crossed_folds_test_each_sample_equally_often(class_count):
    classes = np.arange(47) % class_count
    weights = training_weights("crossed", classes, np.arange(47), 5, 2, np.random.default_rng(0))
    assert len({row.tobytes() for row in weights}) == 50
    assert ((weights == 0).sum(axis=0) == 10).all()
    assert all(set(classes[row == 0]) == set(range(class_count)) for row in weights)


@pytest.mark.parametrize("scheme", ["crossed", "kfold", "bagging", "holdout"])
def test_a_subject_stays_on_one_side(scheme):
    subjects = np.r_[np.arange(20) // 2, 10 + np.arange(30) // 3]
    classes = np.r_[np.arange(20) % 2, np.arange(30) // 15]
    weights = training_weights(scheme, classes, subjects, 4, 3, np.random.default_rng(0))
    assert all(np.ptp(weights[:, subjects == who], axis=1).max() == 0 for who in range(20))
    assert (weights == 0).any(axis=1).all()
    assert (weights.max() > 1) == (scheme == "bagging")


@pytest.mark.parametrize("weights", ["equal", "chi2"])
@pytest.mark.parametrize("scheme", ["crossed", "kfold", "bagging", "holdout"])
def test_relevance_is_the_weighted_share_of_trees(scheme, weights):
    analysis = li(shifted_study(shift=1.5), scheme=scheme, weights=weights, repeats=3)
    result = analysis.genes()
    forest = result.forest
    held = np.zeros((200, forest.tree_count))
    held[forest.member_rows, forest.member_trees] = 1
    tree_weights = forest.scores.merit if weights == "chi2" else np.ones(forest.tree_count)
    np.testing.assert_allclose(forest.relevance, (held @ tree_weights / tree_weights.sum())[result.rows], atol=1e-6)
    np.testing.assert_allclose(joint_relevance(forest, np.arange(9)), held[:9] @ held[:9].T / forest.tree_count)
    assert analysis.select().ranked_rows[0] < 10
    assert forest.null_counts.sum() == 3 * 200
    best = forest.best_trees[0]
    assert forest.scores.merit[best.number] == pytest.approx(forest.scores.merit.max())


def test_ties_are_shared_fairly_or_go_to_the_first_row():
    study = shifted_study(true=1, shift=20)
    study = Study.from_arrays(np.vstack([study.values[[0, 0, 0]], study.values]), study.classes)
    assert relevance_of(li(study), np.arange(4)).tolist() == [1, 0, 0, 0]
    assert relevance_of(li(study, ties="fair"), np.arange(4)) == pytest.approx(0.25, abs=0.07)


def test_folds_shrink_to_the_smallest_class():
    forest = li(shifted_study(samples=7)).genes().forest
    assert (forest.folds, forest.tree_count) == (3, 180)


def test_the_preset_replicates_the_colon_tables(real_study):
    colon = real_study("colon")
    analysis = Analysis(colon, Settings.preset("li2004"))
    agreement = colon_agreement(analysis)
    assert agreement.in_top_30 >= 17
    assert agreement.correlation >= 0.95
    assert 0.025 <= agreement.threshold <= 0.045
    assert correlations(analysis.prepared, TABLE_2_ROWS[:3])[0].round(3).tolist() == [1, -0.277, 0.299]
    assert relevance_of(li(colon, ties="fair"), np.array([0, 1, 2])).max() <= 0.02


def test_the_preset_analyses_the_papers_leukemia_probes(real_study):
    assert len(Analysis(real_study("leukemia"), Settings.preset("li2004")).prepared.rows) == 7070
