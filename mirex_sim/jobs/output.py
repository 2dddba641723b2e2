"""Distances to a matrix file: back in the list's order, with far rows for padded tracks."""

import os
from collections.abc import Callable, Sequence
from typing import BinaryIO

import numpy as np

from mirex_sim._runtime.executors import Executor
from mirex_sim._runtime.spans import spans
from mirex_sim.formats.files import StrPath, encode, replacing
from mirex_sim.formats.matrices.writer import SparseText, full_header, full_rows
from mirex_sim.neighbours.nearest import TopLists
from mirex_sim.progress import Progress
from mirex_sim.rescaling.arrays import beyond

_BLOCK_NUMBERS = 50_000  # their text stays in the level 2 cache
PADDED = -1


class MatrixOutput:
    """`sources` holds each track's row in the computed distances, or PADDED."""

    def __init__(
        self,
        name: str,
        tracks: Sequence[str],
        sources: np.ndarray,
        executor: Executor,
        progress: Progress,
    ) -> None:
        self._name, self._tracks, self._sources = name, tracks, sources
        self._executor, self._progress = executor, progress
        self._padded = sources == PADDED

    def write_full(self, matrix: np.ndarray, out: StrPath) -> None:
        """MIREX's full text or, if `out` ends so, an .npz."""
        far = beyond(matrix.max()) if self._padded.any() else 0

        def in_order(span: slice) -> np.ndarray:
            rows = matrix[self._sources[span]].take(self._sources, axis=1)
            rows[self._padded[span]] = rows[:, self._padded] = far
            np.fill_diagonal(rows[:, span], 0)
            return rows

        with replacing(out) as file:
            if is_npz(out):
                with self._progress.stage("writing", 1):
                    distances = np.empty((len(self._tracks),) * 2, matrix.dtype)
                    for span in spans(len(distances), _BLOCK_NUMBERS // len(distances) + 1):
                        distances[span] = in_order(span)
                    np.savez(file, name=self._name, names=self._tracks, distances=distances)
            else:
                file.write(full_header(self._name, self._tracks))
                count = len(self._tracks)
                self._write_blocks(file, lambda at: full_rows(in_order(at), at.start), count)

    def write_sparse(self, k: int, lists: TopLists, file: BinaryIO) -> None:
        """MIREX's sparse text. Padded tracks fill up lists that are shorter than k."""
        nearest, distances, largest = lists
        count, real, padded = len(self._tracks), ~self._padded, np.flatnonzero(self._padded)
        k, found = min(k, count - 1), nearest.shape[1]
        track_of = np.flatnonzero(real)[np.argsort(self._sources[real])]
        neighbours = np.empty((count, k), np.int32)
        values = np.full((count, k), beyond(largest), np.float32)
        neighbours[track_of, :found], values[track_of, :found] = track_of[nearest], distances
        neighbours[real, found:] = padded[: k - found]
        # A padded track has no nearest. Spreading its row evenly over the rest makes no false hubs.
        everyone = np.concatenate([track_of, padded])
        for number, track in enumerate(padded):
            steps = 1 + (number * k + np.arange(k)) % max(count - 1, 1)
            neighbours[track] = everyone[(len(track_of) + number + steps) % count]

        names = SparseText(self._tracks)
        file.write(encode(f"{self._name}\n"))
        self._write_blocks(file, lambda at: names.rows(neighbours[at], values[at], at.start), k)

    def _write_blocks(
        self, file: BinaryIO, text: Callable[[slice], memoryview], width: int
    ) -> None:
        blocks = spans(len(self._tracks), _BLOCK_NUMBERS // (width + 1) + 1)
        with self._progress.stage("writing", len(blocks)) as advance:
            for block in self._executor.map(text, zip(blocks)):
                file.write(block)
                advance(1)
            file.flush()


def is_npz(out: StrPath) -> bool:
    """Whether an output's name asks for NumPy's arrays, not text."""
    return os.fspath(out).lower().endswith(".npz")
