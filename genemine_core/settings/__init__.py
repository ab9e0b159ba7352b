"""Frozen settings, one group a stage."""

from dataclasses import dataclass, field

from genemine_core.settings.accuracy import AccuracySettings
from genemine_core.settings.checks import check_choice, check_whole
from genemine_core.settings.genes import DEFAULT_LEVELS, GeneSettings, PanelSettings, Preset, Threshold
from genemine_core.settings.pairs import PairSettings
from genemine_core.settings.preparation import PreparationSettings

__all__ = [
    "DEFAULT_LEVELS",
    "AccuracySettings",
    "GeneSettings",
    "PairSettings",
    "PanelSettings",
    "PreparationSettings",
    "Settings",
    "Threshold",
]


@dataclass(frozen=True, kw_only=True)
class Settings:
    seed: int = 0
    preparation: PreparationSettings = field(default_factory=PreparationSettings)
    genes: GeneSettings = field(default_factory=GeneSettings)
    threshold: Threshold = field(default_factory=Threshold)
    panel: PanelSettings = field(default_factory=PanelSettings)
    pairs: PairSettings = field(default_factory=PairSettings)
    accuracy: AccuracySettings = field(default_factory=AccuracySettings)

    def __post_init__(self) -> None:
        check_whole("The seed", self.seed, 0, 2**32 - 1)

    @classmethod
    def preset(cls, name: Preset, *, seed: int = 0, permutations: int | None = None) -> "Settings":
        """The settings of Li 2004 or Guo 2006, for replication."""
        check_choice("The preset", name, Preset)
        li = name == "li2004"
        return cls(
            seed=seed,
            preparation=PreparationSettings(scale="raw"),
            genes=GeneSettings(preset=name, ties="first", repeats=20, permutations=permutations),
            threshold=Threshold(rule="beta", level=DEFAULT_LEVELS["beta"]) if li else Threshold(rule="top"),
        )
