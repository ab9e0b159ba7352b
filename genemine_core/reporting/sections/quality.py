"""The export's section on the quality of the samples."""

from collections.abc import Iterator

from genemine_core.analysis import Analysis
from genemine_core.preparing.confounding import associations
from genemine_core.preparing.quality import VARIABLE_GENES
from genemine_core.reporting.parts import Figure, Section
from genemine_core.reporting.quality import figures, tables, words
from genemine_core.reporting.quality.samples import quality_of


def section(analysis: Analysis) -> Section:
    study, quality = analysis.study, quality_of(analysis)
    links = associations(study, quality)

    def drawn() -> Iterator[Figure | None]:
        yield figures.pca_figure(study, quality)
        yield figures.distribution_figure(study, quality)
        yield figures.correlation_figure(study, quality)
        yield figures.missing_figure(study, quality)
        yield figures.depth_figure(study, quality)
        yield from (figures.balance_figure(study, link) for link in links if link.column == study.batch_column)

    return Section(
        "Quality",
        " ".join(filter(None, [words.verdict(study, quality, links), words.uneven_levels(analysis, quality)])),
        methods=[
            "Samples were screened for outliers, duplicates and swapped labels; the screen itself excluded none. "
            f"Principal components were taken from up to {VARIABLE_GENES:,} of the most variable genes."
        ],
        tables=[tables.sample_table(study, quality), *([tables.association_table(links)] if links else [])],
        figures=lambda: list(filter(None, drawn())),
    )
