"""A tab of the installed Chromium, cut off from the network."""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

from tests.evaluation.browsers import LAUNCHERS


@contextmanager
def browser_tab(width: int, height: int) -> Iterator[Page]:
    with sync_playwright() as driver:
        yield LAUNCHERS["chromium"](driver).new_page(viewport={"width": width, "height": height})
