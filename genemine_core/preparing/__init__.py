"""From a study to the values and the design that analyses see."""

from genemine_core.preparing.design import Design
from genemine_core.preparing.prepared import Prepared, prepare

__all__ = ["Design", "Prepared", "prepare"]
