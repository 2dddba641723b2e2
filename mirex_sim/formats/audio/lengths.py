"""How much audio a file really holds, by FFmpeg's count and not by its header."""

import zlib
from array import array
from collections.abc import Container
from contextlib import suppress
from typing import NamedTuple

import av
from mutagen import MutagenError
from mutagen.mp3 import BitrateMode, MPEGInfo

from mirex_sim.formats.audio.containers import Playback, Source, opened
from mirex_sim.formats.audio.excerpt import LENGTH_TOLERANCE_SECONDS

MAX_DRIFT_SECONDS = 0.1  # of the packets' times from the audio that they hold

_SAMPLED_PACKETS = 64  # one in so many is decoded, to see that the format has not changed
_SETTLING_SECONDS = 2  # the first page of a captured stream may be timed from zero
# These record a stream's length. For most others FFmpeg estimates it from the bit rate.
_STATING_LENGTH = {"aiff", "ape", "flac", "mov", "tak", "tta", "wv"}


class Length(NamedTuple):
    """A stream's length, and what was learnt in measuring it."""

    seconds: float
    damaged: bool
    uniform: bool = True  # it has one rate and one layout throughout
    marks: Container[int] = ()  # of its packets, if it was measured by their times


def by_times(path: str, source: Source) -> Length | None:
    """From the packets, of which few are decoded. None if their times may not be their audio's."""
    first = source.stream.start_time or 0
    form = (source.rate, source.channels)
    end, drift, last, expected = 0, 0, None, None
    marks = array("q")
    # Decoders remember what they were given, so the one that reads the excerpt is left alone.
    with opened(path) as sampler:
        for number, packet in enumerate(filter(lambda each: each.size, source.packets())):
            pts, duration = packet.pts, packet.duration or 0
            if pts is None:
                return None
            if expected is not None and abs(pts - expected) > 1:  # one tick is rounding
                drift += pts - expected
            if packet.is_discard and pts >= first:  # cut by an edit list
                drift += duration
            last, expected = packet, pts + duration
            end = max(end, expected)
            marks.append(mark(packet))
            if abs(drift) * source.tick > MAX_DRIFT_SECONDS:
                return None
            if number % _SAMPLED_PACKETS == 0:
                forms = {(frame.rate, frame.layout.nb_channels) for frame in sampler.decode(packet)}
                if sampler.damaged or forms - {form}:
                    return None
        if last is None or end <= first or source.damaged:
            return None
        sampler.decode(last)
    seconds = end * source.tick - first * source.tick
    cut_short = _cut_short(path, source, seconds)
    brief = (last.duration or 0) * source.tick < MAX_DRIFT_SECONDS
    if sampler.damaged and not (cut_short and brief):
        return None
    return Length(seconds, cut_short, marks=marks)


def by_decoding(path: str, source: Source, playback: Playback) -> Length:
    """The length of all that can be decoded."""
    seconds, gaps, expected, forms = 0.0, 0.0, 0.0, set()
    for frame in playback:
        time, duration = frame.time or 0, frame.samples / frame.rate
        if seconds > _SETTLING_SECONDS and time - expected > MAX_DRIFT_SECONDS:
            gaps += time - expected
        seconds, expected = seconds + duration, time + duration
        forms.add((frame.rate, frame.layout.nb_channels))
    # In one Ogg stream a gap is a lost page. Elsewhere it may be a pause in a recording.
    lost = source.kind == "ogg" and not playback.links and gaps > 0
    span = max(seconds, expected - (source.stream.start_time or 0) * source.tick)
    damaged = playback.damaged or lost or _cut_short(path, source, span)
    return Length(seconds, damaged, uniform=len(forms) == 1)


def mark(packet: av.Packet) -> int:
    """Tells whether a packet that a seek finds has the time that it had in sequence."""
    return hash((packet.pts, zlib.crc32(packet)))


def _cut_short(path: str, source: Source, seconds: float) -> bool:
    """Whether the header records a greater length. An estimate is no record."""
    container, stream, stated = source.container, source.stream, 0.0
    if source.kind in _STATING_LENGTH:
        stated = (stream.duration or 0) * source.tick
    elif source.kind == "mp3":
        with suppress(MutagenError), open(path, "rb") as file:
            header = MPEGInfo(file)
            stated = 0 if header.bitrate_mode == BitrateMode.UNKNOWN else header.length
    # Matroska records the end of its longest stream. An estimate is given to each stream too.
    elif source.kind == "matroska" and len(container.streams) == 1 and stream.duration is None:
        stated = ((container.duration or 0) - (container.start_time or 0)) / av.time_base
    return seconds < stated - LENGTH_TOLERANCE_SECONDS
