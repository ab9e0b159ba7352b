"""Background jobs with progress and cancel, queued fairly between users."""

import logging
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Literal

from genemine_core.errors import Cancelled, InputError, TooSmallError
from genemine_core.runner import Runner
from genemine_core.ui.footprint import return_free_memory

State = Literal["queued", "running", "done", "cancelled", "left out", "failed"]

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Job:
    owner: str
    label: str
    work: Callable[[Runner], Any] | None
    """Dropped when the job ends, with all that it holds."""
    state: State = "queued"
    share: float = 0.0
    step: str = ""
    result: Any = None
    problem: str = ""
    """Why it failed or was left out, for the user."""
    stop: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    _first_progress: tuple[float, float] | None = None

    @property
    def active(self) -> bool:
        return not self.ended.is_set()

    @property
    def seconds_left(self) -> float | None:
        """None until there is a pace to go by. The time before the first progress, spent compiling, is left out."""
        if self._first_progress is None:
            return None
        since, share = self._first_progress
        elapsed, gained = monotonic() - since, self.share - share
        return elapsed / gained * (1 - self.share) if elapsed > 1 and gained > 0 else None

    def _hear(self, share: float, step: str) -> None:
        if share > 0 and self._first_progress is None:
            self._first_progress = monotonic(), share
        self.share, self.step = share, step

    def _run(self, threads: int | None) -> State:
        assert self.work
        try:
            self.result = self.work(Runner(threads=threads, progress=self._hear, cancel=self.stop))
        except Cancelled:
            return "cancelled"
        except InputError as error:
            self.problem = str(error)
            return "left out" if isinstance(error, TooSmallError) else "failed"
        except MemoryError:
            self.problem = "The computer ran out of memory. Close other programs, or keep fewer genes or samples."
            return "failed"
        except Exception as error:
            _log.exception("%s failed", self.label)
            self.problem = f"GeneMine met a fault of its own ({type(error).__name__}). Its terminal has the details."
            return "failed"
        return "done"

    def _end(self, state: State) -> None:
        self.state, self.work = state, None
        self.ended.set()


class JobQueue:
    """Runs a few jobs at once. Users take turns, and no user ever fills every slot."""

    def __init__(self, slots: int, threads: int | None = None) -> None:
        self._slots, self._threads = slots, threads
        self._lock = threading.Lock()
        self._waiting: list[Job] = []
        self._running: list[Job] = []

    def submit(self, owner: str, label: str, work: Callable[[Runner], Any]) -> Job:
        job = Job(owner, label, work)
        with self._lock:
            self._waiting.append(job)
            self._dispatch()
        return job

    def cancel(self, job: Job) -> None:
        with self._lock:
            job.stop.set()
            if job in self._waiting:
                self._waiting.remove(job)
                job._end("cancelled")

    def cancel_all(self) -> None:
        for job in [*self._waiting, *self._running]:
            self.cancel(job)

    def ahead_of(self, job: Job) -> int:
        """The number of jobs that run, or wait in front of this one."""
        with self._lock:
            return len(self._running) + self._waiting.index(job) if job in self._waiting else 0

    def _dispatch(self) -> None:
        while self._waiting and len(self._running) < self._slots:
            busy = Counter(job.owner for job in self._running)
            job = min(self._waiting, key=lambda job: busy[job.owner])
            if busy[job.owner] >= max(self._slots - 1, 1):
                return
            self._waiting.remove(job)
            self._running.append(job)
            job.state = "running"
            threading.Thread(target=self._serve, args=(job,), name="genemine-job", daemon=True).start()

    def _serve(self, job: Job) -> None:
        state = job._run(self._threads)
        with self._lock:
            self._running.remove(job)
            job._end(state)
            # Whoever has just been served goes to the back.
            self._waiting.sort(key=lambda other: other.owner == job.owner)
            self._dispatch()
        return_free_memory()
