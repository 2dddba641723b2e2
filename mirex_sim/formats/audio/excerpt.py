"""Which part of a track is analysed, and how it becomes mono samples at 22,050 Hz."""

from typing import NamedTuple

import numpy as np
import soxr

from mirex_sim.errors import AudioError

SAMPLE_RATE = 22_050
MIN_SECONDS = 0.5
MIN_RATE = 1_000
MAX_VALUES_PER_SECOND = 8 * 384_000
# Two decoders' lengths for one file differ by the encoder's delay and padding, which is less.
LENGTH_TOLERANCE_SECONDS = 0.25
MAX_DRIFT_SECONDS = 0.1  # of packets' times from the audio that they hold

_MIX_PROBE_FRAMES = 20_000  # enough to tell the channels' phases


class Audio(NamedTuple):
    """The excerpt of a track that is analysed."""

    samples: np.ndarray  # mono, 22,050 Hz, float32, peak 1
    truncated: bool  # the file is cut short or damaged
    source: np.ndarray  # mono, at `source_rate`, of any type and scale
    source_rate: int


class Excerpt(NamedTuple):
    """The centre of a track, as a decoder gives it."""

    frames: np.ndarray  # (frames, channels), at any scale
    rate: int
    damaged: bool


def centre(length: int, rate: int, channels: int, seconds: float) -> tuple[int, int]:
    """The first frame and the frame count of the central `seconds` of `length` frames.

    >>> centre(100_000, 10_000, 2, seconds=4)
    (30000, 40000)
    """
    if rate < MIN_RATE or not 0 < rate * channels <= MAX_VALUES_PER_SECOND:
        raise AudioError(f"{channels} channels at {rate:,} Hz are outside the supported range")
    count = min(length, round(seconds * rate))
    return (length - count) // 2, count


def from_samples(samples: np.ndarray, rate: int, excerpt_seconds: float) -> Audio:
    """What `load` gives for a file that holds `samples`: (frames,) or (frames, channels).

    >>> from_samples(np.ones((441_000, 2)), 44_100, excerpt_seconds=2).samples.shape
    (44100,)
    """
    frames = np.asarray(samples)
    if frames.ndim not in (1, 2) or frames.dtype.kind not in "fi":
        raise AudioError(
            "samples must be floats or signed integers, as (frames,) or (frames, channels)"
        )
    if frames.ndim == 1:
        frames = frames[:, None]
    elif 0 < len(frames) < frames.shape[1]:
        raise AudioError(f"samples must be (frames, channels), not {frames.shape}; transpose them")
    start, count = centre(len(frames), rate, frames.shape[1], excerpt_seconds)
    central = frames[start : start + count].astype(np.float32, copy=False)
    return prepare(Excerpt(central, rate, damaged=False))


def prepare(excerpt: Excerpt) -> Audio:
    """Mix, resample and scale an excerpt, or say why it cannot be analysed."""
    frames, rate, damaged = excerpt
    if len(frames) < MIN_SECONDS * rate:
        raise AudioError(f"too short: {len(frames) / rate:.3f} s, and {MIN_SECONDS} s is needed")
    with np.errstate(invalid="ignore", over="ignore"):
        samples = source = _mix(frames)
    if rate != SAMPLE_RATE:
        samples = soxr.resample(samples.astype(np.float32, copy=False), rate, SAMPLE_RATE)
    peak = max(float(samples.max()), -float(samples.min()))
    if not np.isfinite(peak):
        raise AudioError("holds NaN or infinite samples")
    return Audio(np.divide(samples, peak or 1, dtype=np.float32), damaged, source, rate)


def _mix(frames: np.ndarray) -> np.ndarray:
    """Add the channels. If they would all but cancel, flip those that oppose the loudest."""
    mono = frames[:, 0]
    if frames.shape[1] == 1:
        return mono
    probe = frames[:: len(frames) // _MIX_PROBE_FRAMES + 1].astype(np.float64)
    products = probe.T @ probe
    cancels = products.sum() < 0.1 * products.trace()
    opposed = products[products.diagonal().argmax()] < 0
    for channel in range(1, frames.shape[1]):
        combine = np.subtract if cancels and opposed[channel] != opposed[0] else np.add
        mono = combine(mono, frames[:, channel], dtype=np.float32)
    return mono
