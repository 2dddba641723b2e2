"""How much audio a file really holds, by FFmpeg's count and not by its header."""

import zlib
from array import array
from collections.abc import Container
from typing import NamedTuple

import av

from mirex_sim.formats.audio.containers import Playback, Source, opened
from mirex_sim.formats.audio.excerpt import MAX_DRIFT_SECONDS

_SAMPLED_PACKETS = 64  # one in so many is decoded, to see that the format has not changed


class Length(NamedTuple):
    """A stream's length, and what was learnt in measuring it."""

    seconds: float
    damaged: bool
    uniform: bool = True  # it has one rate and one layout throughout
    marks: Container[int] = ()  # of its packets, if it was measured by their times


def by_times(source: Source) -> Length | None:
    """From the packets, of which few are decoded. None if their times may not be their audio's."""
    first = source.stream.start_time or 0
    form = (source.rate, source.channels)
    end, drift, last, expected = 0, 0, None, None
    marks = array("q")
    # Decoders remember what they were given, so the one that reads the excerpt is left alone.
    with opened(source.path) as sampler:
        for number, packet in enumerate(filter(lambda each: each.size, source.packets())):
            pts, duration = packet.pts, packet.duration or 0
            # Debris amid the audio is given times too.
            if pts is None or (last is not None and source.debris.is_out_of_step(last)):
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
    cut_short = source.incomplete or source.is_cut_short(seconds)
    brief = (last.duration or 0) * source.tick < MAX_DRIFT_SECONDS
    if sampler.damaged and not (cut_short and brief):
        return None
    return Length(seconds, cut_short, marks=marks)


def by_decoding(source: Source, playback: Playback) -> Length:
    """The length of all that can be decoded."""
    seconds, end, forms = 0.0, 0.0, set()
    for frame in playback:
        duration = frame.samples / frame.rate
        seconds, end = seconds + duration, (frame.time or 0) + duration
        forms.add((frame.rate, frame.layout.nb_channels))
    span = max(seconds, end - (source.stream.start_time or 0) * source.tick)
    return Length(seconds, playback.damaged or source.is_cut_short(span), uniform=len(forms) == 1)


def mark(packet: av.Packet) -> int:
    """Tells whether a packet that a seek finds has the time that it had in sequence."""
    return hash((packet.pts, zlib.crc32(packet)))
