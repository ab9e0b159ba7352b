"""The gene selectors as scikit-learn transformers, so that a pipeline repeats the selection in each fold.

    pipeline = make_pipeline(EnsembleSelector(n_genes=20), StandardScaler(), LogisticRegression())
    cross_val_score(pipeline, samples_by_genes, classes, scoring="balanced_accuracy")

They take samples in rows, and values as they are: log and normalise first. A constant gene is never chosen.
"""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from genemine_core.analysis import Analysis
from genemine_core.runner import Runner
from genemine_core.selection.forest import grow_forest
from genemine_core.selection.means import classic_statistics
from genemine_core.selection.smallest_panel import rank_by_information
from genemine_core.selection.workload import plan
from genemine_core.settings import GeneSettings, PanelSettings, PreparationSettings, Settings
from genemine_core.settings.checks import check_whole
from genemine_core.study import Study

_AS_GIVEN = PreparationSettings(scale="raw", normalisation="none", drop_controls=False)


class _Selector(SelectorMixin, BaseEstimator):
    n_genes: int

    @abstractmethod
    def _settings(self) -> Settings: ...

    @abstractmethod
    def _rank(self, analysis: Analysis) -> tuple[np.ndarray, np.ndarray]:
        """Each prepared gene's score, and the positions of those that may be chosen, best first."""

    def fit(self, X: Any, y: Any, subjects: Any = None, batches: Any = None) -> Self:
        """`subjects` and `batches` hold a label a sample, where there are any."""
        check_whole("n_genes", self.n_genes, 1, 1_000_000)
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan", ensure_min_samples=2)
        check_classification_targets(y)
        study = Study.from_arrays(X.T, y, subjects=subjects, batches=batches)
        analysis = Analysis(study, replace(self._settings(), preparation=_AS_GIVEN))
        scores, ranking = self._rank(analysis)
        self.scores_ = np.zeros(X.shape[1])
        self.scores_[analysis.prepared.rows] = scores
        self.genes_ = analysis.prepared.rows[ranking[: self.n_genes]]
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(len(self.scores_)), self.genes_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class EnsembleSelector(_Selector):
    """The `n_genes` most relevant genes of the tree ensemble (Li, Rao, Wang and Gong 2004), with fair ties.

    After `fit`, `scores_` has each gene's relevance and `genes_` the chosen columns, best first. `repeats` is the
    number of rounds of 25 trees; None follows from the study's size. `threads` of None uses all cores.
    """

    def __init__(
        self, n_genes: int = 20, *, repeats: int | None = None, random_state: Any = 0, threads: int | None = None
    ) -> None:
        self.n_genes = n_genes
        self.repeats = repeats
        self.random_state = random_state
        self.threads = threads

    def _settings(self) -> Settings:
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        return Settings(seed=seed, genes=GeneSettings(repeats=self.repeats))

    def _rank(self, analysis: Analysis) -> tuple[np.ndarray, np.ndarray]:
        design, settings, prepared = analysis.design, analysis.settings, analysis.prepared
        values, design = prepared.for_comparing(design)
        work = replace(plan(len(values), design, settings), forest_permutations=0)
        relevance = grow_forest(values, prepared.rows, design, settings, work, Runner(self.threads)).relevance
        return relevance, np.lexsort((-classic_statistics(values, design.classes)["anova"], -relevance))


class InformationSelector(_Selector):
    """The `n_genes` non-redundant genes with the most mutual information with the class (Guo, Lyu and Lok 2006).

    After `fit`, `scores_` has each gene's information in bits and `genes_` the chosen columns, best first. Two genes
    are redundant where their on/off states share `redundancy` of their joint entropy.
    """

    def __init__(self, n_genes: int = 20, *, redundancy: float = 0.95) -> None:
        self.n_genes = n_genes
        self.redundancy = redundancy

    def _settings(self) -> Settings:
        return Settings(panel=PanelSettings(redundancy=self.redundancy))

    def _rank(self, analysis: Analysis) -> tuple[np.ndarray, np.ndarray]:
        design, prepared = analysis.design, analysis.prepared
        ranked = rank_by_information(prepared.tested, prepared.rows, design, analysis.settings, self.n_genes)
        return ranked.cuts.information, ranked.kept
