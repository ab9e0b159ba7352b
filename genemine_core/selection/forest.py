"""The tree ensemble of Li, Rao, Wang and Gong 2004: relevance, its permutation null, and the best trees."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from genemine_core.preparing import Design
from genemine_core.runner import Runner
from genemine_core.selection.resampling import training_weights
from genemine_core.selection.seeds import Stream, generator
from genemine_core.selection.tree_scores import TreeScores, confusions, score_trees
from genemine_core.selection.trees import Grower, Grown
from genemine_core.selection.workload import Workload
from genemine_core.settings import Settings

_BEST_TREES = 5
_TASK_SECONDS = 0.25
_DECIMALS = 6
"""Relevances are rounded, so that equal ones compare equal and the null has few distinct levels."""


@dataclass(frozen=True, eq=False)
class Tree:
    """One tree's splits, a parent before its children."""

    number: int
    """Its place in the forest."""
    split_rows: np.ndarray
    cuts: np.ndarray
    """Values up to the cut go left."""
    branches: np.ndarray
    """Where each split hangs: twice its parent's position, plus 1 on the right; -1 for the root."""
    class_counts: np.ndarray
    """Training samples, as splits × (left, right) × classes."""

    @property
    def rows(self) -> np.ndarray:
        """Its distinct genes, from the root down."""
        return np.array(list(dict.fromkeys(self.split_rows.tolist())), dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Forest:
    relevance: np.ndarray
    """Li's FV, for each gene of the result."""
    member_trees: np.ndarray
    member_rows: np.ndarray
    """With `member_trees`, each tree's distinct genes, as rows of the study."""
    weights: np.ndarray
    """Each tree's weight in the relevance."""
    scores: TreeScores
    best_trees: tuple[Tree, ...]
    """Highest test χ² first, and smaller trees first among equals. No two have the same genes."""
    null_levels: np.ndarray
    null_counts: np.ndarray
    """How often a gene had each relevance, in rising order, over all permutations."""
    permutations: int
    folds: int
    repeats: int

    @property
    def tree_count(self) -> int:
        return len(self.weights)

    def threshold(self, beta: float) -> float:
        """The 1 − β quantile of the pooled null."""
        reached = np.cumsum(self.null_counts)
        return float(self.null_levels[np.searchsorted(reached, (1 - beta) * reached[-1] - 1e-6)])

    def by_chance(self, threshold: float) -> float:
        """How many genes reach this relevance, and are in any tree, on shuffled labels."""
        passing = (self.null_levels >= threshold) & (self.null_levels > 0)
        return float(self.null_counts[passing].sum() / self.permutations)


class _Shared(NamedTuple):
    grower: Grower
    design: Design
    settings: Settings
    work: Workload


class _Batch(NamedTuple):
    """Some of one labelling's trees."""

    evidence: np.ndarray
    """For each gene, the weight of the trees that hold it."""
    weight: float
    detail: tuple[Grown, np.ndarray, np.ndarray] | None
    """For the true labels: the trees, their training weights and their confusion tables."""


def grow_forest(
    values: np.ndarray, rows: np.ndarray, design: Design, settings: Settings, work: Workload, runner: Runner
) -> Forest:
    """Grow trees over all genes, on the true labels and on each permutation. `rows` are the genes' in the study."""
    order = np.arange(len(rows)) if settings.genes.ties == "fair" else np.argsort(rows)
    grower = Grower(values if settings.genes.ties == "fair" else values[order], design.class_count)
    size = max(1, int(_TASK_SECONDS / work.tree_seconds))
    parts = [slice(start, start + size) for start in range(0, work.trees, size)]
    items = [(labelling, part) for labelling in range(work.forest_permutations + 1) for part in parts]
    batches = runner.map(_grow_batch, _Shared(grower, design, settings, work), items, "Growing trees")

    true = list(islice(batches, len(parts)))
    null: Counter[float] = Counter()
    while shuffled := list(islice(batches, len(parts))):
        levels, counts = np.unique(_relevance(shuffled), return_counts=True)
        null.update(dict(zip(levels.tolist(), counts.tolist(), strict=True)))

    grown, training, tables = zip(*(batch.detail for batch in true if batch.detail), strict=True)
    trees, scores = _joined(grown), score_trees(np.concatenate(tables))
    member_trees, member_genes = _members(trees, len(rows))
    return Forest(
        relevance=_relevance(true)[np.argsort(order)],
        member_trees=member_trees,
        member_rows=rows[order][member_genes],
        weights=scores.merit if settings.genes.weights == "chi2" else np.ones(work.trees),
        scores=scores,
        best_trees=_best_trees(trees, scores, np.concatenate(training), grower.values, rows[order], design),
        null_levels=np.array(sorted(null)),
        null_counts=np.array([null[level] for level in sorted(null)]),
        permutations=work.forest_permutations,
        folds=work.folds,
        repeats=work.repeats,
    )


def _grow_batch(shared: _Shared, item: tuple[int, slice]) -> _Batch:
    """Labelling 0 is the true one. Each of the others shuffles the labels, and then resamples anew."""
    (grower, design, settings, work), (labelling, part) = shared, item
    chosen, rng = settings.genes, generator(settings.seed, Stream.FOREST, labelling)
    classes = design.shuffles(1, rng)[0] if labelling else design.classes
    training = training_weights(chosen.scheme, classes, design.subjects, work.folds, work.repeats, rng)[part]
    lots = generator(settings.seed, Stream.TIES, labelling, part.start)
    fair = (chosen.null_ties if labelling else chosen.ties) == "fair"
    grown = grower.grow(classes, training, lots, node_size=chosen.node_size, fair=fair)

    weights, detail = np.ones(len(training)), None
    if chosen.weights == "chi2" or not labelling:
        tables = confusions(classes, grown.predictions, training == 0, design.class_count)
        weights = score_trees(tables).merit if chosen.weights == "chi2" else weights
        detail = None if labelling else (grown, training, tables)
    trees, genes = _members(grown, len(grower.values))
    return _Batch(np.bincount(genes, weights[trees], len(grower.values)), float(weights.sum()), detail)


def _relevance(batches: list[_Batch]) -> np.ndarray:
    evidence = np.sum([batch.evidence for batch in batches], axis=0)
    return np.round(evidence / (sum(batch.weight for batch in batches) or 1), _DECIMALS)


def _members(grown: Grown, gene_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each distinct (tree, gene): a gene counts once, however often a tree splits on it."""
    keys = np.sort(grown.split_trees * gene_count + grown.genes)
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], gene_count)


def _joined(parts: tuple[Grown, ...]) -> Grown:
    starts = np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)]))
    return Grown(starts, *(np.concatenate(column) for column in list(zip(*parts, strict=True))[1:]))


def _best_trees(
    trees: Grown, scores: TreeScores, training: np.ndarray, values: np.ndarray, rows: np.ndarray, design: Design
) -> tuple[Tree, ...]:
    best: dict[frozenset[int], Tree] = {}
    for number in np.lexsort((np.diff(trees.starts), -scores.accuracy, -scores.merit.round(9))).tolist():
        splits = slice(trees.starts[number], trees.starts[number + 1])
        genes, cuts, branches = trees.genes[splits], trees.cuts[splits], trees.branches[splits]
        if len(best) == _BEST_TREES or not scores.beats_chance[number] or frozenset(genes.tolist()) in best:
            continue
        reaching = {-1: training[number]}
        for split, (gene, cut, branch) in enumerate(zip(genes, cuts, branches, strict=True)):
            reaching[2 * split] = reaching[branch] * (values[gene] <= cut)
            reaching[2 * split + 1] = reaching[branch] - reaching[2 * split]
        counts = [np.bincount(design.classes, reaching[side], design.class_count) for side in range(2 * len(genes))]
        class_counts = np.array(counts, dtype=np.int64).reshape(len(genes), 2, -1)
        best[frozenset(genes.tolist())] = Tree(number, rows[genes], cuts, branches, class_counts)
    return tuple(best.values())
