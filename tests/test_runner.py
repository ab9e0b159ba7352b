import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from genemine_core import Analysis, Cancelled, InputError, Runner, Settings, tables
from genemine_core.analysis import STAGES
from genemine_core.runner import check_cancelled
from genemine_core.settings import AccuracySettings, GeneSettings, PanelSettings
from tests.simulation import shifted_study


def test_results_come_in_order_with_rising_progress():
    shares = []
    first, second = Runner(3, progress=lambda done, _: shares.append(done)).split(1, 3)
    assert list(first.map(pow, 2, range(30), "one")) == [2**n for n in range(30)]
    assert shares[-1] == 0.25
    list(second.map(pow, 2, range(5), "two"))
    assert shares == sorted(shares)
    assert shares[-1] == 1


def _endless(started, _):
    started.set()
    while True:
        check_cancelled()
        time.sleep(0.001)


@pytest.mark.parametrize("threads", [1, 2])
def test_cancel_reaches_running_tasks(threads):
    runner = Runner(threads)
    with pytest.raises(Cancelled):
        list(runner.map(_endless, runner.cancel, range(9), "waiting"))


def test_a_failure_stops_the_other_tasks():
    def task(started, item):
        return _endless(started, item) if item else started.wait() / 0

    with pytest.raises(ZeroDivisionError):
        list(Runner(2).map(task, threading.Event(), range(9), "waiting"))


def test_a_cancelled_stage_keeps_nothing():
    analysis, cancel = Analysis(shifted_study()), threading.Event()
    with pytest.raises(Cancelled):
        analysis.genes(Runner(progress=lambda done, _: done > 0.3 and cancel.set(), cancel=cancel))
    assert not analysis.results


def test_a_wrong_scheduler_address_gets_a_message():
    with pytest.raises(InputError, match="No Dask scheduler"):
        list(Runner(scheduler="nonsense://127.0.0.1:1").map(pow, 2, [1], "one"))


def test_two_dask_workers_give_the_local_tables_though_one_is_killed():
    settings = Settings(
        genes=GeneSettings(permutations=130, repeats=1),
        panel=PanelSettings(max_genes=20),
        accuracy=AccuracySettings(repeats=1),
    )
    local, remote = (Analysis(shifted_study(samples=30, genes=150), settings) for _ in range(2))
    for stage in STAGES:
        getattr(local, stage)()

    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster) as client, ExitStack() as stack:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        client.wait_for_workers(2, timeout=120)

        def kill_midway(done, _):
            if done > 0.1:
                workers[0].kill()

        for stage in STAGES:
            getattr(remote, stage)(Runner(scheduler=cluster.scheduler_address, progress=kill_midway))
        assert [worker.poll() is None for worker in workers] == [False, True]

    ours, theirs = tables(local), tables(remote)
    assert {"genes", "pairs", "smallest_panel", "accuracy"} <= set(ours)
    for name, table in ours.items():
        pd.testing.assert_frame_equal(table, theirs[name], check_exact=True)
