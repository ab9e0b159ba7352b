"""Takes the README's picture of the Genes page: python -m scripts.take_screenshot"""

from playwright.sync_api import sync_playwright

from benchmarks.driver import CHECKOUT, Dashboard, launch_browser, running_server

with running_server() as server, sync_playwright() as playwright, launch_browser(playwright) as browser:
    dashboard = Dashboard(browser, server.url)
    dashboard.click("Leukemia (Golub)")
    dashboard.go("Genes")
    dashboard.click("Find genes")
    dashboard.figure("relevance")
    dashboard.page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    dashboard.page.mouse.move(800, 20)
    dashboard.page.screenshot(path=CHECKOUT / "docs" / "genes-page.png", animations="disabled")
