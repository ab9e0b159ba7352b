"""Drives the dashboard in a real browser, for the benchmarks and the browser tests.

with running_server() as server, sync_playwright() as playwright, launch_browser(playwright) as browser:
    dashboard = Dashboard(browser, server.url)
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Locator, Playwright, Request

CHECKOUT = Path(__file__).resolve().parents[1]
PATIENCE_SECONDS = 240

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
_SERVE = "import sys; from genemine_core.ui.launch import serve; serve(int(sys.argv[1]), False)"
# True once the page has been at rest for a moment: a rerun starts a little after the click that causes it.
_AT_REST = """([since, jobs]) => {
  const has = (selector) => document.querySelector(selector);
  const busy = !has('[data-test-script-state="notRunning"]') || !has('[data-testid="stSidebarNav"]')
    || has('[data-stale="true"], [data-testid="stSkeleton"], [data-testid="stFileChipIconSpinner"]')
    || (jobs && has('[data-testid="stProgress"]'));
  if (busy || window.restCheck !== since) [window.restCheck, window.restingFrom] = [since, performance.now()];
  return performance.now() - window.restingFrom > 400;
}"""


def find_browser() -> str | None:
    return next(filter(None, map(shutil.which, _BROWSERS)), None)


def launch_browser(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(executable_path=find_browser(), args=_QUIET.split())


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]


@contextmanager
def running_server(
    command: Sequence[str | Path] = (sys.executable, "-c", _SERVE),
    *,
    cwd: Path = CHECKOUT,
    env: Mapping[str, str] | None = None,
) -> Iterator[Server]:
    """Run a command with a free port as its last argument, and stop it as Ctrl-C would."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*command, str(port)], cwd=cwd, env={**os.environ, **(env or {})}) as process:
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not _listens(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("The server did not start.")
                time.sleep(0.1)
            yield Server(f"http://127.0.0.1:{port}", process)
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(30)
            finally:
                process.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Dashboard:
    """One user at a laptop's screen. `page` is Playwright's."""

    def __init__(self, browser: Browser, url: str, **options: Any) -> None:
        self.problems: list[str] = []
        self._context = browser.new_context(viewport={"width": 1366, "height": 768}, **options)
        self._context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self._context.on("request", self._check_request)
        self.page = self._context.new_page()
        self.page.on("pageerror", lambda error: self.problems.append(f"Script error: {error}"))
        self.page.goto(url)
        if url.startswith("http"):
            self.wait()

    def _check_request(self, request: Request) -> None:
        parts = urlsplit(request.url)
        if parts.scheme not in ("data", "blob", "file") and parts.hostname not in ("127.0.0.1", "localhost"):
            self.problems.append(f"Request beyond loopback: {request.url}")

    def wait(self, *, jobs: bool = True) -> None:
        """Wait until the page has rerun and, unless `jobs` is false, shows no progress bar."""
        self.page.wait_for_function(_AT_REST, arg=[time.monotonic(), jobs], polling=50)
        if shown := self.page.get_by_test_id("stException").all_inner_texts():
            raise AssertionError(f"The page shows an exception; the server's output has it. {shown}")

    def go(self, title: str, *, jobs: bool = True) -> None:
        self.page.get_by_test_id("stSidebarNavLink").filter(has=self.page.get_by_text(title, exact=True)).click()
        self.wait(jobs=jobs)

    def click(self, label: str, *, jobs: bool = True) -> None:
        """Click the button, tab or expander with this label."""
        named = re.compile(rf"^\s*([a-z_]+\s*)?{re.escape(label)}\s*(expand_[a-z]+\s*)?$")  # With the names of icons.
        targets = self.page.locator("button, summary, [role=tab]").filter(has_text=named, visible=True)
        targets.first.click(timeout=30_000)
        self.wait(jobs=jobs)

    def choose(self, label: str, option: str) -> None:
        """Pick from the select box with this label."""
        box = self.page.get_by_test_id("stSelectbox").filter(has_text=label).get_by_role("combobox")
        box.scroll_into_view_if_needed(timeout=30_000)
        self.wait(jobs=False)  # A scroll that ends after the click would close the list again.
        box.click(timeout=30_000)
        self.page.get_by_role("option", name=option).first.click(timeout=30_000)
        self.wait()

    def upload(self, *files: Path, label: str = "") -> None:
        """Give files to the first uploader whose text holds `label`."""
        uploader = self.page.get_by_test_id("stFileUploader").filter(has_text=label).first
        with self.page.expect_response(re.compile("upload_file")):
            uploader.locator("input[type=file]").set_input_files(list(files))
        self.wait()

    def reload(self, *, jobs: bool = True) -> None:
        self.page.reload()
        self.wait(jobs=jobs)

    def text(self) -> str:
        return self.page.get_by_test_id("stMain").inner_text()

    def sidebar(self) -> str:
        return self.page.get_by_test_id("stSidebarUserContent").inner_text()

    def figure(self, name: str) -> Locator:
        """A figure by its file name, scrolled into view and drawn."""
        figure = self.page.locator(f'[data-figure="{name}"]')
        figure.scroll_into_view_if_needed(timeout=30_000)
        self.page.locator(f'[data-figure="{name}"][data-state="drawn"]').wait_for(timeout=60_000)
        return figure

    def download(self, button: Locator | str) -> bytes:
        """Click a button, given as a locator or by its label, and return the file."""
        with self.page.expect_download() as started:
            (self.page.get_by_role("button", name=button) if isinstance(button, str) else button).click(timeout=30_000)
        self.last_file_name = started.value.suggested_filename
        return started.value.path().read_bytes()

    def download_table(self, name: str) -> bytes:
        return self.download(self.page.locator(f".st-key-download-{name}-csv button").filter(visible=True))

    def download_figure(self, name: str, kind: str, column: str = "double") -> bytes:
        """`kind` is SVG, PDF, PNG or CSV."""
        figure = self.figure(name)
        figure.locator("select").select_option(column)
        return self.download(figure.get_by_role("button", name=kind))

    def close(self) -> list[str]:
        """Close the browser, and return what went wrong in it."""
        self.problems += self.page.get_by_test_id("stException").all_inner_texts()
        self._context.close()
        return self.problems
