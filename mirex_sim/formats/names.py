"""Recognising one track under the different names that files give it."""

import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from mirex_sim.formats.folders import AUDIO_SUFFIXES
from mirex_sim.formats.moves import Folder, Move, accepted_moves, move_between

_EXTENSIONS = frozenset(suffix.removeprefix(".") for suffix in (*AUDIO_SUFFIXES, ".mid"))
_DIGITS = re.compile(r"\d+")
_LOW_QUALITY = ".low"  # MTG-Jamendo's smaller copy of 12.mp3 is 12.low.mp3


def match_names(
    wanted: Sequence[str], known: Sequence[str], *, beside: Sequence[str] = (), moved: bool = True
) -> list[int | None]:
    """For each wanted name, its position in `known`, or None.

    Two names match if one path is the end of the other, and neither has a second such partner.
    Extension, letter case and an id's leading zeros count only where they tell names apart.
    Folders that differ contradict a match, unless the names as a whole show that the collection
    has moved; so pass all of it at once. `moved=False` rules that out.

    With `beside`, those names are the collection, and the wanted ones are queries from anywhere.
    A query gets a position that the collection has taken only by having that very name.

    >>> match_names(["/new/rock/1.wav", "/new/rock/2.wav"], ["rock/1.mp3", "jazz/2.mp3"])
    [0, None]
    """
    if not beside:
        return _match(wanted, known, moved=moved)[0]
    places, moves = _match(beside, known, moved=moved)
    members, taken = dict(zip(beside, places, strict=True)), set(places)
    outsiders = _match(wanted, known, moved=False, established=moves)[0]
    return [
        members.get(name, None if place in taken else place)
        for name, place in zip(wanted, outsiders, strict=True)
    ]


def folders_differ(pairs: Iterable[tuple[str, str]]) -> bool:
    """Whether the folders of any pair of matched names differ, so that only a move explains it.

    >>> folders_differ([("/new/1.wav", "old/1.wav")]), folders_differ([("/a/b/1.wav", "b/1.wav")])
    (True, False)
    """
    unequal = [pair for pair in pairs if pair[0] != pair[1]]
    ours, theirs = (_Side([pair[side] for pair in unequal]).folders for side in (0, 1))
    return any(move_between(*place).is_contradiction for place in {*zip(ours, theirs, strict=True)})


def file_name(name: str) -> str:
    """The last part of a POSIX or Windows path."""
    return name.replace("\\", "/").rpartition("/")[2]


def has_audio_suffix(name: str) -> bool:
    """Whether a name ends as an audio file's does, in any letter case."""
    _, dot, extension = name.rpartition(".")
    return bool(dot) and extension.lower() in _EXTENSIONS


def some_of(names: Sequence[str], limit: int = 10) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


class _Pair(NamedTuple):
    wanted: int
    known: int
    by_elimination: bool = False


class _Side:
    """Names taken apart: `keys` are file names without what may differ between two files."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.stems: list[str] = []
        self.folders: list[Folder] = []
        parsed: dict[str, Folder] = {}
        for name in names:
            folder, _, file = _normal(name).casefold().rpartition("/")
            if folder not in parsed:
                parts = posixpath.normpath(folder).split("/")
                parsed[folder] = tuple(part for part in parts if part not in ("", ".", "..", "~"))
            self.stems.append(_stem(file))
            self.folders.append(parsed[folder])
        self.keys = [stem.lstrip("0") if stem.isdigit() else stem for stem in self.stems]

    def folder_at(self, depth: int) -> Callable[[int], Hashable]:
        """Each name's folder, this many levels above its file."""
        return lambda at: self.folders[at][-depth] if depth <= len(self.folders[at]) else None

    def spellings(self) -> Iterator[Callable[[int], Hashable]]:
        """What tells apart names with one key."""
        yield lambda at: file_name(_normal(self.names[at]))
        yield lambda at: _stem(file_name(_normal(self.names[at])))
        yield self.stems.__getitem__
        yield lambda at: tuple(_stem(_normal(self.names[at])).split("/")[-2:])


def _match(
    wanted: Sequence[str], known: Sequence[str], *, moved: bool, established: Iterable[Move] = ()
) -> tuple[list[int | None], set[Move]]:
    """The positions, and the ways in which the two sides' folders correspond."""
    exact: dict[str, int | None] = {}
    for position, name in enumerate(known):
        exact[name] = None if name in exact else position
    found = {name: exact.get(name) for name in wanted}
    taken = set(found.values())
    moves = {*established, Move((), ())} if taken - {None} else set(established)
    if known and None in taken:
        ours, theirs = _Side(list(found)), _Side(known)
        pairs = [
            pair
            for pair in _pairs(ours, theirs)
            if found[ours.names[pair.wanted]] is None and pair.known not in taken
        ]
        places = [(ours.folders[pair.wanted], theirs.folders[pair.known]) for pair in pairs]
        evidence = Counter(
            place for place, pair in zip(places, pairs, strict=True) if not pair.by_elimination
        )
        serial = len({_DIGITS.sub("", ours.stems[pair.wanted]) for pair in pairs}) == 1
        moves = accepted_moves(
            evidence, ours.folders, theirs.folders, moves, moved=moved, serial=serial
        )
        allowed = {place for place in set(places) if move_between(*place) in moves}
        for place, pair in zip(places, pairs, strict=True):
            if place in allowed:
                found[ours.names[pair.wanted]] = pair.known
    return [found[name] for name in wanted], moves


def _pairs(ours: _Side, theirs: _Side) -> Iterator[_Pair]:
    """Names with one key, and with more of their folders in common than with any other name."""
    sides = ours, theirs
    everything = range(len(ours.names)), range(len(theirs.names))
    for wanted, known in _groups(*everything, ours.keys.__getitem__, theirs.keys.__getitem__):
        for pair in _refine(sides, wanted, known, depth=1):
            # The id 2 is 000002.mp3, but 2.mp3 and 02.mp3 are two files.
            if ours.stems[pair.wanted] == theirs.stems[pair.known] or not (
                has_audio_suffix(ours.names[pair.wanted])
                and has_audio_suffix(theirs.names[pair.known])
            ):
                yield pair


def _refine(
    sides: tuple[_Side, _Side], wanted: list[int], known: list[int], depth: int
) -> list[_Pair]:
    if len(wanted) == len(known) == 1:
        return [_Pair(wanted[0], known[0])]
    ours, theirs = sides
    pairs = []
    for group in _groups(wanted, known, ours.folder_at(depth), theirs.folder_at(depth)):
        pairs += _refine(sides, *group, depth + 1)
    left, right = set(wanted), set(known)
    left.difference_update(pair.wanted for pair in pairs)
    right.difference_update(pair.known for pair in pairs)
    for spellings in zip(ours.spellings(), theirs.spellings(), strict=True):
        if not (left and right):
            break
        for (one, *more), (other, *others) in _groups(wanted, known, *spellings):
            if not (more or others) and one in left and other in right:
                pairs.append(_Pair(one, other))
                left.remove(one)
                right.remove(other)
    if len(left) == len(right) == 1:
        pairs.append(_Pair(left.pop(), right.pop(), by_elimination=True))
    return pairs


def _groups(
    wanted: Iterable[int],
    known: Iterable[int],
    our_key: Callable[[int], Hashable],
    their_key: Callable[[int], Hashable],
) -> Iterator[tuple[list[int], list[int]]]:
    """The names of each key that both sides have. None is no key."""
    ours: dict[Hashable, list[int]] = defaultdict(list)
    theirs: dict[Hashable, list[int]] = defaultdict(list)
    for at in wanted:
        ours[our_key(at)].append(at)
    ours.pop(None, None)
    for at in known:
        if (key := their_key(at)) in ours:
            theirs[key].append(at)
    return ((ours[key], group) for key, group in theirs.items())


def _normal(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _stem(name: str) -> str:
    stem, dot, extension = name.rpartition(".")
    return stem.removesuffix(_LOW_QUALITY) if dot and extension.lower() in _EXTENSIONS else name
