"""The forms in which a system's distances may be given, and the matrix that each stands for."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.matrices import (
    FullMatrix,
    QueryMatrix,
    SparseMatrix,
    as_distances,
    read_matrix,
    read_tracks,
)
from mirex_sim.formats.names import some_of

AnyMatrix = FullMatrix | SparseMatrix | QueryMatrix
MatrixSource: TypeAlias = np.ndarray | pd.DataFrame | AnyMatrix | StrPath

_NO_NAME = "system"


@dataclass(frozen=True, eq=False)
class Source:
    """A system's distances before they are loaded.

    `rows` names the tracks of an array, or of a table that does not name them itself.
    """

    name: str  # "" if the matrix is to name itself
    given: MatrixSource
    rows: Sequence[str] | None
    similarities: bool
    queries_only: bool

    @property
    def file(self) -> str | None:
        return os.fspath(self.given) if isinstance(self.given, str | os.PathLike) else None

    def tracks(self) -> list[str]:
        """The tracks that `load` will give, without the cost of a full file's distances."""
        if self.file is not None:
            return read_tracks(self.file, queries_only=self.queries_only)
        if isinstance(self.given, AnyMatrix):
            return self.given.tracks
        if isinstance(self.given, pd.DataFrame):
            for axis in self.given.columns, self.given.index:
                if not is_numbering(axis):
                    return list(map(str, axis))
        shape = np.asarray(self.given).shape
        size = (shape[0] if shape else 0) if self.rows is None else len(self.rows)
        if shape != (size, size):
            raise MirexError(f"{size} tracks need a square array of that size, not {shape}")
        return list(map(str, range(size)) if self.rows is None else self.rows)

    def load(self) -> AnyMatrix:
        """The matrix, checked, as distances."""
        given, similarities = self.given, self.similarities
        if self.file is not None:
            return read_matrix(self.file, similarities=similarities, queries_only=self.queries_only)
        if isinstance(given, SparseMatrix | QueryMatrix):
            if similarities:
                raise MirexError(f"{given.name}: give similarities=True to read_matrix instead")
            return given
        tracks = self.tracks()
        if isinstance(given, pd.DataFrame):
            given = _rows_as_columns(given).to_numpy()
        if not isinstance(given, FullMatrix):
            given = FullMatrix(_NO_NAME, tracks, np.asarray(given))
        try:
            distances = as_distances(given.distances, similarities=similarities)
        except MirexError as error:
            raise MirexError(f"{self.name or given.name}: {error}") from None
        if len(distances) != len(tracks):
            raise MirexError(f"{given.name}: {len(tracks)} names for {len(distances)} rows")
        return replace(given, distances=distances)


def is_numbering(names: pd.Index) -> bool:
    """Whether an axis has only the numbers that pandas gives to a table without names."""
    return names.equals(pd.RangeIndex(len(names)))


def _rows_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its rows in the order of its columns."""
    rows, columns = table.index.map(str), table.columns.map(str)
    if rows.equals(columns) or is_numbering(table.index) or is_numbering(table.columns):
        return table
    if odd := sorted(set(rows) ^ set(columns)) or list(rows[rows.duplicated()]):
        raise MirexError(
            f"the table must name each track once as a row and once as a column: {some_of(odd, 3)}"
        )
    return table.iloc[rows.get_indexer(columns)]
