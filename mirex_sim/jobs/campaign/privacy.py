"""Keeping this machine's paths out of what is published."""

import dataclasses
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

import pandas as pd

HIDDEN = "..."

_PARTS_KEPT = 2  # a track's file and its folder, which is often its genre or album
_LONGEST_PATH = 4096
_SPACES_TRIED = 8
_START = re.compile(r"~?/(?=[^\s/])|\b[A-Za-z]:[\\/](?=[^\s/])")
_END = re.compile(r"""[\s'"`:;,()\[\]{}<>|]|\.?$""")
# What follows a space in a path of another machine: a few more words, and then a slash.
_MORE_FOLDERS = re.compile(r"""(?:(?: [^\s/\\:,'"]+){1,4}[/\\][^\s:,'"()]*)*""")
_GLUED = re.compile(r"[\w./<}\]-]")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

T = TypeVar("T")


def public_names(paths: Sequence[str]) -> list[str]:
    """The ends of different paths: enough to tell them apart, and nothing that all of them share.

    >>> public_names(["/lab/music/rock/a.wav", "/lab/music/old/jazz/a.wav"])
    ['rock/a.wav', 'jazz/a.wav']
    """
    split = [re.split(r"[\\/]+", path) for path in paths]
    shared = len(os.path.commonprefix([parts[:-1] for parts in split]))  # noqa: RUF071
    names = [""] * len(paths)
    for depth in range(_PARTS_KEPT, _PARTS_KEPT + max(map(len, split), default=0)):
        ends = ["/".join(filter(None, parts[shared:][-depth:])) for parts in split]
        counts = Counter(ends)
        names = [name or end * (counts[end] == 1) for name, end in zip(names, ends, strict=True)]
        if all(names):
            break
    return [name or f"track {number}" for number, name in enumerate(names, 1)]


def track_folders(paths: Sequence[str], public: Sequence[str]) -> dict[str, str]:
    """For a `Scrubber`: each start that `public_names` took off the paths, to be left out."""
    pairs = zip(paths, public, strict=True)
    return {path.removesuffix(name): "" for path, name in pairs if path.endswith(name)}


def is_private(name: str) -> bool:
    """Whether a track's name says where on a machine it lies."""
    return bool(re.match(r"[/\\~]|\.\.[/\\]|\w+:[/\\]", name))


class Scrubber:
    """Rewrites paths: a known one as `known` says, any other as its file name alone.

    A key of `known` is a whole path, or a folder that paths start with.

    >>> Scrubber({"/lab/entries": "."}).text("/lab/entries/a.py cannot read /data/old/model.bin")
    './a.py cannot read .../model.bin'
    """

    def __init__(self, known: Mapping[str, str]) -> None:
        self._known = {path: name for path, name in known.items() if path.strip("/")}
        self._lengths = sorted(set(map(len, self._known)), reverse=True)

    def text(self, text: str) -> str:
        """The text without paths, and without the colour codes that would hide their starts."""
        if text in self._known:
            return self._known[text]
        text = _TERMINAL_CODE.sub("", text).replace("\\/", "/")
        pieces, done = [], 0
        for match in _START.finditer(text):
            start = match.start()
            if start < done:
                continue
            rest = text[start : start + _LONGEST_PATH].partition("\n")[0]
            glued = bool(start and _GLUED.match(text[start - 1]))
            if found := self._known_start(rest) or _unknown_start(rest, glued):
                pieces += [text[done:start], found[1]]
                done = start + found[0]
        return "".join([*pieces, text[done:]])

    def everything(self, value: T) -> T:
        """A copy of a result in which every text, however deep, is scrubbed."""
        return self._copy(value)

    def _copy(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            names = (field.name for field in dataclasses.fields(value) if field.init)
            return dataclasses.replace(value, **{n: self._copy(getattr(value, n)) for n in names})
        if isinstance(value, pd.DataFrame | pd.Series):
            return value.rename(index=self._copy)
        if isinstance(value, dict):
            return {self._copy(key): self._copy(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return getattr(value, "_make", type(value))(map(self._copy, value))
        return value

    def _known_start(self, rest: str) -> tuple[int, str] | None:
        for length in self._lengths:
            if (path := rest[:length]) in self._known and (
                path.endswith("/") or rest.startswith("/", len(path)) or _END.match(rest, len(path))
            ):
                return len(path), self._known[path]
        return None


def _unknown_start(rest: str, glued: bool) -> tuple[int, str] | None:
    """The length of the path that `rest` starts with and what to show for it, if it is one."""
    ends = [match.start() for match in islice(_END.finditer(rest, 2), _SPACES_TRIED)]
    # A space or a bracket belongs to the path if the disk says so.
    path = next((rest[:end] for end in reversed(ends) if _is_here(rest[:end])), rest[: ends[0]])
    is_open = not os.path.lexists(path) and not os.path.splitext(path)[1]
    if is_open and (more := _MORE_FOLDERS.match(rest, len(path))):
        path = rest[: more.end()]
    parts = re.split(r"[\\/]", path.rstrip("/"))
    if glued:  # as in -I/usr/include, but also in a web address or in rock/pop
        is_path = len(parts) > 2 and os.path.lexists("/".join(parts[:3]))
    else:
        is_path = len(parts) > 2 or parts[0] != "" or os.path.lexists(path)
    if not is_path:
        return None
    is_file = "." in parts[-1] and not os.path.isdir(path)
    return len(path), f"{HIDDEN}/{parts[-1]}" if is_file else HIDDEN


def _is_here(path: str) -> bool:
    """Whether the path is on the disk, or is one word in a folder that is."""
    folder, name = os.path.split(path)
    return os.path.lexists(path) or (os.path.isdir(folder) and bool(re.fullmatch(r"[\w.-]+", name)))
