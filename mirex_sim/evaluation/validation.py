"""Checking a matrix file against the MIREX contract, and against what its evaluator can read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import StrPath, is_utf8
from mirex_sim.formats.matrices import (
    FullMatrix,
    Matrix,
    QueryMatrix,
    SparseMatrix,
    failed_tracks,
    read_matrix,
)
from mirex_sim.formats.matrices.faults import Faults, describe
from mirex_sim.formats.names import file_name, match_names

EXAMPLES = 10  # of each kind of fault; the rest are counted
SPARSE_RESULTS = 100
_DEEPEST_RANK = 50
_MIREX_SUFFIX = re.compile(r"\.(mp3|wav|aac|wma|ogg|aif|mid)$")


@dataclass
class Finding:
    """One kind of fault: how often it occurs, and the line and text of its first cases."""

    is_error: bool
    count: int = 0
    cases: list[tuple[int | None, str]] = field(default_factory=list)


class Validation(Faults):
    """Everything wrong with a file. `matrix` is None if it cannot be read as one."""

    def __init__(self, path: StrPath) -> None:
        super().__init__(path)
        self.findings: dict[str, Finding] = {}
        self.matrix: Matrix | QueryMatrix | None = None

    @property
    def valid(self) -> bool:
        return not any(finding.is_error for finding in self.findings.values())

    def unreadable(self, line: int | None, cause: str, detail: str = "") -> None:
        self.readable = False
        self.against_contract(line, cause, detail)

    def against_contract(self, line: int | None, cause: str, detail: str = "") -> None:
        self._add(line, cause, detail, is_error=True)

    def unusual(self, line: int | None, cause: str, detail: str = "") -> None:
        self._add(line, cause, detail, is_error=False)

    def _add(self, line: int | None, cause: str, detail: str, *, is_error: bool) -> None:
        finding = self.findings.setdefault(cause, Finding(is_error))
        finding.count += 1
        if len(finding.cases) < (EXAMPLES if is_error or detail else 1):
            finding.cases.append((line, describe(cause, detail)))


def validate(
    path: StrPath, tracks: Sequence[str] | None = None, *, queries_only: bool = False
) -> Validation:
    """Check a file and, given the collection's `tracks`, that it has those and no others.

    `queries_only` allows tracks without a row, as MIREX's cover-song task does.
    """
    result = Validation(path)
    try:
        matrix = read_matrix(path, queries_only=queries_only, faults=result)
    except FormatError as error:
        result.unreadable(error.line, error.cause)
        return result
    _check_names(matrix, result)
    if tracks is not None:
        _check_collection(matrix, tracks, result)
    if result.readable:
        result.matrix = matrix
        if isinstance(matrix, FullMatrix):
            _check_full(matrix, result)
        elif isinstance(matrix, SparseMatrix):
            _check_sparse(matrix, result)
    return result


def _lines(matrix: Matrix | QueryMatrix) -> Sequence[int | None]:
    """Where the file names each track. An .npz has no lines."""
    return matrix.lines or [None] * len(matrix.tracks)


def _check_names(matrix: Matrix | QueryMatrix, result: Validation) -> None:
    ids: dict[str, int] = {}
    lines = _lines(matrix)
    for place, (track, line) in enumerate(zip(matrix.tracks, lines, strict=True)):
        mirex_id = _MIREX_SUFFIX.sub("", file_name(track).lower())
        first = ids.setdefault(mirex_id, place)
        detail = f"{track}, as on line {lines[first]}" if line else track
        if first != place and matrix.tracks[first] == track:
            result.against_contract(line, "a track is listed twice", detail)
        elif first != place:
            cause = "MIREX's evaluator ignores folder, case and extension, and stops at equal names"
            result.unusual(line, cause, detail)
        if not is_utf8(track):
            result.unusual(line, "a name is not UTF-8, so it must be its file's real name", track)
        if len(mirex_id) < 3:
            result.unusual(line, "MIREX's evaluator stops at a name under 3 characters", track)
        if isinstance(matrix, SparseMatrix) and "," in track:
            result.unusual(
                line, "MIREX's evaluator stops at a comma in a sparse file's name", track
            )
        if isinstance(matrix, SparseMatrix) and "/" in track:
            result.unusual(line, "a path, where the sparse form asks for the file name alone")


def _check_collection(
    matrix: Matrix | QueryMatrix, tracks: Sequence[str], result: Validation
) -> None:
    places = match_names(matrix.tracks, tracks)
    for track, line, place in zip(matrix.tracks, _lines(matrix), places, strict=True):
        if place is None:
            result.against_contract(line, "a track matches no single entry of the list", track)
    for place in sorted(set(range(len(tracks))).difference(places)):
        result.against_contract(None, "a track of the list is missing", tracks[place])


def _check_full(matrix: FullMatrix, result: Validation) -> None:
    distances = matrix.distances
    bounds = distances.min(), distances.max()
    if not matrix.lines:  # text has had these checks, line by line
        if bounds[0] < 0:
            result.against_contract(None, "a negative distance", str(bounds[0]))
        if distances.diagonal().any():
            result.against_contract(None, "the diagonal is not zero")
    lines = _lines(matrix)
    for track in np.flatnonzero(failed_tracks(distances)).tolist():
        cause = "a track is at one large distance from all others, as if it had failed"
        result.unusual(lines[track], cause, matrix.tracks[track])
    for query, row in enumerate(distances):
        if (
            np.abs(row[:query] / 2 - distances[:query, query] / 2) > 1e-6 * np.abs(row[:query])
        ).any():
            result.unusual(lines[query], "this track's distances to and from others differ")
        _check_ties(np.delete(row, query), bounds, lines[query], result)


def _check_sparse(matrix: SparseMatrix, result: Validation) -> None:
    expected = min(SPARSE_RESULTS, len(matrix.tracks) - 1)
    values = matrix.result_distances
    bounds = (values.min(), values.max()) if len(values) else (0, 0)
    for query, line in enumerate(matrix.lines):
        results, distances = matrix.row(query)
        if len(results) < expected:
            result.unusual(line, f"fewer than the {expected} results that MIREX asks for")
        if query in results:
            result.unusual(line, "the query is among its own results")
        elif len(results) > 5:
            cause = "MIREX's evaluator drops ranks 6, 11 and 21 of a row without its query"
            result.unusual(line, f"{cause}; a full matrix avoids that")
        _check_ties(distances[results != query], bounds, line, result)


def _check_ties(
    row: np.ndarray, bounds: tuple[float, float], line: int | None, result: Validation
) -> None:
    """The evaluator ranks by 1 - (d - min)/max in single precision."""
    near = np.unique(np.sort(row)[:_DEEPEST_RANK])
    lowest, highest = bounds
    if lowest >= 0 and highest > 0:
        ranked = (1 - (near - lowest) / highest).astype(np.float32)
        if len(np.unique(ranked)) < len(near):
            cause = (
                "near results of this track differ too little for MIREX's evaluator to rank them"
            )
            result.unusual(line, cause)
