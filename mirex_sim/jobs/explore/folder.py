"""The folder that the page is written to. Only files known to be ours are ever replaced."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from mirex_sim.formats.files import StrPath, check_writable
from mirex_sim.formats.output_folders import check_output_folder

PAGE = "index.html"
EXCERPTS = "excerpts"
SIGNATURE = '<meta name="application-name" content="mirex-sim explore">'

_SIGNED_WITHIN = 1024  # bytes from the page's start
_EXCERPT_NAME = re.compile(r"mirex-sim-[0-9a-f]{20}\.mp3")


def check_folder(folder: StrPath) -> None:
    """Refuse a folder unless it is new, empty, or one that `explore` wrote or began to write."""
    check_output_folder(folder, lambda found: _has_our_page(found) or _is_unused(found))
    if os.path.isdir(folder):
        check_writable(Path(folder, PAGE))


def excerpt_name(source: str) -> str:
    """Where the excerpt of an audio file goes in the folder. It changes when the file does."""
    status = os.stat(source)
    identity = os.fsencode(source) + f"\0{status.st_size}\0{status.st_mtime_ns}".encode()
    return f"{EXCERPTS}/mirex-sim-{hashlib.sha256(identity).hexdigest()[:20]}.mp3"


def remove_stale_excerpts(folder: StrPath, in_use: Iterable[StrPath]) -> None:
    """Delete the excerpts of an earlier page, except for the files `in_use`."""
    kept = set(map(os.path.realpath, in_use))
    stale = [
        path
        for path in Path(folder, EXCERPTS).glob("*.mp3")
        if _EXCERPT_NAME.fullmatch(path.name) and os.path.realpath(path) not in kept
    ]
    for path in stale:
        path.unlink()
    if stale and not os.listdir(stale[0].parent):
        stale[0].parent.rmdir()


def _has_our_page(folder: StrPath) -> bool:
    page = Path(folder, PAGE)
    if not page.is_file():
        return False
    with page.open("rb") as file:
        return SIGNATURE.encode() in file.read(_SIGNED_WITHIN)


def _is_unused(folder: StrPath) -> bool:
    """Empty, but for the excerpts of a run that was stopped and for hidden files."""
    excerpts = Path(folder, EXCERPTS)
    if excerpts.is_dir():
        others = set(_visible(folder)) - {EXCERPTS}
        return not others and all(map(_EXCERPT_NAME.fullmatch, _visible(excerpts)))
    return not _visible(folder)


def _visible(folder: StrPath) -> list[str]:
    return [name for name in os.listdir(folder) if not name.startswith(".")]
