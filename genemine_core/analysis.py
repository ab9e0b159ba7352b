"""One study with its settings. Each stage runs when first asked for, and is kept for as long as its inputs stand."""

from collections.abc import Callable, Container, Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

from genemine_core.preparing import Design, Prepared, prepare
from genemine_core.runner import Runner
from genemine_core.settings import Settings, Threshold
from genemine_core.study import Study

if TYPE_CHECKING:
    from genemine_core.selection.gene_list import GeneList
    from genemine_core.selection.genes import GeneResult
    from genemine_core.selection.pairs import PairResult
    from genemine_core.selection.smallest_panel import PanelResult
    from genemine_core.selection.workload import Workload
    from genemine_core.validation.accuracy import AccuracyResult
    from genemine_core.validation.signature import Signature

Stage = Literal["genes", "panel", "pairs", "accuracy", "optimistic"]
STAGES: tuple[Stage, ...] = get_args(Stage)
STAGE_LABELS: dict[Stage, str] = {
    "genes": "Finding genes",
    "panel": "Finding the smallest panel",
    "pairs": "Searching gene pairs",
    "accuracy": "Measuring accuracy",
    "optimistic": "Measuring accuracy as published",
}


class Analysis:
    """The entry that the dashboard, the command line and Python callers share.

    Stages import their code when they run, so that a gene list never waits for scikit-learn to load.
    """

    def __init__(
        self, study: Study, settings: Settings | None = None, results: Mapping[Stage, Any] | None = None
    ) -> None:
        """`results` are stages already computed for this study and these settings, as from a project file."""
        self.study = study
        self.settings = settings or Settings()
        self._kept: dict[Hashable, Any] = {self.key(stage): result for stage, result in (results or {}).items()}

    def with_settings(self, settings: Settings) -> "Analysis":
        """The same study under other settings. Both share each stage that the change does not touch."""
        other = Analysis(self.study, settings)
        other._kept = self._kept
        return other

    def with_threshold(self, threshold: Threshold) -> "Analysis":
        return self.with_settings(replace(self.settings, threshold=threshold))

    @property
    def results(self) -> dict[Stage, Any]:
        """The stages computed so far."""
        return {stage: self._kept[self.key(stage)] for stage in STAGES if self.has(stage)}

    def has(self, stage: Stage) -> bool:
        return self.key(stage) in self._kept

    def forget(self, stage: Stage) -> None:
        self._kept.pop(self.key(stage), None)

    def keep_only(self, keys: Container[Hashable]) -> None:
        """Free all that is kept under another `key`, also for the analyses that share it."""
        for key in list(self._kept):
            if key not in keys:
                self._kept.pop(key, None)

    @cached_property
    def design(self) -> Design:
        return self._once("design", lambda: Design.of(self.study))

    @property
    def prepared(self) -> Prepared:
        return self._once("prepared", lambda: prepare(self.study, self.settings.preparation, seed=self.settings.seed))

    @property
    def workload(self) -> "Workload":
        """How much work `genes` does, and about how long that takes on one core."""
        from genemine_core.selection.workload import plan

        return plan(len(self.prepared.rows), self.design.compared, self.settings)

    def genes(self, runner: Runner | None = None) -> "GeneResult":
        """Every gene's scores, with their nulls."""
        from genemine_core.selection.genes import mine_genes

        return self._on_prepared("genes", mine_genes, runner)

    def select(self, threshold: Threshold | None = None) -> "GeneList":
        """The gene list at a threshold, by default that of the settings. It is instant once `genes` has run."""
        from genemine_core.selection.gene_list import select

        return select(self.genes(), threshold or self.settings.threshold)

    def panel(self, runner: Runner | None = None) -> "PanelResult":
        """Guo's non-redundant ranking by mutual information, with its accuracy curves."""
        from genemine_core.selection.smallest_panel import find_smallest_panel

        return self._on_prepared("panel", find_smallest_panel, runner)

    def pairs(self, runner: Runner | None = None) -> "PairResult":
        """Pairs of genes that say more together than apart."""
        from genemine_core.selection.pairs import find_pairs

        return self._on_prepared("pairs", find_pairs, runner)

    def accuracy(self, runner: Runner | None = None) -> "AccuracyResult":
        """Nested accuracy. It records the threshold that it used; `forget` it to measure again at another."""
        from genemine_core.validation.accuracy import nested_accuracy

        return self._once(
            "accuracy", lambda: nested_accuracy(self.study, self.settings, runner, self._like("accuracy"))
        )

    def optimistic(self, runner: Runner | None = None) -> "AccuracyResult":
        """The papers' protocol: genes are chosen on all samples, and only the classifier is cross-validated."""
        from genemine_core.validation.accuracy import optimistic_accuracy

        genes, prepared = (self._kept.get(self.key(stage)) for stage in ("genes", "prepared"))
        return self._once("optimistic", lambda: optimistic_accuracy(self.study, self.settings, runner, genes, prepared))

    def signature(self, runner: Runner | None = None) -> "Signature":
        """The headline procedure, fitted on all samples. It is quick, and needs no other stage."""
        from genemine_core.validation.headline import measure_headline
        from genemine_core.validation.signature import train_signature

        nested = self._kept.get(self.key("accuracy"))
        headline = nested.headline if nested else measure_headline(self.study, self.settings, runner)
        return train_signature(self.prepared, self.design, headline, self.settings.accuracy.signature_genes)

    def _like(self, stage: Stage) -> list[Any]:
        """The stage's kept results under any accuracy settings. They lend each fold's genes."""
        wanted: Any = self.key(stage)
        keys: Any = list(self._kept.items())
        return [result for key, result in keys if key[:3] == wanted[:3] and key[3][0] == wanted[3][0]]

    def _on_prepared(self, stage: Stage, compute: Callable[..., Any], runner: Runner | None) -> Any:
        def run() -> Any:
            design = self.design  # First, for its plainer messages about a study that cannot be analysed.
            return compute(self.prepared, design, self.settings, runner or Runner())

        return self._once(stage, run)

    def _once(self, stage: str, compute: Callable[[], Any]) -> Any:
        key = self.key(stage)
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]

    def key(self, stage: str) -> Hashable:
        """The stage with the settings that it reads."""
        settings = self.settings
        if stage == "design":
            return stage
        genes = settings.genes, settings.panel if settings.genes.preset == "guo2006" else None
        reads = {
            "prepared": (),
            "genes": genes,
            "panel": (settings.panel, settings.genes.preset),
            "pairs": settings.pairs,
            "accuracy": (genes, settings.accuracy.measured),
            "optimistic": (genes, settings.accuracy.measured),
        }
        return stage, settings.seed, settings.preparation, reads[stage]
