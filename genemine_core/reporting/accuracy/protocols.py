"""The nested and the optimistic result side by side."""

import pandas as pd

from genemine_core.analysis import Analysis, Stage
from genemine_core.validation import names
from genemine_core.validation.accuracy import AccuracyResult


def measured(analysis: Analysis) -> dict[Stage, AccuracyResult]:
    """The nested result and then the optimistic one, as far as they are computed."""
    return {stage: result for stage, result in analysis.results.items() if stage in ("accuracy", "optimistic")}


def stale_stages(analysis: Analysis) -> list[Stage]:
    return [stage for stage, result in measured(analysis).items() if result.threshold != analysis.settings.threshold]


def optimism_gaps(nested: AccuracyResult, optimistic: AccuracyResult) -> pd.DataFrame:
    """Each gene set's balanced accuracy under both protocols, as the mean over its classifiers."""
    means = {
        result.protocol: pd.Series(
            [result.performance(*cell).balanced_accuracy for cell in result.cells],
            [gene_set for gene_set, _ in result.cells],
        )
        .groupby(level=0, sort=False)
        .mean()
        for result in (nested, optimistic)
    }
    gaps = pd.DataFrame(means).drop(names.BASELINE[0]).rename_axis("gene_set").reset_index()
    return gaps.assign(gap=gaps["optimistic"] - gaps["nested"])
