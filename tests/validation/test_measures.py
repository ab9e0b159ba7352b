import numpy as np
import pytest
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from genemine_core.errors import InputError, TooSmallError
from genemine_core.settings import AccuracySettings, Settings
from genemine_core.study import Study
from genemine_core.validation.folds import draw_folds
from genemine_core.validation.measures import Performance, balanced_interval


def folds_of(sizes, repeats=3, seed=0, **labels):
    classes = np.repeat(list("abcd")[: len(sizes)], sizes)
    study = Study.from_arrays(np.zeros((1, len(classes))), classes, **labels)
    return draw_folds(study, Settings(seed=seed, accuracy=AccuracySettings(repeats=repeats)))


def noisy(folds, rng):
    """Rounded, so that scores tie."""
    truth = np.eye(len(folds.class_names))[folds.classes[folds.tested]]
    return Performance(folds, (truth + rng.normal(0, 0.7, truth.shape)).round(1))


@pytest.mark.parametrize(("sizes", "positive"), [([30, 15], None), ([30, 15], "a"), ([20, 15, 10], None)])
def test_measures_are_scikit_learns(rng, sizes, positive):
    folds = folds_of(sizes)
    tested = noisy(folds, rng)
    truth, calls, got = folds.classes[folds.tested], tested.calls, tested.measures(positive)
    chosen = [0] if positive else [1] if len(sizes) == 2 else [0, 1, 2]
    assert got["accuracy"] == pytest.approx(metrics.accuracy_score(truth, calls))
    assert got["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(truth, calls))
    assert got["precision"] == pytest.approx(metrics.precision_score(truth, calls, labels=chosen, average="macro"))
    assert got["recall"] == pytest.approx(metrics.recall_score(truth, calls, labels=chosen, average="macro"))
    np.testing.assert_allclose(tested.confusion, metrics.confusion_matrix(truth, calls) / 3)

    each = [folds.fold_of == fold for fold in range(15)]
    margins = {code: tested.scores[:, code] - np.delete(tested.scores, code, 1).max(axis=1) for code in chosen}
    areas = [np.mean([metrics.roc_auc_score(truth[it] == code, margins[code][it]) for code in chosen]) for it in each]
    assert (got["auc"], got["auc_sd"]) == pytest.approx((np.mean(areas), np.std(areas, ddof=1)))
    assert got["accuracy_sd"] == pytest.approx(np.std([np.mean(truth[it] == calls[it]) for it in each], ddof=1))


def test_the_roc_curve_encloses_the_auc(rng):
    tested = noisy(folds_of([30, 15]), rng)
    area = metrics.auc(*tested.roc("b").to_numpy().T)
    assert area == pytest.approx(tested.measures()["auc"], abs=0.005)


def test_an_unknown_positive_class_is_refused(rng):
    with pytest.raises(InputError, match="no class 'z'"):
        noisy(folds_of([10, 10]), rng).measures("z")


def test_a_sample_that_is_always_wrong_leads_the_list():
    folds = folds_of([10, 10])
    calls = folds.classes[folds.tested] ^ (folds.tested == folds.samples.index("S3"))
    samples = Performance(folds, np.eye(2)[calls]).by_sample()
    assert samples.iloc[0].tolist() == ["S3", "a", 3, 3, 1.0, "b"]
    assert samples["wrong"].sum() == 3


@pytest.mark.parametrize("right", [0, 13, 20])
def test_the_interval_of_equal_classes_is_wilsons(right):
    expected = proportion_confint(2 * right, 40, method="wilson")
    assert balanced_interval(np.full(2, right / 20), np.full(2, 20.0)) == pytest.approx(expected, abs=1e-6)


def width(folds):
    calls = folds.classes[folds.tested] ^ np.isin(folds.tested, np.arange(0, len(folds.samples), 5))
    return np.ptp(Performance(folds, np.eye(2)[calls]).interval)


def test_repeats_and_replicates_do_not_pass_for_new_patients():
    independent = np.ptp(proportion_confint(48, 60, method="wilson"))
    assert width(folds_of([30, 30], repeats=100)) > independent
    assert width(folds_of([30, 30], subjects=np.arange(60) // 3)) > 1.4 * width(folds_of([30, 30]))


@pytest.mark.parametrize("subjects", [np.arange(48) // 3, np.arange(48) % 24, np.arange(48) % 30 // 2])
@pytest.mark.parametrize("seed", range(3))
def test_a_subject_is_never_on_both_sides_and_each_sample_is_tested_once_a_repeat(subjects, seed):
    folds = folds_of([24, 24], seed=seed, subjects=subjects)
    who = np.array([subjects[int(sample[1:]) - 1] for sample in folds.samples])
    assert not any(set(who[training]) & set(who[~training]) for training in folds.training)
    assert (np.bincount(folds.tested) == 3).all()


def test_calling_the_batch_earns_nothing():
    batches = (np.arange(60) >= 30) ^ (np.arange(60) % 5 == 0)
    folds = folds_of([30, 30], batches=batches)
    calls = np.array([batches[int(sample[1:]) - 1] for sample in folds.samples], dtype=int)[folds.tested]
    assert Performance(folds, np.eye(2)[calls]).balanced_accuracy == pytest.approx(0.5) == folds.chance


@pytest.mark.parametrize(("sizes", "reason"), [([3, 3], "at least 10 samples"), ([20, 2], "'b' has fewer")])
def test_a_tiny_study_is_left_out_with_the_reason(sizes, reason):
    with pytest.raises(TooSmallError, match=reason):
        folds_of(sizes)
