import os
import shutil

import pytest

BROWSER_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    programs = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    if not (program := next(filter(None, programs), None)):
        pytest.skip("no Chromium is installed")
    flags = BROWSER_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def page(browser):
    """A page with no network. A script error, or a request for anything else, fails the test."""
    context = browser.new_context(offline=True)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
    yield page
    context.close()
    assert faults == []
