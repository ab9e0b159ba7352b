"""One user's study, settings, earlier runs and jobs. It lives in the server's memory and knows no Streamlit."""

import copy
import secrets
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from genemine_core.analysis import Analysis, Stage
from genemine_core.reporting.sections import SectionMaker
from genemine_core.runner import Runner
from genemine_core.settings import Settings, Threshold
from genemine_core.study import Study
from genemine_core.ui.jobs import Job, JobQueue

MOST_RUNS = 10
STAGE_LABELS: dict[Stage, str] = {
    "genes": "Finding genes",
    "panel": "Finding the smallest panel",
    "pairs": "Searching gene pairs",
    "accuracy": "Measuring accuracy",
    "optimistic": "Measuring accuracy as published",
}


@dataclass(eq=False)
class Run:
    """A study with one seed, preparation and way of scoring genes. Its other settings are the latest used."""

    number: int
    analysis: Analysis


class Workspace:
    """Pages read `study`, `settings` and `analysis`, and change them through the `set_` methods."""

    def __init__(self, queue: JobQueue) -> None:
        self.id = secrets.token_urlsafe(18)
        self.analysis: Analysis | None = None
        self.runs: list[Run] = []
        """Oldest first."""
        self.kept: dict[str, Any] = {}
        """What pages want to outlive a reload, such as an uploaded signature. Use a few fixed keys."""
        self.sections: dict[str, SectionMaker] = {}
        """Export sections that need more than the analysis, such as an uploaded GMT file; see `sections.collect`."""
        self.offers: dict[str, Any] = {}
        """What the browser may download, by token."""
        self.last_seen = time.monotonic()
        self.queue = queue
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
        known = (run.analysis for run in self.runs if run.analysis.study.fingerprint == study.fingerprint)
        twin = self.analysis if study is self.study else next(known, None)
        analysis = copy.copy(twin) if twin else Analysis(study)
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
        """Make an analysis the current one: an earlier run's, or one from a project file."""
        with self._lock:
            self.analysis = analysis
            if run := self._run_of(analysis):
                run.analysis = analysis
            elif analysis.results:
                self._add_run(analysis)

    def start(self, stage: Stage) -> Job:
        """Compute a stage in the background, for the current study and settings."""
        analysis = self.analysis
        assert analysis, "A stage needs a study."
        with self._lock:
            if not self._run_of(analysis):
                self._add_run(analysis)
            return self.start_job(self._stage_key(stage), STAGE_LABELS[stage], partial(_compute, analysis, stage))

    def stage_job(self, stage: Stage) -> Job | None:
        """The latest job for this stage under the current study and settings."""
        return self._jobs.get(self._stage_key(stage)) if self.run else None

    def start_job(self, key: Hashable, label: str, work: Callable[[Runner], Any]) -> Job:
        """Queue any long work, unless a job with this key is still active. `job(key).result` gets its value."""
        with self._lock:
            job = self._jobs.get(key)
            if job is None or not job.active:
                job = self._jobs[key] = self.queue.submit(self.id, label, work)
            return job

    def job(self, key: Hashable) -> Job | None:
        return self._jobs.get(key)

    @property
    def active_jobs(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if job.active]

    def _stage_key(self, stage: Stage) -> Hashable:
        assert self.analysis
        return self.analysis.study.fingerprint, self.analysis._key(stage)

    def _run_of(self, analysis: Analysis) -> Run | None:
        return next((run for run in self.runs if _run_key(run.analysis) == _run_key(analysis)), None)

    def _add_run(self, analysis: Analysis) -> None:
        self._run_count += 1
        self.runs = [*self.runs, Run(self._run_count, analysis)][-MOST_RUNS:]


def _run_key(analysis: Analysis) -> Hashable:
    return analysis.study.fingerprint, analysis._key("genes")


def _compute(analysis: Analysis, stage: Stage, runner: Runner) -> None:
    getattr(analysis, stage)(runner)
