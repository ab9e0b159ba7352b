"""Sets runs side by side: what differed in their settings, and in their gene lists."""

from collections.abc import Mapping

import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.reporting.methods import flat_settings


def runs_table(runs: Mapping[int, Analysis]) -> pd.DataFrame:
    """A row a run, with those settings that are not the same in all."""
    settings = [flat_settings(analysis.settings) for analysis in runs.values()]
    differing = [name for name in settings[0] if len({own[name] for own in settings}) > 1]
    return pd.DataFrame(
        {
            "run": list(runs),
            "study": [analysis.study.name for analysis in runs.values()],
            "samples": [len(analysis.study.used_columns) for analysis in runs.values()],
            "classes": [", ".join(analysis.study.class_sizes) for analysis in runs.values()],
            "genes listed": pd.array(
                [len(analysis.select().rows) if analysis.has("genes") else None for analysis in runs.values()], "Int64"
            ),
            **{name: [own[name] for own in settings] for name in differing},
        }
    )


def compare_lists(first: Analysis, second: Analysis, names: tuple[str, str]) -> pd.DataFrame:
    """The genes on either list, matched by name: which list holds each, and its place in both rankings."""
    places, listed = [], []
    for analysis in (first, second):
        genes, gene_names = analysis.select(), analysis.study.gene_names
        places.append({gene_names[row]: place for place, row in enumerate(genes.ranked_rows.tolist(), 1)})
        listed.append(dict.fromkeys(gene_names[row] for row in genes.rows))
    either = list(listed[0] | listed[1])
    holders = {(True, True): "both", (True, False): names[0], (False, True): names[1]}
    return pd.DataFrame(
        {
            "gene": either,
            "listed in": [holders[gene in listed[0], gene in listed[1]] for gene in either],
            **{
                f"place in {name}": pd.array([own.get(gene) for gene in either], "Int64")
                for name, own in zip(names, places, strict=True)
            },
        }
    )
