"""The methods paragraph, written from what was really done."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from genemine_core import __version__
from genemine_core.analysis import Analysis
from genemine_core.reporting.parts import Section
from genemine_core.settings import Settings
from genemine_core.study import Study, some_of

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


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba", "pandas", "scikit-learn")}
    return {"GeneMine": __version__, "Python": platform.python_version(), **libraries}


def describe_versions(known: Mapping[str, str]) -> str:
    """For example 'GeneMine 0.1.0 (Python 3.12.1, numpy 2.1.0)'."""
    product, *others = (f"{name} {number}" for name, number in known.items())
    return f"{product} ({', '.join(others)})"


def methods_paragraph(analysis: Analysis, sections: Sequence[Section]) -> str:
    sentences = [
        *_about_study(analysis.study),
        *(analysis.prepared.notes if analysis.results else ()),
        preset_notice(analysis.settings),
        *(sentence for section in sections for sentence in section.methods),
        f"The analysis used {describe_versions(versions())} with random seed {analysis.settings.seed}.",
    ]
    return " ".join(dict.fromkeys(filter(None, sentences)))


def references(sections: Sequence[Section]) -> list[str]:
    return list(dict.fromkeys(citation for section in sections for citation in section.citations))


def _about_study(study: Study) -> Iterator[str]:
    yield f"The study '{study.name}' held {len(study.gene_ids):,} genes and {len(study.samples):,} samples."
    yield from study.notes
    by_reason: dict[str, list[str]] = {}
    for sample, reason in study.excluded.items():
        by_reason.setdefault(reason, []).append(sample)
    for reason, samples in by_reason.items():
        yield f"{_samples_were(len(samples))} left out ({reason}): {some_of(samples, 12)}."
    if not study.class_sizes:
        return
    if others := len(study.samples) - len(study.used_columns) - len(study.excluded):
        yield f"{_samples_were(others)} left out for belonging to none of the compared classes."
    sizes = ", ".join(f"{name} (n = {size:,})" for name, size in study.class_sizes.items())
    yield f"The classes, from column '{study.class_column}', were {sizes}, with the first as the reference."
    if study.subject_column:
        yield f"Samples of one subject (column '{study.subject_column}') were not treated as independent."
    if study.batch_column:
        yield f"Batches were taken from column '{study.batch_column}'."


def _samples_were(count: int) -> str:
    return "1 sample was" if count == 1 else f"{count:,} samples were"


def flat_settings(settings: Settings) -> dict[str, Any]:
    """Each setting under a name such as 'genes.folds'."""
    flat: dict[str, Any] = {}
    for group, values in asdict(settings).items():
        flat |= (
            {f"{group}.{name}": value for name, value in values.items()}
            if isinstance(values, dict)
            else {group: values}
        )
    return flat
