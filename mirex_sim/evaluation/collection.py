"""Systems and labels brought onto the same tracks, in an order that owes nothing to any list."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.labels import align_labels, tidy_labels
from mirex_sim.formats.matrices import FullMatrix, Matrix, SparseMatrix, read_matrix, read_tracks
from mirex_sim.formats.names import some_of

log = logging.getLogger(__name__)

# An array's rows are those of the labels; the others name their tracks.
MatrixSource = np.ndarray | Matrix | StrPath
MatrixSources = Mapping[str, MatrixSource] | Sequence[MatrixSource]


class Classes(NamedTuple):
    """One kind of label as numbers. A track with an unknown label is a class of its own."""

    names: list[str]
    codes: np.ndarray
    known: np.ndarray

    @classmethod
    def of(cls, labels: pd.Series) -> "Classes":
        names = sorted(set(labels) - {""})
        lookup = {name: code for code, name in enumerate(names)}
        codes = np.array([lookup.get(label, -1) for label in labels])
        known = codes >= 0
        codes[~known] = len(names) + np.arange((~known).sum())
        return cls(names, codes, known)

    @property
    def sizes(self) -> np.ndarray:
        """For each track, the size of its class."""
        return np.bincount(self.codes)[self.codes]


class LabelledTracks:
    """Labelled tracks, sorted by path."""

    def __init__(self, labels: pd.DataFrame) -> None:
        self.paths: list[str] = labels["path"].tolist()
        self.genre = Classes.of(labels["genre"])
        self.artist = Classes.of(labels["artist"])
        self.album = Classes.of(labels["album"])

    def __len__(self) -> int:
        return len(self.paths)

    @property
    def classes(self) -> dict[str, Classes]:
        return {"genre": self.genre, "artist": self.artist, "album": self.album}


@dataclass(frozen=True, eq=False)
class Aligned:
    """A system's distances, seen in a collection's order without being copied."""

    name: str
    matrix: Matrix
    collection: LabelledTracks
    rows: np.ndarray  # where each of the collection's tracks is in the matrix

    def row(self, query: int) -> tuple[np.ndarray, np.ndarray]:
        """The other tracks that the system gives a distance for, and those distances."""
        if isinstance(self.matrix, FullMatrix):
            others = np.delete(np.arange(len(self.rows)), query)
            return others, np.delete(self.full_row(query), query)
        results, distances = self.matrix.row(self.rows[query])
        others = self._places[results]
        kept = (others >= 0) & (others != query)
        return others[kept], distances[kept]

    def full_row(self, query: int) -> np.ndarray:
        """A full matrix's distances to every track, with 0 for the query itself."""
        assert isinstance(self.matrix, FullMatrix)
        distances = self.matrix.distances[self.rows[query]].take(self.rows)
        distances[query] = 0
        return distances

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.full(len(self.matrix.tracks), -1)
        places[self.rows] = np.arange(len(self.rows))
        return places


def align(systems: MatrixSources, labels: pd.DataFrame) -> Iterator[Aligned]:
    """Each system on the labelled tracks that all of them have.

    A file is read when its turn comes. Drop each result before asking for the next, and only one
    matrix is ever in memory.
    """
    labels = tidy_labels(labels)
    given = list(systems.items()) if isinstance(systems, Mapping) else [("", s) for s in systems]
    if len(given) == 1 and isinstance(given[0][1], str | os.PathLike):
        given = [(given[0][0], read_matrix(given[0][1]))]  # one pass, so it may be a pipe
    if not given:
        return
    tables = [_labels_of(system, labels) for _, system in given]
    places = [dict(zip(table["path"], table.index, strict=True)) for table in tables]
    common = sorted(set.intersection(*map(set, places)))
    if not common:
        raise MirexError("the systems have no labelled track in common")
    if partial := sorted(set().union(*places).difference(common)):
        log.warning("left out, as not every system has them: %s", some_of(partial))
    if absent := sorted(set(labels["path"][labels["genre"] != ""]).difference(*places)):
        log.info("labelled, but in no matrix (%d): %s", len(absent), some_of(absent, 5))
    collection = LabelledTracks(tables[0].loc[[places[0][path] for path in common]])

    names: list[str] = []
    for (name, system), place in zip(given, places, strict=True):
        matrix = _load(system, labels)
        title = matrix.name.partition(" [")[0]  # settings in brackets would swamp a table
        if title in names and isinstance(system, str | os.PathLike):
            title = f"{title} ({os.path.basename(system)})"
        names.append(unique_name(name or title, names))
        yield Aligned(names[-1], matrix, collection, np.array([place[path] for path in common]))
        del matrix


def unique_name(name: str, taken: Sequence[str]) -> str:
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    return next(option for option in (name, *numbered) if option not in taken)


def _labels_of(system: MatrixSource, labels: pd.DataFrame) -> pd.DataFrame:
    if isinstance(system, str | os.PathLike):
        return align_labels(labels, read_tracks(system))
    if isinstance(system, FullMatrix | SparseMatrix):
        return align_labels(labels, system.tracks)
    return align_labels(labels, labels["path"].tolist())


def _load(system: MatrixSource, labels: pd.DataFrame) -> Matrix:
    if isinstance(system, str | os.PathLike):
        return read_matrix(system)
    if isinstance(system, FullMatrix | SparseMatrix):
        return system
    distances = np.asarray(system)
    if distances.shape != (len(labels), len(labels)) or distances.dtype.kind not in "fiu":
        raise MirexError(
            f"{len(labels)} rows of labels need a square array of numbers of that size, "
            f"not {distances.dtype} of shape {distances.shape}"
        )
    if not np.isfinite([distances.min(), distances.max()]).all():
        raise MirexError("the distances hold NaN or infinite values")
    return FullMatrix("system", labels["path"].tolist(), distances)
