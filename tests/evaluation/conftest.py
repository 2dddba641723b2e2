"""Browsers for the tests of pages. A test that takes `page` runs in Chromium.

Mark it with `@in_both_browsers`, from `tests.evaluation.browsers`, to run it in Firefox too.
"""

import pytest

from tests.evaluation.browsers import LAUNCHERS


@pytest.fixture(scope="module")
def browsers():
    """Gives a browser by its name, started when it is first asked for."""
    playwright = pytest.importorskip("playwright.sync_api")
    started = {}
    with playwright.sync_playwright() as driver:

        def browser(name):
            if name not in started:
                started[name] = LAUNCHERS[name](driver)
            return started[name]

        yield browser
        for running in started.values():
            running.close()


@pytest.fixture
def browser(browsers, request):
    return browsers(getattr(request, "param", "chromium"))


@pytest.fixture
def new_page(browser):
    """Opens a page as on another computer, with Playwright's options for a context.

    A script error, or a request for anything on a network, fails the test.
    """
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()
