"""The export's section on the smallest panel."""

from genemine_core.analysis import Analysis
from genemine_core.reporting import citations, panel
from genemine_core.reporting.parts import Section


def section(analysis: Analysis) -> Section:
    result = analysis.panel()
    summary = [panel.panel_summary(result), panel.redundancy_summary(result)]
    methods = [
        "For the smallest panel, each gene was cut into off and on and ranked by its mutual information with the class "
        "(Guo et al. 2006). A gene was dropped where it shared at least "
        f"{analysis.settings.panel.redundancy:g} of its joint entropy with a better-ranked one."
    ]
    if not result.no_curve:
        summary.insert(1, panel.curves_summary(result))
        methods.append(
            f"Panels of up to {len(result.nested_errors['information']):,} genes were judged by a nearest-neighbour "
            f"classifier, {panel.validation_phrase(result)} and ranking anew each time; the smallest within one "
            "standard error of the best was taken."
        )
    return Section(
        "Smallest panel",
        " ".join(summary),
        methods=methods,
        citations=[citations.GUO],
        tables=[panel.panel_table(analysis.study, result)],
        figures=lambda: [] if result.no_curve else [panel.panel_curve(result, optimistic=o) for o in (False, True)],
    )
