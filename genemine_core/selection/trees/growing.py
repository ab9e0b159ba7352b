"""Grows whole trees, and takes their test samples down as they grow."""

from typing import NamedTuple

import numpy as np

from genemine_core.compiling import inner, kernel
from genemine_core.selection.trees.splitting import Scratch, best_split


class Grown(NamedTuple):
    """Trees as flat arrays. Tree t owns the splits from starts[t] to starts[t + 1], a parent before its children."""

    starts: np.ndarray
    genes: np.ndarray
    cuts: np.ndarray
    """Values up to the cut go left."""
    branches: np.ndarray
    """Where a split hangs: twice its parent's number within the tree, plus 1 on the right; -1 for the root."""
    credits: np.ndarray
    """How far the split moves the class shares towards the truth, on average over the tree's test samples."""
    predictions: np.ndarray
    """Trees × samples. Only a tree's test samples have one."""

    @property
    def split_trees(self) -> np.ndarray:
        """Each split's tree."""
        return np.repeat(np.arange(len(self.predictions)), np.diff(self.starts))


class Rules(NamedTuple):
    node_size: int
    depth: int
    fair: bool
    class_mask: int


class Lists(NamedTuple):
    """Working memory: a tree's samples, reordered so that each node's lie together."""

    train: np.ndarray
    test: np.ndarray
    spare: np.ndarray
    stack: np.ndarray
    counts: np.ndarray
    """Three rows: the node's class counts, and its two children's."""


@kernel
def grow_all(
    tiles: np.ndarray,
    panels: np.ndarray,
    values: np.ndarray,
    labellings: np.ndarray,
    by_class: np.ndarray,
    weights: np.ndarray,
    draws: np.ndarray,
    rules: Rules,
    lists: Lists,
    scratch: Scratch,
    out: Grown,
) -> None:
    """Grow a tree for each panel, labelling and row of weights, nested in that order."""
    tree = 0
    for panel in range(len(panels)):
        for labelling in range(len(labellings)):
            for row in range(len(weights)):
                trained = tested = 0
                for sample in by_class[labelling]:
                    lists.test[tested] = sample
                    tested += weights[row, sample] == 0
                    for _ in range(weights[row, sample]):
                        lists.train[trained] = sample
                        trained += 1
                lists.stack[0] = 0, trained, 0, tested, -1, 0
                _grow(
                    tiles[panel],
                    panels[panel],
                    values,
                    labellings[labelling],
                    draws[tree],
                    rules,
                    lists,
                    scratch,
                    out,
                    tree,
                )
                tree += 1


@inner
def _grow(
    tiles: np.ndarray,
    genes: np.ndarray,
    values: np.ndarray,
    classes: np.ndarray,
    state: np.uint64,
    rules: Rules,
    lists: Lists,
    scratch: Scratch,
    out: Grown,
    tree: int,
) -> None:
    """Grow from the root on the stack. A node is its ranges of training and test samples, its branch and its depth."""
    train, test, stack, counts = lists.train, lists.test, lists.stack, lists.counts[0]
    width, test_size = tiles.shape[2], stack[0, 3]
    split, waiting = out.starts[tree], 1
    while waiting:
        waiting -= 1
        start, stop, test_start, test_stop, branch, depth = stack[waiting]
        size = stop - start
        _count(train, start, stop, classes, counts)
        place = cut_key = -1
        if counts[classes[train[start]]] < size and size > rules.node_size and depth < rules.depth:
            for i in range(size):
                scratch.members[i], scratch.tags[i] = train[start + i], classes[train[start + i]]
            state, draw = _next_draw(state)
            place, cut_key = best_split(tiles, size, counts, rules.class_mask, draw if rules.fair else 0.0, scratch)
        if place < 0:
            commonest = 0
            for k in range(len(counts)):
                commonest = k if counts[k] > counts[commonest] else commonest
            for i in range(test_start, test_stop):
                out.predictions[tree, test[i]] = commonest
            continue

        gene = values[genes[place]]
        cut = _midpoint(train, start, stop, tiles[place // width, :, place % width], cut_key, gene)
        middle = _partition(train, start, stop, gene, cut, lists.spare)
        test_middle = _partition(test, test_start, test_stop, gene, cut, lists.spare)
        credit = _credit(lists, classes, size, start, middle, test_start, test_middle)
        credit += _credit(lists, classes, size, middle, stop, test_middle, test_stop)
        out.genes[split], out.cuts[split], out.branches[split] = genes[place], cut, branch
        out.credits[split] = credit / max(test_size, 1)
        number = split - out.starts[tree]
        stack[waiting] = middle, stop, test_middle, test_stop, 2 * number + 1, depth + 1
        stack[waiting + 1] = start, middle, test_start, test_middle, 2 * number, depth + 1
        split, waiting = split + 1, waiting + 2
    out.starts[tree + 1] = split


@inner
def _next_draw(state: np.uint64) -> tuple[np.uint64, float]:
    """Knuth's 64-bit linear congruential generator. Each tree has its own state, so threads cannot matter."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.int64(state >> np.uint64(32)) / 2.0**32


@inner
def _count(samples: np.ndarray, start: int, stop: int, classes: np.ndarray, counts: np.ndarray) -> None:
    """Count each class. The samples are grouped by class."""
    for k in range(len(counts)):
        counts[k] = 0
    run = 0
    for i in range(start, stop):
        run = run + 1 if i > start and classes[samples[i]] == classes[samples[i - 1]] else 1
        counts[classes[samples[i]]] = run


@inner
def _midpoint(train: np.ndarray, start: int, stop: int, keys: np.ndarray, cut_key: int, gene: np.ndarray) -> float:
    below, above = -np.inf, np.inf
    for i in range(start, stop):
        value, left = gene[train[i]], keys[train[i]] <= cut_key
        below, above = max(below, value if left else -np.inf), min(above, np.inf if left else value)
    cut = below / 2 + above / 2
    return cut if below <= cut < above else below


@inner
def _partition(samples: np.ndarray, start: int, stop: int, gene: np.ndarray, cut: float, spare: np.ndarray) -> int:
    """Move the samples that go left to the front, keeping their order, and return where the others start."""
    middle, moved = start, 0
    for i in range(start, stop):
        sample = samples[i]
        samples[middle] = spare[moved] = sample
        left = gene[sample] <= cut
        middle, moved = middle + left, moved + 1 - left
    for i in range(moved):
        samples[middle + i] = spare[i]
    return middle


@inner
def _credit(
    lists: Lists, classes: np.ndarray, size: int, start: int, stop: int, test_start: int, test_stop: int
) -> float:
    """Σ (child's class shares − node's) · (truth − node's shares) over a child's test samples."""
    if test_start == test_stop:
        return 0.0
    node, child = lists.counts[0], lists.counts[1]
    _count(lists.train, start, stop, classes, child)
    expected = 0.0
    for k in range(len(node)):
        expected += (child[k] * size - node[k] * (stop - start)) * node[k]
    total = 0
    for i in range(test_start, test_stop):
        k = classes[lists.test[i]]
        total += child[k] * size - node[k] * (stop - start)
    return (total - expected * (test_stop - test_start) / size) / (size * (stop - start))
