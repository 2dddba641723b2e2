"""The full form: numbered tracks, a `Q/R` line, then a row of distances for each track."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mirex_sim.formats.matrices.arrays import LONE_TRIANGLE, check_square, mirror
from mirex_sim.formats.matrices.faults import Faults
from mirex_sim.formats.matrices.fields import (
    NEEDS_TABS,
    TRAILING_TAB,
    check_distances,
    parse_distances,
    unquoted,
)
from mirex_sim.formats.matrices.plain_rows import parse_plain_row
from mirex_sim.formats.matrices.similarities import settle

MAX_FULL_TRACKS = 30_000
TOO_MANY_TRACKS = f"a full matrix may have {MAX_FULL_TRACKS:,} tracks; use the sparse form"

_TRACK = re.compile(r'\s*"?([0-9]{1,9})"?(\t|[,;]| +)(.+)')
_COLUMNS = re.compile(r'\s*"?Q/R"? *([\t,;]?)', re.IGNORECASE)
_COVER_SONGS = "rows for the queries only, as for cover songs, are scored by `cliques=` alone"


@dataclass(frozen=True, eq=False)
class FullMatrix:
    """`distances[q, r]` is from track q to track r. `lines` says where a file named each track."""

    name: str
    tracks: list[str]
    distances: np.ndarray
    lines: list[int] = field(default_factory=list, repr=False)


@dataclass(frozen=True, eq=False)
class QueryMatrix:
    """MIREX's cover-song form: `distances[i, r]` is from track `queries[i]` to track r."""

    name: str
    tracks: list[str]
    queries: np.ndarray
    distances: np.ndarray
    lines: list[int] = field(default_factory=list, repr=False)


class Header(NamedTuple):
    tracks: list[str]
    lines: list[int]
    separator: str


class _Row(NamedTuple):
    line: int
    label: float
    length: int


def read(
    name: str,
    lines: Iterator[tuple[int, str]],
    faults: Faults,
    *,
    similarities: bool,
    queries_only: bool,
) -> FullMatrix | QueryMatrix:
    """The matrix in the `lines` that follow the system's name."""
    tracks, track_lines, separator = read_header(lines, faults)
    size = len(tracks)
    distances = np.zeros((_rows_that_fit(faults, size), size))
    rows: list[_Row] = []
    for number, text in lines:
        if len(rows) == size:
            faults.unreadable(number, f"more rows than the {size} tracks")
            break
        numbers = _numbers(text, separator, number, faults)
        label, values = numbers[0] if len(numbers) else 0, numbers[1:]
        check_distances(values, number, faults)
        distances[len(rows) : len(rows) + 1, : len(values)] = values[:size]
        rows.append(_Row(number, label, len(values)))

    if not (len(rows) == size and _unfold_triangle(distances, rows, faults)):
        for row in rows:
            if row.length != size:
                faults.unreadable(row.line, f"expected {size} distances", f"found {row.length}")
    queries = _queries(rows, size, track_lines[-1] + 1, faults, allowed=queries_only)
    distances = distances[: len(rows)]
    if faults.readable:
        for row, own in zip(rows, distances[np.arange(len(rows)), queries], strict=True):
            if own != 0:
                faults.against_contract(row.line, "the diagonal is not zero", str(own))
        if not np.array_equal(queries, np.arange(size)):
            distances = settle(distances, queries, faults, similarities=similarities, owned=True)
            return QueryMatrix(name, tracks, queries, distances, track_lines)
        distances = check_square(distances, faults, similarities=similarities)
    return FullMatrix(name, tracks, distances, track_lines)


def read_header(lines: Iterator[tuple[int, str]], faults: Faults) -> Header:
    """The tracks, read up to and including the Q/R line."""
    tracks: list[str] = []
    numbers: list[int] = []
    for number, text in lines:
        if tracks and (columns := _COLUMNS.match(text)):
            separator = columns[1] or " "
            labels = parse_distances(_fields(text, separator)[1:], number, faults)
            if labels.tolist() != list(range(1, len(tracks) + 1)):
                faults.unreadable(number, f"the Q/R line should number columns 1 to {len(tracks)}")
            if separator != "\t":
                faults.against_contract(number, NEEDS_TABS)
            return Header(tracks, numbers, separator)
        if not (track := _TRACK.match(text)):
            cause = f"expected `{len(tracks) + 1}<TAB>path` or the Q/R line, not {text[:60]!r}"
            raise faults.error(number, cause)
        if len(tracks) == MAX_FULL_TRACKS:
            raise faults.error(number, TOO_MANY_TRACKS)
        if int(track[1]) != len(tracks) + 1:
            detail = f"expected {len(tracks) + 1}, found {track[1]}"
            faults.unreadable(number, "tracks are not numbered in order from 1", detail)
        if track[2] != "\t":
            faults.against_contract(number, NEEDS_TABS)
        tracks.append(unquoted(track[3].strip().rstrip(track[2])))
        numbers.append(number)
    raise faults.error(number, "the file ends before its Q/R line")


def _rows_that_fit(faults: Faults, size: int) -> int:
    """A small file that lists many tracks must not claim their memory.

    A number takes 2 bytes or more, and a triangle has half of the numbers.
    """
    if faults.path is None or not os.path.isfile(faults.path):
        return size
    return min(size, os.path.getsize(faults.path) // size)


def _unfold_triangle(distances: np.ndarray, rows: list[_Row], faults: Faults) -> bool:
    """Make the matrix whole if the rows' lengths are a triangle's, with or without its diagonal."""
    size, lengths = len(rows), [row.length for row in rows]
    rising = [list(range(size)), list(range(1, size + 1))]
    if size == 1 or not (lengths in rising or lengths[::-1] in rising):
        return False
    faults.against_contract(rows[0].line, LONE_TRIANGLE)
    if lengths in rising:
        mirror(distances.T)
    else:
        for row, length in zip(distances, lengths, strict=True):
            row[:] = np.roll(row, size - length)
        mirror(distances)
    return True


def _queries(
    rows: list[_Row], size: int, header_end: int, faults: Faults, *, allowed: bool
) -> np.ndarray:
    """The track of each row, from 0. Unless other rows are `allowed`, each has one, in order."""
    labels = [row.label for row in rows]
    are_tracks = len(set(range(1, size + 1)).intersection(labels)) == len(rows) > 0
    strays = [(due, row) for due, row in enumerate(rows, 1) if row.label != due]
    if are_tracks and allowed:
        return np.array(labels, dtype=np.intp) - 1
    if are_tracks and strays and len(rows) < size:
        cause = f"has rows for only {len(rows)} of its {size} tracks"
        faults.unreadable(strays[0][1].line, f"{cause}; {_COVER_SONGS}")
        return np.arange(len(rows))
    for due, row in strays:
        cause = "a row out of order (MIREX's evaluator ignores row labels)"
        faults.unreadable(row.line, cause, f"expected {due}, found {row.label:g}")
    if len(rows) < size:
        cause = f"the file ends after {len(rows)} of its {size} rows"
        faults.unreadable(rows[-1].line if rows else header_end, f"{cause}; {_COVER_SONGS}")
    return np.arange(len(rows))


def _numbers(text: str, separator: str, line: int, faults: Faults) -> np.ndarray:
    if text[-1] in "\t ":
        faults.unusual(line, TRAILING_TAB)
    text = text.rstrip()
    if separator == "\t" and (numbers := parse_plain_row(text)) is not None:
        return numbers
    fields = _fields(text, separator)
    if text.count("\t") != len(fields) - 1:
        faults.against_contract(line, NEEDS_TABS)
    return parse_distances(fields, line, faults)


def _fields(text: str, separator: str) -> list[str]:
    return text.replace('"', "").replace(separator, " ").split()
