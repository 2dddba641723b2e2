"""The quick way to an excerpt: libsndfile seeks to the centre that the header gives."""

import os
import re
from typing import NamedTuple

import numpy as np
import soundfile

from mirex_sim.formats.audio import layout
from mirex_sim.formats.audio.excerpt import LENGTH_TOLERANCE_SECONDS, Excerpt, centre
from mirex_sim.formats.audio.muting import c_stderr_muted

# libsndfile reads a truncated file without complaint, but notes it in its log.
_SIZE_NOTE = re.compile(r"(?:data|SSND|Data Size|riff|Riff size) *: (\d+) \(should be (\d+)")
_OGG_NOTE = re.compile("end-of-stream", re.IGNORECASE)
# A program that writes to a pipe states about the largest signed or unsigned size instead.
_PLACEHOLDER_SIZES = (range(0x7F00_0000, 2**31 + 2**8), range(0xFF00_0000, 2**64))

_REFUSALS = (soundfile.SoundFileError, TypeError)  # TypeError: a name that ends in .raw
_SAMPLE_BYTES = {
    **dict.fromkeys(["PCM_S8", "PCM_U8", "ULAW", "ALAW"], 1),
    "PCM_16": 2,
    "PCM_24": 3,
    "PCM_32": 4,
    "FLOAT": 4,
    "DOUBLE": 8,
}
# Players stop where these formats say that the samples do; what follows is tags.
_CHUNKED_FORMATS = ("WAV", "WAVEX", "RF64", "AIFF")
_HEADER_BYTES = 4096
# The sync words of DTS (14 and 16 bits) and S/PDIF, which some WAVs hold in place of samples.
_BITSTREAM = re.compile(b"\xff\x1f\x00\xe8|\xfe\x7f\x01\x80|\x7f\xfe\x80\x01|\x72\xf8\x1f\x4e")
_BITSTREAM_PROBE_FRAMES = 8192  # longer than any of their frames
_BEGINNINGS = {"FLAC": layout.FLAC_BEGINNING, "OGG": layout.OGG_BEGINNING}


class Reading(NamedTuple):
    """An excerpt, and the length by which it was placed."""

    excerpt: Excerpt
    seconds: float
    certain: bool  # the file holds that much audio, and can hold no more


def read(path: str, seconds: float) -> Reading | None:
    """None if libsndfile does not know the format, or the audio ends before the excerpt does."""
    try:
        with c_stderr_muted(), soundfile.SoundFile(os.fsencode(path)) as file:
            if file.format == "VOC":  # it takes the headers of later blocks for samples
                return None
            rate = file.samplerate
            start, count = centre(file.frames, rate, file.channels, seconds)
            file.seek(start)
            # libsndfile's conversion of raw PCM to float takes ten times as long as the read.
            dtype = "int16" if file.subtype == "PCM_16" and file.format != "FLAC" else "float32"
            frames = file.read(count, dtype=dtype, always_2d=True)
            tolerance = round(LENGTH_TOLERANCE_SECONDS * rate)
            if len(frames) < max(count - tolerance, 1) or _is_bitstream(frames):
                return None
            excerpt = Excerpt(frames, rate, _is_truncated(path, file.extra_info))
            return Reading(excerpt, file.frames / rate, _is_certain(path, file, not start))
    except _REFUSALS:
        return None


def recognises(path: str) -> bool:
    """Whether libsndfile can open the file."""
    try:
        with c_stderr_muted(), soundfile.SoundFile(os.fsencode(path)):
            return True
    except _REFUSALS:
        return False


def _is_bitstream(frames: np.ndarray) -> bool:
    if frames.dtype != np.int16 or frames.shape[1] != 2:
        return False
    return len(_BITSTREAM.findall(frames[:_BITSTREAM_PROBE_FRAMES].tobytes())) > 1


def _is_truncated(path: str, log: str) -> bool:
    if note := _SIZE_NOTE.search(log):
        stated, held = map(int, note.groups())
        # An odd size may count a padding byte that was never written.
        return stated > held + 1 and not any(stated in sizes for sizes in _PLACEHOLDER_SIZES)
    if not _OGG_NOTE.search(log):
        return False
    with open(path, "rb") as file:  # it says the same of a file with a tag or padding at its end
        return not layout.ogg_is_whole(file)


def _is_certain(path: str, file: soundfile.SoundFile, read_whole: bool) -> bool:
    """Whether the stated length accounts for all of the file, as far as a quick look can tell."""
    # Ogg's times run on over lost pages.
    if file.format in ("MP3", "FLAC") or (file.format == "OGG" and read_whole):
        try:
            return _ends_as_stated(path, _BEGINNINGS.get(file.format))
        except (OSError, soundfile.SoundFileError):
            return False
    if file.subtype not in _SAMPLE_BYTES:
        return False
    stated = file.frames * file.channels * _SAMPLE_BYTES[file.subtype]
    return file.format in _CHUNKED_FORMATS or os.path.getsize(path) < stated + _HEADER_BYTES


def _ends_as_stated(path: str, beginning: bytes | None) -> bool:
    """Whether decoding up to the stated end takes the decoder to the end of the file."""
    with open(path, "rb", buffering=0) as raw:
        # In joined files, a seek may land in any of them.
        if beginning and len(layout.part_starts(raw, beginning)) > 1:
            return False
        end = layout.audio_end(raw)
        # The copy shares our position, and libsndfile closes it even if it cannot open the file.
        with soundfile.SoundFile(os.dup(raw.fileno())) as file:
            file.seek(file.frames - 1)
            reached = len(file.read(1)) == 1
            unread_seconds = (1 - raw.tell() / max(end, 1)) * file.frames / file.samplerate
            return reached and unread_seconds < LENGTH_TOLERANCE_SECONDS
