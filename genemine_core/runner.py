"""Runs tasks on threads or on a Dask cluster, with progress and cancel. Results never depend on which."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from genemine_core.errors import Cancelled, InputError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_POLL_SECONDS = 0.1
_running = threading.local()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_cancelled() -> None:
    """Raise Cancelled if the run that this task belongs to has stopped. Long tasks call it between steps."""
    if any(event.is_set() for event in getattr(_running, "stops", ())):
        raise Cancelled


@dataclass(frozen=True)
class Runner:
    """Where work runs, and who hears of it. Inside a task, `Runner(threads=1)` still obeys the outer cancel."""

    threads: int | None = None
    """None uses all cores."""
    scheduler: str | None = None
    """The address of a Dask scheduler."""
    progress: Callable[[float, str], None] | None = None
    """Called with the share of the work that is done and the name of the current step."""
    cancel: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise InputError(f"The number of threads is {self.threads}. Give 1 or more.")

    def split(self, *costs: float) -> list["Runner"]:
        """A runner for each of several steps in turn, whose share of the progress follows its cost."""
        total = sum(costs) or 1.0

        def part(start: float, width: float) -> "Runner":
            return replace(self, progress=lambda done, step: self.report(start + width * done, step))

        return [part(sum(costs[:i]) / total, cost / total) for i, cost in enumerate(costs)]

    def report(self, done: float, step: str) -> None:
        self._check()
        if self.progress:
            self.progress(min(done, 1.0), step)

    def map(
        self, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], step: str
    ) -> Iterator[Result]:
        """Yield `task(shared, item)` for each item, in order.

        `task` is a module-level function. It draws random numbers only from seeds in its arguments.
        """
        self.report(0.0, step)
        with self._workers(task, shared, len(items)) as (submit, window):
            # Only a window of tasks is in flight, so results never pile up in memory.
            waiting = deque(submit(item) for item in items[:window])
            for index in range(len(items)):
                result = waiting.popleft()()
                if index + window < len(items):
                    waiting.append(submit(items[index + window]))
                self.report((index + 1) / len(items), step)
                yield result

    def _check(self) -> None:
        check_cancelled()
        if self.cancel.is_set():
            raise Cancelled

    def _wait(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=_POLL_SECONDS)
            except TimeoutError:
                if future.done():
                    return future.result()
                self._check()

    @contextmanager
    def _workers(self, task: Callable[..., Any], shared: Any, count: int) -> Iterator[tuple[Callable[..., Any], int]]:
        """Yield a function that starts an item and returns its getter, and the number of items to keep started."""
        if self.scheduler:
            with _cluster(self.scheduler, shared) as (client, remote):
                start = partial(client.submit, _run_task, (), task, remote, pure=False)
                yield (
                    lambda item: partial(self._wait, start(_Parcel(item))),
                    4 * max(sum(client.nthreads().values()), 4),
                )
            return
        abandoned = threading.Event()
        run = partial(_run_task, (*getattr(_running, "stops", ()), self.cancel, abandoned), task, _Parcel(shared))
        threads = min(self.threads or usable_cores(), count)
        with _one_blas_thread():
            if threads <= 1:
                yield lambda item: partial(run, _Parcel(item)), 1
                return
            with ThreadPoolExecutor(threads, thread_name_prefix="genemine") as pool:
                try:
                    yield lambda item: partial(self._wait, pool.submit(run, _Parcel(item))), 4 * threads
                finally:
                    abandoned.set()


class _Parcel:
    """Keeps Dask from looking inside an argument for tasks and keys."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _run_task(stops: tuple[threading.Event, ...], task: Callable[..., Any], shared: _Parcel, item: _Parcel) -> Any:
    outer = getattr(_running, "stops", ())
    _running.stops = stops
    try:
        check_cancelled()
        with _one_blas_thread():
            return task(shared.content, item.content)
    finally:
        _running.stops = outer


_blas_lock = threading.Lock()
_blas_users: list[Any] = []


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """Tasks already fill the cores. The limit is process-wide, so the first user sets it and the last lifts it."""
    with _blas_lock:
        _blas_users.append(None if _blas_users else _blas().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            if limit := _blas_users.pop():
                limit.restore_original_limits()


@contextmanager
def _cluster(address: str, shared: Any) -> Iterator[tuple[Any, Any]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('A scheduler needs Dask. In the checkout, run: pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Check the address, and that it runs.") from error
    with client:
        # As a task's result, not scattered: the scheduler can then restore it when a worker dies.
        yield client, client.submit(_identity, _Parcel(shared), key=f"shared-{client.id}-{time.monotonic_ns()}")


def _identity(parcel: _Parcel) -> _Parcel:
    return parcel
