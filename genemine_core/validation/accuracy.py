"""Accuracy of each classifier on each gene set: nested, or as the papers measured it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genemine_core.preparing import Design, Prepared, prepare
from genemine_core.runner import Runner
from genemine_core.selection.genes import GeneResult, mine_genes
from genemine_core.selection.seeds import Stream
from genemine_core.settings import Settings, Threshold
from genemine_core.study import Study
from genemine_core.validation import names
from genemine_core.validation.discriminant import Ranking, rank_by_moderated_t
from genemine_core.validation.folds import Folds, draw_folds, share_threads
from genemine_core.validation.gene_sets import chosen_sets, own_rows, sets_in_fold
from genemine_core.validation.headline import Headline, Split, nested_split, score_panels
from genemine_core.validation.measures import MEASURES, Performance, positive_classes

_LI_REPEATS = 20

Sets = Mapping[str, np.ndarray]
"""Rows of the study, by the name of the gene set."""


@dataclass(frozen=True, eq=False)
class GeneSetResult:
    scores: np.ndarray
    """CLASSIFIERS × tests × classes."""
    sizes: np.ndarray
    """The number of genes in each fold."""


@dataclass(frozen=True, eq=False)
class AccuracyResult:
    protocol: str
    """'nested' or 'optimistic'."""
    headline: Headline
    gene_sets: dict[str, GeneSetResult]
    chosen: tuple[dict[str, np.ndarray], ...]
    """The gene sets that selection gave, as rows of the study: once a fold if nested, else once."""
    threshold: Threshold
    """The one at which the gene list was cut."""

    @property
    def folds(self) -> Folds:
        return self.headline.folds

    @property
    def cells(self) -> list[tuple[str, str]]:
        """Each gene set and classifier that has a `performance`."""
        grid = [(genes, classifier) for genes in self.gene_sets for classifier in names.CLASSIFIERS]
        return [names.HEADLINE, *grid, names.BASELINE]

    def performance(self, gene_set: str, classifier: str) -> Performance:
        if (gene_set, classifier) == names.HEADLINE:
            return self.headline.at()
        if (gene_set, classifier) == names.BASELINE:
            return Performance(self.folds, np.tile(np.bincount(self.folds.classes), (len(self.folds.tested), 1)))
        return Performance(self.folds, self.gene_sets[gene_set].scores[names.CLASSIFIERS.index(classifier)])

    def table(self, positive: str | None = None) -> pd.DataFrame:
        """A row a cell. `precision` is Li's pP and `recall` his dP, for the positive class."""
        sizes = {name: float(result.sizes.mean()) for name, result in self.gene_sets.items()}
        sizes |= {names.HEADLINE[0]: self.headline.genes_at(), names.BASELINE[0]: 0}
        rows = [
            {"protocol": self.protocol, "gene_set": genes, "classifier": classifier, "genes": sizes[genes]}
            | {"headline": self.protocol == "nested" and (genes, classifier) == names.HEADLINE}
            | self.performance(genes, classifier).measures(positive)
            for genes, classifier in self.cells
        ]
        deviations = [f"{name}_sd" for name in MEASURES]
        return pd.DataFrame(
            rows, columns=["protocol", "gene_set", "classifier", *MEASURES, "headline", "genes", *deviations]
        )


@dataclass(frozen=True, eq=False)
class _Job:
    study: Study
    settings: Settings
    design: Design
    folds: Folds
    own: Sets
    threads: int | None


@dataclass(frozen=True, eq=False)
class _Outcome:
    panels: tuple[np.ndarray, np.ndarray]
    chosen: Sets
    sizes: dict[str, int]
    scores: np.ndarray


def nested_accuracy(
    study: Study,
    settings: Settings | None = None,
    runner: Runner | None = None,
    earlier: Iterable[AccuracyResult] = (),
) -> AccuracyResult:
    """Repeat preparation and gene selection in each fold, on its training samples alone.

    `earlier` are nested results for the same study, seed, preparation and gene settings. One with the same folds
    and threshold lends its gene sets, so that no tree is grown again.
    """
    settings = settings or Settings()
    folds = draw_folds(study, settings)
    positive_classes(folds.class_names, settings.accuracy.positive)  # A misspelt class is refused before the work.
    runner, threads = share_threads(study, runner or Runner())
    job = _Job(study, settings, Design.of(study), folds, own_rows(study, settings), threads)
    usable = (
        result.chosen
        for result in earlier
        if result.threshold == settings.threshold and np.array_equal(result.folds.training, folds.training)
    )
    items = list(enumerate(next(usable, [None] * len(folds.training))))
    return _gather("nested", job, list(runner.map(_nested_fold, job, items, "Choosing and testing genes in each fold")))


def optimistic_accuracy(
    study: Study,
    settings: Settings | None = None,
    runner: Runner | None = None,
    genes: GeneResult | None = None,
    prepared: Prepared | None = None,
) -> AccuracyResult:
    """The papers' protocol: prepare and choose genes on all samples, then cross-validate the classifiers alone.

    The folds are the nested ones, or with the preset li2004 the paper's 500 crossed pairs. `genes` and `prepared`
    are those of the whole study, where the caller has them already.
    """
    settings = settings or Settings()
    if settings.genes.preset == "li2004":
        folds = draw_folds(study, settings, "crossed", settings.accuracy.repeats or _LI_REPEATS)
    else:
        folds = draw_folds(study, settings)
    design, own = Design.of(study), own_rows(study, settings)
    mining, testing = (runner or Runner()).split(genes is None, 2)
    prepared = prepared or prepare(study, settings.preparation, seed=settings.seed)
    chosen = chosen_sets(genes or mine_genes(prepared, design, settings, mining), prepared, design, settings)
    testing, threads = share_threads(study, testing)
    job = _Job(study, settings, design, folds, own, threads)
    shared = (job, prepared, rank_by_moderated_t(prepared.tested, design), chosen)
    outcomes = list(testing.map(_optimistic_fold, shared, range(len(folds.training)), "Testing classifiers"))
    result = _gather("optimistic", job, outcomes)
    headline = replace(result.headline, rankings=result.headline.rankings[:1])
    return replace(result, headline=headline, chosen=result.chosen[:1])


def _nested_fold(job: _Job, item: tuple[int, Sets | None]) -> _Outcome:
    fold, chosen = item
    prepared, split = nested_split(job.study, job.settings, job.design, job.folds.training[fold])
    if chosen is None:
        chosen = sets_in_fold(prepared, split.design, job.settings, Runner(threads=job.threads))
    return _test(job, fold, prepared, split, rank_by_moderated_t(prepared.tested, split.design), chosen)


def _optimistic_fold(shared: tuple[_Job, Prepared, Ranking, Sets], fold: int) -> _Outcome:
    job, prepared, ranking, chosen = shared
    training = job.folds.training[fold]
    train, test = (prepared.values.compress(side, axis=1) for side in (training, ~training))
    split = Split(prepared.rows, job.design.subset(training), train, test, prepared.transform.fill)
    return _test(job, fold, prepared, split, ranking, chosen)


def _test(job: _Job, fold: int, prepared: Prepared, split: Split, ranking: Ranking, chosen: Sets) -> _Outcome:
    # Imported here, as opening or exporting a result needs no scikit-learn.
    from genemine_core.validation.classifiers import classify

    sets = {name: prepared.positions(rows) for name, rows in chosen.items()}
    count = next(filter(None, map(len, sets.values())), 1)  # As many as the first set that has any.
    rng = np.random.default_rng([job.settings.seed, Stream.RANDOM_GENES, fold])
    sets[names.RANDOM] = rng.choice(len(prepared.rows), count, replace=False)
    sets[names.ALL_GENES] = np.arange(len(prepared.rows))
    sets |= {name: np.setdiff1d(prepared.positions(rows), -1) for name, rows in job.own.items()}
    test = np.where(np.isnan(split.test), split.fill[:, None], split.test)
    scores = classify(split.train, test, split.design.classes, list(sets.values()), job.settings.accuracy)
    return _Outcome(score_panels(split, ranking), chosen, {name: len(genes) for name, genes in sets.items()}, scores)


def _gather(protocol: str, job: _Job, outcomes: list[_Outcome]) -> AccuracyResult:
    scores = np.concatenate([outcome.scores for outcome in outcomes], axis=2)
    gene_sets = {
        name: GeneSetResult(scores[index], np.array([outcome.sizes[name] for outcome in outcomes]))
        for index, name in enumerate(outcomes[0].sizes)
    }
    headline = Headline.of(job.folds, [outcome.panels for outcome in outcomes])
    chosen = tuple(dict(outcome.chosen) for outcome in outcomes)
    return AccuracyResult(protocol, headline, gene_sets, chosen, job.settings.threshold)
