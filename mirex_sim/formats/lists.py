"""Track lists: one path a line, an M3U playlist, or a folder of audio files."""

import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import NOT_UTF8, StrPath, is_utf8, read_lines
from mirex_sim.formats.folders import audio_files

log = logging.getLogger(__name__)

MAX_TRACKS = 2_000_000
MAX_PATH_LENGTH = 4096

_FILE_URL = re.compile("file:(?://(?:localhost)?)?(?=/(?!/))", re.IGNORECASE)
_UP_TO_LAST_CLIMB = re.compile(r"(.*/)?\.\.(?=/|$)")
# By suffix and by first line.
_OTHER_KINDS = {
    "a PLS playlist": ((".pls",), r"\[playlist\]"),
    "a cue sheet": ((".cue",), r'(FILE|PERFORMER|TITLE) ".*"( \w+)?$|REM (GENRE|DATE|COMMENT) '),
    "an XSPF playlist": ((".xspf",), "<playlist"),
    "a Windows Media playlist": ((".wpl", ".zpl", ".asx"), r"<\?wpl|<\?zpl|<asx"),
    "an XML playlist or library": ((".xml",), r"<\?xml"),
}


class Entry(NamedTuple):
    """A track: its name as listed, which the matrix repeats, and where its audio is."""

    name: str
    path: str


class Entries(list[Entry]):
    """A collection's tracks. `left_out` counts, by cause, what its list or folder held besides."""

    def __init__(self, entries: Iterable[Entry], left_out: Mapping[str, int]) -> None:
        super().__init__(entries)
        self.left_out = dict(left_out)


def read_list(source: StrPath) -> Entries:
    """The tracks of a list, an M3U playlist or a folder, in order. A repeated entry counts once.

    A playlist's relative entries start from its own folder. A list's are looked for from the
    working folder first, as MIREX's are.
    """
    source = os.fspath(source)
    if os.path.isdir(source):
        left_out = Counter[str]()
        return _entries(_counted(audio_files(source, left_out), source), source, [""], left_out)
    listing = _Listing(source)
    return _entries(_counted(listing.names(), source), source, listing.folders, Counter())


def entries_of(names: Iterable[str], source: str, home: str) -> Entries:
    """`source` is for messages; `home` is the second place to look for a relative name."""
    return _entries(_counted(names, source), source, ["", home], Counter())


def locate(name: str, *folders: str) -> str:
    """An absolute path, from the first folder that has the name, or else from the first folder.

    "" is the working folder. A URL is returned as it is.
    """
    if "://" in name:
        return name
    places = [os.path.join(folder, spelling) for spelling in _spellings(name) for folder in folders]
    found = next(filter(os.path.lexists, dict.fromkeys(places)), places[0])
    # Collapsing `link/..` as text would name another file. Links after it keep their names.
    if climb := _UP_TO_LAST_CLIMB.match(found):
        found = os.path.realpath(climb[0]) + found[climb.end() :]
    return os.path.abspath(found)


def _spellings(name: str) -> Iterator[str]:
    """The name as it is, then as it would be had the list been made on this system."""
    yield name
    name = os.path.expanduser(name.replace("\\", "/"))
    yield name
    # An accent is one character as people type it, and two as macOS saves it.
    yield unicodedata.normalize("NFC", name)
    yield unicodedata.normalize("NFD", name)


def _counted(names: Iterable[str], source: str) -> list[str]:
    """Counted before they are looked up, so that the refusal is quick."""
    listed = list(islice(names, MAX_TRACKS + 1))
    if len(listed) > MAX_TRACKS:
        raise FormatError(source, f"has more than {MAX_TRACKS:,} entries; split the collection")
    if not listed:
        raise FormatError(source, "names no audio files")
    return listed


def _entries(names: list[str], source: str, folders: list[str], left_out: Counter[str]) -> Entries:
    homes = [
        os.path.join(home, "") for home in dict.fromkeys(locate(f or ".", "") for f in folders)
    ]
    entries: dict[str, Entry] = {}
    for name in names:
        path = _plain_path(name, homes) or locate(name, *folders)
        if path in entries:
            log.warning("%s: %s is listed again; it gets one row", source, name)
            left_out["path(s) listed again"] += 1
        else:
            entries[path] = Entry(name, path)
    return Entries(entries.values(), left_out)


def _plain_path(name: str, homes: list[str]) -> str | None:
    """What `locate` gives for an ordinary name, several times sooner; None for any other."""
    if "\\" in name or name.startswith("~") or ".." in name or "://" in name:
        return None
    places = [name] if name.startswith("/") else [home + name for home in homes]
    if len(places) == 1 and name.isascii():  # there is no choice, so the disk is not asked
        return os.path.normpath(places[0])
    found = next(filter(os.path.lexists, places), None)
    return found and os.path.normpath(found)


class _Listing:
    """The lines of a list or playlist. `folders` is settled once its first line is read."""

    def __init__(self, path: str) -> None:
        self._path, self._home = path, os.path.dirname(path)
        self._is_playlist = path.lower().endswith((".m3u", ".m3u8"))

    @property
    def folders(self) -> list[str]:
        """Where a relative name may be."""
        return [self._home] if self._is_playlist else ["", self._home]

    def names(self) -> Iterator[str]:
        """The tracks' names, without comments, quotes or a URL's escapes."""
        first = True
        for number, line in read_lines(self._path):
            name = line.strip()
            if not name.strip(",;"):
                continue
            if first:
                self._recognise(name)
                first = False
            if self._is_playlist and name.startswith("#EXT"):  # a cover may make it very long
                continue
            if len(line) > MAX_PATH_LENGTH:
                cause = "too long to be a path; is this a list of files?"
                raise FormatError(self._path, cause, number)
            if not name.startswith("#") or self._exists(name):
                yield self._name(name, number)

    def _recognise(self, first_line: str) -> None:
        self._is_playlist |= first_line.startswith("#EXTM3U")
        for kind, (suffixes, start) in _OTHER_KINDS.items():
            if self._path.lower().endswith(suffixes) or re.match(start, first_line, re.IGNORECASE):
                cause = f"this is {kind}; give an M3U playlist, a list of paths or a folder"
                raise FormatError(self._path, cause)

    def _name(self, name: str, number: int) -> str:
        if name[0] in "\"'" and len(name) > 2 and name[0] == name[-1]:
            name = name[1:-1]
        if not name.isascii() and not is_utf8(name) and not self._exists(name):
            raise FormatError(self._path, NOT_UTF8, number)
        if url := _FILE_URL.match(name):
            name = unquote(name[url.end() :], errors="surrogateescape")
        elif "%" in name and "://" not in name and not self._exists(name):
            # VLC writes relative entries as URLs.
            unescaped = unquote(name, errors="surrogateescape")
            name = unescaped if self._exists(unescaped) else name
        if "\t" in name or "\0" in name or "\n" in name:
            cause = f"expected one path and no other columns: {name!r}"
            raise FormatError(self._path, cause, number)
        return name

    def _exists(self, name: str) -> bool:
        return "\0" not in name and os.path.lexists(locate(name, *self.folders))
