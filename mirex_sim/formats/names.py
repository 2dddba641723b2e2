"""Recognising one track under the different names that files give it."""

import posixpath
import unicodedata
from collections.abc import Callable, Hashable, Sequence

from mirex_sim.formats.lists import AUDIO_SUFFIXES

_FOLDERS_COMPARED = 5
_SUFFIXES = (*AUDIO_SUFFIXES, ".mid")


def match_names(wanted: Sequence[str], known: Sequence[str]) -> list[int | None]:
    """For each wanted name, its position in `known`, or None.

    The whole path decides first, then ever shorter ends of it, down to the file name. Each is
    tried as written, without the extension, and in any letter case. A match counts only if it is
    the one candidate on both sides.
    """
    exact = _unique(known)
    found = {name: exact.get(name) for name in wanted}
    if None in found.values():
        _match_loosely(found, known)
    return [found[name] for name in wanted]


def file_name(name: str) -> str:
    """The last part of a POSIX or Windows path."""
    return name.replace("\\", "/").rpartition("/")[2]


def has_audio_suffix(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def some_of(names: Sequence[str], limit: int = 10) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def _match_loosely(found: dict[str, int | None], known: Sequence[str]) -> None:
    taken = set(found.values())
    spellings: tuple[Callable[[str], str], ...] = (str, _stem, lambda path: _stem(path).casefold())
    sides = [[_normal(name) for name in side] for side in (found, known)]
    spelt = [[[spell(path) for path in side] for side in sides] for spell in spellings]
    names = list(found)
    for parts in (None, *range(_FOLDERS_COMPARED + 1, 0, -1)):
        for both in spelt:
            ours, theirs = (_unique([_end(path, parts) for path in side]) for side in both)
            for key in ours.keys() & theirs.keys():
                if found[names[ours[key]]] is None and theirs[key] not in taken:
                    found[names[ours[key]]] = theirs[key]
                    taken.add(theirs[key])
            if None not in found.values():
                return


def _unique(keys: Sequence[Hashable]) -> dict[Hashable, int]:
    positions: dict[Hashable, int] = {}
    for position, key in enumerate(keys):
        positions[key] = -1 if key in positions else position
    return {key: position for key, position in positions.items() if position >= 0}


def _normal(name: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))


def _stem(path: str) -> str:
    return path.rpartition(".")[0] if has_audio_suffix(path) else path


def _end(path: str, parts: int | None) -> str:
    return path if parts is None else "/".join(path.rsplit("/", parts)[-parts:])
