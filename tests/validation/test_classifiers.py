"""The classifiers work from a Gram matrix. Plain scikit-learn on the values themselves is the reference."""

import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from genemine_core.settings import AccuracySettings
from genemine_core.validation.classifiers import classify
from genemine_core.validation.names import CLASSIFIERS, DEGREES

TRAIN, TEST = 36, 20
SETTINGS = AccuracySettings(cost=0.5, neighbours=5)


def scored(rng, genes, count):
    """GeneMine's scores by classifier, and the standardised samples × genes values with the training classes."""
    classes = np.arange(TRAIN + TEST) % count
    values = (rng.normal(size=(genes, TRAIN + TEST)) + rng.normal(0, 0.5, (genes, count))[:, classes]) * 3 + 8
    train, test = values[:, :TRAIN], values[:, TRAIN:]
    scores = classify(train, test, classes[:TRAIN], [np.arange(genes)], SETTINGS)[0]
    scaler = StandardScaler().fit(train.T)
    return (
        dict(zip(CLASSIFIERS, scores, strict=True)),
        scaler.transform(train.T),
        scaler.transform(test.T),
        classes[:TRAIN],
    )


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("genes", [1, 6, 80, 5000])
def test_scores_are_scikit_learns(rng, genes, count):
    scores, train, test, classes = scored(rng, genes, count)
    models = {f"SVM, degree {it}": SVC(kernel="poly", degree=it, gamma="auto", coef0=1, C=0.5) for it in DEGREES}
    models |= {"SVM, linear": SVC(kernel="linear", C=0.5), "Logistic regression": LogisticRegression(C=0.5, tol=1e-8)}
    if genes < TRAIN:
        models["Fisher discriminant"] = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=genes / (genes + TRAIN))
    for name, model in models.items():
        expected = model.fit(train, classes).decision_function(test)
        ours = scores[name][:, 1] if count == 2 else scores[name]
        np.testing.assert_allclose(ours, expected, atol=0.03 * np.abs(expected).max(), err_msg=name)
    votes = KNeighborsClassifier(5).fit(train, classes).predict_proba(test)
    np.testing.assert_allclose(scores["Nearest neighbours"], votes, atol=1e-6)


def test_mahalanobis_is_scipys_distance_in_a_shrunken_covariance(rng):
    scores, train, test, classes = scored(rng, 4, 2)
    groups = [train[classes == code] for code in (0, 1)]
    typical, shrinkage = np.mean([group.var(axis=0) for group in groups]), 4 / (4 + TRAIN / 2)
    for code, group in enumerate(groups):
        inverse = np.linalg.inv((1 - shrinkage) * np.cov(group.T, ddof=0) + shrinkage * typical * np.eye(4))
        expected = [-(mahalanobis(sample, group.mean(axis=0), inverse) ** 2) for sample in test]
        np.testing.assert_allclose(scores["Mahalanobis distance"][:, code], expected, rtol=1e-5)


def test_every_classifier_learns_where_genes_outnumber_samples(rng):
    scores, *_ = scored(rng, 300, 3)
    for name, score in scores.items():
        assert np.mean(score.argmax(axis=1) == np.arange(TRAIN, TRAIN + TEST) % 3) >= 0.9, name


def test_without_genes_the_call_is_the_commonest_class(rng):
    values, classes = rng.normal(size=(3, 12)), np.array([0, 0, 0, 1, 1, 1, 1, 1])
    scores = classify(values[:, :8], values[:, 8:], classes, [np.arange(0), np.arange(3)], SETTINGS)
    assert (scores[0].argmax(axis=-1) == 1).all()


def test_a_gene_that_is_constant_in_training_gives_finite_scores(rng):
    train, classes = np.ones((1, 8)), np.arange(8) % 2
    assert np.isfinite(classify(train, rng.normal(size=(1, 4)), classes, [np.arange(1)], SETTINGS)).all()
