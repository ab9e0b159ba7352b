from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.oneway import anova_oneway

from genemine_core.preparing import Design, prepare
from genemine_core.selection.effects import measure_effects
from genemine_core.selection.means import classic_statistics, moderated_test
from genemine_core.selection.significance import NullTally, Surprise, parametric_evidence
from genemine_core.study import Study

LIMMA = pd.read_csv(Path(__file__).parents[1] / "fixtures" / "limma.tsv", sep="\t")
"""limma 3.54.1, by scripts/build_limma_fixture.R."""
TWO = np.arange(12) % 2
DESIGNS = {
    "three_against_three": {"classes": TWO[:6]},
    "three_classes": {"classes": np.arange(12) % 3},
    "paired": {"classes": TWO, "subjects": np.arange(12) // 2},
    "batches": {"classes": TWO, "batches": [0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1]},
    "trend": {"classes": TWO},
}


@pytest.mark.parametrize("case", DESIGNS)
def test_the_moderated_test_matches_limma(case):
    values = LIMMA.iloc[:, : len(DESIGNS[case]["classes"])]
    design = Design.of(Study.from_arrays(values, **DESIGNS[case]))
    ours = moderated_test(values.to_numpy(), design, trend=case == "trend")
    np.testing.assert_allclose(ours.p_values, LIMMA[case], rtol=1e-6)


@pytest.mark.parametrize("sizes", [(5, 9), (4, 7, 12), (3, 3, 8, 5, 6)])
def test_the_three_statistics_match_scipy_and_statsmodels(sizes):
    rng = np.random.default_rng(len(sizes))
    classes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    values = 1000 + rng.normal(size=(20, len(classes))) * (1 + classes) + classes
    ours = classic_statistics(values, classes)
    for gene, row in enumerate(values):
        groups = [row[classes == k] for k in range(len(sizes))]
        assert ours["anova"][gene] == pytest.approx(stats.f_oneway(*groups).statistic)
        assert ours["brown_forsythe"][gene] == pytest.approx(anova_oneway(groups, use_var="bf").statistic)
        assert ours["welch"][gene] == pytest.approx(anova_oneway(groups, use_var="unequal").statistic)


def test_fold_changes_are_those_of_a_linear_model_with_the_batch():
    rng, classes = np.random.default_rng(0), np.arange(24) % 2
    batches = np.where(rng.random(24) < 0.75, classes, 1 - classes)
    values = rng.normal(8, 1, (30, 24)) + 3 * batches + classes
    study = Study.from_arrays(values, classes, batches=batches)
    prepared = prepare(study)
    fitted = sm.OLS(values.T, np.column_stack([classes, batches, np.ones(24)])).fit().params[0]
    np.testing.assert_allclose(measure_effects(prepared, Design.of(study)).difference, fitted[prepared.rows])


def test_parametric_rates_match_statsmodels():
    p_values = np.random.default_rng(0).random(300) ** 3
    ours = parametric_evidence(-p_values, p_values)
    np.testing.assert_allclose(ours.q_value, multipletests(p_values, method="fdr_bh")[1])
    np.testing.assert_allclose(ours.family_wise, multipletests(p_values, method="holm")[1])


def test_the_tally_matches_counting_by_hand():
    rng = np.random.default_rng(1)
    observed, shuffled = rng.integers(1, 25, 50).astype(float), rng.integers(1, 20, (40, 50)).astype(float)
    tally = NullTally(observed)
    for part in np.array_split(shuffled, 3):
        tally.add(part)
    evidence = tally.evidence()
    chance = np.array([((shuffled >= score).sum() + 1) / 40 for score in observed])
    shares = chance / [(observed >= score).sum() for score in observed]
    np.testing.assert_allclose(evidence.by_chance, chance)
    np.testing.assert_allclose(evidence.q_value, [np.clip(shares[observed <= s].min(), 1 / 41, 1) for s in observed])
    np.testing.assert_allclose(evidence.family_wise, [((shuffled.max(1) >= s).sum() + 1) / 41 for s in observed])


def test_surprise_is_minus_log_p_and_goes_on_rising_past_the_null():
    surprise = Surprise(np.random.default_rng(0).exponential(size=(200, 1000)))
    scores = np.array([[-1, 0.1, 1, 3], [5, 7, 15, 30]], dtype=np.float32)
    np.testing.assert_allclose(surprise(scores), np.maximum(scores, 0), rtol=0.15, atol=0.01)
