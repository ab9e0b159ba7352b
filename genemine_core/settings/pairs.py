"""How gene pairs are searched."""

from dataclasses import dataclass

from genemine_core.settings.checks import check_whole
from genemine_core.settings.genes import MAX_PERMUTATIONS

MAX_SEARCHED_GENES = 100_000


@dataclass(frozen=True, kw_only=True)
class PairSettings:
    permutations: int | None = None
    """Shuffles of the labels. None is 200, with which q-values reach 0.01."""
    max_genes: int | None = None
    """Search every pair of this many genes, the most variable. None follows from the number of samples."""

    def __post_init__(self) -> None:
        if self.permutations is not None:
            check_whole("The number of permutations", self.permutations, 1, MAX_PERMUTATIONS)
        if self.max_genes is not None:
            check_whole("The number of genes to search for pairs", self.max_genes, 2, MAX_SEARCHED_GENES)
