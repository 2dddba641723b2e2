"""Opening a file with FFmpeg, and no other file or address that it names."""

import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import BinaryIO

import av
from av.audio.frame import AudioFrame
from av.container import InputContainer
from av.stream import Disposition

from mirex_sim.errors import AudioError
from mirex_sim.formats.audio import damage, layout

# Formats that only point elsewhere. The others that can are stopped by the lack of a protocol.
_REFERRING = {
    *("concat", "dash", "hls", "image2", "imf", "lavfi", "rtp", "rtsp", "sap", "sdp", "vobsub"),
    "webm_dash_manifest",
}
_OPTIONS = {
    "format_whitelist": ",".join(av.formats_available - _REFERRING),
    "protocol_whitelist": "none",
}


class Source:
    """The stream that FFmpeg's command would play: the default one with the most channels."""

    def __init__(self, path: str, file: BinaryIO, container: InputContainer) -> None:
        streams = [each for each in container.streams.audio if each.codec_context is not None]
        if not streams:
            raise AudioError("holds no audio that can be decoded")
        self.path, self.container = path, container
        self.stream = max(
            streams, key=lambda s: (Disposition.default in s.disposition, s.codec_context.channels)
        )
        self.rate, self.channels = (
            self.stream.codec_context.rate,
            self.stream.codec_context.channels,
        )
        self.kind = container.format.name.partition(",")[0]
        self.tick = float(self.stream.time_base or 0)  # the unit of its times, in seconds
        self.damaged = False  # a packet could not be read or decoded
        self.incomplete = False  # packets, or the end of one, are missing
        self._end = layout.audio_end(file)
        self.debris = damage.Debris(self.kind, self._end)

    def packets(self) -> Iterator[av.Packet]:
        """From where it stands, up to any that cannot be read. The last one is empty."""
        gaps = damage.Gaps(self.kind, self.tick, alone=len(self.container.streams) == 1)
        last = None
        try:
            for packet in self.container.demux(self.stream):
                if not packet.size:
                    yield packet
                elif (packet.pos or 0) < self._end:
                    gaps.follow(last := packet)
                    yield packet
        except MemoryError:  # FFmpeg's is an FFmpegError too
            raise
        except av.FFmpegError:
            self.damaged = True
        self.incomplete |= gaps.found or (last is not None and damage.is_partial(self.kind, last))

    def is_cut_short(self, seconds: float) -> bool:
        """Whether the file, which holds `seconds` of audio, shows that it once held more."""
        stated = (self.stream.duration or 0) * self.tick
        return damage.is_cut_short(self.path, self.kind, seconds, stated)

    def decode(self, packet: av.Packet) -> list[AudioFrame]:
        """The frames of one packet; none if it is bad, for a player skips it and goes on."""
        is_debris = self.debris.explains(packet)
        try:
            return self.stream.codec_context.decode(packet)
        except MemoryError:
            raise
        except av.FFmpegError:
            self.damaged |= not is_debris
            return []


@contextmanager
def opened(path: str, part: slice | None = None) -> Iterator[Source]:
    """A file's audio, or that of a part of its bytes."""
    try:
        with open(path, "rb") as whole:
            file: BinaryIO = whole
            if part:
                whole.seek(part.start)
                file = io.BytesIO(whole.read(part.stop - part.start))
            with _container(file) as container:
                yield Source(path, file, container)
    except MemoryError:
        raise
    except av.FFmpegError as error:
        raise AudioError("not audio in a known format, or its header is damaged") from error
    except OSError as error:
        raise AudioError(f"cannot be read: {error.strerror}") from error


def _container(file: BinaryIO) -> InputContainer:
    try:
        return av.open(file, "r", options=_OPTIONS)
    except av.InvalidDataError:
        # FFmpeg's library, unlike its older command, expects an ID3 tag only in some formats.
        if not (tag_bytes := layout.audio_start(file)):
            raise
        file.seek(0)
        return av.open(file, "r", options={**_OPTIONS, "skip_initial_bytes": str(tag_bytes)})


def chain_links(source: Source) -> list[slice]:
    """The parts of a chained Ogg, which FFmpeg's library leaves at a change of rate or layout."""
    if source.kind != "ogg":
        return []
    with open(source.path, "rb") as file:
        starts = layout.part_starts(file, layout.OGG_BEGINNING)
        bounds = pairwise([*starts, file.seek(0, io.SEEK_END)])
    return [slice(*link) for link in bounds] if len(starts) > 1 else []


class Playback:
    """All the frames of a file, from its start. `links` are those of `chain_links`."""

    def __init__(self, path: str, links: list[slice]) -> None:
        self._path, self.links = path, links
        self.damaged = False

    def __iter__(self) -> Generator[AudioFrame, None, None]:
        for part in self.links or (None,):
            try:
                with opened(self._path, part) as source:
                    for packet in source.packets():
                        yield from source.decode(packet)
                    self.damaged |= source.damaged or source.incomplete
            except AudioError:
                self.damaged = True
