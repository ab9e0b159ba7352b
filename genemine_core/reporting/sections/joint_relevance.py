"""The export's section on genes that share trees."""

from genemine_core.analysis import Analysis
from genemine_core.reporting.pairs.joint_relevance import (
    MARKED_RULE,
    SHOWN_GENES,
    joint_heatmap,
    joint_relevance_table,
    network_figure,
    network_graphml,
    network_summary,
)
from genemine_core.reporting.parts import Section
from genemine_core.selection.pairs.network import relevance_network


def section(analysis: Analysis, genes: int = SHOWN_GENES) -> Section | None:
    """The figures show this many genes; the table and the GraphML file hold the whole network."""
    network = relevance_network(analysis.prepared, analysis.genes())
    if network is None:
        return None
    study, shown = analysis.study, network.top(genes)
    return Section(
        "Joint relevance",
        network_summary(study, shown),
        methods=[
            f"The joint relevance of two genes, the share of trees that hold both, was computed for the "
            f"{len(network.rows)} most relevant genes. An edge was marked where two genes shared trees {MARKED_RULE} "
            "(one-sided Fisher test over the trees, Benjamini–Hochberg)."
        ],
        tables=[joint_relevance_table(study, network)],
        figures=lambda: [joint_heatmap(study, shown), *([network_figure(analysis, shown)] if shown.is_linked else [])],
        files={"joint_relevance.graphml": network_graphml(analysis, network)},
    )
