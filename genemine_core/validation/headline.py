"""The nested accuracy of the headline procedure, at its own panel size and at others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genemine_core.preparing import Design, Prepared, prepare
from genemine_core.runner import Runner
from genemine_core.settings import Settings
from genemine_core.settings.accuracy import HEADLINE_GENES, PANEL_SIZES
from genemine_core.study import Study
from genemine_core.validation.discriminant import Ranking, fit_discriminant, rank_by_moderated_t
from genemine_core.validation.folds import Folds, draw_folds, share_threads
from genemine_core.validation.measures import Performance


@dataclass(frozen=True, eq=False)
class Headline:
    folds: Folds
    scores: np.ndarray
    """PANEL_SIZES × tests × classes."""
    rankings: tuple[np.ndarray, ...]
    """Each fold's best genes, as rows of the study."""

    @classmethod
    def of(cls, folds: Folds, outcomes: list[tuple[np.ndarray, np.ndarray]]) -> "Headline":
        """Join what `score_panels` gave for each fold."""
        scores, rankings = zip(*outcomes, strict=True)
        return cls(folds, np.concatenate(scores, axis=1), rankings)

    def at(self, size: int = HEADLINE_GENES) -> Performance:
        """The performance with a panel of one of PANEL_SIZES."""
        return Performance(self.folds, self.scores[PANEL_SIZES.index(size)])

    def genes_at(self, size: int = HEADLINE_GENES) -> int:
        """A study may have fewer genes than a panel has room for."""
        return min(size, max(map(len, self.rankings)))

    @property
    def balanced_accuracy(self) -> float:
        return self.at().balanced_accuracy

    @property
    def interval(self) -> tuple[float, float]:
        return self.at().interval

    @property
    def beats_chance(self) -> bool:
        return self.interval[0] > self.folds.chance

    def curve(self) -> pd.DataFrame:
        """Balanced accuracy against the number of genes."""
        rows = [
            (size, self.genes_at(size), tested.balanced_accuracy, tested.standard_error)
            for size in PANEL_SIZES
            for tested in [self.at(size)]
        ]
        table = pd.DataFrame(rows, columns=["size", "genes", "balanced_accuracy", "standard_error"])
        return table.drop_duplicates("genes", ignore_index=True)

    def smallest_size(self) -> int:
        """The smallest panel within one standard error of the best."""
        curve = self.curve()
        best = curve.loc[curve["balanced_accuracy"].idxmax()]
        enough = curve["balanced_accuracy"] >= best["balanced_accuracy"] - best["standard_error"] - 1e-12
        return int(curve["size"][enough].iloc[0])

    def times_chosen(self, rows: np.ndarray, size: int) -> np.ndarray:
        """For each of these genes, the share of folds whose panel of this size held it."""
        return np.mean([np.isin(rows, ranking[:size]) for ranking in self.rankings], axis=0)

    def most_chosen(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of all genes that a panel of this size held, and `times_chosen`. Mean place settles ties."""
        panels = [ranking[:size] for ranking in self.rankings]
        rows, genes, counts = np.unique(np.concatenate(panels), return_inverse=True, return_counts=True)
        places = np.bincount(genes, np.concatenate([np.arange(len(panel)) for panel in panels]))
        order = np.lexsort((places, -counts))
        return rows[order], counts[order] / len(panels)


@dataclass(frozen=True, eq=False)
class Split:
    """One fold's values, a row a gene that takes part."""

    rows: np.ndarray
    design: Design
    """Of the training samples."""
    train: np.ndarray
    test: np.ndarray
    """Missing values are NaN."""
    fill: np.ndarray


def nested_split(study: Study, settings: Settings, design: Design, training: np.ndarray) -> tuple[Prepared, Split]:
    """Learn the preparation from the training samples alone, and apply it to the test samples."""
    prepared = prepare(study, settings.preparation, seed=settings.seed, columns=study.used_columns[training])
    test = prepared.transform.with_gaps(study.values[np.ix_(prepared.rows, study.used_columns[~training])])
    return prepared, Split(prepared.rows, design.subset(training), prepared.values, test, prepared.transform.fill)


def score_panels(split: Split, ranking: Ranking) -> tuple[np.ndarray, np.ndarray]:
    """The test samples' scores at each panel size, and the ranked genes' rows."""
    train, test = split.train[ranking.positions], split.test[ranking.positions]
    scores = [fit_discriminant(train[:size], split.design, ranking).scores(test[:size]) for size in PANEL_SIZES]
    return np.array(scores, dtype=np.float32), split.rows[ranking.positions]


def measure_headline(study: Study, settings: Settings | None = None, runner: Runner | None = None) -> Headline:
    """The headline without the full table. It grows no tree, and equals that of `nested_accuracy`."""
    settings = settings or Settings()
    folds = draw_folds(study, settings)
    runner, _ = share_threads(study, runner or Runner())
    shared = (study, settings, Design.of(study))
    return Headline.of(folds, list(runner.map(_test_fold, shared, list(folds.training), "Testing on held-out samples")))


def _test_fold(shared: tuple[Study, Settings, Design], training: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    prepared, split = nested_split(*shared, training)
    return score_panels(split, rank_by_moderated_t(prepared.tested, split.design))
