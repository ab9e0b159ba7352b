"""How genes are scored, and where the list is cut."""

from dataclasses import dataclass
from typing import Literal, get_args

from genemine_core.errors import InputError
from genemine_core.settings.checks import check_choice, check_share, check_whole

Preset = Literal["li2004", "guo2006"]
Scheme = Literal["crossed", "kfold", "bagging", "holdout"]
Ties = Literal["fair", "first"]
Weights = Literal["equal", "chi2"]
Rule = Literal["fdr", "fwer", "beta", "top"]
Method = Literal["combined", "means", "ensemble", "information", "tail", "spread"]
Direction = Literal["both", "up", "down"]

MAX_PERMUTATIONS = 100_000
DEFAULT_LEVELS: dict[Rule, float] = {"fdr": 0.05, "fwer": 0.05, "beta": 0.01}
RULES_OF: dict[str | None, tuple[Rule, ...]] = {None: get_args(Rule), "li2004": ("beta", "top"), "guo2006": ("top",)}
"""The rules that each preset can answer."""


@dataclass(frozen=True, kw_only=True)
class GeneSettings:
    preset: Preset | None = None
    """Follow one paper's selection, flaws included, in place of the default list."""
    scheme: Scheme = "crossed"
    folds: int = 5
    """Shrinks to the smallest class."""
    repeats: int | None = None
    """A repeat grows folds² trees ('kfold': as many as folds). None is 20, or fewer in a very large study."""
    node_size: int = 1
    """A node with this many samples or fewer is not split."""
    ties: Ties = "fair"
    weights: Weights = "equal"
    permutations: int | None = None
    """None follows from the study's size."""

    def __post_init__(self) -> None:
        if self.preset is not None:
            check_choice("The preset", self.preset, Preset)
        check_choice("The resampling scheme", self.scheme, Scheme)
        check_choice("The rule for ties", self.ties, Ties)
        check_choice("The weight of trees", self.weights, Weights)
        check_whole("The number of folds", self.folds, 2, 20)
        check_whole("The node size", self.node_size, 1, 1000)
        if self.repeats is not None:
            check_whole("The number of repeats", self.repeats, 1, 200)
        if self.permutations is not None:
            check_whole("The number of permutations", self.permutations, 1, MAX_PERMUTATIONS)

    @property
    def null_ties(self) -> Ties:
        """On shuffled labels. Li's colon threshold replicates only with ties drawn by lot (docs/replication.md)."""
        return "fair" if self.preset == "li2004" else self.ties


@dataclass(frozen=True, kw_only=True)
class PanelSettings:
    """The mutual-information selector."""

    redundancy: float = 0.95
    """Two genes are redundant where their on/off states share this much of their joint entropy."""
    max_genes: int = 500

    def __post_init__(self) -> None:
        check_share("The redundancy cut-off", self.redundancy)
        check_whole("The largest panel", self.max_genes, 1, 5000)


@dataclass(frozen=True, kw_only=True)
class Threshold:
    """Where the list is cut. Changing it recomputes nothing."""

    rule: Rule = "fdr"
    level: float = 0.05
    """The false discovery rate, the family-wise error rate, or Li's β."""
    top: int = 50
    """The number of genes, for the rule 'top'."""
    method: Method = "combined"
    min_fold_change: float = 1.0
    """As a ratio, in either direction."""
    direction: Direction = "both"
    up_in: str | None = None
    """Keep only the genes that are highest in this class."""
    min_expression: float | None = None
    """The lowest mean, on the prepared scale."""

    def __post_init__(self) -> None:
        check_choice("The rule", self.rule, Rule)
        check_choice("The method", self.method, Method)
        check_choice("The direction", self.direction, Direction)
        check_share("The level", self.level)
        check_whole("The number of top genes", self.top, 1, 1_000_000)
        if not self.min_fold_change >= 1:
            raise InputError(f"The fold change is {self.min_fold_change!r}. Give a ratio of 1 or more, such as 2.")


def check_threshold(threshold: Threshold, preset: str | None, class_names: tuple[str, ...]) -> None:
    if threshold.rule not in RULES_OF[preset]:
        raise InputError(
            f"The preset {preset} has no rule '{threshold.rule}'. Choose {' or '.join(RULES_OF[preset])}, "
            "or run without the preset."
        )
    if threshold.up_in is not None and threshold.up_in not in class_names:
        raise InputError(f"There is no class '{threshold.up_in}'. Choose from {', '.join(class_names)}.")
