"""MIREX's full and sparse matrix text, a block of rows at a time."""

import logging
import os
from collections import Counter
from collections.abc import Sequence

import numpy as np

from mirex_sim._kernels import inlined, kernel
from mirex_sim._kernels.panels import contiguous
from mirex_sim.errors import MirexError
from mirex_sim.formats.files import encode
from mirex_sim.formats.matrices.decimals import MAX_LENGTH, put, put_distance, put_integer

log = logging.getLogger(__name__)

_TAB, _COMMA, _NEWLINE = b"\t,\n"


def check_names(tracks: Sequence[str], *, sparse: bool) -> None:
    """Refuse names that the form cannot hold or cannot tell apart."""
    for track in tracks:
        if any(character in track for character in "\t\r\n"):
            raise MirexError(f"{track!r}: a matrix cannot hold a name with a tab or a line break")
    name, count = Counter(map(os.path.basename, tracks)).most_common(1)[0]
    if count > 1:
        first, second, *_ = (track for track in tracks if os.path.basename(track) == name)
        if sparse:
            raise MirexError(
                f"{first} and {second}: the sparse form has file names only, and cannot tell these "
                "apart; rename one, or write the full matrix"
            )
        log.warning("%s and %s: MIREX's evaluator stops at equal file names", first, second)
    if sparse and (commas := [track for track in tracks if "," in os.path.basename(track)]):
        log.warning("%s: MIREX's evaluator stops at a comma in a sparse file's names", commas[0])


def full_header(name: str, tracks: Sequence[str]) -> bytes:
    """All that comes before the first row: the name line, the numbered tracks and the columns."""
    numbered = "".join(f"{number}\t{track}\n" for number, track in enumerate(tracks, 1))
    columns = "".join(f"\t{number}" for number in range(1, len(tracks) + 1))
    return encode(f"{name}\n{numbered}Q/R{columns}\n")


def full_rows(distances: np.ndarray, first: int) -> memoryview:
    """The lines of rows `first` (from 0) onward."""
    text = np.empty((distances.size + 2 * len(distances)) * (MAX_LENGTH + 1), np.uint8)
    return text[: _full_rows(_checked(distances), first, text)].data


class SparseText:
    """The sparse form's lines, in which a track goes by its file name."""

    def __init__(self, tracks: Sequence[str]) -> None:
        names = [encode(os.path.basename(track)) for track in tracks]
        self._lengths = np.array([len(name) for name in names])
        self._names = (np.frombuffer(b"".join(names), np.uint8), np.r_[0, self._lengths.cumsum()])

    def rows(self, neighbours: np.ndarray, distances: np.ndarray, first: int) -> memoryview:
        """The lines of tracks `first` onward. `neighbours` holds track numbers, from 0."""
        if neighbours.shape != distances.shape or neighbours.min(initial=0) < 0:
            raise ValueError("each distance needs one neighbour's number, from 0 up")
        own = self._lengths[np.arange(first, first + len(neighbours))] + 1
        size = own.sum() + (self._lengths[neighbours] + MAX_LENGTH + 2).sum()
        text = np.empty(size, np.uint8)
        neighbours = contiguous(neighbours, np.int32)
        return text[: _sparse_rows(self._names, neighbours, _checked(distances), first, text)].data


def _checked(distances: np.ndarray) -> np.ndarray:
    """As the kernels take them. With any other value they would read outside their tables."""
    with np.errstate(over="ignore"):
        distances = contiguous(distances)
    if not 0 <= distances.min(initial=0) <= distances.max(initial=0) < np.inf:
        raise MirexError("a matrix holds only distances from 0 up that are finite in float32")
    return distances


@kernel
def _full_rows(distances: np.ndarray, first: int, text: np.ndarray) -> int:
    at = 0
    for row in range(len(distances)):
        at = put_integer(text, at, first + row + 1)
        for column in range(distances.shape[1]):
            at = put_distance(text, put(text, at, _TAB), distances[row, column])
        at = put(text, at, _NEWLINE)
    return at


@inlined
def _put_name(text: np.ndarray, at: int, names: tuple[np.ndarray, np.ndarray], track: int) -> int:
    characters, starts = names
    for place in range(starts[track], starts[track + 1]):
        at = put(text, at, characters[place])
    return at


@kernel
def _sparse_rows(
    names: tuple[np.ndarray, np.ndarray],
    neighbours: np.ndarray,
    distances: np.ndarray,
    first: int,
    text: np.ndarray,
) -> int:
    at = 0
    for row in range(len(neighbours)):
        at = _put_name(text, at, names, first + row)
        for rank in range(neighbours.shape[1]):
            at = _put_name(text, put(text, at, _TAB), names, neighbours[row, rank])
            at = put_distance(text, put(text, at, _COMMA), distances[row, rank])
        at = put(text, at, _NEWLINE)
    return at
