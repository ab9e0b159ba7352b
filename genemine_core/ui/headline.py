"""The headline accuracy grows no tree, so a job of its own has it ready long before the whole table."""

from collections.abc import Hashable
from functools import partial

from genemine_core.analysis import Analysis
from genemine_core.reporting.accuracy.protocols import stale_stages
from genemine_core.ui.state import workspace
from genemine_core.validation.headline import Headline, measure_headline


def start_accuracy() -> None:
    """Measure whatever is missing or out of date."""
    space = workspace()
    if (analysis := space.analysis) is None:  # It may have expired since the button was drawn.
        return
    for stage in stale_stages(analysis):
        analysis.forget(stage)
    if known_headline(analysis) is None:
        work = partial(measure_headline, analysis.study, analysis.settings)
        space.start_job(_key(analysis), "Measuring the headline", work)
    space.start("accuracy")


def known_headline(analysis: Analysis) -> Headline | None:
    if analysis.has("accuracy"):
        return analysis.accuracy().headline
    job = workspace().job(_key(analysis))
    return job.result if job else None


def _key(analysis: Analysis) -> Hashable:
    return "headline", analysis.study.fingerprint, analysis.key("accuracy")
