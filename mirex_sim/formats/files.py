"""Reading text and replacing files, the same way for every format."""

import io
import os
import re
import secrets
import shutil
import sys
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.kinds import EMPTY, HEAD_BYTES, OUTPUTS, OutputKind, binary_kind, identify

StrPath = str | os.PathLike[str]

MAX_LINE_LENGTH = 16_000_000
NOT_UTF8 = "this is not UTF-8 text; save it as UTF-8"

_STARTED = time.time()
_UNDECODED = re.compile("[\udc80-\udcff]")
_DESCRIPTOR_FOLDER = re.compile(r"/dev/fd|/proc/.+/fd")
_MAX_LINKS = 40  # as in Linux


class _Change(NamedTuple):
    path: StrPath
    partial: Path | None  # the new content; without any, the file is removed


_pending: ContextVar[list[_Change] | None] = ContextVar("pending", default=None)


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without the line end.

    Text is UTF-8. Other bytes survive as surrogates, because file names need not be valid text:
    the caller refuses what is not `is_utf8` and is no file's name.
    """
    try:
        with open(path, "rb", buffering=HEAD_BYTES) as raw:
            refuse_binary(path, raw.peek())  # type: ignore[attr-defined]
            file = io.TextIOWrapper(raw, encoding="utf-8-sig", errors="surrogateescape")
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), 1):
                if "\0" in line:
                    raise FormatError(path, NOT_UTF8, number)
                if len(line) == MAX_LINE_LENGTH:
                    raise FormatError(path, f"longer than {MAX_LINE_LENGTH:,} characters", number)
                yield number, line.removesuffix("\n")
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror}") from error


def refuse_binary(path: StrPath, head: bytes) -> None:
    """Name a workbook, an array or audio for what it is, given the file's first bytes."""
    if binary := binary_kind(head):
        raise FormatError(path, "; ".join(filter(None, (f"this is {binary[0]}", binary[1]))))


def is_utf8(text: str) -> bool:
    """Whether all the bytes that `read_lines` read as this text were UTF-8."""
    return text.isascii() or not _UNDECODED.search(text)


def encode(text: str) -> bytes:
    """The bytes that `read_lines` would read as this text."""
    return text.encode("utf-8", "surrogateescape")


def check_output(path: StrPath, inputs: Iterable[StrPath] = (), *, kind: OutputKind) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy something.

    A file that is there may be replaced if it is none of the `inputs`, and is empty or shows by its
    content that it is an earlier output of this `kind`.
    """
    check_writable(path)
    if not os.path.exists(path):
        return
    status = os.stat(path)
    for source in inputs:
        with suppress(OSError):
            if os.path.samestat(status, os.stat(source)):
                raise MirexError(f"{path}: would replace the input {source}; name another output")
    try:
        found = identify(path)
    except OSError as error:
        found = f"a file that cannot be read ({error.strerror})"
    if found not in (EMPTY, OUTPUTS[kind]):
        raise MirexError(
            f"{path}: this is {found}, and is not replaced by {OUTPUTS[kind]}; "
            "name another output, or remove the file"
        )


def check_writable(path: StrPath) -> None:
    """Refuse a place where no file can be put, whatever it is to hold."""
    folder = os.path.dirname(os.path.realpath(path))
    if _is_stream(path):
        cause = "it is standard output or another open stream; name a file of its own"
    elif not os.path.isdir(folder):
        cause = "its folder does not exist"
    elif os.path.exists(path) and not os.path.isfile(path):
        cause = "it is not a regular file"
    elif not os.access(folder, os.W_OK | os.X_OK):
        cause = "its folder is read-only"
    else:
        return
    raise MirexError(f"{path}: cannot be written: {cause}")


@contextmanager
def together() -> Iterator[None]:
    """Hold back this thread's `replacing`, `write_text` and `remove` until the block has succeeded.

    What the block printed must have been delivered too, so any error leaves every file as it was.
    The file that was finished first changes last, so write the main output before its companions.
    A block inside another joins it.
    """
    if _pending.get() is not None:
        yield
        return
    changes: list[_Change] = []
    token = _pending.set(changes)
    try:
        yield
        if sys.stdout:
            sys.stdout.flush()
        latest = {os.path.realpath(change.path): change for change in changes}
        for change in reversed(latest.values()):
            _apply(change)
    finally:
        _pending.reset(token)
        for change in changes:
            if change.partial:
                change.partial.unlink(missing_ok=True)


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once all of it is on disk."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    prefix = f".mirex-sim-{zlib.crc32(os.fsencode(target.name)):08x}"
    partial = target.with_name(f"{prefix}-{secrets.token_hex(4)}.partial")
    for leftover in target.parent.glob(f"{prefix}-*.partial"):
        with suppress(OSError):
            if leftover.stat().st_mtime < _STARTED:  # from a run that was killed
                leftover.unlink()
    try:
        with _naming_errors(path), open(partial, "xb") as file:
            with suppress(OSError):  # a private file stays private
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _submit(_Change(path, partial))
    except BaseException:
        with suppress(OSError):
            partial.unlink()
        raise


def write_text(path: StrPath, text: str) -> None:
    """Write a whole text file, or leave `path` as it was."""
    with replacing(path) as file:
        file.write(encode(text))


def remove(path: StrPath) -> None:
    """Remove an earlier output, if there is one."""
    _submit(_Change(path, None))


def _submit(change: _Change) -> None:
    if (changes := _pending.get()) is None:
        _apply(change)
    else:
        changes.append(change)


def _apply(change: _Change) -> None:
    with _naming_errors(change.path):
        if change.partial:
            change.partial.replace(os.path.realpath(change.path))
        else:
            Path(change.path).unlink(missing_ok=True)


@contextmanager
def _naming_errors(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MirexError(f"{path}: cannot be written: {error.strerror}") from error


def _is_stream(path: StrPath) -> bool:
    """Whether the path leads to a descriptor, or to the file that the shell sends our output to."""
    if os.fspath(path) == "-":  # as many commands call standard output
        return True
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.isfile(path) and os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return True
    for _ in range(_MAX_LINKS):
        folder = os.path.realpath(os.path.dirname(path))
        if _DESCRIPTOR_FOLDER.fullmatch(folder):
            return True
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return False
