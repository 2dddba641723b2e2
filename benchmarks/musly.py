"""Musly's `timbre` method through pymusly, charged only for the time inside its calls."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pymusly
import soundfile
import soxr

from mirex_sim.formats.audio import SAMPLE_RATE
from mirex_sim.formats.files import StrPath

_STYLE_TRACKS = 1000


class Musly:
    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()

    def analyse(self, paths: Iterable[StrPath]) -> list[Any]:
        jukebox, tracks = pymusly.MuslyJukebox("timbre"), []
        for path in paths:
            samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
            samples = soxr.resample(samples.mean(axis=1), rate, SAMPLE_RATE).tolist()
            tracks.append(self._timed("analysis", jukebox.track_from_audiodata, samples))
        return tracks

    def matrix(self, tracks: list[Any], rows: int | None = None) -> np.ndarray:
        """The distances of the first `rows` tracks, or of all, to all."""
        jukebox = pymusly.MuslyJukebox("timbre")
        self._timed("style", jukebox.set_style, tracks[:_STYLE_TRACKS])
        known = list(zip(self._timed("style", jukebox.add_tracks, tracks), tracks, strict=True))
        distances = np.empty((len(known[:rows]), len(known)), np.float32)
        for row, seed in enumerate(known[:rows]):
            distances[row] = self._timed("matrix", jukebox.compute_similarity, seed, known)
        np.fill_diagonal(distances, 0)
        return distances

    def _timed(self, stage: str, call: Callable[..., Any], *arguments: Any) -> Any:
        start = time.perf_counter()
        result = call(*arguments)
        self.seconds[stage] += time.perf_counter() - start
        return result
