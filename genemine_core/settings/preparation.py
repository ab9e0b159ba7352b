"""How values are prepared."""

from dataclasses import dataclass
from typing import Literal

from genemine_core.settings.checks import check_choice, check_share, check_whole

Scale = Literal["auto", "counts", "linear", "log", "raw"]
Normalisation = Literal["auto", "none", "sample", "quantile"]
Repeats = Literal["keep", "by_id", "by_symbol"]


@dataclass(frozen=True, kw_only=True)
class PreparationSettings:
    scale: Scale = "auto"
    """What the values are. Counts and linear values get a log; 'raw' leaves any values as read."""
    normalisation: Normalisation = "auto"
    """'sample' scales each sample to a common level. 'auto' does so for counts, and nothing otherwise."""
    min_count: int = 5
    """For counts: keep genes that reach this count, at the typical depth, in a tenth of the samples (two at least)."""
    max_missing: float = 0.3
    """Set aside genes that miss more than this share of their values. Other gaps get the gene's median."""
    drop_controls: bool = True
    repeats: Repeats = "keep"
    """Keep rows with one id or symbol apart, or keep only the most expressed of them."""

    def __post_init__(self) -> None:
        check_choice("The scale", self.scale, Scale)
        check_choice("The normalisation", self.normalisation, Normalisation)
        check_choice("The rule for repeated genes", self.repeats, Repeats)
        check_whole("The lowest count", self.min_count, 0, 1_000_000)
        check_share("The share of missing values", self.max_missing)
