import numpy as np
import pytest
from scipy.stats import rankdata

from genemine_core.errors import InputError
from genemine_core.preparing import prepare
from genemine_core.preparing.filters import SET_ASIDE
from genemine_core.settings import PreparationSettings
from genemine_core.study import Study

RNG = np.random.default_rng(0)
LOGS = RNG.normal(8, 2, (600, 1)) + RNG.normal(0, 0.5, (600, 9))
COUNTS = RNG.poisson(RNG.lognormal(2, 2.5, (600, 1)) * np.geomspace(1, 8, 9)).astype(float)


def in_file_order(values, **settings):
    prepared = prepare(Study.from_arrays(values), PreparationSettings(**settings))
    return prepared, prepared.values[np.argsort(prepared.rows)]


def test_logs_get_no_second_log():
    for values in (LOGS, LOGS - 8):
        np.testing.assert_array_equal(in_file_order(values)[1], values)


def test_intensities_get_a_log():
    np.testing.assert_allclose(in_file_order(2**LOGS)[1], LOGS)


def test_negative_intensities_lose_no_gene_and_keep_their_order():
    raw = np.round(2**LOGS - 60)
    prepared, values = in_file_order(raw)
    assert prepared.transform.scale == "linear"
    np.testing.assert_array_equal(rankdata(values, axis=1), rankdata(raw, axis=1))


def test_counts_are_filtered_and_lose_their_depth():
    prepared, values = in_file_order(COUNTS)
    assert prepared.transform.scale == "counts"
    assert "too few reads" in {SET_ASIDE[reason] for reason in prepared.set_aside}
    assert np.ptp(values[values.mean(axis=1) > 7].mean(axis=0)) < 0.05
    assert np.ptp(prepared.tested.mean(axis=0)) < 0.15


def test_normalisations():
    shifted = LOGS + np.arange(9) / 3
    assert np.ptp(in_file_order(shifted, normalisation="sample")[1].mean(axis=0)) < 0.3
    assert np.ptp(np.sort(in_file_order(shifted, normalisation="quantile")[1], axis=0), axis=1).max() < 1e-9


def test_gaps_controls_and_constants():
    values = LOGS.copy()
    values[0, :5], values[1, 0], values[2] = np.nan, np.nan, 7
    prepared = prepare(Study.from_arrays(values, genes=["a", "b", "c", "AFFX-BioB-5_at", *range(596)]))
    reasons = [SET_ASIDE[reason] for reason in prepared.set_aside[:4]]
    assert reasons == ["too many missing values", "", "the same value in all samples", "control probe"]
    assert prepared.values[prepared.positions(np.array([1]))[0], 0] == np.median(values[1, 1:])


def test_repeated_ids_keep_the_most_expressed_row():
    study = Study.from_arrays(LOGS[0] + np.array([[0], [2], [1]]), genes="aab")
    assert sorted(prepare(study, PreparationSettings(repeats="by_id")).rows) == [1, 2]


@pytest.mark.parametrize("values", [2**LOGS, COUNTS], ids=["intensities", "counts"])
@pytest.mark.parametrize("normalisation", ["auto", "sample", "quantile"])
def test_nothing_is_learned_from_other_samples(values, normalisation):
    changed, train = values.copy(), np.arange(7)
    changed[:, 8] = values[::-1, 8] * 50
    settings = PreparationSettings(normalisation=normalisation)
    one, other = (prepare(Study.from_arrays(v), settings, columns=train) for v in (values, changed))
    np.testing.assert_array_equal(one.values, other.values)
    np.testing.assert_array_equal(one.apply(np.array([7, 8]))[:, 0], other.apply(np.array([7, 8]))[:, 0])
    np.testing.assert_allclose(one.apply(train), one.values)


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("colon", "linear"),
        ("leukemia", "linear"),
        ("srbct", "linear"),
        ("hedenfalk", "linear"),
        ("vantveer", "log"),
        ("montpick_counts", "counts"),
    ],
)
def test_the_scale_of_real_studies(real_study, name, scale):
    assert prepare(real_study(name)).transform.scale == scale


def test_an_infinite_value_is_named():
    values = LOGS.copy()
    values[4, 2] = np.inf
    with pytest.raises(InputError, match=r"'G5' is infinite in sample 'S3'"):
        prepare(Study.from_arrays(values))


@pytest.mark.parametrize("factor", [1e-12, 1e-4, 1e-3, 1e200])
def test_linear_values_of_any_size_get_a_log(factor):
    np.testing.assert_allclose(in_file_order(2**LOGS * factor)[1], LOGS + np.log2(factor), atol=1e-9)


def test_scaled_counts_give_back_their_depths_but_rounded_intensities_do_not():
    depths = in_file_order((1e6 * COUNTS / COUNTS.sum(axis=0)).round(3))[0].depths
    np.testing.assert_allclose(1e6 * depths, COUNTS.sum(axis=0), rtol=1e-2)
    assert in_file_order(COUNTS / 4 + 0.25 * (COUNTS > 30))[0].depths is None


def test_depth_alone_gives_low_counts_no_fold_change():
    deep = np.arange(200) % 2 == 1
    counts = np.random.default_rng(1).poisson(np.geomspace(0.5, 300, 400)[:, None] * np.where(deep, 10, 1))
    values = in_file_order(counts)[1][:100]
    assert abs(np.mean(values[:, deep]) - np.mean(values[:, ~deep])) < 0.05
