"""A worker's task: audio files to feature rows."""

import signal
import threading
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import NamedTuple

import numpy as np
import threadpoolctl
import xxhash

from mirex_sim.errors import AudioError, MirexError
from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import ENGINES
from mirex_sim.formats import audio

# Raise it when decoding or the front end changes values, so that stored ones are not served stale.
REVISION = 1

# Essentia's algorithms and FFTW's buffers belong to the process.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Recipe:
    """All that decides a file's feature values, but for the file."""

    features: tuple[Feature, ...]
    excerpt_seconds: float
    engine: str

    def decoding_key(self) -> str:
        return f"{REVISION} {self.excerpt_seconds}"

    def feature_keys(self) -> list[str]:
        return [
            f"{feature!r} {feature.revision} {REVISION} {self.engine} {_essentia_version()}"
            for feature in self.features
        ]


class Analysis(NamedTuple):
    digest: int  # of the decoded samples, so the same audio has the same one under any name
    truncated: bool
    rows: list[np.ndarray]  # one for each feature; none if the digest was known


def digest(data: bytes | memoryview) -> int:
    """64 bits, signed as SQLite and NumPy hold them."""
    return int.from_bytes(xxhash.xxh3_64_digest(data), signed=True)


def analyse(sound: audio.Audio, recipe: Recipe, known: np.ndarray) -> Analysis:
    """`known` holds the digests whose features are not needed again."""
    identity = digest(sound.samples.data)
    if identity in known:
        return Analysis(identity, sound.truncated, [])
    with _ONE_AT_A_TIME, _blas().limit(limits=1):
        clip = ENGINES[recipe.engine](sound.samples)
        rows = [feature.extract(clip) for feature in recipe.features]
    return Analysis(identity, sound.truncated, rows)


def analyse_files(
    paths: list[str], recipe: Recipe, known: np.ndarray, timeout: int
) -> list[Analysis | AudioError]:
    """Run only in a process that may die: a decoder that outlasts `timeout` seconds ends it."""
    results: list[Analysis | AudioError] = []
    for path in paths:
        audio.read_ahead(path)
    for path in paths:
        # The alarm's default action needs no help from Python, which a stuck decoder may hold up.
        signal.alarm(timeout)
        try:
            sound = audio.load(path, recipe.excerpt_seconds)
        except Exception as error:  # whatever a decoder raises costs this file alone
            ours = isinstance(error, AudioError)
            results.append(AudioError(str(error) if ours else f"the decoder failed: {error!r}"))
            continue
        finally:
            signal.alarm(0)
        results.append(analyse(sound, recipe, known))
    return results


@cache
def _blas() -> threadpoolctl.ThreadpoolController:
    return threadpoolctl.ThreadpoolController()


@cache
def _essentia_version() -> str:
    try:
        return metadata.version("essentia")
    except metadata.PackageNotFoundError as error:
        raise MirexError("analysing audio needs Essentia, which is not installed") from error
