import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.accuracy_studies import simulate
from genemine_core.analysis import Analysis
from genemine_core.errors import Cancelled, InputError
from genemine_core.runner import Runner
from genemine_core.settings import AccuracySettings, PreparationSettings, Settings, Threshold
from genemine_core.study import Study
from genemine_core.validation import accuracy, names
from genemine_core.validation.accuracy import nested_accuracy, optimistic_accuracy
from genemine_core.validation.headline import measure_headline
from genemine_core.validation.matching import pasted_names

THREE_FOLDS = Settings(accuracy=AccuracySettings(folds=3, repeats=1))


@pytest.fixture(scope="module")
def study():
    return simulate(3, [18, 12], markers=20, effect=1.5, genes=240)[0]


@pytest.fixture(scope="module")
def nested(study):
    return nested_accuracy(study, THREE_FOLDS, Runner(threads=1))


def all_scores(result):
    """Panel sizes, then gene sets by classifier, × tests × classes."""
    return np.concatenate([result.headline.scores, *(tested.scores for tested in result.gene_sets.values())])


def with_gaps(values, rng):
    return np.where(rng.random(values.shape) < 0.05, np.nan, values)


KINDS = {
    "log values with gaps": (with_gaps, "auto"),
    "intensities with negatives": (lambda values, rng: np.exp2(values) - 60, "quantile"),
    "counts": (lambda values, rng: rng.poisson(np.exp2(values - 4)).astype(float), "auto"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_changing_a_test_sample_changes_nothing_learned_in_its_fold(study, kind, rng):
    make, normalisation = KINDS[kind]
    settings = replace(THREE_FOLDS, preparation=PreparationSettings(normalisation=normalisation))
    study = replace(study, values=make(study.values, rng))
    before = nested_accuracy(study, settings)
    folds, values = before.folds, study.values.copy()
    column = study.used_columns[folds.tested[0]]
    values[:, column] = 7 * rng.permutation(values[:, column])
    after = nested_accuracy(replace(study, values=values), settings)

    np.testing.assert_array_equal(after.folds.training, folds.training)
    np.testing.assert_array_equal(after.headline.rankings[0], before.headline.rankings[0])
    np.testing.assert_equal(after.chosen[0], before.chosen[0])
    fellows = (folds.fold_of == 0) & (folds.tested != folds.tested[0])
    np.testing.assert_array_equal(all_scores(after)[:, fellows], all_scores(before)[:, fellows])
    # The change is a real one: it shows in the sample's own scores, and in the folds that train on it.
    assert (all_scores(after)[:, 0] != all_scores(before)[:, 0]).any()
    assert not np.array_equal(after.headline.rankings[1], before.headline.rankings[1])


def test_threads_and_the_order_of_the_file_do_not_matter(study, nested, rng):
    rows, columns = rng.permutation(240), rng.permutation(30)
    shuffled = Study.from_arrays(
        study.values[np.ix_(rows, columns)],
        np.array(study.classes)[columns],
        genes=np.array(study.gene_ids)[rows],
        samples=np.array(study.samples)[columns],
    )
    again = nested_accuracy(shuffled, THREE_FOLDS, Runner(threads=3))
    pd.testing.assert_frame_equal(again.table(), nested.table())
    np.testing.assert_array_equal(all_scores(again), all_scores(nested))


def test_a_cluster_gives_the_same_table(study, nested):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "processes": False}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        remote = nested_accuracy(study, THREE_FOLDS, Runner(scheduler=cluster.scheduler_address))
    np.testing.assert_array_equal(all_scores(remote), all_scores(nested))


def test_the_table_has_every_cell_a_baseline_and_one_headline(study, nested):
    table = nested.table().set_index(["gene_set", "classifier"])
    assert len(table) == 8 * 9 + 2
    assert list(table.index[table["headline"]]) == [names.HEADLINE]
    assert table.loc[names.HEADLINE, "balanced_accuracy"] == measure_headline(study, THREE_FOLDS).balanced_accuracy
    assert table.loc[names.BASELINE, ["accuracy", "balanced_accuracy", "auc"]].tolist() == [0.6, 0.5, 0.5]
    assert table.loc[names.GENE_LIST, "balanced_accuracy"].mean() > 0.8
    np.testing.assert_array_equal(nested.gene_sets[names.RANDOM].sizes, nested.gene_sets[names.GENE_LIST].sizes)


def test_noise_gets_a_headline_at_chance_and_a_high_optimistic_figure():
    studies = [simulate(seed, [15, 15], markers=0, effect=0, shared=0, genes=500)[0] for seed in range(60)]
    headlines = [measure_headline(study, THREE_FOLDS) for study in studies]
    assert np.mean([headline.balanced_accuracy for headline in headlines]) == pytest.approx(0.5, abs=0.04)
    assert np.mean([headline.beats_chance for headline in headlines]) <= 0.05
    optimistic = optimistic_accuracy(studies[0], THREE_FOLDS)
    assert optimistic.headline.balanced_accuracy > 0.85
    assert not optimistic.table()["headline"].any()
    assert not optimistic.gene_sets[names.GENE_LIST].sizes.any()


def test_own_genes_are_one_more_row_and_grow_no_tree_again(study, nested, monkeypatch):
    monkeypatch.setattr(accuracy, "sets_in_fold", None)
    own = replace(THREE_FOLDS, accuracy=replace(THREE_FOLDS.accuracy, own_genes=("g1", "G2", "nowhere")))
    result = Analysis(study, THREE_FOLDS, {"accuracy": nested}).with_settings(own).accuracy()
    assert list(result.gene_sets.pop(names.OWN_GENES).sizes) == [2, 2, 2]
    np.testing.assert_array_equal(all_scores(result), all_scores(nested))


def test_the_threshold_is_recorded_and_leaves_the_headline_alone(study, nested):
    top = Threshold(rule="top", top=4)
    result = nested_accuracy(study, replace(THREE_FOLDS, threshold=top), earlier=[nested])
    assert result.threshold == top
    assert list(result.gene_sets[names.GENE_LIST].sizes) == [4, 4, 4]
    np.testing.assert_array_equal(result.headline.scores, nested.headline.scores)


@pytest.mark.parametrize(
    ("choice", "message"), [({"own_genes": ("TP53",)}, "None of your genes"), ({"positive": "x"}, "no class 'x'")]
)
def test_unknown_names_are_refused(study, choice, message):
    with pytest.raises(InputError, match=message):
        nested_accuracy(study, Settings(accuracy=AccuracySettings(**choice)))


def test_pasted_names_split_at_spaces_unless_the_study_has_the_name():
    study = Study.from_arrays(np.zeros((2, 1)), genes=["HLA class I", "TP53"])
    assert pasted_names(study, 'hla class i\r\n"TP53", MYC  EGFR;\tTP53,') == ("hla class i", "TP53", "MYC", "EGFR")


def test_progress_rises_and_cancel_stops(study):
    cancel, shares = threading.Event(), []

    def hear(share, _):
        shares.append(share)
        if share > 0:
            cancel.set()

    with pytest.raises(Cancelled):
        nested_accuracy(study, THREE_FOLDS, Runner(threads=1, progress=hear, cancel=cancel))
    assert shares == [0, 1 / 3]


def test_the_smallest_panel_of_one_perfect_gene_is_that_gene(rng):
    values, classes = rng.normal(8, 1, (100, 40)), np.arange(40) % 2
    values[17] += 8 * classes
    headline = measure_headline(Study.from_arrays(values, classes))
    assert headline.smallest_size() == 1
    assert [array.tolist() for array in headline.most_chosen(1)] == [[17], [1.0]]
    assert headline.curve()["genes"].iloc[-1] == 100
    assert (headline.curve()["standard_error"] > 0).all()


def test_li2004_tests_on_the_papers_crossed_pairs(study):
    settings = Settings.preset("li2004", permutations=2)
    result = optimistic_accuracy(study, replace(settings, accuracy=AccuracySettings(folds=3, repeats=1)))
    assert len(result.folds.training) == 9
    assert list(result.gene_sets) == [names.RELEVANT, *names.BEST_TREES, names.RANDOM, names.ALL_GENES]
