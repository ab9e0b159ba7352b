"""`genemine run`: a whole analysis, from files or from a saved project, into a folder."""

import argparse
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from genemine_core.analysis import STAGE_LABELS, STAGES, Analysis, Stage
from genemine_core.cli.inputs import add_input_arguments, advice, study_from_arguments
from genemine_core.cli.options import STEPS, settings_from_arguments
from genemine_core.errors import InputError, TooSmallError
from genemine_core.reading.gene_sets import read_gene_sets
from genemine_core.reporting.export import Export, check_outputs
from genemine_core.reporting.methods import preset_notice
from genemine_core.reporting.project import is_project, read_project, read_project_gene_sets
from genemine_core.reporting.writing import write_folder
from genemine_core.runner import Runner
from genemine_core.settings import Settings
from genemine_core.settings.genes import check_threshold


def run(arguments: argparse.Namespace) -> None:
    stages = _named_stages(arguments.only)
    runner = Runner(arguments.threads, arguments.scheduler)
    check_outputs(arguments.out, overwrite=arguments.overwrite)
    saved = _saved_project(arguments)
    settings = settings_from_arguments(arguments, saved.settings if saved else Settings())
    analysis = Analysis(saved.study if saved else study_from_arguments(arguments), settings)
    check_threshold(settings.threshold, settings.genes.preset, analysis.design.class_names)
    gene_sets = read_project_gene_sets(arguments.matrix[0]) if saved else None
    gene_sets = read_gene_sets(arguments.gene_sets) if arguments.gene_sets else gene_sets
    stages = stages or (list(saved.results) if saved else []) or list(STAGES)
    if settings.genes.preset == "guo2006" and "genes" in stages:
        stages.append("panel")

    left_out = _compute(analysis, [stage for stage in STAGES if stage in stages], runner)
    # A bare replication spends its time on trees alone.
    bare = settings.genes.preset == "li2004" and arguments.only is not None and stages == ["genes"]
    skipped = dict.fromkeys(("quality", "enrichment") if bare else (), _no_section)
    export = Export(analysis, _repeating_command(arguments), skipped, gene_sets)
    write_folder(export.files(tables_only=bare), Path(arguments.out), overwrite=arguments.overwrite)

    lines = [f"{analysis.study.name}: {analysis.study.summary()}", preset_notice(settings), *advice(analysis.study)]
    lines += analysis.prepared.notes[:1]
    lines += [f"{section.title}: {section.summary}" for section in export.sections]
    lines += [*left_out, f"The results are in {arguments.out}" + ("." if bare else ". Start with report.html.")]
    print("\n".join(filter(None, lines)))


def _no_section(_: Analysis) -> None:
    return None


def _named_stages(only: str | None) -> list[Stage]:
    steps = [] if only is None else [step.strip().lower() for step in only.split(",")]
    if any(step not in STEPS for step in steps):
        raise InputError(f"--only is '{only}'. Give one or more of {', '.join(STEPS)}, with commas between them.")
    return [stage for step in dict.fromkeys(steps) for stage in STEPS[step]]


def _saved_project(arguments: argparse.Namespace) -> Analysis | None:
    if not any(map(is_project, arguments.matrix)):
        return None
    plain = argparse.ArgumentParser()
    add_input_arguments(plain)
    defaults = vars(plain.parse_args(arguments.matrix[:1]))
    if any(getattr(arguments, name) != value for name, value in defaults.items()):
        raise InputError("A project file holds its own study and labels. Give it alone, without input options.")
    return read_project(arguments.matrix[0])


def _compute(analysis: Analysis, stages: list[Stage], runner: Runner) -> list[str]:
    """Run the stages, and return a sentence for each step that the study is too small for."""
    reasons: dict[str, str] = {}
    for stage in stages:
        try:
            with _watched(runner, STAGE_LABELS[stage]) as watched:
                getattr(analysis, stage)(watched)
        except TooSmallError as error:
            reasons[next(step for step, its in STEPS.items() if stage in its)] = str(error)
    if not analysis.results:
        raise InputError(next(iter(reasons.values())))
    return [f"The step '{step}' is left out. {reason}" for step, reason in reasons.items()]


@contextmanager
def _watched(runner: Runner, label: str) -> Iterator[Runner]:
    """With a progress bar, if someone is there to see it."""
    if not sys.stderr.isatty():
        yield runner
        return
    from tqdm import tqdm

    with tqdm(total=1.0, desc=label, leave=False, bar_format="{l_bar}{bar}| {remaining} left{postfix}") as bar:

        def show(done: float, step: str) -> None:
            bar.set_postfix_str(step, refresh=False)
            bar.update(max(min(done, 0.999) - bar.n, 0))

        yield replace(runner, progress=show)


def _repeating_command(arguments: argparse.Namespace) -> str:
    """The same command from any folder, into a new one."""
    files = {*arguments.matrix, *(arguments.labels or ()), *(arguments.annotation or ()), arguments.gene_sets}
    words = [part for word in arguments.words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    repeated = ["genemine", words[0]]
    for before, word in pairwise(words):
        if before == "--out":
            repeated.append(f"{Path(word).resolve()}_rerun")
        else:
            repeated.append(str(Path(word).resolve()) if word in files else word)
    return shlex.join(repeated)
