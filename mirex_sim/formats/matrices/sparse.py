"""The sparse form: for each track, its name and `name,distance` for each of its nearest."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from mirex_sim.errors import FormatError
from mirex_sim.formats.lists import MAX_TRACKS
from mirex_sim.formats.matrices.faults import Faults
from mirex_sim.formats.matrices.fields import (
    NEEDS_TABS,
    TRAILING_TAB,
    check_distances,
    parse_distances,
    unquoted,
)
from mirex_sim.formats.names import match_names

MAX_RESULTS = 100 * MAX_TRACKS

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
    names, _, distance = text.rstrip('\t ,"').rpartition(",")
    return len(names.split(None, 1)) == 2 and bool(_NUMBER.fullmatch(distance))


def read(name: str, lines: Iterator[tuple[int, str]], faults: Faults) -> SparseMatrix:
    queries: dict[str, int] = {}
    # A result may come before its own row, so names get a code now and a position at the end.
    codes: dict[str, int] = defaultdict(count().__next__)
    starts, results, distances = [0], array("i"), array("d")
    for number, text in lines:
        query, names, values = _split(text, number, faults)
        if query in queries:
            detail = f"{query}, as on line {queries[query]}"
            faults.unreadable(number, "two rows have one name and cannot be told apart", detail)
            continue
        queries[query] = number
        results.extend(map(codes.__getitem__, names))
        distances.frombytes(values.tobytes())
        starts.append(len(results))
        if max(len(queries), len(codes)) > MAX_TRACKS or len(results) > MAX_RESULTS:
            cause = f"a sparse file may have {MAX_TRACKS:,} tracks and {MAX_RESULTS:,} results"
            raise FormatError(faults.path, cause, number)

    tracks, numbers, named = list(queries), list(queries.values()), list(codes)
    coded = np.asarray(results)
    places = [-1 if place is None else place for place in match_names(named, tracks)]
    positions = np.array(places, dtype=np.int32)[coded]
    strays = np.flatnonzero(positions < 0)
    for first in np.sort(strays[np.unique(coded[strays], return_index=True)[1]]):
        line = numbers[np.searchsorted(starts, first, side="right") - 1]
        cause = "a result has no row of its own, as if the file were cut short"
        faults.unreadable(line, cause, named[coded[first]])
    return SparseMatrix(name, tracks, np.array(starts), positions, np.asarray(distances), numbers)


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
        faults.unreadable(line, "a result is listed twice in one row")
    if (values[1:] < values[:-1]).any():
        faults.against_contract(line, "results are not in order of rising distance")
    return query.strip(), names, values
