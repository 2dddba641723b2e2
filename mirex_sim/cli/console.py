"""Messages and progress on standard error."""

import io
import logging
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mirex_sim.progress import Advance, Progress

log = logging.getLogger(__name__)

_FIRST_LINE_SECONDS = 10
_REDRAW_SECONDS = 0.1


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        # Looked up each time: a progress bar replaces sys.stderr while it is drawn.
        print(prefix + with_options(record.getMessage()), file=sys.stderr, flush=True)


def with_options(message: str) -> str:
    """A library's message, with the arguments that it names turned into the command's options.

    >>> with_options("pass `label_columns=`, `similarities=True`, `mp=False` or `on_error='pad'`")
    'pass --label-columns, --similarities, --no-mp or --on-error pad'
    """

    def option(match: re.Match[str]) -> str:
        name, value = match[1].replace("_", "-"), match[2].strip("'\"")
        if value in ("", "True"):
            return f"--{name}"
        return f"--no-{name}" if value == "False" else f"--{name} {value}"

    return re.sub(r"`([a-z][a-z0-9_]*)=([^`]*)`", option, message)


class _Stream(io.FileIO):
    """A standard stream that drops all text after its first error, and raises no `harmless` one."""

    def __init__(self, descriptor: int, harmless: type[OSError]) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._harmless = harmless

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self.fileno())
            if isinstance(error, self._harmless):
                return len(data)
            raise


def start() -> None:
    """Show the package's log, and print file names as the bytes that they came as.

    Neither a reader that has left nor a message that cannot be shown fails the work.
    """
    # A closed stream's number would go to the next file opened, and messages into that file.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "surrogateescape", line_buffering=True)
        for raw in (_Stream(1, BrokenPipeError), _Stream(2, OSError))
    )
    logger = logging.getLogger("mirex_sim")
    logger.setLevel(logging.INFO)
    logger.addHandler(_Messages())


class ConsoleProgress(Progress):
    """Bars with the time left on a terminal; in a log, a plain line now and then."""

    @contextmanager
    def show(self, name: str, total: int) -> Iterator[Advance]:
        """Draw the stage's bar, or log its lines, while it lasts."""
        with (_bar if sys.stderr.isatty() else _lines)(name, total) as advance:
            yield advance


@contextmanager
def _bar(name: str, total: int) -> Iterator[Advance]:
    from rich import console, progress

    due = 0.0

    def advance(amount: int) -> None:
        nonlocal due
        bars.advance(task, amount)
        if time.monotonic() > due:
            bars.refresh()
            due = time.monotonic() + _REDRAW_SECONDS

    # Rich would redraw from a thread, and a process with threads cannot fork its workers.
    terminal = console.Console(stderr=True)
    with progress.Progress(console=terminal, transient=True, auto_refresh=False) as bars:
        task = bars.add_task(name, total=total)
        yield advance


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
