"""The dashboard as a browser sees it: start-up, upload, each page, and a move of the threshold."""

import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.common import any_files, seconds
from benchmarks.driver import Dashboard, launch_browser, running_server

Row = dict[str, Any]
_PAGES = ("Data", "Quality", "Run", "Genes", "Gene pairs", "Smallest panel", "Accuracy", "Predict", "Export")
_MOVES = 40
# From the message that asks the server to rerun, to the frame that shows the last change to the page.
_WATCH = """() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) { window.asked ??= performance.now(); send.call(this, message); };
  const painted = () => requestAnimationFrame(() => setTimeout(() => (window.changed = performance.now())));
  const main = document.querySelector('[data-testid="stMain"]');
  const attributeFilter = ["d", "transform", "data-stale"];
  const all = { subtree: true, childList: true, characterData: true, attributeFilter };
  // A table's canvas holds a copy for screen readers, which follows later and is not seen.
  const isSeen = ({ target }) => !(target instanceof Element ? target : target.parentElement)?.closest("canvas");
  new MutationObserver((changes) => changes.some(isSeen) && painted()).observe(main, all);
}"""
_SETTLED = """() => window.asked && window.changed > window.asked && performance.now() - window.changed > 400
  && document.querySelector('[data-test-script-state="notRunning"]') && window.changed - window.asked"""


def _rerun(page: Page, act: Any) -> float:
    """Milliseconds."""
    page.evaluate("window.asked = null")
    act()
    return float(page.wait_for_function(_SETTLED, polling=100).json_value())


def slider_moves(*pages: Page) -> list[float]:
    """Each page's median, in milliseconds. The pages take turns, so that all meet the same noise."""
    timings = []
    for key in ["ArrowRight", "ArrowRight", "ArrowLeft", "ArrowLeft"] * (_MOVES // 4):
        timings.append([_rerun(page, partial(page.get_by_role("slider").first.press, key)) for page in pages])
    return [statistics.median(column) for column in zip(*timings, strict=True)]


@contextmanager
def bare_page(browser: Browser) -> Iterator[Page]:
    command = [sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("bare_page.py")]
    with running_server([*command, "--server.headless=true", "--server.port"]) as server:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(server.url)
        page.locator(".js-plotly-plot .bars").wait_for()
        page.evaluate(_WATCH)
        yield page
        page.close()


def dashboard(names: Sequence[str], folder: Path) -> Iterator[Row]:
    """Pages are timed on a second visit, once all stages have run."""
    with sync_playwright() as playwright, launch_browser(playwright) as browser, bare_page(browser) as bare:
        for name in names:
            files, start = any_files(name, folder), time.perf_counter()
            with running_server() as server:
                user = Dashboard(browser, server.url)
                row: Row = {"study": name, "start, s": time.perf_counter() - start}
                row["upload, s"] = seconds(partial(user.upload, *files))
                user.go("Run")
                row["genes, s"] = seconds(partial(user.click, "Find genes"))
                for title, button in (("Gene pairs", "Search gene pairs"), ("Accuracy", "Measure accuracy")):
                    user.go(title)
                    user.click(button)
                for title in _PAGES:
                    user.go(title)
                user.page.evaluate(_WATCH)
                for title in _PAGES:
                    row[f"{title}, ms"] = _rerun(user.page, partial(user.go, title))
                user.go("Genes")
                user.figure("volcano")
                ours, theirs = slider_moves(user.page, bare)
                user.close()
            yield row | {"threshold, ms": ours, "× a bare page": ours / theirs}
