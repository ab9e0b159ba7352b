"""The headline's signature, with its file and its table of genes."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

from genemine_core.analysis import Analysis
from genemine_core.reporting.parts import Table
from genemine_core.validation.headline import Headline
from genemine_core.validation.signature import Signature, describe_panel, train_signature
from genemine_core.validation.signature_file import signature_json


@dataclass(frozen=True, eq=False)
class FrozenPanel:
    signature: Signature
    table: Table

    @cached_property
    def json(self) -> str:
        return signature_json(self.signature)


_panels: WeakKeyDictionary[Headline, dict[int, FrozenPanel]] = WeakKeyDictionary()


def frozen_panel(analysis: Analysis, headline: Headline) -> FrozenPanel:
    """The signature at the settings' size. It is kept with the headline, as pages ask for it on every click."""
    size, known = analysis.settings.accuracy.signature_genes, _panels.setdefault(headline, {})
    if size not in known:
        signature = train_signature(analysis.prepared, analysis.design, headline, size)
        table = Table(
            "signature_genes",
            "The signature's genes, with substitutes",
            describe_panel(signature, analysis.prepared, headline, size),
            "A substitute is a gene outside the panel that correlates with it at 0.7 or more, in case a primer fails.",
        )
        known[size] = FrozenPanel(signature, table)
    return known[size]
