"""Messages and progress on standard error."""

import io
import logging
import sys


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
