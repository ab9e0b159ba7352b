import os
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from genemine_core.selection.trees import Grower


def purity(classes, weights):
    counts = np.bincount(classes, weights).astype(int)
    return Fraction(int(counts @ counts), int(counts.sum()))


def brute_force(values, classes, weights):
    """Every (gene, cut) with the highest Gini gain, in exact arithmetic."""
    scored = {}
    for gene, row in enumerate(values):
        levels = np.unique(row)
        for cut in (levels[:-1] + levels[1:]) / 2:
            left = row <= cut
            scored[gene, cut] = purity(classes[left], weights[left]) + purity(classes[~left], weights[~left])
    best = max(scored.values(), default=None)
    return [split for split, score in scored.items() if score == best]


def check_tree(grown, tree, values, classes, weights, genes, *, fair, node_size=1):
    """Walk down a tree, and check each split, credit, stop and prediction."""
    splits = range(grown.starts[tree], grown.starts[tree + 1])
    hanging = {grown.branches[split]: split for split in splits}
    truth = np.eye(classes.max() + 1)[classes]
    waiting, visited = [(-1, np.ones(len(classes), bool))], 0
    while waiting:
        branch, inside = waiting.pop()
        train, test = inside & (weights > 0), inside & (weights == 0)
        shares = np.average(truth[train], axis=0, weights=weights[train])
        may_split = shares.max() < 1 and weights[train].sum() > node_size
        best = brute_force(values[genes][:, train], classes[train], weights[train]) if may_split else []
        best = [(genes[place], cut) for place, cut in best]
        if branch not in hanging:
            assert not best
            assert (grown.predictions[tree, test] == shares.argmax()).all()
            continue
        split = hanging[branch]
        assert (grown.genes[split], grown.cuts[split]) in (best if fair else best[:1])
        left, credit = values[grown.genes[split]] <= grown.cuts[split], 0.0
        for side, child in enumerate((left, ~left)):
            moved = np.average(truth[train & child], axis=0, weights=weights[train & child]) - shares
            credit += ((truth[test & child] - shares) @ moved).sum()
            waiting.append((2 * (split - splits[0]) + side, inside & child))
        assert grown.credits[split] == pytest.approx(credit / max((weights == 0).sum(), 1))
        visited += 1
    assert visited == len(splits)


def awkward_study(rng, samples, genes, class_count):
    values = rng.normal(size=(genes, samples))
    coarse = rng.random(genes) < 0.6
    values[coarse] = np.round(values[coarse] * rng.choice([0.5, 1, 3], (coarse.sum(), 1)))
    values[rng.random(genes) < 0.1] = 7.0
    values[-1] = values[0]
    values[:, 1] = values[:, 0]
    return values, rng.integers(class_count, size=samples)


@pytest.mark.parametrize("seed", range(48))
def test_each_split_is_optimal(seed):
    rng = np.random.default_rng(seed)
    class_count, fair, node_size = 2 + seed % 4, seed % 3 > 0, rng.choice([1, 1, 4])
    samples, genes = rng.integers(4, 50), rng.choice([1, 3, 20, 70, 140])
    values, classes = awkward_study(rng, samples, genes, class_count)
    weights = rng.integers(0, rng.choice([2, 4]), (2, samples))
    weights[:, 0] = 1
    grown = Grower(values, class_count).grow(classes, weights, rng, fair=fair, node_size=node_size)
    for tree in range(2):
        check_tree(grown, tree, values, classes, weights[tree], np.arange(genes), fair=fair, node_size=node_size)


@pytest.mark.parametrize(("samples", "class_count"), [(128, 2), (129, 2), (64, 4), (65, 3), (90, 12)])
def test_splits_are_optimal_where_keys_fill_a_byte(samples, class_count):
    rng = np.random.default_rng(samples)
    values, classes = rng.normal(size=(4, samples)), rng.integers(class_count, size=samples)
    weights = np.ones(samples, int)
    grown = Grower(values, class_count).grow(classes, weights, rng)
    check_tree(grown, 0, values, classes, weights, np.arange(4), fair=True)


def test_trees_keep_to_their_panels_and_labellings():
    rng = np.random.default_rng(1)
    values, classes = awkward_study(rng, 30, 60, 3)
    panels, labellings = rng.permutation(60).reshape(3, 20), np.array([classes, rng.permutation(classes)])
    weights = (rng.random((2, 30)) < 0.8).astype(int)
    grown = Grower(values, 3).grow(labellings, weights, rng, panels=panels)
    for tree, (panel, labelling, row) in enumerate(np.ndindex(3, 2, 2)):
        check_tree(grown, tree, values, labellings[labelling], weights[row], panels[panel], fair=True)


@pytest.mark.parametrize("class_count", [2, 4])
def test_the_root_matches_scikit_learn_on_a_thousand_samples(class_count):
    rng = np.random.default_rng(class_count)
    values = rng.normal(size=(150, 1000)).astype(np.float32)
    classes, weights = rng.integers(class_count, size=1000), rng.poisson(1, 1000)
    grown = Grower(values, class_count).grow(classes, weights, rng, depth=1)
    reference = DecisionTreeClassifier(max_depth=1).fit(values.T, classes, sample_weight=weights)
    assert grown.genes.tolist() == [reference.tree_.feature[0]]
    assert grown.cuts[0] == pytest.approx(reference.tree_.threshold[0])
    assert (grown.predictions[0] == reference.predict(values.T))[weights == 0].all()


@pytest.mark.parametrize("classes", [[0] * 4 + [1] * 4, [0, 1] * 4, [0, 1, 1] * 8], ids=["perfect", "small", "large"])
def test_fair_ties_are_uniform_and_first_row_ties_are_not(classes):
    values = np.zeros((200, len(classes)))
    tied = [3, 4, 5, 70, 199]
    values[tied] = np.arange(len(classes))
    weights = np.ones((2000, len(classes)))
    grower = Grower(values, 2)
    roots = grower.grow(classes, weights, np.random.default_rng(0), depth=1).genes
    assert set(roots) == set(tied)
    assert stats.chisquare(np.bincount(roots)[tied]).pvalue > 0.001
    assert set(grower.grow(classes, weights, np.random.default_rng(0), depth=1, fair=False).genes) == {3}


def test_a_cut_between_neighbouring_floats_still_parts_them():
    values = np.array([[1.0, 1.0, 1.0, 1.0]]) + np.spacing(1.0) * np.array([1, 2, 1, 2])
    grown = Grower(values, 2).grow([0, 1, 0, 1], [1, 1, 0, 0], np.random.default_rng(0))
    assert grown.predictions[0, 2:].tolist() == [0, 1]


def test_a_cpu_without_wide_registers_grows_the_same_trees(tmp_path):
    script = (
        "import numpy as np; from genemine_core.selection.trees import Grower; rng = np.random.default_rng(0);"
        "values, classes = rng.normal(size=(300, 40)).round(1), rng.integers(3, size=40);"
        "grown = Grower(values, 3).grow(classes, rng.poisson(1, (20, 40)), rng); print(grown.genes.tolist())"
    )
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    here, there = (
        subprocess.run([sys.executable, "-c", script], env=os.environ | extra, capture_output=True, check=True).stdout
        for extra in ({}, plain)
    )
    assert here == there
    assert here.count(b",") > 100


@pytest.mark.parametrize("class_count", [2, 3, 7])
@pytest.mark.parametrize(("samples", "genes"), [(24, 600), (60, 3000), (128, 500), (255, 300), (300, 500), (400, 300)])
def test_no_gene_is_screened_out_among_many(samples, genes, class_count):
    rng = np.random.default_rng(samples)
    values = rng.normal(size=(genes, samples)).round(1)
    values[::50] = values[-1] + rng.normal(0, 0.05, values[::50].shape)
    order = np.argsort(values, axis=1)
    rises = np.diff(np.sort(values, axis=1)) > 0
    labellings = np.array([rng.choice(class_count, samples, p=p) for p in rng.dirichlet([3] * class_count, 30)])
    labellings[:10] *= values[-1] > 0  # Strong genes with close rivals, whose gains fill the 16 bits.
    labellings[:5][:, values[-1] > 0] = 1
    if class_count == 2:
        labellings = np.vstack([labellings, rng.random((60, samples)) < rng.uniform(0.1, 0.5, (60, 1))])
    labellings[:, :2] = 0, class_count - 1
    grown = Grower(values, class_count).grow(labellings, np.ones(samples), rng, depth=1, fair=False)
    n = np.arange(1, samples)
    for gene, classes in zip(grown.genes, labellings, strict=True):
        members = [classes == k for k in range(class_count)]
        squares = sum((samples * np.cumsum(own[order], axis=1)[:, :-1] - n * own.sum()) ** 2 for own in members)
        assert gene == (rises * squares / (n * (samples - n))).max(axis=1).argmax()
