"""Results as DataFrames, for Python callers."""

import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.reporting.export import Export
from genemine_core.reporting.genes import tables as gene_tables
from genemine_core.settings import Threshold


def gene_table(analysis: Analysis, threshold: Threshold | None = None) -> pd.DataFrame:
    """What genes.csv holds. It runs the gene stage if that has not run."""
    return gene_tables.gene_table(analysis.study, analysis.select(threshold)).frame


def tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """The tables of all stages that have run, by the names of their CSV files."""
    return {name: table.frame for name, table in Export(analysis).tables.items()}
