"""The pair search against brute force, and on studies whose pairs are known."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

from benchmarks.pair_studies import DESIGNS, PLANTED, WITHOUT_PAIRS, with_pairs
from genemine_core.analysis import Analysis
from genemine_core.errors import Cancelled, TooSmallError
from genemine_core.reading.examples import load_example
from genemine_core.runner import Runner
from genemine_core.selection.pairs import partners, switches
from genemine_core.selection.pairs.significance import lowest_score
from genemine_core.settings import PairSettings, Settings
from genemine_core.study import Study

ONE_THREAD = Runner(threads=1)
CLASS_SIZES = [(20, 13), (32, 64), (33, 70), (15, 40, 9, 31)]


def search(study, runner=ONE_THREAD, **options):
    return Analysis(study, Settings(pairs=PairSettings(**options))).pairs(runner)


def reported(result):
    return {tuple(sorted((pair.row_a, pair.row_b))): pair.kind for pair in result.significant().itertuples()}


def small_study(sizes, genes=14):
    """Values with switches and partners of several strengths, and the true labels above 20 shuffles."""
    rng = np.random.default_rng(sum(sizes))
    classes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes)).astype(np.uint8)
    values = rng.normal(size=(genes, len(classes)))
    values[:4] += 4 * rng.normal(size=len(classes))
    values[0] += 5 * (classes == 1)
    values[-4:-2] += 2 * (side := rng.choice([-1, 1], len(classes)))
    values[-2:] += 2 * side * np.where(classes == 1, -1, 1)
    return values, np.vstack([classes, [rng.permutation(classes) for _ in range(20)]])


def as_dict(found, values):
    return dict(zip(map(tuple, found.genes.tolist()), values, strict=True))


def false_discovery_rate(score, scores, expected):
    return min(min(expected(cut) / sum(other >= cut for other in scores) for cut in scores if cut <= score), 1)


def switch_chi2(a, b, classes):
    table = []
    for label in np.unique(classes):
        x, y = a[classes == label], b[classes == label]
        differ = np.sum((x > np.median(x)) != (y > np.median(y)))
        table.append([differ, len(x) - differ])
    share = np.sum(table, axis=0)[0] / len(classes)
    return chi2_contingency(table, correction=False).statistic * min(share * (1 - share) / (3 / 16), 1)


def switch_information(a, b, classes):
    a, b = a > np.median(a), b > np.median(b)
    return np.array([mutual_info_score(states, classes) for states in (a, b, 2 * a + b)])


@pytest.mark.parametrize("sizes", CLASS_SIZES)
def test_switches_match_brute_force(sizes, monkeypatch):
    monkeypatch.setattr(switches, "_PAIRS_A_BAND", 40)
    values, labellings = small_study(sizes, genes=10)
    classes, shuffles, pairs = labellings[0], labellings[1:9], list(combinations(range(len(values)), 2))
    information = {(a, b): switch_information(values[a], values[b], classes) for a, b in pairs}
    scores = {
        (a, b): min(switch_chi2(values[a], values[b], classes), 2 * len(classes) * information[a, b] @ [-1, -1, 1])
        for a, b in pairs
    }
    scores = {pair: score for pair, score in scores.items() if score >= lowest_score(len(values), len(sizes))}
    null = np.array([[switch_chi2(values[a], values[b], labels) for a, b in pairs] for labels in shuffles]) + 1e-5
    lowest_q = (np.sum(null.max(axis=1) >= max(scores.values())) + 1) / (len(shuffles) + 1)

    found = switches.find_switches(values, labellings[:9], ONE_THREAD)

    assert len(scores) >= 4
    assert as_dict(found, found.scores) == pytest.approx(scores, rel=1e-4)
    for pair, bits, q_value in zip(map(tuple, found.genes), found.information, found.q_values, strict=True):
        assert bits == pytest.approx(information[pair] / np.log(2), abs=1e-9)
        rate = false_discovery_rate(scores[pair], scores.values(), lambda cut: np.sum(null >= cut) / len(null))
        assert q_value == pytest.approx(max(rate, lowest_q))


def scatter(genes, *factors):
    """The genes' sums of squares and products, once these factors are fitted by least squares."""
    model = np.hstack([pd.get_dummies(factor).to_numpy(float) for factor in factors])
    left = genes.T - model @ np.linalg.lstsq(model, genes.T)[0]
    return left.T @ left


def partner_by_least_squares(genes, classes, batches):
    """A pair's score, and the bits that its genes give alone and together, from Wilks's lambda."""
    freedom = len(classes) - len(set(classes)) - len(set(batches)) + 1
    total, within = scatter(genes, batches), scatter(genes, batches, classes)
    lambdas = np.array([*np.diag(within) / np.diag(total), np.linalg.det(within) / np.linalg.det(total)])
    r, w = (matrix[0, 1] / np.sqrt(matrix[0, 0] * matrix[1, 1]) for matrix in (total, within))
    synergy = np.log((1.001 - r * r) / (1.001 - w * w))
    gap, both = (np.array([1, sign * np.sign(w)]) / np.sqrt(np.diag(within)) for sign in (-1, 1))
    in_gap = np.sqrt(np.log1p(gap @ (total - within) @ gap / (gap @ within @ gap + 0.001)))
    in_sum = np.sqrt(np.log(both @ total @ both / (both @ within @ both)))
    score = freedom * min(synergy + np.log(lambdas[:2].max()), max(in_gap - in_sum, 0) ** 2)
    return score, -np.log2(lambdas) / 2


@pytest.mark.parametrize("batch_count", [1, 3])
@pytest.mark.parametrize("sizes", CLASS_SIZES)
def test_partners_match_brute_force(sizes, batch_count, monkeypatch):
    monkeypatch.setattr(partners, "_TILE", 3)
    values, labellings = small_study(sizes, genes=8)
    rng = np.random.default_rng(0)
    batches = rng.integers(batch_count, size=values.shape[1])
    values += rng.normal(size=(len(values), batch_count))[:, batches]
    expected = {
        pair: partner_by_least_squares(values[list(pair)], labellings[0], batches)
        for pair in combinations(range(len(values)), 2)
    }
    floor = lowest_score(len(values), len(sizes))

    flips = rng.choice([-1, 1], (5, values.shape[1]))
    found = partners.find_partners(values, np.eye(batch_count)[batches], labellings, flips, ONE_THREAD)

    assert len(found.scores) >= 2
    scores = {pair: score for pair, (score, _) in expected.items() if score >= floor}
    assert as_dict(found, found.scores) == pytest.approx(scores, rel=1e-3)
    for pair, bits in as_dict(found, found.information).items():
        assert bits == pytest.approx(expected[pair][1], abs=1e-4)


@pytest.mark.parametrize("design", DESIGNS)
def test_both_kinds_are_found_in_every_design(design):
    assert reported(search(with_pairs(design, np.random.default_rng(1), 300))) == PLANTED


def test_studies_without_pairs_seldom_report_one():
    """At 5% a study, five or more of these 40 would report a pair in 5 of 100 draws."""
    studies = [make(np.random.default_rng(seed), 200) for make in WITHOUT_PAIRS for seed in range(4)]
    assert sum(bool(reported(search(study, permutations=100))) for study in studies) <= 4


@pytest.mark.parametrize(("kind", "name"), [("xor", "switch"), ("partner", "partner")])
def test_planted_pairs_are_found(plant, kind, name):
    values, classes, truth = plant(kind, 0, p=600)
    found = reported(search(Study.from_arrays(values.T, classes)))
    true = {tuple(sorted(pair)) for pair in truth.reshape(-1, 2).tolist()}
    assert [found.get(pair) for pair in true] == [name] * 5
    assert len(found) <= 6


def test_neither_order_nor_threads_change_the_result(monkeypatch):
    monkeypatch.setattr(partners, "_TILE", 64)
    monkeypatch.setattr(switches, "_PAIRS_A_TASK", 200_000)
    rng = np.random.default_rng(2)
    study = with_pairs("batches", rng, 150)
    study = replace(study, values=study.values.round(1))  # With ties, which order could break.
    rows, columns = rng.permutation(150), rng.permutation(120)
    shuffled = Study.from_arrays(
        study.values[np.ix_(rows, columns)],
        np.array(study.classes)[columns],
        genes=np.array(study.gene_ids)[rows],
        samples=np.array(study.samples)[columns],
        batches=np.array(study.column("batch"))[columns],
    )
    first, second = search(study).candidates, search(shuffled, Runner(threads=3)).candidates
    assert len(first) > 2
    pd.testing.assert_frame_equal(first, second.assign(row_a=rows[second["row_a"]], row_b=rows[second["row_b"]]))


def test_a_limit_keeps_the_most_variable_genes():
    study = with_pairs("plain", np.random.default_rng(3), 100)
    result = search(study, max_genes=30)
    assert result.searched.tolist() == sorted(np.argsort(-study.values.std(axis=1))[:30])
    assert (result.eligible, result.pair_count) == (100, 435)
    assert set(result.candidates["row_a"]) | set(result.candidates["row_b"]) <= set(result.searched)


def test_copies_of_a_marker_are_no_pair():
    rng = np.random.default_rng(4)
    classes, values = np.arange(60) % 2, rng.normal(size=(50, 60))
    values[:3] = (values[0] + 2 * classes) * np.array([[1], [1], [-3]])
    candidates = search(Study.from_arrays(values, classes)).candidates
    assert not (candidates[["row_a", "row_b"]] < 3).all(axis=1).any()


def test_golubs_clipped_genes_are_no_pair():
    """These two follow each other only where both lie on a sample's floor."""
    study = load_example("golub")
    pair = tuple(sorted(map(study.gene_ids.index, ("U41813_at", "D16532_at"))))
    assert pair not in reported(search(study, permutations=50))


def test_a_tiny_study_is_left_out():
    with pytest.raises(TooSmallError, match="too small to search"):
        search(Study.from_arrays(np.random.default_rng(0).normal(size=(20, 8)), np.arange(8) % 2))


def test_cancel_ends_the_search():
    runner = Runner(threads=1, progress=lambda done, _: done > 0 and runner.cancel.set())
    with pytest.raises(Cancelled):
        search(with_pairs("plain", np.random.default_rng(0), 100), runner)
