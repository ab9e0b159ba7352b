"""One user's study, settings, earlier runs and jobs. It lives in the server's memory and knows no Streamlit."""

import copy
import secrets
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from genemine_core.analysis import STAGE_LABELS, STAGES, Analysis, Stage
from genemine_core.reading.gene_sets import GeneSets
from genemine_core.reporting.sections import SectionMaker
from genemine_core.runner import Runner
from genemine_core.settings import Settings, Threshold
from genemine_core.study import Study
from genemine_core.ui.jobs import Job, JobQueue

MOST_RUNS = 10
_MOST_STAGES_A_RUN = 12
_MOST_OTHER_JOBS = 8
_MOST_OFFERS = 100


@dataclass(eq=False)
class Run:
    """A study with one seed, preparation and way of scoring genes. Its other settings are the latest used."""

    number: int
    analysis: Analysis
    jobs: dict[Hashable, tuple[Stage, Job]] = field(default_factory=dict)
    """By the stage's key, oldest first. Their results stay cached."""

    @property
    def has_results(self) -> bool:
        return bool(self.analysis.results) or any(job.state == "done" for _, job in list(self.jobs.values()))

    @property
    def busy(self) -> bool:
        return any(job.active for _, job in list(self.jobs.values()))


class Workspace:
    """Pages read `study`, `settings` and `analysis`, and change them through the `set_` methods."""

    def __init__(self, queue: JobQueue, user: str, admit: Callable[["Workspace", object], None]) -> None:
        """`admit` raises an InputError if the server has no room for a new study."""
        self.id = secrets.token_urlsafe(18)
        self.user = user
        self.analysis: Analysis | None = None
        self.runs: list[Run] = []
        """Oldest first."""
        self.kept: dict[str, Any] = {}
        """What pages want to outlive a reload, such as an uploaded signature. Use a few fixed keys."""
        self.sections: dict[str, SectionMaker] = {}
        """Export sections that need more than the analysis, such as the pair on show; see `sections.collect`."""
        self.gene_sets: GeneSets | None = None
        """The user's own, for enrichment."""
        self.offers: dict[str, Any] = {}
        """What the browser may download, by token."""
        self.last_seen = time.monotonic()
        self.queue = queue
        self.admit = partial(admit, self)
        self._jobs: dict[Hashable, Job] = {}
        self._run_count = 0
        self._lock = threading.RLock()

    @property
    def study(self) -> Study | None:
        return self.analysis.study if self.analysis else None

    @property
    def settings(self) -> Settings:
        return self.analysis.settings if self.analysis else Settings()

    @property
    def run(self) -> Run | None:
        """The run that the pages show, or None before any stage is started for these settings."""
        return self._run_of(self.analysis) if self.analysis else None

    def set_study(self, study: Study, settings: Settings | None = None) -> None:
        """Load or edit the study. Earlier results stay among `runs`, and return when the same study does.

        Without `settings`, an edit of the current study keeps its settings and another study gets the defaults.
        """
        if settings is None:
            edited = self.study is not None and self.study.gene_ids == study.gene_ids
            settings = self.settings if edited else Settings()
            if settings.threshold.up_in not in study.class_sizes:
                settings = replace(settings, threshold=replace(settings.threshold, up_in=None))
            if settings.accuracy.positive not in study.class_sizes:
                settings = replace(settings, accuracy=replace(settings.accuracy, positive=None))
        known = (run.analysis for run in self.runs if run.analysis.study.fingerprint == study.fingerprint)
        twin = self.analysis if study is self.study else next(known, None)
        analysis = copy.copy(twin) if twin else Analysis(study)
        if analysis.study is not study:
            analysis.keep_only(self._stage_keys(study))  # Prepared values point to the study that they came from.
            analysis.study = study
        self.show(analysis.with_settings(settings))

    def set_settings(self, settings: Settings) -> None:
        """Each stage that the change does not touch stays computed."""
        assert self.analysis, "Settings belong to a study."
        if settings != self.settings:
            self.show(self.analysis.with_settings(settings))

    def set_threshold(self, threshold: Threshold) -> None:
        self.set_settings(replace(self.settings, threshold=threshold))

    def show(self, analysis: Analysis) -> None:
        """Make an analysis the current one, such as an earlier run's."""
        if self.study is None or not np.may_share_memory(analysis.study.values, self.study.values):
            self.admit(analysis)
        with self._lock:
            if analysis.study is not self.study:
                self.offers = {}
                if self.study and analysis.study.gene_ids != self.study.gene_ids:
                    self.sections = {}  # They name rows of the other study.
            before, self.analysis = self.analysis, analysis
            if run := self._run_of(analysis):
                run.analysis = analysis
            if before and not _same_but_for_threshold(before, analysis):
                self.tidy()

    def open_project(self, saved: Analysis) -> None:
        """Show a reopened project. Stages that it lacks and that are already computed here stay."""
        twin = self._run_of(saved)
        known = twin.analysis.with_settings(saved.settings).results if twin else {}
        analysis = Analysis(saved.study, saved.settings, known | saved.results)
        self.show(analysis)
        if analysis.results and not self.run:
            self._add_run(analysis)

    def start(self, stage: Stage) -> Job:
        """Compute a stage in the background, for the current study and settings.

        It stops this run's unfinished job for the same stage under other settings.
        """
        analysis = self.analysis
        assert analysis, "A stage needs a study."
        with self._lock:
            if (job := self.stage_job(stage)) and job.active and not job.stop.is_set():
                return job
            run = self._run_of(analysis) or self._add_run(analysis)
            for key, (other_stage, other) in list(run.jobs.items()):
                if key == analysis.key(stage) or (other_stage == stage and other.active):
                    self.queue.cancel(other)
                    del run.jobs[key]
            job = self.queue.submit(self.id, STAGE_LABELS[stage], partial(_compute, analysis, stage))
            run.jobs[analysis.key(stage)] = stage, job
            self.tidy()
            return job

    def stage_job(self, stage: Stage) -> Job | None:
        """The latest job for this stage under the current study and settings."""
        run = self.run
        entry = run.jobs.get(run.analysis.key(stage)) if run else None
        return entry[1] if entry else None

    def start_job(self, key: Hashable, label: str, work: Callable[[Runner], Any]) -> Job:
        """Queue any other long work, unless a job with this key is still active. `job(key).result` gets its value."""
        with self._lock:
            job = self._jobs.get(key)
            if job is None or not job.active:
                self._jobs.pop(key, None)
                job = self._jobs[key] = self.queue.submit(self.id, label, work)
                for old in list(self._jobs)[:-_MOST_OTHER_JOBS]:
                    self.queue.cancel(self._jobs.pop(old))
            return job

    def job(self, key: Hashable) -> Job | None:
        return self._jobs.get(key)

    @property
    def active_jobs(self) -> list[Job]:
        stage_jobs = [job for run in self.runs for _, job in list(run.jobs.values())]
        return [job for job in [*stage_jobs, *self._jobs.values()] if job.active]

    def offer(self, token: str, content: Any) -> None:
        with self._lock:
            self.offers.pop(token, None)
            self.offers[token] = content
            if len(self.offers) > _MOST_OFFERS:
                del self.offers[next(iter(self.offers))]

    @property
    def is_empty(self) -> bool:
        return self.analysis is None and not self.kept and not self._jobs

    @property
    def contents(self) -> list[object]:
        """All that takes up memory."""
        return [
            self.analysis,
            *(run.analysis for run in self.runs),
            self.kept,
            self.gene_sets,
            *(job.result for job in list(self._jobs.values())),
        ]

    def tidy(self) -> None:
        """Free the results that no run needs, and the prepared values of all runs but those in use."""
        with self._lock:
            current = self.run
            self.runs = [run for run in self.runs if run is current or run.busy or run.has_results]
            for run in [run for run in self.runs if run is not current][: max(len(self.runs) - MOST_RUNS, 0)]:
                self._drop_run(run)
            for run in self.runs:
                for key in [key for key, (_, job) in run.jobs.items() if not job.active][:-_MOST_STAGES_A_RUN]:
                    del run.jobs[key]
            shown = [self.analysis] if self.analysis else []
            in_use = shown + [run.analysis for run in self.runs if run.busy]
            for analysis in shown + [run.analysis for run in self.runs]:
                alike = [
                    other
                    for other in in_use
                    if other.study is analysis.study
                    or (self.runs and other.study.fingerprint == analysis.study.fingerprint)
                ]
                wanted = {other.key(stage) for other in alike for stage in (*STAGES, "prepared", "design")}
                analysis.keep_only(wanted | self._stage_keys(analysis.study))

    def drop_oldest_run(self) -> bool:
        """Free the oldest run that is neither shown nor at work. False if there is none."""
        with self._lock:
            spare = next((run for run in self.runs if run is not self.run and not run.busy), None)
            if spare:
                self._drop_run(spare)
                self.tidy()
            return spare is not None

    def clear(self) -> None:
        """Stop all jobs, and forget all studies and results."""
        with self._lock:
            for job in self.active_jobs:
                self.queue.cancel(job)
            self.analysis, self.runs, self.kept, self.sections, self.offers, self._jobs = None, [], {}, {}, {}, {}
            self.gene_sets = None

    def _stage_keys(self, study: Study) -> set[Hashable]:
        """The results that this study's runs hold on to."""
        runs = [run for run in self.runs if run.analysis.study.fingerprint == study.fingerprint]
        return {key for run in runs for key in (*run.jobs, *map(run.analysis.key, STAGES))}

    def _run_of(self, analysis: Analysis) -> Run | None:
        return next((run for run in self.runs if _run_key(run.analysis) == _run_key(analysis)), None)

    def _add_run(self, analysis: Analysis) -> Run:
        self._run_count += 1
        run = Run(self._run_count, analysis)
        self.runs = [*self.runs, run]
        return run

    def _drop_run(self, run: Run) -> None:
        for _, job in run.jobs.values():
            self.queue.cancel(job)
        self.runs = [other for other in self.runs if other is not run]


def _run_key(analysis: Analysis) -> Hashable:
    return analysis.study.fingerprint, analysis.key("genes")


def _same_but_for_threshold(one: Analysis, other: Analysis) -> bool:
    return one.study is other.study and one.settings == replace(other.settings, threshold=one.settings.threshold)


def _compute(analysis: Analysis, stage: Stage, runner: Runner) -> None:
    getattr(analysis, stage)(runner)
