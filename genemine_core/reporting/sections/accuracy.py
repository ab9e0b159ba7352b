"""The export's section on how well new samples are classified, with the signature."""

from collections.abc import Iterator

from genemine_core.analysis import Analysis
from genemine_core.reporting import citations
from genemine_core.reporting.accuracy import figures, protocols, tables, words
from genemine_core.reporting.accuracy.signature import frozen_panel
from genemine_core.reporting.parts import Figure, Section
from genemine_core.reporting.phrases import counted
from genemine_core.validation.accuracy import AccuracyResult


def section(analysis: Analysis) -> Section | None:
    """Optimistic figures never stand alone: without the nested ones there is no section."""
    if not analysis.has("accuracy"):
        return None
    results = list(protocols.measured(analysis).values())
    headline = results[0].headline
    panel = frozen_panel(analysis, headline)
    summary = [words.headline_summary(headline)]
    if headline.beats_chance:
        summary.append(words.size_summary(headline))
    if protocols.stale_stages(analysis):
        summary.append(words.OUT_OF_DATE)
    return Section(
        "Accuracy",
        " ".join(summary),
        methods=list(_methods(analysis, results, panel.signature.size)),
        citations=[citations.NADEAU, citations.PEDREGOSA],
        tables=[tables.accuracy_table(analysis), tables.misclassified_table(headline), panel.table],
        figures=lambda: list(_figures(analysis, results)),
        files={"signature.json": panel.json},
    )


def _figures(analysis: Analysis, results: list[AccuracyResult]) -> Iterator[Figure]:
    study, chosen, headline = analysis.study, analysis.settings.accuracy, results[0].headline
    yield figures.tested_confusion(headline.at())
    yield figures.roc_figure(study, headline.at(), chosen.positive)
    yield figures.size_figure(headline)
    yield figures.frequency_figure(study, headline, chosen.signature_genes)
    for result in results:
        yield figures.table_figure(result, result.table(chosen.positive))
    if len(results) > 1:
        yield figures.optimism_figure(*results)


def _methods(analysis: Analysis, results: list[AccuracyResult], signature_genes: int) -> Iterator[str]:
    nested, chosen = results[0], analysis.settings.accuracy
    yield (
        f"Accuracy was measured by stratified {words.folds_text(nested.folds)}; filtering, imputation, scaling "
        "and gene selection were repeated on the training samples of each fold."
    )
    yield from words.design_notes(nested.folds)
    yield (
        f"The headline procedure, fixed in advance, kept the best {counted(nested.headline.genes_at())} "
        "by a moderated t statistic and fitted a regularised linear discriminant; its interval is Wilson's, on a "
        "sample size corrected for overlapping training sets (Nadeau and Bengio 2003)."
    )
    yield (
        "Other gene sets were standardised and tested with support vector machines and logistic regression "
        f"(C = {chosen.cost:g}), a shrunken Fisher discriminant and {chosen.neighbours} nearest neighbours from "
        "scikit-learn (Pedregosa et al. 2011), and with a regularised Mahalanobis distance."
    )
    yield from words.gene_set_notes(analysis, nested)
    if len(results) > 1:
        yield "For the rows marked optimistic, genes were chosen once on all samples, which overstates accuracy."
    yield f"The signature is the headline procedure with {counted(signature_genes)}, fitted on all samples."
