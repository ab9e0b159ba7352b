"""Weighs all kinds of evidence against shared permutations, and joins them into one ranking."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from genemine_core.preparing import Design
from genemine_core.runner import Runner
from genemine_core.selection.means import VariancePrior
from genemine_core.selection.resampling import training_weights
from genemine_core.selection.scores import WEIGHTS, score_genes
from genemine_core.selection.seeds import Stream, generator
from genemine_core.selection.significance import Evidence, NullTally, Surprise
from genemine_core.selection.workload import Workload

_CHUNK_GENES = 960
_BATCH = 64
_SHORTEST_LIST = 20


@dataclass(frozen=True, eq=False)
class Stability:
    """Each gene's place when the ranking is redone with a fold of the subjects left out."""

    best_place: np.ndarray
    worst_place: np.ndarray
    """Eight resamples in ten put the gene between these places."""
    share: np.ndarray
    """The share of resamples that put it among the first `top`."""
    top: int
    resamples: int


class _Shared(NamedTuple):
    values: np.ndarray
    prior: VariancePrior
    turns: int
    seed: int


class _Round(NamedTuple):
    """Labellings of the samples at `kept`."""

    design: Design
    kept: np.ndarray
    labellings: np.ndarray


class Weigher:
    """Scores the genes of one study. Each task takes a chunk of genes and a batch of labellings."""

    def __init__(self, values: np.ndarray, design: Design, prior: VariancePrior, work: Workload, seed: int) -> None:
        self._shared, self._design, self._work = _Shared(values, prior, work.turns, seed), design, work
        dealt = generator(seed, Stream.CHUNKS).permutation(len(values))
        self._chunks = [np.sort(chunk) for chunk in np.array_split(dealt, -(-len(values) // _CHUNK_GENES))]
        self._surprises: list[Surprise] = []

    def evidence(self, runner: Runner) -> dict[str, Evidence]:
        """The verdict of each kind, and of all 'combined'."""
        design, count = self._design, self._work.permutations
        shuffles = design.shuffles(count, generator(self._shared.seed, Stream.SHUFFLES))
        labellings = np.vstack([design.classes.astype(np.uint8), shuffles])
        everyone = np.arange(len(design.samples))
        rounds = [_Round(design, everyone, part) for part in np.array_split(labellings, -(-(count + 1) // _BATCH))]
        tallies: list[NullTally] = []
        for scores in self._scored(rounds, runner, "Testing genes on shuffled labels"):
            first = not tallies
            if first:
                self._surprises = [Surprise(kind[1:]) for kind in scores]
            kinds = [*scores, self._combined(scores)]
            if first:
                tallies = [NullTally(kind[0].copy()) for kind in kinds]
            for tally, kind in zip(tallies, kinds, strict=True):
                tally.add(kind[1:] if first else kind)
        return {kind: tally.evidence() for kind, tally in zip([*WEIGHTS, "combined"], tallies, strict=True)}

    def stability(self, listed: int, runner: Runner, *, means_only: bool) -> Stability:
        """Call it after `evidence`. `listed` is the length of the gene list."""
        design, work = self._design, self._work
        rng, repeats = generator(self._shared.seed, Stream.STABILITY), -(-work.resamples // work.folds)
        training = training_weights("kfold", design.classes, design.subjects, work.folds, repeats, rng)
        subsets = [np.flatnonzero(weights) for weights in training]
        rounds = [_Round(design.subset(kept), kept, design.classes[None, kept]) for kept in subsets]
        places = np.empty((len(rounds), len(self._shared.values)), dtype=np.int32)
        for row, scores in zip(places, self._scored(rounds, runner, "Checking how stable the ranking is"), strict=True):
            strength = scores[0, 0] if means_only else self._combined(scores)[0]
            row[np.argsort(-strength, kind="stable")] = np.arange(1, len(row) + 1)
        top = max(listed, min(_SHORTEST_LIST, max(1, places.shape[1] // 10)))
        best, worst = np.quantile(places, [0.1, 0.9], axis=0, method="nearest")
        return Stability(best, worst, (places <= top).mean(axis=0), top, len(rounds))

    def _combined(self, scores: np.ndarray) -> np.ndarray:
        """−log of the weighted harmonic mean of the p-values: nearly the smallest, but agreement counts."""
        terms = np.empty(scores.shape, dtype=np.float32)
        for term, kind, surprise, weight in zip(terms, scores, self._surprises, WEIGHTS.values(), strict=True):
            term[:] = surprise(kind) + np.log(weight)
        largest = terms.max(axis=0)
        terms -= largest
        return largest + np.log(np.exp(terms, out=terms).sum(axis=0))

    def _scored(self, rounds: list[_Round], runner: Runner, step: str) -> Iterator[np.ndarray]:
        """Yield each round's scores, as kinds × labellings × genes."""
        items = [(batch, number, chunk) for batch in rounds for number, chunk in enumerate(self._chunks)]
        parts = runner.map(_score_chunk, self._shared, items, step)
        back = np.argsort(np.concatenate(self._chunks))
        while done := list(islice(parts, len(self._chunks))):
            yield np.concatenate(done, axis=2).take(back, axis=2)


def _score_chunk(shared: _Shared, item: tuple[_Round, int, np.ndarray]) -> np.ndarray:
    (design, kept, labellings), number, genes = item
    values = shared.values[genes].take(kept, axis=1)
    prior = VariancePrior(shared.prior.df, shared.prior.variances[genes])
    return score_genes(values, design, labellings, prior, shared.turns, generator(shared.seed, Stream.PANELS, number))
