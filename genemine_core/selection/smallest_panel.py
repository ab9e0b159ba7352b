"""The selector of Guo, Lyu and Lok 2006: few, non-redundant genes, judged by a nearest-neighbour classifier."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genemine_core.errors import TooSmallError
from genemine_core.preparing import Design, Prepared
from genemine_core.runner import Runner, check_cancelled
from genemine_core.selection.information import Cuts, best_cuts, stand_ins
from genemine_core.selection.means import classic_statistics
from genemine_core.selection.resampling import training_weights
from genemine_core.selection.seeds import Stream, generator
from genemine_core.settings import Settings

RANKINGS = ("information", "anova", "brown_forsythe", "welch")

_FEWEST_SUBJECTS = 4
_MOST_CELLS = 400_000_000
"""Values ranked over all folds, beyond which ten folds take the place of leaving one out."""
_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True, eq=False)
class PanelResult:
    """Arrays have an entry a gene, by falling mutual information."""

    rows: np.ndarray
    information: np.ndarray
    cuts: np.ndarray
    """A gene is on above its cut, on the scale of the values that were ranked."""
    stand_in: np.ndarray
    """The row of the kept gene that stands in for each, which is its own if it is kept."""
    statistics: dict[str, np.ndarray]
    nested_errors: dict[str, np.ndarray]
    """For each ranking, the samples misclassified with the top 1, 2, … genes, ranked anew without those samples."""
    optimistic_errors: dict[str, np.ndarray]
    """The same with one ranking made on all samples, as in the paper."""
    samples: int
    largest_class: int
    folds: int
    leaves_one_out: bool
    """Whether each fold is one subject."""
    no_curve: str = ""
    """Why the study is too small for the curves, if it is."""

    @property
    def kept_rows(self) -> np.ndarray:
        return self.rows[self.stand_in == self.rows]

    @property
    def beats_guessing(self) -> bool:
        """Whether panels make two standard errors fewer mistakes than naming the largest class does.

        It averages over sizes, since the best point of a curve looks good even on noise.
        """
        errors, guessing = self.nested_errors["information"], self.samples - self.largest_class
        typical = np.average(errors, weights=1 / np.arange(1, len(errors) + 1))
        return bool(typical < max(guessing - 2 * np.sqrt(guessing * self.largest_class / self.samples), guessing / 4))

    def smallest_size(self, *, optimistic: bool = False) -> int:
        """The fewest genes whose nested error is within a standard error of the lowest. The paper takes the lowest."""
        if self.no_curve:
            raise TooSmallError(self.no_curve)
        errors = (self.optimistic_errors if optimistic else self.nested_errors)["information"]
        margin = 0 if optimistic else np.sqrt(errors.min() * (1 - errors.min() / self.samples))
        return int(np.argmax(errors <= errors.min() + margin)) + 1


class Ranked(NamedTuple):
    cuts: Cuts
    statistics: dict[str, np.ndarray]
    by_information: np.ndarray
    owners: np.ndarray
    """The stand-in of each gene of `by_information`, as far as they were looked for."""

    @property
    def kept(self) -> np.ndarray:
        """The non-redundant genes, best first."""
        return self.owners[self.owners == self.by_information[: len(self.owners)]]

    def top(self, count: int) -> list[np.ndarray]:
        """The best genes by each of RANKINGS."""
        others = [np.argsort(-self.statistics[name], kind="stable")[:count] for name in RANKINGS[1:]]
        return [self.kept[:count], *others]


def rank_by_information(
    values: np.ndarray,
    rows: np.ndarray,
    design: Design,
    settings: Settings,
    enough: int = 0,
    train: np.ndarray | None = None,
) -> Ranked:
    """Rank the tested values of genes × samples, by default on all samples and else on those marked in `train`.

    With `enough`, stop looking for redundancy once so many genes are kept.
    """
    design = design if train is None else design.subset(train)
    parts = []
    for part in np.array_split(values, 1 + values.size // _CELLS_AT_ONCE):
        check_cancelled()
        part = part if train is None else part.compress(train, axis=1)
        part, compared = (part, design) if settings.genes.preset else design.comparable(part)
        cuts, statistics = best_cuts(part, compared.classes), classic_statistics(part, compared.classes)
        parts.append((cuts.information, cuts.cuts, part > cuts.cuts[:, None], *map(statistics.get, RANKINGS[1:])))
    information, levels, is_on, *others = map(np.concatenate, zip(*parts, strict=True))
    statistics = dict(zip(RANKINGS[1:], others, strict=True))
    ranking = np.lexsort((rows if settings.genes.preset else -statistics["anova"], -information))
    owners = stand_ins(is_on, ranking, settings.panel.redundancy, enough)
    return Ranked(Cuts(information, levels), statistics, ranking, owners)


class _Shared(NamedTuple):
    tested: np.ndarray
    values: np.ndarray
    rows: np.ndarray
    design: Design
    settings: Settings
    overall: list[np.ndarray]


def find_smallest_panel(prepared: Prepared, design: Design, settings: Settings, runner: Runner) -> PanelResult:
    rows, most = prepared.rows, settings.panel.max_genes
    ranking, validating = runner.split(1, 9)
    (ranked,) = ranking.map(_rank_all, (prepared.tested, rows, design, settings), [None], "Ranking genes")
    subjects, samples = int(design.subjects.max()) + 1, len(design.samples)
    leaves_one_out = subjects * prepared.values.size <= _MOST_CELLS or subjects <= 10
    nested, optimistic, no_curve, folds = {}, {}, "", subjects if leaves_one_out else 10
    if design.subjects_per_class.min() < _FEWEST_SUBJECTS:
        no_curve = f"Accuracy cannot be measured with fewer than {_FEWEST_SUBJECTS} subjects in a class."
    else:
        rng = generator(settings.seed, Stream.CURVE)
        trainings = training_weights("kfold", design.classes, design.subjects, folds, 1, rng) > 0
        shared = _Shared(prepared.tested, prepared.values, rows, design, settings, ranked.top(most))
        errors = sum(validating.map(_fold_errors, shared, list(trainings), "Leaving samples out in turn"))
        curves = [curve[: len(top)] for curve, top in zip(np.asarray(errors), 2 * shared.overall, strict=True)]
        nested, optimistic = (dict(zip(RANKINGS, half, strict=True)) for half in (curves[:4], curves[4:]))
    order = ranked.by_information
    return PanelResult(
        rows=rows[order],
        information=ranked.cuts.information[order],
        cuts=ranked.cuts.cuts[order],
        stand_in=rows[ranked.owners],
        statistics={name: statistic[order] for name, statistic in ranked.statistics.items()},
        nested_errors=nested,
        optimistic_errors=optimistic,
        samples=samples,
        largest_class=int(np.bincount(design.classes).max()),
        folds=folds,
        leaves_one_out=leaves_one_out,
        no_curve=no_curve,
    )


def _rank_all(shared: tuple[np.ndarray, np.ndarray, Design, Settings], _: None) -> Ranked:
    return rank_by_information(*shared)


def _fold_errors(shared: _Shared, train: np.ndarray) -> np.ndarray:
    """Errors on the samples left out, as rankings × panel sizes: first the fold's own rankings, then the overall."""
    most = shared.settings.panel.max_genes
    own = rank_by_information(shared.tested, shared.rows, shared.design, shared.settings, most, train).top(most)
    errors = [
        nearest_neighbour_errors(shared.values[top], shared.design.classes, train) for top in own + shared.overall
    ]
    return np.array([np.pad(curve, (0, most - len(curve)), mode="edge") for curve in errors])


def nearest_neighbour_errors(values: np.ndarray, classes: np.ndarray, train: np.ndarray) -> np.ndarray:
    """How many samples outside `train` get the wrong class from their nearest neighbour, on the first 1, 2, … genes."""
    known, errors = values[:, train], np.zeros(len(values), dtype=np.int64)
    for sample in np.flatnonzero(~train):
        distances = np.cumsum((known - values[:, sample, None]) ** 2, axis=0)
        errors += classes[train][distances.argmin(axis=1)] != classes[sample]
    return errors
