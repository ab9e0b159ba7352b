import gc
import threading
import time
import weakref
from dataclasses import replace

import numpy as np
import pytest

from genemine_core.errors import InputError
from genemine_core.settings import GeneSettings, PanelSettings, Settings, Threshold
from genemine_core.study import Study
from genemine_core.ui.footprint import footprint
from genemine_core.ui.server import Limits, Workspaces
from genemine_core.ui.workspaces import MOST_RUNS

QUICK = Settings(genes=GeneSettings(repeats=1, permutations=5))


def study(seed=0, genes=40):
    return Study.from_arrays(np.random.default_rng(seed).normal(size=(genes, 16)), "ab" * 8)


def compute(space, stage="genes"):
    job = space.start(stage)
    assert job.ended.wait(300)
    assert job.state == "done", job.problem
    return space.analysis.results[stage]


@pytest.fixture
def space():
    made = Workspaces(Limits()).create()
    made.set_study(study(), QUICK)
    return made


def test_a_threshold_changes_neither_the_run_nor_its_result(space):
    result = compute(space)
    space.set_threshold(Threshold(rule="top", top=3))
    assert space.analysis.results["genes"] is result
    assert [run.analysis.settings.threshold.top for run in space.runs] == [3]


def test_the_same_study_and_settings_come_from_the_cache(space):
    first = compute(space)
    space.set_settings(replace(QUICK, seed=1))
    assert not space.analysis.results
    compute(space)
    space.set_study(study(seed=1), QUICK)
    assert space.run is None
    again = study().with_note("Uploaded again.")
    space.set_study(again, QUICK)
    assert space.analysis.results["genes"] is first
    assert space.run.number == 1
    assert space.study is space.analysis.prepared.study is again


def test_an_edit_keeps_the_settings_and_another_study_does_not(space):
    first = compute(space)
    space.set_study(space.study.excluding(["S1"]))
    assert (space.settings, space.analysis.results) == (QUICK, {})
    space.set_study(study(genes=41))
    assert space.settings == Settings()
    space.show(space.runs[0].analysis)
    assert space.analysis.results["genes"] is first


def test_memory_levels_off_over_many_runs(space):
    results, sizes = [], []
    for seed in range(2 * MOST_RUNS + 2):
        space.set_settings(replace(QUICK, seed=seed))
        results.append(weakref.ref(compute(space)))
        sizes.append(footprint(space.contents))
    gc.collect()
    assert sum(result() is not None for result in results) == len(space.runs) == MOST_RUNS
    assert sizes[-1] < 1.1 * sizes[MOST_RUNS]


def test_only_the_current_run_holds_prepared_values(space):
    compute(space)
    prepared = weakref.ref(space.analysis.prepared)
    space.set_settings(replace(QUICK, seed=1))
    gc.collect()
    assert prepared() is None


def test_new_settings_for_a_stage_stop_its_unfinished_job():
    server, gate = Workspaces(Limits(jobs=1)), threading.Event()
    space = server.create()
    space.set_study(study(), QUICK)
    space.start_job("first", "In the way", lambda _: gate.wait())
    stale = space.start("panel")
    assert space.start("panel") is stale
    space.set_settings(replace(QUICK, panel=PanelSettings(redundancy=0.5)))
    assert space.stage_job("panel") is None
    fresh = space.start("panel")
    assert (stale.state, fresh.state) == ("cancelled", "queued")
    space.clear()
    gate.set()
    assert fresh.state == "cancelled"


def test_a_workspace_expires_unless_it_is_at_work():
    server, gate = Workspaces(Limits(idle_seconds=100)), threading.Event()
    idle, working, recent = (server.create() for _ in range(3))
    idle.set_study(study())
    working.start_job("long", "Long", lambda _: gate.wait())
    idle.last_seen = working.last_seen = time.monotonic() - 101
    server.sweep()
    gate.set()
    assert [server.find(space.id) for space in (idle, working, recent)] == [None, working, recent]
    assert idle.study is None


def test_empty_tabs_never_push_out_anybodys_work():
    server = Workspaces(Limits(workspaces=2))
    working = server.create()
    working.set_study(study())
    *_, last = [server.create() for _ in range(5)]
    assert server.find(working.id) is working
    last.set_study(study())
    with pytest.raises(InputError, match="as many users"):
        server.create()


def test_a_full_server_refuses_a_study_until_the_holder_has_left():
    large = study(genes=5000)
    server = Workspaces(Limits(memory_bytes=1.5 * footprint(large)))
    first, second = server.create(), server.create()
    first.set_study(large)
    second.set_study(small := study())
    with pytest.raises(InputError, match="fill the memory"):
        second.set_study(study(1, genes=5000))
    assert (first.study, second.study) == (large, small)
    first.last_seen -= 3600
    second.set_study(study(1, genes=5000))
    assert server.find(first.id) is None


def test_short_of_memory_a_lone_user_loses_earlier_runs_but_never_the_current_one():
    server = Workspaces(Limits(memory_bytes=1))
    space = server.create()
    for seed in range(2):
        space.set_study(study(), replace(QUICK, seed=seed))
        result = compute(space)
    space.last_seen -= 3600
    server.sweep()
    assert server.find(space.id).runs == [space.run]
    assert space.analysis.results["genes"] is result


def test_behind_a_login_a_workspace_opens_for_its_maker_alone():
    server = Workspaces(Limits(user_header="X-User"))
    space = server.create({"X-User": "ann"})
    found = [server.find(space.id, headers) for headers in ({"X-User": "ann"}, {"X-User": "bob"}, {})]
    assert found == [space, None, None]
    with pytest.raises(InputError, match="expects a login"):
        server.create({})


@pytest.mark.parametrize("text", ["many", "0", "-1", "nan"])
def test_a_bad_limit_is_named(monkeypatch, text):
    monkeypatch.setenv("GENEMINE_JOBS", text)
    with pytest.raises(InputError, match="GENEMINE_JOBS"):
        Limits.from_environment()
