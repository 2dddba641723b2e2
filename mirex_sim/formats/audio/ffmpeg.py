"""The excerpt of any file that FFmpeg plays, placed by a length that has been measured."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, groupby

import av
import numpy as np
from av.audio.frame import AudioFrame

from mirex_sim.errors import AudioError
from mirex_sim.formats.audio import lengths
from mirex_sim.formats.audio.containers import Playback, Source, chain_links, opened
from mirex_sim.formats.audio.excerpt import (
    LENGTH_TOLERANCE_SECONDS,
    MAX_DRIFT_SECONDS,
    Excerpt,
    centre,
)
from mirex_sim.formats.audio.lengths import Length
from mirex_sim.formats.audio.sndfile import Reading

_RUN_UP_SECONDS = 1  # a decoder needs one after a seek


def read(path: str, seconds: float, reading: Reading | None) -> Excerpt:
    """The central `seconds` of a file. They are `reading`'s, if it went by the right length."""
    with opened(path) as source:
        links = chain_links(source)
        length = None if links else lengths.by_times(source)
        if length and (
            excerpt := _confirmed(reading, length) or _by_seeking(source, seconds, length)
        ):
            return excerpt
        playback = Playback(path, links)
        length = lengths.by_decoding(source, playback)
    return _confirmed(reading, length) or _from_the_start(playback, seconds, length)


def _confirmed(reading: Reading | None, length: Length) -> Excerpt | None:
    if reading is None or not length.uniform:
        return None
    if abs(reading.seconds - length.seconds) > LENGTH_TOLERANCE_SECONDS:
        return None
    return reading.excerpt._replace(damaged=reading.excerpt.damaged or length.damaged)


def _by_seeking(source: Source, seconds: float, length: Length) -> Excerpt | None:
    """None unless the seek succeeds, and the excerpt is as its packets' times promised."""
    stream, rate = source.stream, source.rate
    begin = (stream.start_time or 0) * source.tick
    start, count = centre(round(length.seconds * rate), rate, source.channels, seconds)
    # A seek to the start would leave in some of an MP3 encoder's delay. That is under a frame, and
    # stored rows of other short files, and of truncated ones, are keyed by what the seek gives.
    if not start and source.kind == "mp3" and not length.damaged:
        return None
    try:
        run_up = max(start / rate - _RUN_UP_SECONDS, 0)
        source.container.seek(int((begin + run_up) / source.tick), stream=stream)
    except (av.FFmpegError, OSError):
        return None
    packets = source.packets()
    if (found := next(packets, None)) is None or (
        start and lengths.mark(found) not in length.marks
    ):
        return None
    frames = chain.from_iterable(map(source.decode, chain([found], packets)))
    if (first := next(frames, None)) is None or first.time is None or first.rate != rate:
        return None
    if start:  # a seek may land amid a frame
        source.damaged = False
    lead, slack = start - round((first.time - begin) * rate), MAX_DRIFT_SECONDS * rate
    if lead < (0 if start else -slack):
        return None
    excerpt = _cut(first, frames, lead if start else 0, count)
    # Of a short file all has now been decoded, if the times were right.
    beyond = 0 if start else sum(frame.samples for frame in frames)
    if len(excerpt) < count - slack or beyond > LENGTH_TOLERANCE_SECONDS * rate:
        return None
    return None if source.damaged and not length.damaged else Excerpt(excerpt, rate, length.damaged)


def _from_the_start(playback: Playback, seconds: float, length: Length) -> Excerpt:
    with closing(iter(playback)) as frames:
        if (first := next(frames, None)) is None:
            raise AudioError("a header with no audio after it")
        rate, channels = first.rate, first.layout.nb_channels
        start, count = centre(round(length.seconds * rate), rate, channels, seconds)
        return Excerpt(_cut(first, frames, start, count), rate, length.damaged)


def _cut(first: AudioFrame, rest: Iterable[AudioFrame], start: int, count: int) -> np.ndarray:
    """(count, channels) from `start` frames in, or as many as there are."""
    pieces: list[np.ndarray] = [np.empty((first.layout.nb_channels, 0), np.float32)]
    position = 0
    for frame in _in_form_of(first, chain([first], rest)):
        if position + frame.samples > start:
            pieces.append(frame.to_ndarray()[:, max(start - position, 0) :])
        position += frame.samples
        if position >= start + count:
            break
    return np.concatenate(pieces, axis=1).T[:count]


def _in_form_of(first: AudioFrame, frames: Iterable[AudioFrame]) -> Iterator[AudioFrame]:
    """As planes of floats, with the first frame's rate and layout, as FFmpeg's command has them."""
    for _, run in groupby(frames, lambda frame: (frame.rate, frame.format.name, frame.layout.name)):
        converter = av.AudioResampler("fltp", first.layout, first.rate)
        for frame in chain(run, [None]):
            yield from converter.resample(frame)
