"""All users' workspaces, within limits of number, memory and age. docs/server.md describes them."""

import asyncio
import gc
import math
import os
import threading
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

import psutil

from genemine_core.errors import InputError
from genemine_core.runner import usable_cores
from genemine_core.ui.footprint import footprint, return_free_memory
from genemine_core.ui.jobs import JobQueue
from genemine_core.ui.workspaces import Workspace

_SWEEP_SECONDS = 20
_IN_USE_SECONDS = 15 * 60


@dataclass(frozen=True)
class Limits:
    jobs: int = 3
    memory_bytes: float = psutil.virtual_memory().total / 2
    idle_seconds: float = 72 * 3600
    workspaces: int = 200
    user_header: str | None = None
    """The header in which a login proxy names the user. With it, a workspace opens for its maker alone."""

    @classmethod
    def from_environment(cls) -> "Limits":
        return cls(
            jobs=math.ceil(_number("GENEMINE_JOBS", max(cls.jobs, usable_cores() // 4))),
            memory_bytes=_number("GENEMINE_MEMORY_GB", cls.memory_bytes / 1e9) * 1e9,
            idle_seconds=_number("GENEMINE_IDLE_HOURS", cls.idle_seconds / 3600) * 3600,
            user_header=os.environ.get("GENEMINE_USER_HEADER") or None,
        )


def _number(name: str, default: float) -> float:
    text = os.environ.get(name)
    try:
        number = float(text or default)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise InputError(f"{name} is {text!r}. Give a number above 0.")
    return number


class Workspaces:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.queue = JobQueue(limits.jobs)
        self._by_id: dict[str, Workspace] = {}
        self._lock = threading.RLock()
        self._swept_runs: set[tuple[str, int]] = set()

    def create(self, headers: Mapping[str, str] | None = None) -> Workspace:
        user = self._user(headers)
        if user is None:
            raise InputError("This server expects a login, and none came with the request. Use its public address.")
        with self._lock:
            if len(self._by_id) >= self.limits.workspaces:
                empty = [space for space in self._by_id.values() if space.is_empty]
                spare = sorted(empty, key=lambda space: space.last_seen) or self._idle(_IN_USE_SECONDS)
                if not spare:
                    raise InputError("The server has as many users as it can hold. Try again in a quarter of an hour.")
                self._drop(spare[0])
            space = Workspace(self.queue, user, self._admit)
            self._by_id[space.id] = space
        return space

    def find(self, workspace_id: str | None, headers: Mapping[str, str] | None = None) -> Workspace | None:
        space = self._by_id.get(workspace_id or "")
        if space is None or space.user != self._user(headers):
            return None
        space.last_seen = time.monotonic()
        return space

    def sweep(self) -> None:
        """Drop what has expired, and then what the memory limit leaves no room for."""
        with self._lock:
            for space in list(self._by_id.values()):
                if space.active_jobs:
                    space.last_seen = time.monotonic()
                space.tidy()
            for space in self._idle(self.limits.idle_seconds):
                self._drop(space)
            self._make_room()
            runs = {(space.id, run.number) for space in self._by_id.values() for run in space.runs}
            dropped, self._swept_runs = self._swept_runs - runs, runs
        if dropped:  # A full collection pauses every user, so it waits until there is something to gain.
            gc.collect()
            return_free_memory()

    def _admit(self, asking: Workspace, incoming: object) -> None:
        """Make room for a study, or refuse it. What others are working on is never taken for it."""
        with self._lock:
            if not self._make_room(incoming) and any(s is not asking and not s.is_empty for s in self._by_id.values()):
                raise InputError(
                    "Studies open in other tabs, or of other users, fill the memory that GeneMine may use. Try again "
                    "in a quarter of an hour, or restart GeneMine with a higher GENEMINE_MEMORY_GB."
                )

    def _make_room(self, incoming: object = None) -> bool:
        while footprint(incoming, *(space.contents for space in self._by_id.values())) > self.limits.memory_bytes:
            largest_first = sorted(self._by_id.values(), key=lambda space: -footprint(space.contents))
            if any(space.drop_oldest_run() for space in largest_first):
                continue
            idle = [space for space in self._idle(_IN_USE_SECONDS) if not space.is_empty]
            # A user who is alone keeps the study, however large.
            if not idle or (incoming is None and sum(not space.is_empty for space in largest_first) == 1):
                return False
            self._drop(idle[0])
        return True

    def _idle(self, seconds: float) -> list[Workspace]:
        """The longest idle first."""
        since = time.monotonic() - seconds
        idle = (space for space in self._by_id.values() if space.last_seen < since and not space.active_jobs)
        return sorted(idle, key=lambda space: space.last_seen)

    def _drop(self, space: Workspace) -> None:
        del self._by_id[space.id]
        space.clear()  # A page's callbacks may still point to it.

    def _user(self, headers: Mapping[str, str] | None) -> str | None:
        header = self.limits.user_header
        return "" if header is None else (headers or {}).get(header) or None


WORKSPACES = Workspaces(Limits.from_environment())


@asynccontextmanager
async def housekeeping(_app: object) -> AsyncIterator[None]:
    """Sweeps while the server lives, and stops all work when it ends."""

    async def keep_sweeping() -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            await asyncio.to_thread(WORKSPACES.sweep)

    sweeper = asyncio.create_task(keep_sweeping())
    try:
        yield
    finally:
        sweeper.cancel()
        WORKSPACES.queue.cancel_all()
