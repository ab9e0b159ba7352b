"""The tables of quality."""

import pandas as pd

from genemine_core.preparing.confounding import Association
from genemine_core.preparing.quality import Quality
from genemine_core.reporting.parts import Table
from genemine_core.reporting.quality.samples import sample_frame, sample_names
from genemine_core.study import Study


def sample_table(study: Study, quality: Quality) -> Table:
    def rows() -> pd.DataFrame:
        names, flags = sample_names(study, quality), {flag.sample: flag for flag in quality.flags}
        table = sample_frame(study, quality).assign(
            flag=[flags[name].kind if name in flags else "" for name in names],
            reason=[flags[name].reason if name in flags else "" for name in names],
            median=quality.quantiles[2],
            missing_share=quality.missing,
        )
        table = table if quality.reads is None else table.assign(reads=quality.reads)
        return table.sort_values("flag", key=lambda kinds: kinds == "", kind="stable")

    return Table("sample_quality", "Each sample's quality", rows)


def association_table(links: list[Association]) -> Table:
    rows = [(link.column, link.verdict, link.strength, link.p_value, link.variance) for link in links]
    return Table(
        "class_and_columns",
        "The class against each other column",
        pd.DataFrame(rows, columns=["column", "verdict", "cramers_v", "p_value", "variance_share"]),
        "Cramér's V runs from 0 (no link with the class) to 1. The variance share is that of the leading principal "
        "components which lies between the column's groups.",
    )
