"""Where the audio lies among a file's bytes: before its tags, and in which joined parts."""

import mmap
import os
from typing import BinaryIO

# What a stream starts with: FLAC's mark, and an Ogg page that is flagged as first, at time 0.
FLAC_BEGINNING = b"fLaC"
OGG_BEGINNING = b"OggS\0\2" + bytes(8)

_ID3V1_BYTES = 128
_ID3V2_HEADER_BYTES = 10
_APE_FOOTER_BYTES = 32
_APE_IS_HEADER = 0x20  # a flag in the 24th byte
_OGG_HEADER_BYTES = 27
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_MATROSKA_HEADER_BYTES = 256  # more than comes before the segment's contents
_OGG_LAST_PAGE = 4  # a flag in the header's sixth byte


def tag_size(start: bytes) -> int:
    """The size of the ID3v2 or APE tag that starts so; 0 for anything else."""
    if start.startswith(b"ID3"):
        digits = reversed(start[6:_ID3V2_HEADER_BYTES])
        return _ID3V2_HEADER_BYTES + sum(byte << 7 * place for place, byte in enumerate(digits))
    if start.startswith(b"APETAGEX") and int.from_bytes(start[23:24]) & _APE_IS_HEADER:
        return _APE_FOOTER_BYTES + int.from_bytes(start[12:16], "little")
    return 0


def audio_start(file: BinaryIO) -> int:
    """The size of the tag that starts a file, or 0. The position is kept."""
    position = file.tell()
    file.seek(0)
    header = file.read(_APE_FOOTER_BYTES)
    file.seek(position)
    return tag_size(header)


def audio_end(file: BinaryIO) -> int:
    """The size of a file less the APE and ID3v1 tags that end it. The position is kept."""
    position, end = file.tell(), file.seek(0, os.SEEK_END)
    file.seek(max(end - _ID3V1_BYTES - _APE_FOOTER_BYTES, 0))
    tail = file.read()
    file.seek(position)
    if tail[-_ID3V1_BYTES:].startswith(b"TAG"):
        end, tail = end - _ID3V1_BYTES, tail[:-_ID3V1_BYTES]
    if (footer := tail[-_APE_FOOTER_BYTES:]).startswith(b"APETAGEX"):
        has_header = footer[23:24] >= b"\x80"
        end -= int.from_bytes(footer[12:16], "little") + has_header * _APE_FOOTER_BYTES
    return end


def part_starts(file: BinaryIO, beginning: bytes) -> list[int]:
    """The offset of each of the FLAC or Ogg files that were joined to make this one."""
    starts, at = [], -1
    with _mapped(file) as data:
        while (found := data.find(beginning, at + 1)) >= 0:
            # The first pages of a film's sound and picture are neighbours, and start one part.
            if at < 0 or beginning != OGG_BEGINNING or data.rfind(b"OggS", at, found) != at:
                starts.append(found)
            at = found
    return starts


def ogg_is_whole(file: BinaryIO) -> bool:
    """Whether the last page is complete and ends the stream, whatever follows it."""
    with _mapped(file) as data:
        page = data[data.rfind(b"OggS\0") :]
    header, rest = page[:_OGG_HEADER_BYTES], page[_OGG_HEADER_BYTES:]
    segments = header[-1]
    complete = len(header) == _OGG_HEADER_BYTES and len(rest) >= segments + sum(rest[:segments])
    return complete and bool(header[5] & _OGG_LAST_PAGE)


def matroska_end(file: BinaryIO) -> int:
    """Where a Matroska file says that it ends, or 0 if it was written without knowing."""
    file.seek(0)
    before, mark, rest = file.read(_MATROSKA_HEADER_BYTES).partition(_MATROSKA_SEGMENT)
    if not rest:
        return 0
    # The size's leading zero bits give its width, and all ones mean "unknown" (RFC 8794).
    width = 9 - rest[0].bit_length()
    unknown = 2 ** (7 * width) - 1
    size = int.from_bytes(rest[:width]) & unknown
    return 0 if size == unknown else len(before + mark) + width + size


def _mapped(file: BinaryIO) -> mmap.mmap:
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
