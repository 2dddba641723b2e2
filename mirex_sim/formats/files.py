"""Reading text and replacing files, the same way for every format."""

import os
import secrets
import shutil
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mirex_sim.errors import FormatError, MirexError

StrPath = str | os.PathLike[str]

MAX_LINE_LENGTH = 16_000_000

_STARTED = time.time()


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without the line end.

    Text is UTF-8. Other bytes survive as surrogates, because file names need not be valid text.
    """
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), 1):
                if "\0" in line:
                    raise FormatError(path, "this is not UTF-8 text; save it as UTF-8", number)
                if len(line) == MAX_LINE_LENGTH:
                    raise FormatError(path, f"longer than {MAX_LINE_LENGTH:,} characters", number)
                yield number, line.removesuffix("\n")
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror}") from error


def encode(text: str) -> bytes:
    """The bytes that `read_lines` would read as this text."""
    return text.encode("utf-8", "surrogateescape")


def check_output(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    target = Path(os.path.realpath(path))
    if not os.path.isdir(target.parent):
        raise MirexError(f"{path}: cannot be written: its folder does not exist")
    if not os.access(target.parent, os.W_OK | os.X_OK):
        raise MirexError(f"{path}: cannot be written: its folder is read-only")
    if not os.path.exists(path):
        return
    if not os.path.isfile(path):
        raise MirexError(f"{path}: cannot be written: it is not a regular file")
    status = os.stat(path)
    for source in inputs:
        with suppress(OSError):
            if os.path.samestat(status, os.stat(source)):
                raise MirexError(f"{path}: would replace the input {source}; name another output")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once all of it is on disk."""
    target = Path(os.path.realpath(path))
    prefix = f".mirex-sim-{zlib.crc32(os.fsencode(target.name)):08x}"
    partial = target.with_name(f"{prefix}-{secrets.token_hex(4)}.partial")
    for leftover in target.parent.glob(f"{prefix}-*.partial"):
        with suppress(OSError):
            if leftover.stat().st_mtime < _STARTED:  # from a run that was killed
                leftover.unlink()
    try:
        with open(partial, "xb") as file:
            with suppress(OSError):  # a private file stays private
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise MirexError(f"{path}: cannot be written: {error.strerror}") from error
    finally:
        if os.path.exists(partial):
            partial.unlink()


def write_text(path: StrPath, text: str) -> None:
    """Write a whole text file, or leave `path` as it was."""
    with replacing(path) as file:
        file.write(encode(text))
