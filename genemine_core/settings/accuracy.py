"""How accuracy is measured."""

from dataclasses import dataclass, replace

from genemine_core.errors import InputError
from genemine_core.settings.checks import check_whole

HEADLINE_GENES = 50
MOST_PANEL_GENES = 200
PANEL_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, HEADLINE_GENES, 100, MOST_PANEL_GENES)


@dataclass(frozen=True, kw_only=True)
class AccuracySettings:
    folds: int = 5
    """Shrinks to the smallest class."""
    repeats: int | None = None
    """None is 5, or fewer in a large study, where one repeat is already precise."""
    own_genes: tuple[str, ...] = ()
    """Ids or symbols to test as one more gene set."""
    neighbours: int = 3
    cost: float = 1.0
    """C, for the support vector machines and logistic regression."""
    positive: str | None = None
    """The class that pP, dP and AUC refer to. None is the class that is not the reference, or the mean of several."""
    signature_genes: int = HEADLINE_GENES
    """The size of the signature's panel. The headline keeps its own."""

    def __post_init__(self) -> None:
        check_whole("The number of folds for accuracy", self.folds, 2, 20)
        check_whole("The number of neighbours", self.neighbours, 1, 100)
        if self.repeats is not None:
            check_whole("The number of repeats for accuracy", self.repeats, 1, 100)
        if not 1e-4 <= self.cost <= 100:
            raise InputError(f"The cost C is {self.cost!r}. Give a number from 0.0001 to 100.")
        if self.signature_genes not in PANEL_SIZES:
            sizes = ", ".join(map(str, PANEL_SIZES))
            raise InputError(f"The signature's size is {self.signature_genes!r}. Choose a measured size: {sizes}.")
        if isinstance(self.own_genes, str):
            raise InputError(f"Your genes are one text, {self.own_genes!r}. Give a list of names.")
        object.__setattr__(self, "own_genes", tuple(self.own_genes))

    @property
    def measured(self) -> "AccuracySettings":
        """Without the choices that only change how a result is shown."""
        return replace(self, positive=None, signature_genes=HEADLINE_GENES)
