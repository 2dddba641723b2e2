"""A collection's tracks under one system: calibrated once, then compared tile by tile."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from mirex_sim._runtime.executors import Executor
from mirex_sim.distances import proximity
from mirex_sim.distances.scaling import Standardiser, pair_scale
from mirex_sim.neighbours import tiles
from mirex_sim.neighbours.nearest import Nearest
from mirex_sim.progress import Progress
from mirex_sim.systems import System

BLOCK_TRACKS = 512
# Statistics come from the first so many blocks. Tracks are sorted by identity, a hash, so these
# are a random sample, and the same one whatever the list's order.
SCALING_BLOCKS = 4
PROXIMITY_BLOCKS = 16
_STRIP_TRACKS = 64


class Space:
    """Tracks are numbered as given. `calibration` holds what was learnt from the collection:
    `radii` (tracks, components), `scales` (components,) and, for MP, `fits` (tracks, 2).
    Whatever is passed in is not computed again."""

    def __init__(
        self,
        system: System,
        identities: np.ndarray,
        features: Sequence[np.ndarray],
        executor: Executor,
        progress: Progress,
        calibration: dict[str, np.ndarray] | None = None,
    ) -> None:
        self.system, self.identities, self.size = system, identities, len(identities)
        self._executor, self._progress = executor, progress
        self._spans = spans(self.size, BLOCK_TRACKS)
        with progress.stage("layout", len(self._spans)) as advance:
            self._layouts = [
                tiles.Layout(part.distance, Standardiser.fit(rows) if part.standardise else None)
                for part, rows in zip(system.components, features, strict=True)
            ]
            calls = (
                (identities[span], self._layouts, [rows[span] for rows in features])
                for span in self._spans
            )
            self._blocks = []
            for block in executor.keep(tiles.Block, calls):
                self._blocks.append(block)
                advance(1)
        self.calibration = dict(calibration or {})
        if not calibration:
            self.calibration["radii"] = self._radii()
            self.calibration["scales"] = self._scales()

    def matrix(self, local: Executor) -> np.ndarray:
        """All distances, (tracks, tracks). `local` runs on the machine that holds them."""
        matrix = self._assemble("distances", tiles.combined, self._factors())
        if self.system.mp:
            self._rescale(matrix, local)
        return matrix

    def unweighted_parts(self) -> np.ndarray:
        """(components, tracks, tracks): the scaled distances that the weights multiply."""
        factors = _factors(self.calibration["radii"], 1 / self.calibration["scales"])
        return self._assemble("distances", tiles.scaled_parts, factors)

    def nearest(self, k: int) -> tuple[np.ndarray, np.ndarray, float]:
        """Each track's k nearest others and their distances, and the largest distance of all."""
        self.fit_proximity()
        nearest, largest = Nearest(self.size, min(k, self.size - 1)), 0.0
        task = tiles.rescaled if self.system.mp else tiles.combined
        per_track = [self._factors(), *([self.calibration["fits"]] if self.system.mp else [])]
        for rows, columns, tile in self._tiles("distances", task, per_track):
            nearest.add(tile, rows.start, columns.start)
            largest = max(largest, float(tile.max()))
        return *nearest.result(), largest

    def fit_proximity(self) -> None:
        """Learn what MP needs of each track without holding the matrix, if the system has MP."""
        if not self.system.mp or "fits" in self.calibration:
            return
        totals = np.zeros((self.size, 3))
        for rows, columns, (of_rows, of_columns) in self._tiles(
            "mutual proximity", tiles.track_moments, [self._factors()], rows=PROXIMITY_BLOCKS
        ):
            totals[columns] += of_columns
            if rows != columns and columns.start < PROXIMITY_BLOCKS * BLOCK_TRACKS:
                totals[rows] += of_rows
        self.calibration["fits"] = proximity.normal_fits(totals)

    def query(self, identity: int, features: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Any one track's distances, (tracks,), and their weighted parts before MP."""
        self.fit_proximity()
        block = tiles.Block(np.array([identity]), self._layouts, [row[None] for row in features])
        radii = np.ones((1, len(features)))
        if self.system.scaling == "local":
            radii = tiles.radii(block, *self._blocks[:SCALING_BLOCKS])
        own, others = self._factors(radii), self._factors()
        parts = np.concatenate(
            [
                tiles.scaled_parts(block, columns, False, own, others[span])
                for columns, span in zip(self._blocks, self._spans, strict=True)
            ],
            axis=2,
        )
        distances = parts.sum(axis=0)
        if self.system.mp:
            totals = proximity.moments(distances[:, : PROXIMITY_BLOCKS * BLOCK_TRACKS])
            totals[:, 0] += identity not in self.identities  # a row holds its own zero
            proximity.rescale(distances, proximity.normal_fits(totals), self.calibration["fits"])
        return distances[0], parts[:, 0]

    def _rescale(self, matrix: np.ndarray, local: Executor) -> None:
        """Mutual Proximity in place, a strip of rows at a time."""
        strips = spans(self.size, _STRIP_TRACKS)
        reference = matrix[:, : PROXIMITY_BLOCKS * BLOCK_TRACKS]
        with self._progress.stage("mutual proximity", len(strips)) as advance:
            totals = local.map(proximity.moments, ([reference[rows]] for rows in strips))
            fits = self.calibration["fits"] = proximity.normal_fits(np.vstack([*totals]))
            for _ in local.map(proximity.rescale, ((matrix[at], fits[at], fits) for at in strips)):
                advance(1)

    def _radii(self) -> np.ndarray:
        radii = np.ones((self.size, len(self.system.components)))
        if self.system.scaling == "local":
            calls = ((block, *self._blocks[:SCALING_BLOCKS]) for block in self._blocks)
            with self._progress.stage("neighbourhoods", len(self._blocks)) as advance:
                for span, found in zip(
                    self._spans, self._executor.map(tiles.radii, calls), strict=True
                ):
                    radii[span] = found
                    advance(1)
        return radii

    def _scales(self) -> np.ndarray:
        factors = _factors(self.calibration["radii"], np.ones(1))
        sample = self._assemble("scaling", tiles.scaled_parts, factors, SCALING_BLOCKS)
        return np.array([pair_scale(distances) for distances in sample])

    def _factors(self, radii: np.ndarray | None = None) -> np.ndarray:
        radii = self.calibration["radii"] if radii is None else radii
        return _factors(radii, self.system.weights / self.calibration["scales"])

    def _assemble(
        self,
        stage: str,
        task: Callable[..., np.ndarray],
        factors: np.ndarray,
        blocks: int | None = None,
    ) -> np.ndarray:
        """A task's tiles put together, for all tracks or those of the first `blocks`."""
        size = self._spans[:blocks][-1].stop
        for rows, columns, tile in self._tiles(stage, task, [factors], rows=blocks, columns=blocks):
            if rows.start == columns.start == 0:  # the first tile shows if there are layers
                whole = np.empty((*tile.shape[:-2], size, size), np.float32)
            whole[..., rows, columns] = tile
            whole[..., columns, rows] = tile.swapaxes(-1, -2)
        return whole

    def _tiles(
        self,
        stage: str,
        task: Callable[..., Any],
        per_track: Sequence[np.ndarray],
        *,
        rows: int | None = None,
        columns: int | None = None,
    ) -> Iterator[tuple[slice, slice, Any]]:
        """Run a task of `tiles` on each tile of the upper triangle, within the first so many
        blocks of `rows` and `columns`. It gets the rows' and the columns' part of `per_track`."""
        numbers = range(len(self._blocks))
        places = [(i, j) for i in numbers[:rows] for j in numbers[i:columns]]

        def arguments(i: int, j: int) -> list[Any]:
            shares = [array[self._spans[at]] for array in per_track for at in (i, j)]
            return [self._blocks[i], self._blocks[j], i == j, *shares]

        results = self._executor.map(task, (arguments(i, j) for i, j in places))
        with self._progress.stage(stage, len(places)) as advance:
            for (i, j), result in zip(places, results, strict=True):
                yield self._spans[i], self._spans[j], result
                advance(1)


def spans(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def _factors(radii: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
    """Each track's half of the multiplier / sqrt(radius x * radius y) that a distance takes."""
    return np.sqrt(multipliers / radii).astype(np.float32)
