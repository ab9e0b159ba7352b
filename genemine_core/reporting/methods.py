"""The methods paragraph, written from what was really done."""

from genemine_core.settings import Settings

_PAPERS = {"li2004": "Li et al. 2004", "guo2006": "Guo et al. 2006"}


def preset_notice(settings: Settings) -> str:
    """The label for a preset's results, or nothing."""
    preset = settings.genes.preset
    if preset is None:
        return ""
    return (
        f"Preset {preset}: these results follow {_PAPERS[preset]} as published, flaws included. "
        "They are for replication, and do not control false discoveries."
    )
