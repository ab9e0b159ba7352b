"""What each step adds to the export: a module here, with one function.

    def section(analysis: Analysis) -> Section | None:
        result = analysis.pairs()
        return Section(
            "Gene pairs",
            summary="Three pairs say more together than apart.",
            methods=["All 1,999,000 pairs were searched ..."],
            tables=[Table("pairs", "Significant pairs", pair_table(analysis.study, result))],
            figures=lambda: [pair_scatter(analysis, result)],
            files={"network.graphml": graphml},
        )

It is called only once one of the stages that NEEDS names for it is computed. It reports at
`analysis.settings.threshold`, and returns None where it has nothing to say. The study, its repairs, exclusions
and preparation, the seed and the versions are already in the methods paragraph.
"""

from collections.abc import Callable, Mapping
from importlib import import_module

from genemine_core.analysis import Analysis, Stage
from genemine_core.reporting.parts import Section

SectionMaker = Callable[[Analysis], Section | None]

NEEDS: dict[str, tuple[Stage, ...]] = {
    "quality": (),
    "genes": ("genes",),
    "enrichment": ("genes",),
    "joint_relevance": ("genes",),
    "pairs": ("pairs",),
    "panel": ("panel",),
    "accuracy": ("accuracy", "optimistic"),
}
"""The modules, in the report's order. One that needs no stage is always called."""


def collect(analysis: Analysis, extra: Mapping[str, SectionMaker] | None = None) -> list[Section]:
    """The sections of all that is computed. `extra` adds sections, or replaces those of the same name."""
    makers: dict[str, SectionMaker] = {
        name: import_module(f"{__name__}.{name}").section
        for name, stages in NEEDS.items()
        if not stages or any(map(analysis.has, stages))
    }
    makers |= {name: make for name, make in (extra or {}).items() if name in makers or name not in NEEDS}
    return [section for make in makers.values() if (section := make(analysis))]
