"""The tables of accuracy."""

import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.reporting.accuracy.protocols import measured
from genemine_core.reporting.accuracy.words import MEASURE_LABELS, positive_text
from genemine_core.reporting.parts import Table
from genemine_core.validation.headline import Headline
from genemine_core.validation.measures import MEASURES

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


def with_deviations(rows: pd.DataFrame) -> pd.DataFrame:
    """As in Li's Table 6: each mean with its SD in brackets."""
    view = pd.DataFrame(
        {"Gene set": rows["gene_set"], "Classifier": rows["classifier"], "Genes": rows["genes"].round()}
    )
    for name in MEASURES:
        pairs = zip(rows[name], rows[f"{name}_sd"], strict=True)
        view[MEASURE_LABELS[name]] = [f"{mean:.3f} ({sd:.3f})".replace("nan", "–") for mean, sd in pairs]
    return view
