"""Signs that audio has been lost, where no decoder complains of it.

A header that only overstates the length is none: the bytes must be missing too.
"""

import io
import os
import re
from contextlib import suppress

import av
from mutagen import MutagenError
from mutagen.mp3 import BitrateMode, MPEGFrame, MPEGInfo

from mirex_sim.formats.audio import layout
from mirex_sim.formats.audio.excerpt import LENGTH_TOLERANCE_SECONDS, MAX_DRIFT_SECONDS

_SETTLING_SECONDS = 2  # the first page of a captured Ogg stream may be timed from zero
_MATROSKA_FRAMING_BYTES = 256  # more than the headers of a cluster and a block
_XING_SIZE_ERROR = 0.01  # encoders differ on whether it counts its own frame and the tags
# These index their audio, and a length is stated by the index. FFmpeg estimates most others'.
_INDEXED = {"aiff", "ape", "mov", "tak", "tta", "wv"}
# These are bare frames. FFmpeg puts whatever lies between two at the start of a packet.
_SYNC_BYTES = {"aac": 0xFF, "mp3": 0xFF, "ac3": 0x0B, "eac3": 0x0B}
_TAG = re.compile(rb"ID3[\2-\4]\0|APETAGEX|TAG|LYRICSBEGIN")


class Debris:
    """Between joined files, and after the last frame of one, tags and padding reach the decoder."""

    def __init__(self, kind: str, end: int) -> None:
        """`end` is where the audio ends among the file's bytes."""
        self._sync, self._end, self._tags_end = _SYNC_BYTES.get(kind), end, 0

    def is_out_of_step(self, packet: av.Packet) -> bool:
        """Whether a packet lacks the sync word that would start a frame."""
        return bool(self._sync and packet.size) and memoryview(packet)[0] != self._sync

    def explains(self, packet: av.Packet) -> bool:
        """Whether a packet may fail to decode with no audio lost. They must come in order."""
        place = packet.pos or 0
        if place < self._tags_end:  # parts of a cover pass for frames
            return True
        if self._sync and not self.is_out_of_step(packet):
            return False
        data = bytes(packet)
        if not self._sync:
            return not data.strip(b"\0")
        ends = [tag.start() + layout.tag_size(data[tag.start() :]) for tag in _TAG.finditer(data)]
        self._tags_end = place + max(ends, default=0)
        return bool(ends) or place + packet.size >= self._end


class Gaps:
    """Follows a stream's packets. `found` says whether audio is missing between any two."""

    def __init__(self, kind: str, tick: float, alone: bool) -> None:
        """`tick` is the unit of the packets' times, and `alone` that there is no other stream."""
        self._kind, self._tick, self._alone = kind, tick, alone
        self._seconds = 0.0
        self._next_time: int | None = None
        self._next_byte = 0
        self.found = False

    def follow(self, packet: av.Packet) -> None:
        """Take the next packet."""
        if self._kind not in ("flac", "ogg", "matroska") or (time := packet.pts) is None:
            return
        byte, duration = packet.pos or 0, packet.duration or 0
        if self._next_time is not None and time > self._next_time:
            self.found |= self._is_loss((time - self._next_time) * self._tick, byte)
        self._seconds += duration * self._tick
        self._next_time = time + duration
        self._next_byte = max(self._next_byte, byte) + packet.size  # laced packets share a place

    def _is_loss(self, seconds: float, byte: int) -> bool:
        if self._kind == "flac":  # its frames are numbered
            return True
        if seconds <= MAX_DRIFT_SECONDS:
            return False
        if self._kind == "ogg":
            return self._seconds > _SETTLING_SECONDS
        # A pause in a recording leaves no bytes that cannot be read.
        return self._alone and byte - self._next_byte > _MATROSKA_FRAMING_BYTES


def is_cut_short(path: str, kind: str, seconds: float, stated_seconds: float) -> bool:
    """Whether a file that holds `seconds` of audio once held more."""
    if kind in _INDEXED:
        return seconds < stated_seconds - LENGTH_TOLERANCE_SECONDS
    with open(path, "rb") as file:
        if kind == "matroska":
            return layout.matroska_end(file) > os.path.getsize(path)
        if kind == "mp3":
            with suppress(MutagenError):
                header = MPEGInfo(file)
                stated_bytes = header.length * header.bitrate / 8
                held_bytes = layout.audio_end(file) - layout.audio_start(file)
                return (
                    header.bitrate_mode != BitrateMode.UNKNOWN  # or both are estimates
                    and seconds < header.length - LENGTH_TOLERANCE_SECONDS
                    and held_bytes < stated_bytes * (1 - _XING_SIZE_ERROR)
                )
    return False


def is_partial(kind: str, packet: av.Packet) -> bool:
    """Whether this is an MP3 frame with fewer bytes than its header says. FFmpeg plays it."""
    if kind == "mp3":
        with suppress(MutagenError):
            frame = MPEGFrame(data := io.BytesIO(bytes(packet)))  # which seeks to the frame's end
            return frame.layer > 1 and data.tell() > packet.size  # it misjudges layer I's size
    return False
