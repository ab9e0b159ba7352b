import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from genemine_core.transformers import EnsembleSelector, InformationSelector


@parametrize_with_checks([EnsembleSelector(2, repeats=1, threads=1), InformationSelector(2)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.fixture
def planted():
    rng = np.random.default_rng(0)
    values, classes = rng.normal(size=(60, 200)), np.arange(60) % 2
    values[:, [5, 50, 150]] += 2 * classes[:, None]
    values[:, 0] = 1
    return pd.DataFrame(values).add_prefix("gene"), classes


@pytest.mark.parametrize("kind", [EnsembleSelector, InformationSelector])
def test_planted_genes_are_chosen_by_name(kind, planted):
    selector = kind(2).fit(*planted)
    assert len({"gene5", "gene50", "gene150"}.intersection(selector.get_feature_names_out())) == 2
    assert selector.scores_[selector.genes_].tolist() == sorted(selector.scores_, reverse=True)[:2]


@pytest.mark.parametrize("kind", [EnsembleSelector, InformationSelector])
def test_a_pipeline_finds_signal_and_none_in_noise(kind, planted):
    values, classes = planted
    pipeline = make_pipeline(kind(3), LogisticRegression())
    assert cross_val_score(pipeline, values, classes, cv=3).mean() > 0.85
    assert cross_val_score(pipeline, values.drop(columns=["gene5", "gene50", "gene150"]), classes, cv=3).mean() < 0.65


def test_a_repeated_measurement_is_chosen_once(planted):
    values, classes = planted
    chosen = InformationSelector(3).fit(values.assign(copy=2 * values["gene5"]), classes).get_feature_names_out()
    assert len({"gene5", "copy"} & set(chosen)) == 1
    assert {"gene50", "gene150"} < set(chosen)
