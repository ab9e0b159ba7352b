"""A real server and a real browser.

    def test_genes(dashboard, tmp_path):
        dashboard.upload(matrix, labels)
        dashboard.go("Genes")
        dashboard.click("Find genes")                       # each call waits for reruns and jobs to end
        assert "genes" in dashboard.text()
        table = dashboard.download_table("genes")           # bytes
        svg = dashboard.download_figure("relevance", "SVG")
        dashboard.page.screenshot(path=tmp_path / "genes.png")

A test fails if the browser asks for anything beyond loopback, or a page shows an exception.
"""

import os

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.driver import Dashboard, find_browser, launch_browser, running_server


@pytest.fixture(scope="session")
def browser():
    if not find_browser():
        reason = "needs Chromium, Chrome or Edge on PATH"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    with sync_playwright() as playwright, launch_browser(playwright) as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    """The dashboard that all tests share. Each browser context has a workspace of its own in it."""
    with running_server(env={"NUMBA_THREADING_LAYER": "workqueue"}) as running:
        yield running


@pytest.fixture
def new_dashboard(browser):
    """new_dashboard(url, color_scheme="dark") opens one more user's browser."""
    opened = []

    def open_one(url, **options):
        opened.append(Dashboard(browser, url, **options))
        return opened[-1]

    yield open_one
    problems = [problem for dashboard in opened for problem in dashboard.close()]
    assert not problems


@pytest.fixture
def dashboard(new_dashboard, server):
    return new_dashboard(server.url)
