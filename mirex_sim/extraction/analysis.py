"""A worker's task: audio files to feature rows."""

import copy
import signal
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import threadpoolctl
import xxhash

from mirex_sim.errors import AudioError, MirexError
from mirex_sim.features import MAX_MAGNITUDE, Feature
from mirex_sim.features.frontend.algorithms import essentia_version
from mirex_sim.features.frontend.clip import ENGINES, Clip
from mirex_sim.formats import audio
from mirex_sim.formats.embeddings import MAX_VALUES
from mirex_sim.plugins.digests import code_digest
from mirex_sim.plugins.method import PluginError, blaming
from mirex_sim.plugins.shipping import Parcel

# Raise it when the front end changes values, so that stored ones are not served stale.
REVISION = 1

# Essentia's algorithms belong to the process.
_ONE_AT_A_TIME = threading.Lock()
# The features that this process has set up, by their keys: those of the latest recipe.
_set_up: dict[str, Feature] = {}


@dataclass(frozen=True)
class Recipe(Parcel):
    """All that decides a file's feature values, but for the file."""

    features: tuple[Feature, ...]
    excerpt_seconds: float
    engine: str

    def decoding_key(self) -> str:
        """Tells apart the ways in which a file becomes samples."""
        return f"{REVISION} {self.excerpt_seconds}"

    def feature_keys(self) -> list[str]:
        """For each feature, what its rows are stored under."""
        return self._keys

    @cached_property
    def _keys(self) -> list[str]:
        # Kept, so that the workers get the keys of the process that stores their rows.
        if self.features and not essentia_version():
            raise MirexError("analysing audio needs Essentia, which is not installed")
        front_end = f"{REVISION} {self.engine} {essentia_version()}"
        return [_key(feature, front_end) for feature in self.features]


class Analysis(NamedTuple):
    """What became of one file."""

    digest: int  # of the decoded samples, so the same audio has the same one under any name
    truncated: bool
    source_rate: int  # in Hz
    rows: list[np.ndarray]  # one for each feature; none if the digest was known


def digest(data: bytes | memoryview) -> int:
    """64 bits, signed as SQLite and NumPy hold them."""
    return int.from_bytes(xxhash.xxh3_64_digest(data), signed=True)


def fingerprint(feature: Feature) -> str:
    """`feature.fingerprint()`, with any accident blamed on the feature."""
    with blaming(_culprit(feature), "to give its fingerprint"):
        return str(copy.copy(feature).fingerprint())  # it may set itself up


def analyse(
    sound: audio.Audio, recipe: Recipe, known: np.ndarray, name: str = "the samples"
) -> Analysis:
    """`known` holds the digests whose features are not needed again. `name` is for errors."""
    identity, rows = digest(sound.samples.data), []
    if identity not in known:
        with _ONE_AT_A_TIME, _blas().limit(limits=1):
            features = _ready_features(recipe)
            clips = _clips(sound, features, recipe.engine)
            rows = [_row(feature, clips[feature.sample_rate], name) for feature in features]
    return Analysis(identity, sound.truncated, sound.source_rate, rows)


def analyse_files(
    paths: list[str], recipe: Recipe, known: np.ndarray, timeout: int
) -> list[Analysis | AudioError]:
    """Run only in a process that may die: a decoder that outlasts `timeout` seconds ends it."""
    results: list[Analysis | AudioError] = []
    for path in paths:
        try:
            results.append(analyse(_load(path, recipe, timeout), recipe, known, path))
        except AudioError as error:
            results.append(AudioError(str(error)))
    return results


def _load(path: str, recipe: Recipe, timeout: int) -> audio.Audio:
    # The alarm's default action needs no help from Python, which a stuck decoder may hold up.
    signal.alarm(timeout)
    try:
        return audio.load(path, recipe.excerpt_seconds)
    except (AudioError, MemoryError):
        raise
    except Exception as error:  # whatever a decoder raises costs this file alone
        raise AudioError(f"the decoder failed: {error!r}") from error
    finally:
        signal.alarm(0)


def _key(feature: Feature, front_end: str) -> str:
    code = code_digest(feature)
    which = f"{feature.method_name()} {code}" if code else repr(feature)
    return f"{which} {feature.revision} {front_end} {fingerprint(feature)}".rstrip()


def _ready_features(recipe: Recipe) -> list[Feature]:
    """The recipe's features as this process has set them up, in this task or an earlier one."""
    keys = recipe.feature_keys()
    for key in _set_up.keys() - keys:
        del _set_up[key]
    for key, feature in zip(keys, recipe.features, strict=True):
        if key not in _set_up:
            feature = copy.copy(feature)
            with blaming(_culprit(feature), "to set up"):
                _ = feature.prepared
            _set_up[key] = feature
    return [_set_up[key] for key in keys]


def _clips(sound: audio.Audio, features: list[Feature], engine: str) -> dict[int, Clip]:
    """A clip at each sample rate that a feature asks for."""
    users: dict[int, Counter[tuple[int, int]]] = defaultdict(Counter)
    for feature in features:
        users[feature.sample_rate].update({(size, hop) for size, hop in feature.spectra})
    clips = {}
    for rate, counts in users.items():
        shared = {spectrum for spectrum, count in counts.items() if count > 1}
        is_usual = rate == audio.SAMPLE_RATE
        samples, source_rate = (
            (sound.samples, None) if is_usual else (sound.source, sound.source_rate)
        )
        clips[rate] = ENGINES[engine](samples, rate, source_rate=source_rate, shared_spectra=shared)
    return clips


def _row(feature: Feature, clip: Clip, name: str) -> np.ndarray:
    with blaming(_culprit(feature), f"on {name}"):
        try:
            row = np.asarray(given := feature.extract(clip))
        except AudioError:
            raise
        except MirexError as error:  # it is fit to show, but names neither feature nor track
            raise PluginError(f"{_culprit(feature)} failed on {name}: {error}") from error
    if row.dtype.kind not in "fiub" or row.ndim != 1 or not 0 < len(row) <= MAX_VALUES:
        fault = f"{row.dtype} of shape {row.shape}" if row.ndim else repr(given)
        fault += f", not one row of 1 to {MAX_VALUES:,} numbers,"
    elif not np.abs(row).max() < MAX_MAGNITUDE:
        fault = f"a value that is NaN, infinite or over {MAX_MAGNITUDE:g}"
    else:
        return np.array(row, np.float32 if row.dtype == np.float32 else np.float64)
    raise PluginError(f"{_culprit(feature)} gave {fault} for {name}")


def _culprit(feature: Feature) -> str:
    return f"the feature {feature.method_name()}"


@cache
def _blas() -> threadpoolctl.ThreadpoolController:
    return threadpoolctl.ThreadpoolController()
