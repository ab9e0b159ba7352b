import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score
from sklearn.neighbors import KNeighborsClassifier

from genemine_core.analysis import Analysis
from genemine_core.errors import TooSmallError
from genemine_core.selection.information import best_cuts, stand_ins
from genemine_core.settings import PanelSettings, PreparationSettings, Settings
from genemine_core.study import Study
from tests.simulation import shifted_study


def shared_and_share(one, other):
    """I in bits, and I / H."""
    table = np.zeros((2, int(other.max()) + 1))
    np.add.at(table, (one.astype(int), other.astype(int)), 1)
    joint = entropy(table.ravel(), base=2)
    shared = entropy(table.sum(0), base=2) + entropy(table.sum(1), base=2) - joint
    return shared, shared / joint if joint else 1.0


@pytest.mark.parametrize("class_count", [2, 3, 5])
def test_cuts_and_information_match_brute_force(class_count):
    rng = np.random.default_rng(class_count)
    classes = rng.permutation(np.arange(21) % class_count)
    values = np.round(rng.normal(size=(12, 21)) + classes * rng.random((12, 1)), 1)
    values[0] = 3.0
    found = best_cuts(values, classes)
    assert found.information[0] == 0
    assert not (values[0] > found.cuts[0]).any()
    for row, cut, bits in zip(values[1:], found.cuts[1:], found.information[1:], strict=True):
        best = max(shared_and_share(row > level, classes)[1] for level in np.unique(row)[:-1])
        assert shared_and_share(row > cut, classes)[1] == pytest.approx(best)
        assert bits == pytest.approx(mutual_info_score(row > cut, classes) / np.log(2), abs=1e-8)


@pytest.mark.parametrize("cutoff", [0.3, 0.6, 0.95, 1.0])
def test_stand_ins_match_brute_force(cutoff):
    rng = np.random.default_rng(0)
    on = (rng.random((6, 70)) < 0.5)[rng.integers(6, size=40)] ^ (rng.random((40, 70)) < rng.choice([0, 0.03], (40, 1)))
    on[::7] ^= True
    ranking, kept, expected = rng.permutation(40), [], []
    for gene in ranking:
        owner = next((other for other in kept if shared_and_share(on[gene], on[other])[1] >= cutoff - 1e-12), gene)
        kept += [gene] * int(owner == gene)
        expected.append(owner)
    assert len(kept) < 40
    assert stand_ins(on, ranking, cutoff).tolist() == expected


def test_the_curves_match_scikit_learn():
    study = shifted_study(samples=18, genes=40, shift=1.0, classes=3)
    settings = Settings(panel=PanelSettings(max_genes=6), preparation=PreparationSettings(scale="raw"))
    result = Analysis(study, settings).panel()
    values, classes = study.values.T, np.array(study.classes)
    nested, optimistic = np.zeros((2, 6), dtype=int)
    for left_out in range(18):
        train = np.arange(18) != left_out
        inner = Analysis(Study.from_arrays(values[train].T, classes[train]), settings).panel()
        for errors, rows in ((nested, inner.kept_rows), (optimistic, result.kept_rows)):
            for size in range(1, 7):
                panel = values[:, rows[:size]]
                model = KNeighborsClassifier(1).fit(panel[train], classes[train])
                errors[size - 1] += model.predict(panel[[left_out]])[0] != classes[left_out]
    assert result.nested_errors["information"].tolist() == nested.tolist()
    assert result.optimistic_errors["information"].tolist() == optimistic.tolist()


def test_only_the_optimistic_curve_finds_signal_in_noise():
    result = Analysis(shifted_study(genes=1500, true=0), Settings(panel=PanelSettings(max_genes=60))).panel()
    assert result.optimistic_errors["anova"][20:].mean() < 6
    assert result.nested_errors["anova"][20:].mean() > 12


def test_the_best_point_of_a_noise_curve_is_not_taken_for_signal():
    settings = Settings(panel=PanelSettings(max_genes=100))
    results = [Analysis(shifted_study(seed, samples=24, true=0), settings).panel() for seed in range(20)]
    assert np.mean([result.nested_errors["information"].min() / 24 for result in results]) < 0.36
    assert sum(result.beats_guessing for result in results) <= 2
    assert Analysis(shifted_study(samples=24), settings).panel().beats_guessing


def test_a_tiny_study_is_ranked_without_a_curve():
    result = Analysis(shifted_study(samples=6, shift=8)).panel()
    assert result.rows[0] < 10
    with pytest.raises(TooSmallError, match="fewer than 4"):
        result.smallest_size()


def test_guo_on_three_leukemia_classes(real_study):
    result = Analysis(real_study("leukemia", class_column="class3"), Settings.preset("guo2006")).panel()
    assert result.samples == 72
    assert result.optimistic_errors["information"].min() <= 2
