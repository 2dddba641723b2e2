"""The full form: numbered tracks, a `Q/R` line, then a row of distances for each track."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import simdjson

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import encode
from mirex_sim.formats.matrices.faults import Faults
from mirex_sim.formats.matrices.fields import (
    NEEDS_TABS,
    TRAILING_TAB,
    check_distances,
    parse_distances,
    unquoted,
)

MAX_FULL_TRACKS = 30_000

_TRACK = re.compile(r'\s*"?([0-9]{1,9})"?(\t|[,;]| +)(.+)')
_COLUMNS = re.compile(r'\s*"?Q/R"? *([\t,;]?)', re.IGNORECASE)
_TAB, _COMMA = b"\t,"


@dataclass(frozen=True, eq=False)
class FullMatrix:
    """`distances[q, r]` is from track q to track r. `lines` says where a file named each track."""

    name: str
    tracks: list[str]
    distances: np.ndarray
    lines: list[int] = field(default_factory=list, repr=False)


class Header(NamedTuple):
    tracks: list[str]
    lines: list[int]
    separator: str


def read(name: str, lines: Iterator[tuple[int, str]], faults: Faults) -> FullMatrix:
    tracks, track_lines, separator = read_header(lines, faults)
    size = len(tracks)
    distances = np.zeros((_rows_that_fit(faults, size), size))
    row, number = 0, track_lines[-1] + 1
    for number, text in lines:
        if row == size:
            faults.unreadable(number, f"more rows than the {size} tracks")
            break
        values = _numbers(text, separator, number, faults)
        if len(values) != size + 1:
            faults.unreadable(number, f"expected {size} distances", f"found {len(values) - 1}")
        elif values[0] != row + 1:
            cause = "a row out of order (MIREX's evaluator ignores row labels)"
            faults.unreadable(number, cause, f"expected {row + 1}, found {values[0]:g}")
        else:
            check_distances(values[1:], number, faults)
            if values[row + 1] != 0:
                faults.against_contract(number, "the diagonal is not zero", str(values[row + 1]))
            distances[row : row + 1] = values[1:]
        row += 1
    if row < size:
        faults.unreadable(number, f"the file ends after {row} of its {size} rows")
    return FullMatrix(name, tracks, distances, track_lines)


def read_header(lines: Iterator[tuple[int, str]], faults: Faults) -> Header:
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
            raise FormatError(faults.path, cause, number)
        if len(tracks) == MAX_FULL_TRACKS:
            cause = f"a full matrix may have {MAX_FULL_TRACKS:,} tracks; use the sparse form"
            raise FormatError(faults.path, cause, number)
        if int(track[1]) != len(tracks) + 1:
            detail = f"expected {len(tracks) + 1}, found {track[1]}"
            faults.unreadable(number, "tracks are not numbered in order from 1", detail)
        if track[2] != "\t":
            faults.against_contract(number, NEEDS_TABS)
        tracks.append(unquoted(track[3].strip().rstrip(track[2])))
        numbers.append(number)
    raise FormatError(faults.path, "the file ends before its Q/R line", number)


def _rows_that_fit(faults: Faults, size: int) -> int:
    """A small file that lists many tracks must not claim their memory. A number takes 2 bytes."""
    if not os.path.isfile(faults.path):
        return size
    return min(size, os.path.getsize(faults.path) // (2 * size))


def _numbers(text: str, separator: str, line: int, faults: Faults) -> np.ndarray:
    if text[-1] in "\t ":
        faults.unusual(line, TRAILING_TAB)
    text = text.rstrip()
    if separator == "\t" and not any(character in text for character in ", [{"):
        # The usual row is a JSON array but for its tabs, and parses many times as fast as one.
        with suppress(ValueError, TypeError):
            codes = np.frombuffer(encode(f"[{text}]"), np.uint8)
            with_commas = codes + (codes == _TAB) * np.uint8(_COMMA - _TAB)  # outruns str.replace
            row: Any = simdjson.Parser().parse(with_commas.tobytes())
            return np.frombuffer(row.as_buffer(of_type="d"))
    fields = _fields(text, separator)
    if text.count("\t") != len(fields) - 1:
        faults.against_contract(line, NEEDS_TABS)
    return parse_distances(fields, line, faults)


def _fields(text: str, separator: str) -> list[str]:
    return text.replace('"', "").replace(separator, " ").split()
