import json

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA

from genemine_core.analysis import Analysis
from genemine_core.preparing import prepare
from genemine_core.preparing.confounding import associations, levels_of
from genemine_core.preparing.quality import QUANTILES, assess
from genemine_core.reporting.quality import words
from genemine_core.reporting.quality.samples import quality_of
from genemine_core.reporting.sections.quality import section as quality_section
from genemine_core.study import Study

CLASSES = ["normal"] * 15 + ["tumour"] * 15
SAMPLES = [f"S{at:02}" for at in range(30)]


def sound_values(seed=0, effect=1.5):
    rng = np.random.default_rng(seed)
    values = rng.normal(9, 2, (600, 1)) + rng.normal(0, 0.5, (600, 30))
    values[:40, 15:] += effect
    return values


def study_of(values, classes=CLASSES):
    return Study.from_arrays(values, classes, samples=SAMPLES)


def flags_of(study):
    return {flag.sample: flag.kind for flag in assess(prepare(study)).flags}


def test_the_measures_agree_with_numpy_and_scikit_learn():
    values = sound_values()
    quality, pca = assess(prepare(study_of(values))), PCA(5, svd_solver="full")
    np.testing.assert_allclose(np.abs(quality.components), np.abs(pca.fit_transform(values.T)), atol=1e-8)
    np.testing.assert_allclose(quality.explained, pca.explained_variance_ratio_)
    np.testing.assert_allclose(quality.correlations, np.corrcoef(values.T))
    np.testing.assert_allclose(quality.quantiles, np.quantile(values, QUANTILES, axis=0))


@pytest.mark.parametrize("effect", [0, 0.3, 1.5])
def test_sound_studies_raise_no_flag(effect):
    assert sum(bool(flags_of(study_of(sound_values(seed, effect)))) for seed in range(20)) <= 1


@pytest.mark.parametrize("seed", range(5))
def test_each_planted_fault_is_found_and_nothing_else(seed):
    values, rng = sound_values(seed), np.random.default_rng(seed + 100)
    values[:, 1] += rng.normal(0, 2, 600)
    values[:, 3] += 3
    values[:, 4] = 2 * values[:, 4] - 9
    values[rng.random(600) < 0.4, 5] = np.nan
    values[:, 8] = values[:, 7] + rng.normal(0, 0.05, 600)
    values[:, [10, 20]] = values[:, [20, 10]]
    outliers = dict.fromkeys(["S01", "S03", "S04", "S05"], "outlier")
    assert flags_of(study_of(values)) == outliers | {"S08": "duplicate", "S10": "label swap", "S20": "label swap"}


def test_a_swap_among_three_against_three():
    values = sound_values(effect=4)[:, [0, 1, 15, 2, 16, 17]]
    assert flags_of(Study.from_arrays(values, "aaabbb")) == {"S3": "label swap", "S4": "label swap"}


def test_a_failed_library():
    depths = np.where(np.arange(30) == 4, 0.02, 1)
    counts = np.random.default_rng(0).poisson(np.exp2(sound_values()) * depths)
    quality = assess(prepare(study_of(counts)))
    np.testing.assert_array_equal(quality.reads, counts.sum(axis=0))
    assert [(flag.sample, "reads" in flag.reason) for flag in quality.flags] == [("S04", True)]


def test_a_batch_that_goes_with_the_class_is_named():
    study = study_of(sound_values()).with_column("site", "A" * 13 + "B" * 4 + "C" * 13).with_column("sex", "FM" * 15)
    quality = assess(prepare(study))
    site, sex = links = associations(study, quality)
    assert site.counts.tolist() == [[13, 0], [2, 2], [0, 13]]
    assert site.p_value == pytest.approx(stats.chi2_contingency(site.counts).pvalue)
    assert site.strength == pytest.approx(stats.contingency.association(site.counts))
    assert (site.is_linked, sex.is_linked) == (True, False)
    assert "The class goes with 'site'" in words.verdict(study, quality, links)


def test_measurements_are_cut_into_thirds():
    levels = levels_of([*map(str, range(40, 52)), ""])
    assert [levels.count(level) for level in dict.fromkeys(levels)] == [4, 4, 4, 1]


def test_uneven_levels_are_pointed_out():
    even, uneven = (Analysis(study_of(sound_values() + np.linspace(0, top, 30))) for top in (0, 2.5))
    assert words.uneven_levels(even, quality_of(even)) is None
    assert "times as bright" in words.uneven_levels(uneven, quality_of(uneven))


@pytest.mark.parametrize("classes", [None, ["<b>a</b>"] * 15 + ["b"] * 15])
def test_each_figure_and_table_is_made_with_users_text_escaped(classes):
    values = np.exp2(sound_values()).round()
    values[0, 0] = np.nan
    section = quality_section(Analysis(study_of(values, classes)))
    figures = section.figures()
    assert len(figures) == 5
    assert all("<b>a" not in json.dumps(json.loads(figure.json)["data"]) for figure in figures)
    assert len(section.tables[0].frame) == 30


def test_the_known_faults_of_real_studies(real_study):
    """Alon's study has well-known doubtful labels, and one of Khan's samples is in the data twice."""
    assert {"N34", "N36", "T33"} <= flags_of(real_study("colon")).keys()
    assert flags_of(real_study("srbct"))["TEST-21"] == "duplicate"
    assert flags_of(real_study("leukemia")) == {}
