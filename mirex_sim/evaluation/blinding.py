"""Ids that hide a track's name from listeners, and that can be derived from the name again.

An id is two digests: of the file's name, and of its path below the collection's folder. So it
needs no key, outlives a move of the collection, and tells `rock/03.wav` from `jazz/03.wav`. No
digest is of a folder alone, which would show the tracks that share a genre. Saved grades hold
these ids, so their derivation must never change.
"""

import hashlib
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile

from mirex_sim.formats.files import encode
from mirex_sim.formats.names import match_names

_DIGEST_BYTES = 6  # among a million tracks, a stranger shares one with a chance of 4 in 10^9
_ID = re.compile(r"clip-([0-9a-f]{12})([0-9a-f]{12})")
# Not the list of formats that are read: that may grow, which would change ids.
_EXTENSION = re.compile(r"(\.low)?\.(wav|mp3|flac|ogg|oga|opus|m4a|mp4|aac|aiff?|au|wma)$", re.I)

_Parts = tuple[str, ...]


def blind_ids(tracks: Sequence[str]) -> list[str]:
    """An id for each track of a collection.

    >>> ids = blind_ids(["/old/rock/03.wav", "/old/jazz/03.wav"])
    >>> find_tracks(ids, ["D:/music/jazz/03.mp3", "D:/music/rock/03.mp3"])
    [1, 0]
    """
    paths = _below_root([_parts(track) for track in tracks])
    spellings = Counter(map(_loose, paths))
    distinct = {path: _loose(path) if spellings[_loose(path)] == 1 else path for path in paths}
    return [f"clip-{_name_digest(path)}{_digest(distinct[path])}" for path in paths]


def find_tracks(names: Sequence[str], tracks: Sequence[str]) -> list[int | None]:
    """For each of these distinct ids or plain names, its position in `tracks`, or None."""
    ids = [name for name in names if _ID.fullmatch(name)]
    plain = [name for name in names if not _ID.fullmatch(name)]
    found = dict(zip(plain, match_names(plain, tracks), strict=True)) if plain else {}
    if ids:
        found |= _find_ids(ids, tracks)
    return [found.get(name) for name in names]


def _find_ids(ids: Sequence[str], tracks: Sequence[str]) -> dict[str, int]:
    paths = [_parts(track) for track in tracks]
    relative = _below_root(paths)
    namesakes = defaultdict(list)
    for place, path in enumerate(paths):
        namesakes[_name_digest(path)].append(place)
    digests = {name: match.groups() for name in ids if (match := _ID.fullmatch(name))}
    claims = Counter(of_name for of_name, _ in digests.values())
    by_end = defaultdict(list)
    for of_name in claims:
        for place in namesakes[of_name]:
            for of_end in _end_digests(paths[place]):
                by_end[of_name, of_end].append(place)

    found = {}
    for name, (of_name, of_path) in digests.items():
        places = by_end[of_name, of_path]
        if len(places) > 1:  # as `03.wav` is also the end of `live/03.wav`
            places = [place for place in places if _digest(relative[place]) == of_path] or [
                place for place in places if _digest(_loose(relative[place])) == of_path
            ]
        if len(places) == 1:
            found[name] = places[0]

    # The file's name alone decides if no folder contradicts it: the track has none, as in a sparse
    # matrix, or all the tracks have been copied into one.
    by_name = {
        name: namesakes[of_name][0]
        for name, (of_name, _) in digests.items()
        if claims[of_name] == len(namesakes[of_name]) == 1
    }
    flattened = not found and len(by_name) == len(ids) and max(map(len, relative)) == 1
    return found | {n: place for n, place in by_name.items() if flattened or len(paths[place]) == 1}


def _parts(name: str) -> _Parts:
    return tuple(
        posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/")).split("/")
    )


def _below_root(paths: Sequence[_Parts]) -> list[_Parts]:
    levels = zip(*(path[:-1] for path in paths), strict=False)
    root = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return [path[root:] for path in paths]


def _loose(path: _Parts) -> _Parts:
    """Without letter case and the file's extension."""
    stem = _EXTENSION.sub("", path[-1])
    return tuple(part.casefold() for part in (*path[:-1], stem))


def _name_digest(path: _Parts) -> str:
    return _digest(("", *_loose(path[-1:])))


def _end_digests(path: _Parts) -> set[str]:
    return {_digest(spelt[start:]) for spelt in (path, _loose(path)) for start in range(len(path))}


def _digest(path: _Parts) -> str:
    data = encode("/".join(path))
    return hashlib.blake2b(data, digest_size=_DIGEST_BYTES, person=b"mirex-sim").hexdigest()
