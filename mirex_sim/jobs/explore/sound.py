"""What the page plays for each track: its file where it lies, or an excerpt beside the page."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from mirex_sim._runtime.executors import Executor
from mirex_sim.errors import AudioError, MirexError
from mirex_sim.formats.excerpts import write_excerpt
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.locating import find_audio
from mirex_sim.formats.names import some_of
from mirex_sim.jobs.explore.folder import EXCERPTS, excerpt_name
from mirex_sim.progress import Progress

log = logging.getLogger(__name__)

# What both Chromium and Firefox play, with their usual codecs.
_BROWSER_SUFFIXES = (
    *(".wav", ".wave", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".mp4", ".aac", ".webm"),
)


def find_files(
    spellings: Sequence[Sequence[str]], homes: Sequence[StrPath], search: StrPath | None
) -> list[str | None]:
    """Each track's audio file, or None, from all the names that the track goes by."""
    # The fullest name first, since a bare one may also fit another file.
    ordered = [sorted(set(names), key=lambda name: (-len(name), name)) for names in spellings]
    found = find_audio({first: rest for first, *rest in ordered}, homes=homes, search=search)
    if lost := [first for first, *_ in ordered if first not in found]:
        message = "no audio found for %d of %d tracks; name its folder with `audio=`: %s"
        log.warning(message, len(lost), len(ordered), some_of(lost, 5))
    return [found.get(first) for first, *_ in ordered]


def link_to(files: Sequence[str | None]) -> list[str | None]:
    """The address of each file where it lies."""
    if odd := [file for file in files if file and not file.lower().endswith(_BROWSER_SUFFIXES)]:
        message = "browsers may not play %d of the files; pass `excerpts=True` to convert them: %s"
        log.warning(message, len(odd), some_of(odd, 3))
    return [file and Path(file).absolute().as_uri() for file in files]


def copy_excerpts(
    files: Sequence[str | None], folder: StrPath, progress: Progress
) -> list[str | None]:
    """The address of each file's excerpt, from `folder`. One that is there already is kept."""
    Path(folder, EXCERPTS).mkdir(exist_ok=True)
    sources = list(dict.fromkeys(filter(None, files)))
    addresses = {}
    with Executor() as executor, progress.stage("excerpts", len(sources)) as advance:
        written = executor.map(_copy_excerpt, ((source, folder) for source in sources))
        for source, address in zip(sources, written, strict=True):
            addresses[source] = address
            advance(1)
    return [file and addresses[file] for file in files]


def _copy_excerpt(source: str, folder: StrPath) -> str | None:
    name = excerpt_name(source)
    try:
        if not os.path.exists(target := Path(folder, name)):
            write_excerpt(source, target)
    except MirexError as error:
        if not isinstance(error.__cause__, AudioError):
            raise  # a full disk, which would fail every other track too
        log.warning("no excerpt of %s", error)
        return None
    return name
