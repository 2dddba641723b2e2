"""A submission's matrix: checked, and kept as the contract has it, under the site's track names."""

import dataclasses
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec
import numpy as np

from mirex_sim.errors import FormatError
from mirex_sim.evaluation.sources import AnyMatrix
from mirex_sim.formats.files import encode, replacing
from mirex_sim.formats.matrices import FullMatrix, QueryMatrix, SparseMatrix, read_matrix
from mirex_sim.formats.matrices.faults import Faults
from mirex_sim.formats.names import match_names, some_of
from mirex_sim.jobs.campaign.plan import Collection


@dataclasses.dataclass(frozen=True, eq=False)
class Handed:
    """A matrix as a submission handed it in."""

    matrix: AnyMatrix
    names: dict[int, str]  # the site's name for each of its tracks that is in the collection
    remarks: list[str]


class _Remarks(Faults):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.causes: Counter[str] = Counter()

    def against_contract(self, line: int | None, cause: str, detail: str = "") -> None:
        self.causes[cause] += 1


def hand_in(
    path: Path, tracks: Mapping[str, str], *, similarities: bool, queries_only: bool, exact: bool
) -> Handed:
    """Read a matrix of `tracks`, which maps the names that its maker had to the site's.

    It may lack tracks, and unless `exact` it may have others too. Raises FormatError if it is bad.
    """
    if not os.path.isfile(path) or not os.path.getsize(path):
        raise FormatError(path, "no matrix was written")
    faults = _Remarks(path)
    matrix = read_matrix(path, faults=faults, similarities=similarities, queries_only=queries_only)
    if repeated := [name for name, count in Counter(matrix.tracks).items() if count > 1]:
        raise FormatError(path, f"a track is listed twice: {some_of(repeated, 3)}")
    public = list(tracks.values())
    places = match_names(matrix.tracks, list(tracks))
    names = {track: public[place] for track, place in enumerate(places) if place is not None}
    strangers = [name for track, name in enumerate(matrix.tracks) if track not in names]
    if strangers and (exact or len(names) < 2):
        counts = f"{len(strangers):,} of its {len(places):,}"
        cause = f"{counts} tracks match no single entry of the list: {some_of(strangers, 3)}"
        raise FormatError(path, cause)
    if len(names) < 2:
        raise FormatError(path, "it has fewer than two tracks")
    remarks = [f"Against the contract, but readable: {cause}." for cause in faults.causes]
    if strangers:
        remarks.append(
            f"Left out, as the collection does not have them: {len(strangers):,} tracks."
        )
    return Handed(matrix, names, remarks)


def keep(handed: Handed, name_line: str, path: Path) -> None:
    """Write the matrix with every distance exact, so that it scores as the original does."""
    matrix, names = handed.matrix, handed.names
    with replacing(path) as file:
        file.write(encode(" ".join(name_line.split()) + "\n"))
        if isinstance(matrix, SparseMatrix):
            file.writelines(_sparse_lines(matrix, names))
        else:
            file.writelines(_full_lines(matrix, names))


def read_kept(path: Path, collection: Collection) -> AnyMatrix:
    """A kept matrix, with its tracks under the names that the collection's list has."""
    matrix = read_matrix(path, queries_only=collection.queries_only)
    places = zip(matrix.tracks, match_names(matrix.tracks, collection.public), strict=True)
    tracks = [name if place is None else collection.names[place] for name, place in places]
    return dataclasses.replace(matrix, tracks=tracks)


def _full_lines(matrix: FullMatrix | QueryMatrix, names: dict[int, str]) -> Iterator[bytes]:
    numbers = {track: number for number, track in enumerate(names, 1)}
    for track, name in names.items():
        yield encode(f"{numbers[track]}\t{name}\n")
    yield encode("\t".join(["Q/R", *map(str, numbers.values())]) + "\n")
    queries = matrix.queries if isinstance(matrix, QueryMatrix) else range(len(matrix.tracks))
    columns = np.array(list(names))
    for query, row in zip(queries, matrix.distances, strict=True):
        if query in numbers:
            # JSON's numbers are the shortest that read back the same, and msgspec is quick.
            line = msgspec.json.encode([numbers[query], *row[columns].tolist()])
            yield line[1:-1].replace(b",", b"\t") + b"\n"


def _sparse_lines(matrix: SparseMatrix, names: dict[int, str]) -> Iterator[bytes]:
    for query, name in names.items():
        results = zip(*(part.tolist() for part in matrix.row(query)), strict=True)
        pairs = (f"{names[track]},{distance!r}" for track, distance in results if track in names)
        yield encode("\t".join([name, *pairs]) + "\n")
