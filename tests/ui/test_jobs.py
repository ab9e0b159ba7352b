import threading
import time

import pytest

from genemine_core.errors import InputError, TooSmallError
from genemine_core.ui.jobs import JobQueue


def until_cancelled(runner):
    while True:
        runner.report(0.5, "waiting")
        time.sleep(0.005)


def finish(*jobs):
    assert all(job.ended.wait(30) for job in jobs)


def test_users_take_turns():
    queue, order, gate = JobQueue(1), [], threading.Event()
    first = queue.submit("ann", "", lambda _: gate.wait())
    owners = ["ann", "ann", "ann", "bob", "bob", "cat"]
    jobs = [queue.submit(owner, "", lambda _, owner=owner: order.append(owner)) for owner in owners]
    assert [queue.ahead_of(job) for job in (first, *jobs[:2])] == [0, 1, 2]
    gate.set()
    finish(*jobs)
    assert order == ["bob", "cat", "ann", "bob", "ann", "ann"]


def test_one_user_never_fills_every_slot():
    queue = JobQueue(3)
    greedy = [queue.submit("ann", "", until_cancelled) for _ in range(4)]
    other = queue.submit("bob", "", lambda _: 42)
    finish(other)
    assert other.result == 42
    assert [job.state for job in greedy] == ["running", "running", "queued", "queued"]
    queue.cancel_all()
    finish(*greedy)
    assert {job.state for job in greedy} == {"cancelled"}


@pytest.mark.parametrize(
    ("error", "state", "words"),
    [
        (InputError("Give two classes."), "failed", "Give two classes."),
        (TooSmallError("Too few."), "left out", "Too few."),
        (MemoryError(), "failed", "out of memory"),
        (KeyError("/private/path"), "failed", "fault of its own (KeyError)"),
    ],
)
def test_a_failure_touches_no_other_job(error, state, words):
    def fail(_):
        raise error

    queue = JobQueue(1)
    failing, other = queue.submit("ann", "", fail), queue.submit("bob", "", lambda _: "fine")
    finish(failing, other)
    assert (failing.state, other.state, other.result) == (state, "done", "fine")
    assert words in failing.problem
    assert "private" not in failing.problem


def test_cancel_stops_that_job_alone():
    queue = JobQueue(2)
    mine, theirs = (queue.submit(owner, "", until_cancelled) for owner in ("ann", "bob"))
    queued = queue.submit("ann", "", lambda _: "ran")
    queue.cancel(queued)
    queue.cancel(mine)
    finish(mine, queued)
    assert (mine.state, queued.result, theirs.state) == ("cancelled", None, "running")
    queue.cancel(theirs)


def test_time_left_follows_the_pace_since_the_first_progress(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("genemine_core.ui.jobs.monotonic", lambda: clock[0])

    def work(runner):
        for clock[0], share in [(0, 0.0), (60, 0.1), (64, 0.3)]:  # A minute of compiling comes first.
            runner.report(share, "trees")

    job = JobQueue(1).submit("ann", "", work)
    finish(job)
    assert job.seconds_left == pytest.approx(14)
