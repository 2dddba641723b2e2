"""The tracks that are scored, and a system's distances as seen in their order."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirex_sim import metrics
from mirex_sim.evaluation.omissions import LeftOut
from mirex_sim.evaluation.sources import AnyMatrix
from mirex_sim.formats.files import encode
from mirex_sim.formats.matrices import QueryMatrix, SparseMatrix
from mirex_sim.formats.names import match_names
from mirex_sim.metrics.labels import class_sizes
from mirex_sim.metrics.ranking import Candidates

ABSENT = -1


class Classes(NamedTuple):
    """One kind of label, as positions in `names`. An unknown label is a class beyond those."""

    names: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, labels: Sequence[str]) -> "Classes":
        """From each track's label, where "" is unknown."""
        return cls(sorted(set(labels) - {""}), metrics.group_codes(labels))

    @property
    def known(self) -> np.ndarray:
        """For each track, whether it has a label."""
        return self.codes < len(self.names)

    @property
    def labels(self) -> np.ndarray:
        """The codes as `metrics` takes labels: -1 where unknown."""
        return np.where(self.known, self.codes, -1)

    @property
    def sizes(self) -> np.ndarray:
        """For each track, the size of its class."""
        return class_sizes(self.codes)

    def name_of(self, track: int) -> str:
        """A track's label, or ""."""
        return self.names[self.codes[track]] if self.codes[track] < len(self.names) else ""


@dataclass(frozen=True, eq=False)
class LabelledTracks:
    """Tracks with whatever labels they have, sorted by path, so that no list's order matters."""

    paths: list[str]
    genre: Classes
    artist: Classes
    album: Classes

    def __len__(self) -> int:
        return len(self.paths)

    @property
    def classes(self) -> dict[str, Classes]:
        return {"genre": self.genre, "artist": self.artist, "album": self.album}

    @cached_property
    def index(self) -> pd.Index:
        """The paths, for a table with a row for each track."""
        return pd.Index(self.paths, dtype=object, name="track")

    @cached_property
    def keys(self) -> np.ndarray:
        """Hashes of the paths, by which equal distances are ordered."""
        return np.array([zlib.crc32(encode(path)) for path in self.paths], dtype=np.uint64)


@dataclass(frozen=True, eq=False)
class Aligned:
    """A system's distances, seen in a collection's order without being copied."""

    name: str
    matrix: AnyMatrix
    collection: LabelledTracks
    rows: np.ndarray  # where each of the collection's tracks is in the matrix's tracks
    file: str | None = None
    left_out: list[LeftOut] = field(default_factory=list)
    missing_tracks: int = 0  # that it was to be scored on, and lacks
    notes: list[str] = field(default_factory=list)  # on how its tracks were matched
    with_unlabelled: "Aligned | None" = None

    @property
    def whole(self) -> "Aligned":
        """The same system with the tracks that have no genre kept."""
        return self.with_unlabelled or self

    def candidates(self, query: int) -> Candidates:
        """The other tracks that the system gives a distance for."""
        return Candidates(query, *self.row(query), self.collection.keys)

    def row(self, query: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions of a query's candidates, and their distances."""
        if isinstance(self.matrix, SparseMatrix):
            results, distances = self.matrix.row(self.rows[query])
            others = self._places[results]
            kept = (others != ABSENT) & (others != query)
            return others[kept], distances[kept]
        if not self.has_row[query]:
            return np.empty(0, int), np.empty(0)
        others = np.arange(len(self.rows) - 1)
        others[query:] += 1
        columns = np.concatenate([self.rows[:query], self.rows[query + 1 :]])
        return others, self.matrix.distances[self._row_numbers[query]].take(columns)

    def find(self, names: Sequence[str]) -> np.ndarray:
        """For each of the distinct `names` that a file gives to tracks, its position or ABSENT."""
        found = np.full(len(names), ABSENT)
        # Against all of the matrix's tracks: among fewer, a name could pass for another's.
        for place, name in zip(self._places, match_names(self.matrix.tracks, names), strict=True):
            if name is not None and place != ABSENT:
                found[name] = place
        return found

    def paths_of(self, tracks: ArrayLike) -> list[str]:
        """The paths at these positions, or where this mask is true."""
        return np.array(self.collection.paths, dtype=object)[np.asarray(tracks)].tolist()

    @cached_property
    def has_row(self) -> np.ndarray:
        """For each track, whether it is a query. In the cover-song task only some are."""
        if isinstance(self.matrix, SparseMatrix):
            return np.diff(self.matrix.starts)[self.rows] > 0
        return self._row_numbers != ABSENT

    @cached_property
    def _row_numbers(self) -> np.ndarray:
        if isinstance(self.matrix, QueryMatrix):
            return self._inverse(self.matrix.queries)[self.rows]
        return self.rows

    @cached_property
    def _places(self) -> np.ndarray:
        return self._inverse(self.rows)

    def _inverse(self, positions: np.ndarray) -> np.ndarray:
        """For each of the matrix's tracks, where it is in `positions`."""
        inverse = np.full(len(self.matrix.tracks), ABSENT)
        inverse[positions] = np.arange(len(positions))
        return inverse
