"""The sparse form: for each track, its name and `name,distance` for each of its nearest."""

import logging
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from mirex_sim.formats.lists import MAX_TRACKS
from mirex_sim.formats.matrices.faults import Faults
from mirex_sim.formats.matrices.fields import (
    NEEDS_TABS,
    TRAILING_TAB,
    check_distances,
    parse_distances,
    unquoted,
)
from mirex_sim.formats.matrices.similarities import ADVICE, MOSTLY, READ_AS_DISTANCES, invert
from mirex_sim.formats.names import match_names

log = logging.getLogger(__name__)

MAX_RESULTS = 100 * MAX_TRACKS

_FEWEST_ROWS = 3  # whose order is more than chance
_NUMBER = re.compile(r" *[-+]?([0-9.][0-9.e+-]*|nan|inf|infinity)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """All rows end to end: those of track q are at `starts[q]:starts[q + 1]`, in file order."""

    name: str
    tracks: list[str]
    starts: np.ndarray
    results: np.ndarray
    result_distances: np.ndarray
    lines: list[int] = field(default_factory=list, repr=False)

    def row(self, query: int) -> tuple[np.ndarray, np.ndarray]:
        """A track's results, as positions in `tracks`, and their distances."""
        span = slice(self.starts[query], self.starts[query + 1])
        return self.results[span], self.result_distances[span]


def ends_with_pair(text: str) -> bool:
    """Whether a line ends as the rows of the sparse form do."""
    names, _, distance = text.rstrip('\t ,"').rpartition(",")
    return len(names.split(None, 1)) == 2 and bool(_NUMBER.fullmatch(distance))


def read(
    name: str,
    lines: Iterator[tuple[int, str]],
    faults: Faults,
    *,
    similarities: bool,
    queries_only: bool,
) -> SparseMatrix:
    """The matrix in the `lines` that follow the system's name."""
    matrix, orders = read_rows(name, lines, faults, queries_only=queries_only)
    _settle(matrix, orders, faults, similarities=similarities)
    return matrix


def read_rows(
    name: str, lines: Iterator[tuple[int, str]], faults: Faults, *, queries_only: bool
) -> tuple[SparseMatrix, Counter[str]]:
    """The values as they are written, and how many rows are rising, falling or mixed."""
    queries: dict[str, int] = {}
    # A result may come before its own row, so names get a code now and a position at the end.
    codes: dict[str, int] = defaultdict(count().__next__)
    starts, results, distances = [0], array("i"), array("d")
    orders: Counter[str] = Counter()
    for number, text in lines:
        query, names, values = _split(text, number, faults)
        if query in queries:
            detail = f"{query}, as on line {queries[query]}"
            faults.unreadable(number, "two rows have one name and cannot be told apart", detail)
            continue
        queries[query] = number
        rises, falls = (values[1:] > values[:-1]).any(), (values[1:] < values[:-1]).any()
        if falls:
            faults.against_contract(number, "results are not in order of rising distance")
        if rises or falls:
            orders["mixed" if rises and falls else "rising" if rises else "falling"] += 1
        results.extend(map(codes.__getitem__, names))
        distances.frombytes(values.tobytes())
        starts.append(len(results))
        if max(len(queries), len(codes)) > MAX_TRACKS or len(results) > MAX_RESULTS:
            cause = f"a sparse file may have {MAX_TRACKS:,} tracks and {MAX_RESULTS:,} results"
            raise faults.error(number, cause)

    tracks, numbers, named = list(queries), list(queries.values()), list(codes)
    coded = np.asarray(results)
    places = [-1 if place is None else place for place in match_names(named, tracks)]
    if queries_only:  # the other tracks get empty rows
        for code in [code for code, place in enumerate(places) if place < 0]:
            places[code] = len(tracks)
            tracks.append(named[code])
            numbers.append(numbers[-1])
            starts.append(len(results))
    positions = np.array(places, dtype=np.int32)[coded]
    strays = np.flatnonzero(positions < 0)
    for first in np.sort(strays[np.unique(coded[strays], return_index=True)[1]]):
        line = numbers[np.searchsorted(starts, first, side="right") - 1]
        cause = "a result has no row of its own, as if the file were cut short"
        faults.unreadable(line, cause, named[coded[first]])
    matrix = SparseMatrix(name, tracks, np.array(starts), positions, np.asarray(distances), numbers)
    return matrix, orders


def _settle(
    matrix: SparseMatrix, orders: Counter[str], faults: Faults, *, similarities: bool
) -> None:
    """Systems list the best result first, and no track is a better result than the query itself."""
    values = matrix.result_distances
    rows = np.repeat(np.arange(len(matrix.tracks), dtype=np.int32), np.diff(matrix.starts))
    own = np.nonzero(rows == matrix.results)
    if 2 * len(own[0]) > len(matrix.tracks) and len(own[0]) < len(values):
        gap = np.median(values[own]) - np.median(np.delete(values, own))
        are_similarities, are_distances = gap > 0, gap < 0
    else:
        many = max(MOSTLY * orders.total(), _FEWEST_ROWS - 1)
        are_similarities, are_distances = orders["falling"] > many, orders["rising"] > many
    if similarities and are_distances:
        log.warning("%s", faults.error(None, READ_AS_DISTANCES))
    elif similarities:
        invert(values, own)
    elif are_similarities:
        cause = "these are similarities, not distances: the best results have the largest values"
        faults.unreadable(None, f"{cause}; {ADVICE}")


def _split(text: str, line: int, faults: Faults) -> tuple[str, list[str], np.ndarray]:
    if text[-1] in "\t ":
        faults.unusual(line, TRAILING_TAB)
    text = text.strip()
    spaced = "\t" not in text and ends_with_pair(text)
    if spaced or "\t\t" in text:
        faults.against_contract(line, NEEDS_TABS)
    fields = text.split() if spaced else list(filter(None, text.split("\t")))
    if '"' in text:  # a spreadsheet quotes every cell that has a comma
        fields = list(map(unquoted, fields))
    if text.endswith(",") or ",\t" in text:
        faults.unusual(line, "a comma after a pair")
    query, *pairs = fields or [""]
    parts = [pair.rstrip(", ").rpartition(",") for pair in pairs]
    names = [part[0].strip() for part in parts]
    if "" in names:
        faults.unreadable(line, "expected `name,distance`", repr(pairs[names.index("")]))
        return query, [], np.empty(0)
    values = parse_distances([part[2] for part in parts], line, faults)
    check_distances(values, line, faults)
    if len(set(names)) < len(names):
        faults.unreadable(line, "a result is listed twice in one row, or two tracks have one name")
    return query.strip(), names, values
