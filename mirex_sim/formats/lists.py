"""Track lists: one path a line, an M3U playlist, or a folder of audio files."""

import logging
import os
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import StrPath, read_lines

log = logging.getLogger(__name__)

MAX_TRACKS = 2_000_000
MAX_PATH_LENGTH = 4096
AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".w64", ".rf64", ".aif", ".aiff", ".aifc", ".au", ".snd", ".caf", ".flac"),
    *(".ogg", ".oga", ".opus", ".mp3", ".mp2", ".m4a", ".mp4", ".aac", ".wma", ".wv", ".ape"),
)


class Entry(NamedTuple):
    """A track: its name as listed, which the matrix repeats, and where its audio is."""

    name: str
    path: str


def read_list(source: StrPath) -> list[Entry]:
    """The tracks of a list or folder, in order. A repeated entry counts once."""
    source = os.fspath(source)
    if os.path.isdir(source):
        return entries_of(audio_files(source), source, home="")
    return entries_of(_listed_names(source), source, home=os.path.dirname(source))


def entries_of(names: Iterable[str], source: str, home: str) -> list[Entry]:
    """`source` is for messages; `home` is the second place to look for a relative name."""
    # Counted before any is looked up, so that the refusal is quick.
    listed = list(islice(names, MAX_TRACKS + 1))
    if len(listed) > MAX_TRACKS:
        raise FormatError(source, f"has more than {MAX_TRACKS:,} entries; split the collection")
    if not listed:
        raise FormatError(source, "names no audio files")

    entries: dict[str, Entry] = {}
    for name in listed:
        entry = Entry(name, locate(name, "", home))
        if entries.setdefault(entry.path, entry) is not entry:
            log.warning("%s: %s is listed again; it gets one row", source, name)
    return list(entries.values())


def audio_files(folder: str) -> Iterator[str]:
    """The audio files under a folder, sorted, without hidden ones. Links are followed once."""
    visited = set()

    def refuse(error: OSError) -> None:
        raise FormatError(error.filename, f"cannot be read: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if name.lower().endswith(AUDIO_SUFFIXES) and not name.startswith("."):
                yield os.path.join(parent, name)


def locate(name: str, *folders: str) -> str:
    """An absolute path, from the first folder that has the name. "" is the working folder."""
    if "://" in name:
        return name
    places = (os.path.join(folder, spelling) for spelling in _spellings(name) for folder in folders)
    found = next(filter(os.path.lexists, places), name)
    # Collapsing `link/..` as text would name another file.
    return os.path.realpath(found) if ".." in found.split(os.sep) else os.path.abspath(found)


def _spellings(name: str) -> Iterator[str]:
    """The name as it is, then as it would be had the list been made on this system."""
    yield name
    name = os.path.expanduser(name.replace("\\", "/"))
    yield name
    # An accent is one character as people type it, and two as macOS saves it.
    yield unicodedata.normalize("NFC", name)
    yield unicodedata.normalize("NFD", name)


def _listed_names(path: str) -> Iterator[str]:
    home = os.path.dirname(path)
    for number, line in read_lines(path):
        if len(line) > MAX_PATH_LENGTH:
            raise FormatError(path, "too long to be a path; is this a list of files?", number)
        name = line.strip()
        if not name.strip(",;"):
            continue
        if name.startswith("#") and not os.path.lexists(locate(name, "", home)):
            continue
        if len(name) > 2 and name[0] == name[-1] and name[0] in "\"'":
            name = name[1:-1]
        if name.startswith("file:///"):
            name = unquote(name.removeprefix("file://"), errors="surrogateescape")
        if "\t" in name or "\0" in name:
            raise FormatError(path, f"expected one path and no other columns: {name!r}", number)
        yield name
