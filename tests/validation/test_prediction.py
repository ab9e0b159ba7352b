from dataclasses import replace

import numpy as np
import pytest

from benchmarks.accuracy_studies import halves, simulate
from genemine_core.analysis import Analysis
from genemine_core.errors import InputError
from genemine_core.settings import PreparationSettings
from genemine_core.study import Study
from genemine_core.validation.headline import measure_headline
from genemine_core.validation.prediction import left_out_samples, predict, with_known_classes


def changed(study, change):
    return replace(study, values=change(study.values.copy()))


def with_rows(study, rows):
    return replace(study, values=study.values[rows], gene_ids=tuple(study.gene_ids[row] for row in rows))


def agreement(first, second):
    return np.mean(first.calls["predicted"] == second.calls["predicted"])


@pytest.fixture(scope="module")
def cohort(cohorts):
    return cohorts[1]


@pytest.fixture(scope="module")
def plain(signature, cohort):
    return predict(signature, cohort)


def test_new_samples_are_called_and_scored(plain, cohort):
    wrong = plain.calls["predicted"] != np.array(cohort.classes)
    assert plain.accuracy.samples == 300
    assert plain.accuracy.errors == wrong.sum() < 30
    assert plain.accuracy.interval[0] < plain.accuracy.balanced_accuracy < plain.accuracy.interval[1]
    assert not plain.warnings
    changes = plain.fold_changes
    assert changes["log2_fold_change_training"].corr(changes["log2_fold_change_cohort"]) > 0.5


def test_the_signature_is_the_procedure_that_the_headline_measures(cohorts, quick):
    study = cohorts[0]
    headline = measure_headline(study, quick)
    training = np.isin(np.arange(50), study.used_columns[headline.folds.training[0]])
    train, test = halves(study, training)
    frozen = Analysis(train, quick).signature()
    assert frozen.panel == tuple(study.gene_ids[row] for row in headline.rankings[0][:50])
    calls = predict(frozen, test).calls.sort_values("sample")
    expected = frozen.probabilities(headline.at().scores[headline.folds.fold_of == 0])
    np.testing.assert_allclose(calls["confidence"], expected.max(axis=1), atol=1e-5)


@pytest.mark.parametrize("effect", [0, 0.7])
def test_confidence_matches_the_share_of_right_calls(effect, quick):
    gaps = []
    for seed in range(5):
        study, cohort = simulate(seed, [30, 30], markers=15, effect=effect, genes=400)
        calls = predict(Analysis(study, quick).signature(), cohort).calls
        gaps.append(calls["confidence"].mean() - np.mean(calls["outcome"] == "right"))
    assert abs(np.mean(gaps)) < 0.07


def test_labels_and_order_do_not_change_calls(signature, cohort, plain, rng):
    bare = replace(with_rows(cohort, rng.permutation(600)), class_column=None)
    result = predict(signature, bare)
    assert result.accuracy is None and result.fold_changes is None
    np.testing.assert_allclose(result.calls["confidence"], plain.calls["confidence"])


def test_one_sample_or_one_class_gets_the_same_calls(signature, cohort, plain):
    for keep in [np.array(cohort.classes) == "class 1", *(np.arange(300) == i for i in range(25))]:
        alone = predict(signature, halves(cohort, keep)[0]).calls
        np.testing.assert_allclose(alone["confidence"], plain.calls["confidence"][keep])


LOG_CHANGES = {
    "unlogged": np.exp2,
    "unlogged and scaled": lambda x: 40 * np.exp2(x),
    "log10": lambda x: x / np.log2(10),
    "natural log": lambda x: x * np.log(2),
    "shifted": lambda x: x + 1.5,
}


@pytest.mark.parametrize("name", LOG_CHANGES)
def test_another_scale_is_converted(signature, cohort, plain, name):
    result = predict(signature, changed(cohort, LOG_CHANGES[name]))
    assert agreement(result, plain) > 0.98
    assert result.notes != plain.notes


@pytest.mark.parametrize("change", [np.log2, np.log10, lambda x: x / 100, lambda x: np.log2(x) - 3])
def test_a_signature_of_intensities_takes_other_scales(cohorts, quick, plain, change):
    study, cohort = (changed(part, np.exp2) for part in cohorts)
    assert agreement(predict(Analysis(study, quick).signature(), changed(cohort, change)), plain) > 0.98


def test_counts_are_called_at_any_depth_but_not_without_their_anchors(cohorts, quick, rng):
    study, cohort = cohorts
    frozen = Analysis(changed(study, lambda x: rng.poisson(2**x)), quick).signature()
    deep = changed(cohort, lambda x: rng.poisson(2**x * rng.uniform(0.5, 20, 300)))
    assert frozen.transform.scale == "counts"
    assert predict(frozen, deep).accuracy.errors < 60
    assert predict(frozen, changed(deep, lambda x: np.log2(1e6 * x / x.sum(axis=0) + 1))).accuracy.errors < 60
    with pytest.raises(InputError, match="whole matrix"):
        predict(frozen, with_rows(deep, frozen.genes.rows[:50]))


def test_quantile_normalisation_is_frozen(cohorts, quick):
    settings = replace(quick, preparation=PreparationSettings(normalisation="quantile"))
    frozen = Analysis(cohorts[0], settings).signature()
    assert agreement(predict(frozen, changed(cohorts[1], lambda x: 3 * x + 1)), predict(frozen, cohorts[1])) == 1


PLATFORM_CHANGES = {
    "z-scores": lambda x: (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True),
    "other probes": lambda x: x + np.random.default_rng(1).normal(0, 1.2, (len(x), 1)),
}


@pytest.mark.parametrize("name", PLATFORM_CHANGES)
def test_another_platform_is_refused_unless_recentred(signature, cohort, plain, name):
    other = changed(cohort, PLATFORM_CHANGES[name])
    with pytest.raises(InputError, match="recentre"):
        predict(signature, other)
    result = predict(signature, other, recentre=True)
    assert agreement(result, plain) > 0.95
    assert "mix of classes" in result.warnings[0]
    with pytest.raises(InputError, match="10 or more"):
        predict(signature, halves(other, np.arange(300) < 6)[0], recentre=True)


def test_the_panel_alone_is_called_only_on_the_same_scale(signature, cohort, plain):
    panel = with_rows(cohort, signature.genes.rows[:50])
    assert agreement(predict(signature, panel), plain) == 1
    for change in (np.exp2, lambda x: x + 2):
        with pytest.raises(InputError, match="not on the signature's scale"):
            predict(signature, changed(panel, change))


def test_a_few_missing_genes_abstain_and_many_are_refused(signature, cohort, plain):
    rows = signature.genes.rows
    result = predict(signature, with_rows(cohort, np.setdiff1d(np.arange(600), rows[45:50])))
    assert agreement(result, plain) > 0.97
    assert signature.panel[47] in result.warnings[0]
    with pytest.raises(InputError, match=f"25 of the panel's 50 genes are not in the file.*{signature.panel[0]}"):
        predict(signature, with_rows(cohort, np.setdiff1d(np.arange(600), rows[:25])))
    with pytest.raises(InputError, match="50 of the panel's 50"):
        predict(signature, replace(cohort, gene_ids=tuple(f"other{i}" for i in range(600))))


def test_a_gene_written_as_zeros_counts_as_missing(signature, cohort):
    row = signature.genes.rows[8]
    zeroed = predict(signature, changed(cohort, lambda x: x * (np.arange(600) != row)[:, None]))
    absent = predict(signature, with_rows(cohort, np.delete(np.arange(600), row)))
    np.testing.assert_allclose(zeroed.calls["confidence"], absent.calls["confidence"])


def test_a_broken_sample_gets_no_call(signature, cohort, plain):
    values = cohort.values.copy()
    values[:, 0], values[:, 1], values[signature.genes.rows[:30], 2] = np.nan, 2 ** values[:, 1], np.nan
    result = predict(signature, replace(cohort, values=values))
    assert list(result.calls["predicted"][:3]) == ["", "", ""]
    assert list(result.calls["predicted"][3:]) == list(plain.calls["predicted"][3:])
    assert result.accuracy.samples == 297


def test_training_samples_are_known_by_their_values_not_by_common_names(signature, cohorts):
    study, cohort = cohorts
    values = np.hstack([cohort.values[:, :20], study.values[:, :5]])
    mixed = Study.from_arrays(np.exp2(values).round(1), cohort.classes[:20] + study.classes[:5])
    result = predict(signature, mixed)
    assert list(result.calls["in_training"]) == [False] * 20 + [True] * 5
    assert result.calls["note"][20] == "In the training set, as 'S1'."
    assert result.accuracy.samples == 20
    assert predict(signature, study).accuracy is None


def test_a_distinctive_name_or_a_subject_is_not_new(cohorts, quick):
    study, cohort = cohorts
    study = replace(study, samples=tuple(f"GSM1000{i}" for i in range(50))).with_column("who", range(50))
    cohort = replace(cohort, samples=("GSM10007", *cohort.samples[1:])).with_column("who", ["", 3, *[""] * 298])
    frozen = Analysis(replace(study, subject_column="who"), quick).signature()
    assert list(np.flatnonzero(predict(frozen, replace(cohort, subject_column="who")).calls["in_training"])) == [0, 1]


def test_labels_match_in_any_case_and_unknown_ones_are_named(signature, cohort):
    result = predict(signature, cohort.with_column("class", ["polyp", *map(str.upper, cohort.classes[1:])]))
    assert result.accuracy.samples == 299
    assert "'polyp'" in result.warnings[0]


def test_one_class_against_the_rest(quick):
    study, cohort = simulate(2, [15, 15, 15], markers=30, effect=1.5, genes=400)
    result = predict(Analysis(study.comparing("class 1"), quick).signature(), cohort)
    assert result.accuracy.confusion.sum(axis=1).tolist() == [200, 100]
    assert result.accuracy.errors < 30


def test_repeated_ids_symbols_and_versions_are_matched(cohorts, quick, plain, rng):
    ids = tuple(f"ENSG{row // 2:05}.1" for row in range(600))
    study, cohort = (changed(part, lambda x: x + 20 * (np.arange(600) % 2)[:, None]) for part in cohorts)
    settings = replace(quick, preparation=PreparationSettings(scale="log"))
    frozen = Analysis(replace(study, gene_ids=ids), settings).signature()
    newer = replace(cohort, gene_ids=tuple(gene[:-1] + "7" for gene in ids))
    assert agreement(predict(frozen, with_rows(newer, rng.permutation(600))), plain) == 1

    symbols = tuple(f"Sym{row}" for row in range(600))
    frozen = Analysis(replace(cohorts[0], symbols=symbols), quick).signature()
    result = predict(frozen, replace(cohorts[1], gene_ids=tuple(map(str.upper, symbols))))
    assert agreement(result, plain) == 1
    assert any("by symbol" in note for note in result.notes)


def test_training_samples_do_not_hide_the_scale_of_new_ones(signature, cohorts):
    study, cohort = cohorts
    new = cohort.values[:, :20] + 1
    alone = predict(signature, Study.from_arrays(new))
    mixed = predict(signature, Study.from_arrays(np.hstack([new, study.values])))
    assert list(mixed.calls["in_training"]) == [False] * 20 + [True] * 50
    assert mixed.calls["confidence"][:20].tolist() == pytest.approx(alone.calls["confidence"].tolist())
    assert mixed.notes == alone.notes


def test_the_column_that_names_the_signatures_classes_is_taken(signature, cohort):
    by_sex = replace(cohort.with_column("sex", ["f", "m"] * 150), class_column="sex")
    assert with_known_classes(signature, by_sex).class_column == "class"
    unlabelled = replace(by_sex, sheet={"sex": by_sex.sheet["sex"]})
    assert with_known_classes(signature, unlabelled) is unlabelled


def test_samples_that_a_study_left_out_form_a_cohort(cohorts, signature):
    study = cohorts[0]
    assert left_out_samples(study) is None
    spare = study.with_column("class", ["", *study.classes[1:]]).excluding(["S9"])
    assert list(predict(signature, left_out_samples(spare)).calls["sample"]) == ["S1", "S9"]


def test_golubs_training_samples_call_his_test_samples(real_study):
    study = real_study("leukemia")
    train, test = halves(study, np.array(study.column("split")) == "train")
    accuracy = predict(Analysis(train).signature(), test).accuracy
    assert accuracy.samples == 34
    assert accuracy.errors <= 3


def test_log_ratios_with_the_wrong_sign_or_ids_are_noticed(cohorts, quick, rng):
    shift = cohorts[0].values.mean(axis=1, keepdims=True) + rng.normal(0, 0.2, (600, 1))
    study, cohort = (changed(each, lambda values: values - shift) for each in cohorts)
    signature = Analysis(study, quick).signature()
    assert not predict(signature, cohort).warnings
    with pytest.raises(InputError, match="other way round"):
        predict(signature, changed(cohort, np.negative))
    assert "do not follow" in predict(signature, changed(cohort, rng.permutation)).warnings[0]


def test_two_halves_of_one_centred_matrix_are_on_one_scale(cohorts, quick):
    whole = halves(cohorts[1], np.arange(300) < 100)[0]
    whole = changed(whole, lambda values: values - values.mean(axis=1, keepdims=True))
    study, cohort = halves(whole, np.arange(100) < 60)
    assert predict(Analysis(study, quick).signature(), cohort).accuracy.balanced_accuracy > 0.8


def test_constant_panel_genes_count_as_missing(signature, cohort):
    values, rows = cohort.values.copy(), signature.genes.rows[: signature.size]
    values[rows] = values[rows].mean(axis=1, keepdims=True)
    with pytest.raises(InputError, match="constant"):
        predict(signature, replace(cohort, values=values))


def test_a_cohort_with_two_levels_gets_a_warning(signature, cohort):
    prediction = predict(signature, changed(cohort, lambda values: values + np.arange(300) % 4 // 2))
    assert any("in overall level" in warning for warning in prediction.warnings)
