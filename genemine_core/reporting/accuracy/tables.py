"""The tables of accuracy."""

import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.reporting.accuracy.protocols import measured
from genemine_core.reporting.accuracy.words import positive_text
from genemine_core.reporting.parts import Table
from genemine_core.validation.headline import Headline

_OFTEN = 0.5


def accuracy_table(analysis: Analysis) -> Table:
    positive, results = analysis.settings.accuracy.positive, measured(analysis).values()
    return Table(
        "accuracy",
        "Each classifier on each gene set",
        lambda: pd.concat([result.table(positive) for result in results], ignore_index=True),
        f"{positive_text(analysis)} SD is over folds. The best cell of a table flatters: report the headline.",
    )


def misclassified_table(headline: Headline) -> Table:
    samples = headline.at().by_sample()
    return Table(
        "misclassified",
        "Samples that are called wrongly in most of their tests",
        samples[samples["share_wrong"] > _OFTEN],
        "Check their labels and tissue. Leaving them out for this reason alone would inflate the accuracy.",
    )
