"""GeneMine: disease genes, gene pairs and honest accuracy from an expression matrix.

    import genemine_core as gm

    analysis = gm.Analysis(gm.read_study("expression.tsv", labels="samples.tsv"))
    genes = gm.gene_table(analysis)

docs/command-line-and-api.md describes these names.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name loads with its first use, so that a gene list never waits for scikit-learn.
_HOMES = {
    "analysis": ("Analysis",),
    "errors": ("Cancelled", "InputError", "TooSmallError"),
    "reading": ("read_study",),
    "reporting.export": ("write_outputs",),
    "reporting.results": ("gene_table", "tables"),
    "reporting.project": ("read_project",),
    "runner": ("Runner",),
    "settings": (
        "AccuracySettings",
        "GeneSettings",
        "PairSettings",
        "PanelSettings",
        "PreparationSettings",
        "Settings",
        "Threshold",
    ),
    "study": ("Study",),
    "transformers": ("EnsembleSelector", "InformationSelector"),
    "validation.prediction": ("predict",),
    "validation.signature_file": ("read_signature", "signature_json"),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
