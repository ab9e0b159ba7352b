"""The dashboard under load: eight users at once, memory over 50 runs, and how soon Cancel and Ctrl-C take hold.

python -m benchmarks.load [users] [memory] [cancel]
"""

import argparse
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks.common import real_study, study_files
from benchmarks.driver import Dashboard, launch_browser, running_server
from genemine_core.analysis import STAGES, Analysis
from genemine_core.errors import Cancelled
from genemine_core.reading import read_study
from genemine_core.reporting.export import Export
from genemine_core.runner import Runner

Files = tuple[Path, Path]
RUNS = 50
PROMPT_SECONDS = 3


def simulated_files(folder: Path, seed: int, genes: int, samples: int) -> Files:
    rng, classes = np.random.default_rng(seed), np.arange(samples) % 2
    values = rng.normal(8, 1, (genes, samples))
    values[rng.choice(genes, 10)] += 3 * classes
    names = [f"S{i}" for i in range(samples)]
    matrix, labels = folder / f"study{seed}.csv", folder / f"labels{seed}.csv"
    pd.DataFrame(values.round(3), [f"G{i}" for i in range(genes)], names).to_csv(matrix, index_label="id")
    pd.DataFrame({"sample": names, "class": np.where(classes, "case", "control")}).to_csv(labels, index=False)
    return matrix, labels


def expected_genes(files: Files) -> bytes:
    analysis = Analysis(read_study(files[0], labels=files[1]))
    analysis.genes()
    return Export(analysis).tables["genes"].csv


def find_genes_at_once(dashboards: Sequence[Dashboard], studies: Sequence[Files]) -> list[bytes]:
    """Each user's gene table. All press the button before anyone waits."""
    for dashboard, files in zip(dashboards, studies, strict=True):
        dashboard.upload(*files)
        dashboard.go("Genes")
    for dashboard in dashboards:
        dashboard.page.get_by_role("button", name="Find genes").dispatch_event("click")
    for dashboard in dashboards:
        dashboard.wait()
    return [dashboard.download_table("genes") for dashboard in dashboards]


def users(browser: Browser, folder: Path) -> bool:
    studies = [study_files(name) for name in ("colon", "leukemia", "srbct", "hedenfalk")]
    studies += [simulated_files(folder, seed, 2000, 30 + 10 * seed) for seed in range(4)]
    expected, passed = [expected_genes(files) for files in studies], True
    for layer in ("default", "workqueue"):
        with running_server(env={"NUMBA_THREADING_LAYER": layer}) as server:
            dashboards = [Dashboard(browser, server.url) for _ in studies]
            right = sum(map(bytes.__eq__, find_genes_at_once(dashboards, studies), expected))
            problems = [problem for dashboard in dashboards for problem in dashboard.close()]
        print(f"{layer} threading layer: {right} of {len(studies)} users got the API's gene table", *problems)
        passed &= right == len(studies) and not problems
    return passed


def memory(browser: Browser, folder: Path) -> bool:
    """Each run is of a new study. Keeping just its values would add `study_megabytes` a run."""
    genes, samples, megabytes = 20_000, 10, []
    with running_server() as server:
        dashboard, process = Dashboard(browser, server.url), psutil.Process(server.process.pid)
        for seed in range(RUNS):
            dashboard.go("Data")
            find_genes_at_once([dashboard], [simulated_files(folder, seed, genes, samples)])
            megabytes.append(process.memory_info().rss / 1e6)
        problems = dashboard.close()
    later, study_megabytes = megabytes[RUNS // 2 :], genes * samples * 8 / 1e6
    growth = np.polyfit(np.arange(len(later)), later, 1)[0]
    print("server's MB after run", ", ".join(f"{run}: {megabytes[run - 1]:.0f}" for run in (1, *range(10, 51, 10))))
    print(f"over the last {len(later)} runs: {growth:+.2f} MB a run; a study's values are {study_megabytes} MB")
    return growth < study_megabytes and not problems


def cancel(browser: Browser, folder: Path) -> bool:
    analysis = Analysis(real_study("leukemia"))
    delays = {f"cancel of the stage '{stage}'": _cancel_stage(analysis, stage) for stage in STAGES}
    delays["Cancel in the browser"] = _cancel_in_browser(browser)
    delays["Ctrl-C of genemine run"] = _interrupt_run(folder / "results")
    for name, delay in delays.items():
        print(f"{name}: {delay:.2f} s")
    left = [path.name for path in folder.iterdir()]
    print(f"files left by Ctrl-C: {left or 'none'}")
    return max(delays.values()) < PROMPT_SECONDS and not left


def _cancel_stage(analysis: Analysis, stage: str) -> float:
    """Cancel from another thread, just after the first piece of work is done."""
    asked: list[float] = []
    timer = threading.Timer(0.01, lambda: (asked.append(time.perf_counter()), runner.cancel.set()))
    runner = Runner(progress=lambda done, _: timer.start() if done > 0 and timer.ident is None else None)
    try:
        getattr(analysis, stage)(runner)
    except Cancelled:
        return time.perf_counter() - asked[0]
    raise RuntimeError(f"The stage '{stage}' ran to its end.")


def _cancel_in_browser(browser: Browser) -> float:
    with running_server() as server:
        dashboard = Dashboard(browser, server.url)
        dashboard.upload(*study_files("prostate"))
        dashboard.go("Gene pairs")
        dashboard.click("Search gene pairs", jobs=False)
        dashboard.page.get_by_text("against chance").wait_for()
        start = time.perf_counter()
        dashboard.page.get_by_role("button", name="Cancel").click()
        dashboard.page.get_by_text("was cancelled").wait_for()
        delay = time.perf_counter() - start
        dashboard.close()
    return delay


def _interrupt_run(out: Path) -> float:
    matrix, labels = study_files("leukemia")
    program = Path(sys.executable).with_name("genemine")
    with subprocess.Popen([program, "run", matrix, "--labels", labels, "--permutations", "20000", "--out", out]) as run:
        while psutil.Process(run.pid).cpu_times().user < 8 and run.poll() is None:
            time.sleep(0.1)
        start = time.perf_counter()
        run.send_signal(signal.SIGINT)
    return time.perf_counter() - start


PARTS: dict[str, Callable[[Browser, Path], bool]] = {part.__name__: part for part in (users, memory, cancel)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    names, passed = parser.parse_args().parts or PARTS, True
    with sync_playwright() as playwright, launch_browser(playwright) as browser:
        for name in names:
            with tempfile.TemporaryDirectory() as folder:
                passed &= PARTS[name](browser, Path(folder))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
