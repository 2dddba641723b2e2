"""From a path to the samples that are analysed: mono, 22,050 Hz, float32, peak 1."""

import os
import re
import stat
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import soundfile
import soxr

from mirex_sim.errors import AudioError

if TYPE_CHECKING:
    from av.container import InputContainer

SAMPLE_RATE = 22_050
MIN_SECONDS = 0.5
MIN_RATE = 1_000
MAX_VALUES_PER_SECOND = 8 * 384_000
TRUNCATED = "truncated or damaged; used as far as it goes"

_READ_AHEAD_BYTES = 2_000_000  # all of a MIREX clip
_NO_AUDIO = "a header with no audio after it"
# Compressed files state their length only roughly.
_LENGTH_TOLERANCE_SECONDS = 0.25
# libsndfile reads a truncated file without complaint, but notes it in its log.
_TRUNCATION_NOTE = re.compile(r"(data|SSND|Data Size) *: \d+ \(should be|(?i:end-of-stream)")
# FFmpeg also follows playlists to other files and hosts, unless it is held to these.
_FFMPEG_OPTIONS = {
    "format_whitelist": "aac,ac3,aiff,ape,asf,au,caf,flac,matroska,mov,mp3,ogg,w64,wav,wv",
    "protocol_whitelist": "none",
}


class Audio(NamedTuple):
    """The excerpt of a track that is analysed."""

    samples: np.ndarray  # mono, 22,050 Hz, float32, peak 1
    truncated: bool
    source: np.ndarray  # mono, at `source_rate`, of any type and scale
    source_rate: int


class _Decoded(NamedTuple):
    frames: np.ndarray  # (frames, channels), at any scale
    rate: int
    truncated: bool


def check_file(path: str) -> os.stat_result:
    """Refuse what is not a file with something in it. Opening a pipe would block."""
    if "://" in path:
        raise AudioError("a URL; only local files are read")
    try:
        status = os.stat(path)
    except FileNotFoundError as error:
        raise AudioError("a broken link" if os.path.islink(path) else "no such file") from error
    except OSError as error:
        raise AudioError(f"cannot be read: {error.strerror}") from error
    if stat.S_ISDIR(status.st_mode):
        raise AudioError("a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        raise AudioError("a pipe, socket or device, not a regular file")
    if status.st_size == 0:
        raise AudioError("an empty file")
    return status


def read_ahead(path: str) -> None:
    """Ask the system to start fetching a file, so that the disk works while the processor does."""
    if hasattr(os, "posix_fadvise"):
        with suppress(OSError):  # `load` will say why
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                os.posix_fadvise(descriptor, 0, _READ_AHEAD_BYTES, os.POSIX_FADV_WILLNEED)
            finally:
                os.close(descriptor)


def load(path: str, excerpt_seconds: float) -> Audio:
    """Decode the central `excerpt_seconds` of a file, or all of a shorter one."""
    check_file(path)
    frames, rate, truncated = _read_with_libsndfile(path, excerpt_seconds) or _read_with_ffmpeg(
        path, excerpt_seconds
    )
    if len(frames) == 0:
        raise AudioError(_NO_AUDIO)
    return _prepared(frames, rate, truncated)


def from_samples(samples: np.ndarray, rate: int, excerpt_seconds: float) -> Audio:
    """What `load` gives for a file that holds `samples`: (frames,) or (frames, channels)."""
    frames = np.asarray(samples)
    if frames.ndim not in (1, 2) or frames.dtype.kind not in "fi":
        raise AudioError(
            "samples must be floats or signed integers: (frames,) or (frames, channels)"
        )
    frames = frames[:, None] if frames.ndim == 1 else frames
    start, count = _excerpt(len(frames), rate, frames.shape[1], excerpt_seconds)
    return _prepared(frames[start : start + count].astype(np.float32, copy=False), rate, False)


def _prepared(frames: np.ndarray, rate: int, truncated: bool) -> Audio:
    if len(frames) < MIN_SECONDS * rate:
        raise AudioError(f"too short: {len(frames) / rate:.3f} s, and {MIN_SECONDS} s is needed")
    with np.errstate(invalid="ignore", over="ignore"):
        samples = source = _mix(frames)
    if rate != SAMPLE_RATE:
        samples = soxr.resample(samples.astype(np.float32, copy=False), rate, SAMPLE_RATE)
    peak = max(float(samples.max()), -float(samples.min()))
    if not np.isfinite(peak):
        raise AudioError("holds NaN or infinite samples")
    return Audio(np.divide(samples, peak or 1, dtype=np.float32), truncated, source, rate)


def _mix(frames: np.ndarray) -> np.ndarray:
    """Add the channels. If they would all but cancel, flip those that oppose the loudest."""
    mono = frames[:, 0]
    if frames.shape[1] == 1:
        return mono
    probe = frames[:: len(frames) // 20_000 + 1].astype(np.float64)
    products = probe.T @ probe
    cancels = products.sum() < 0.1 * products.trace()
    opposed = products[products.diagonal().argmax()] < 0
    for channel in range(1, frames.shape[1]):
        combine = np.subtract if cancels and opposed[channel] != opposed[0] else np.add
        mono = combine(mono, frames[:, channel], dtype=np.float32)
    return mono


def _excerpt(length: int, rate: int, channels: int, seconds: float) -> tuple[int, int]:
    """The first frame and the frame count of the central excerpt."""
    if rate < MIN_RATE or not 0 < rate * channels <= MAX_VALUES_PER_SECOND:
        raise AudioError(f"{channels} channels at {rate:,} Hz are outside the supported range")
    count = min(length, round(seconds * rate))
    return (length - count) // 2, count


def _read_with_libsndfile(path: str, seconds: float) -> _Decoded | None:
    """None if it does not know the format, or the audio ends before its stated length."""
    try:
        with soundfile.SoundFile(os.fsencode(path)) as file:
            start, count = _excerpt(file.frames, file.samplerate, file.channels, seconds)
            tolerance = round(_LENGTH_TOLERANCE_SECONDS * file.samplerate)
            file.seek(start)
            # libsndfile's conversion of raw PCM to float takes ten times as long as the read.
            dtype = "int16" if file.subtype == "PCM_16" and file.format != "FLAC" else "float32"
            frames = file.read(count, dtype=dtype, always_2d=True)
            complete = len(frames) >= count - tolerance
            if start > tolerance:
                file.seek(file.frames - tolerance)
                complete &= len(file.read(1)) == 1
            truncated = bool(_TRUNCATION_NOTE.search(file.extra_info))
            return _Decoded(frames, file.samplerate, truncated) if complete else None
    except (soundfile.SoundFileError, TypeError):  # TypeError: a name that ends in .raw
        return None


def _read_with_ffmpeg(path: str, seconds: float) -> _Decoded:
    import av  # a sixth of a second, which most collections never need

    try:
        with (
            open(path, "rb") as file,
            av.open(file, "r", options=_FFMPEG_OPTIONS) as container,
        ):
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise AudioError("holds no audio that can be decoded")
            return _decode_stream(container, seconds)
    except av.FFmpegError as error:
        raise AudioError("not audio in a known format, or its header is damaged") from error
    except OSError as error:
        raise AudioError(f"cannot be read: {error.strerror}") from error


def _decode_stream(container: "InputContainer", seconds: float) -> _Decoded:
    import av

    stream = container.streams.audio[0]
    tick = float(stream.time_base or 0)
    # A stated length may be a guess, or may outrun a truncated file; the packets' times do not.
    begin, end = (stream.start_time or 0) * tick, 0.0
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            if packet.pts is not None:
                end = max(end, (packet.pts + (packet.duration or 0)) * tick)
    if end <= begin:
        raise AudioError(_NO_AUDIO)
    stated_end = begin + (stream.duration or 0) * tick
    truncated = container.format.name != "aac" and end < stated_end - _LENGTH_TOLERANCE_SECONDS

    rate, channels = stream.codec_context.rate, stream.codec_context.channels
    start, count = _excerpt(round((end - begin) * rate), rate, channels, seconds)
    # A decoder needs a run-up after a seek.
    container.seek(int((begin + max(start / rate - 1, 0)) / tick), stream=stream)
    to_float = av.AudioResampler("fltp")
    pieces, position = [], None
    try:
        for frame in container.decode(stream):
            if position is None:
                position = round(((frame.time or begin) - begin) * rate) if start else 0
            for converted in to_float.resample(frame):
                pieces.append(converted.to_ndarray()[:, max(start - position, 0) :])
                position += converted.samples
            if position >= start + count:
                break
    except (av.FFmpegError, ValueError):  # ValueError: the format changes midway
        truncated = True
    if not pieces:
        raise AudioError(_NO_AUDIO)
    return _Decoded(np.concatenate(pieces, axis=1).T[:count], rate, truncated)
