"""What the quality checks found, in sentences."""

from collections import Counter
from math import log2

from genemine_core.analysis import Analysis
from genemine_core.preparing.confounding import Association
from genemine_core.preparing.quality import Quality, assess
from genemine_core.reading.words import NUISANCE
from genemine_core.reporting.phrases import counted
from genemine_core.study import Study, some_of


def verdict(study: Study, quality: Quality, links: list[Association]) -> str:
    kinds = Counter(flag.kind for flag in quality.flags)
    found = ", ".join(f"{count} possible {kind}{'s' if count > 1 else ''}" for kind, count in kinds.items())
    total = len(quality.columns)
    faults = "broken, doubled or mislabelled" if len(study.class_sizes) > 1 else "broken or doubled"
    said = f"None of the {total:,} samples looks {faults}."
    if not quality.screened:
        said = "There are too few samples or genes to look for faulty samples."
    elif found:
        said = f"{kinds.total():,} of {total:,} samples {'needs' if kinds.total() == 1 else 'need'} a look: {found}."
    if suspects := [link.column for link in links if link.is_linked and _is_nuisance(study, link.column)]:
        said += f" The class goes with {some_of(suspects)}, which could pose as biology."
    return said


def uneven_levels(analysis: Analysis, quality: Quality) -> str | None:
    """A sentence where samples that are not normalised differ twofold or more throughout."""
    settings = analysis.settings.preparation
    if settings.scale == "raw" or not quality.screened or quality.level_range < 1:
        return None
    transform = analysis.prepared.transform
    # With many zeros, as in TPM, a sample's median says how many genes were detected, and not how bright it is.
    if transform.normalisation != "none" or (transform.offset and quality.quantiles[1].min() <= log2(transform.offset)):
        return None
    return (
        f"Some samples are about {2**quality.level_range:.1f} times as bright as others across all genes. "
        "That is usually technical, and can hide or fake differences."
    )


def study_cautions(analysis: Analysis) -> list[str]:
    """The faults that bear on any result, for the pages that show one."""
    if analysis.settings.preparation.scale == "raw":
        return []
    quality, said = assess(analysis.prepared), []
    kinds = Counter(flag.kind for flag in quality.flags)
    if kinds["duplicate"]:
        said.append(
            f"Quality finds {counted(kinds['duplicate'], 'duplicated sample')}. Copies inflate significance "
            "and accuracy: exclude them, or give them one subject."
        )
    if kinds["outlier"]:
        said.append(f"Quality finds {counted(kinds['outlier'], 'outlying sample')}, which can hide or fake a change.")
    if quality.zeros_follow_class:
        said.append(
            "One class has more zeros throughout, as after shallower sequencing, and that can pass for biology. "
            "Give the raw counts, which GeneMine brings to one depth."
        )
    if quality.absent_in_a_class:
        said.append(
            f"Set aside for missing values, yet missing in one class only: {counted(quality.absent_in_a_class)}. If "
            "missing means not detected, put the detection limit in those cells."
        )
    return said


def _is_nuisance(study: Study, column: str) -> bool:
    """Other columns that go with the class are mostly the class under another name."""
    return column == study.batch_column or column in NUISANCE
