"""Compiling the kernels ahead of their use."""

import compileall
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from mirex_sim.extraction.execution import Execution
from mirex_sim.features.frontend.algorithms import essentia_version
from mirex_sim.formats.audio import SAMPLE_RATE
from mirex_sim.jobs.features import features_of
from mirex_sim.jobs.matrices import run
from mirex_sim.jobs.rescaling import rescale
from mirex_sim.jobs.search import Index
from mirex_sim.jobs.tuning import tune
from mirex_sim.progress import Progress

_TRACKS = 20
_ONE_JOB = Execution(jobs=1)


def compile_kernels(*, progress: Progress | None = None) -> None:
    """Compile and cache every kernel, so that no later run waits for one.

    Numba compiles for the types that it is given, so this runs each job on a few clips of noise.
    """
    # The bytecode too, as pip would: a checkout may be read-only by the time that it is run.
    compileall.compile_dir(Path(__file__).parents[1], quiet=2)
    with tempfile.TemporaryDirectory() as folder:
        jobs: list[Callable[[], object]] = [partial(_rescale, Path(folder))]
        if essentia_version():
            jobs += _jobs_on_audio(Path(folder))
        with (progress or Progress()).stage("compiling", len(jobs)) as advance:
            for job in jobs:
                job()
                advance(1)


def _rescale(folder: Path) -> None:
    places = np.arange(_TRACKS)
    np.savez(folder / "line.npz", names=places.astype(str), distances=abs(places - places[:, None]))
    rescale(folder / "line.npz", folder / "line.txt")


def _jobs_on_audio(folder: Path) -> Iterator[Callable[[], object]]:
    noise = np.random.default_rng(0).uniform(-1, 1, (_TRACKS, SAMPLE_RATE))
    tracks = [str(folder / f"{number}.wav") for number in range(_TRACKS)]
    for track, samples in zip(tracks, noise, strict=True):
        soundfile.write(track, samples, SAMPLE_RATE)
    labels = pd.DataFrame({"path": tracks, "genre": ["a", "b"] * (_TRACKS // 2), "artist": tracks})

    for system in ("ensemble", "fusion"):
        yield partial(features_of, noise[0], SAMPLE_RATE, system=system)
    for sparse in (None, 5):
        out = folder / f"{sparse}.txt"
        yield partial(run, folder, tracks, out, mp=True, sparse=sparse, execution=_ONE_JOB)
    yield lambda: Index(folder, tracks, mp=True, execution=_ONE_JOB).matches(tracks[0])
    yield partial(tune, folder, [(tracks, labels)], mp=True, candidates=10, execution=_ONE_JOB)
