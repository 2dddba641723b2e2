"""Messages and progress on standard error."""

import io
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from mirex_sim.progress import Advance, Progress

log = logging.getLogger(__name__)

_FIRST_LINE_SECONDS = 10


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        # Looked up each time: a progress bar replaces sys.stderr while it is drawn.
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


def start() -> None:
    """Show the package's log, and print file names as the bytes that they came as."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    logger = logging.getLogger("mirex_sim")
    logger.setLevel(logging.INFO)
    logger.addHandler(_Messages())


class ConsoleProgress(Progress):
    """Bars with the time left on a terminal; in a log, a plain line now and then."""

    @contextmanager
    def show(self, name: str, total: int) -> Iterator[Advance]:
        with (_bar if sys.stderr.isatty() else _lines)(name, total) as advance:
            yield advance


@contextmanager
def _bar(name: str, total: int) -> Iterator[Advance]:
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bars:
        task = bars.add_task(name, total=total)
        yield lambda done: bars.advance(task, done)


@contextmanager
def _lines(name: str, total: int) -> Iterator[Advance]:
    start, done, due = time.monotonic(), 0, _FIRST_LINE_SECONDS

    def advance(amount: int) -> None:
        nonlocal done, due
        done += amount
        spent = time.monotonic() - start
        if spent > due and done < total:
            log.info("%s: %d%%, %.0f s left", name, 100 * done / total, spent * (total / done - 1))
            due *= 2

    yield advance
    if (spent := time.monotonic() - start) >= 1:
        log.info("%s: done in %.1f s", name, spent)
