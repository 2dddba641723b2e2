"""The quick way to an excerpt: libsndfile seeks to the centre that the header gives."""

import os
import re
from typing import BinaryIO, NamedTuple

import numpy as np
import soundfile

from mirex_sim.formats.audio import layout
from mirex_sim.formats.audio.excerpt import LENGTH_TOLERANCE_SECONDS, Excerpt, centre
from mirex_sim.formats.audio.muting import c_stderr_muted

# libsndfile reads a truncated file without complaint, but notes it in its log.
_SIZE_NOTE = re.compile(r"(?:data|SSND|Data Size|riff|Riff size) *: (\d+) \(should be (\d+)")
_RIGHT_FILE_SIZE = re.compile(r"^(?:RIFF|RIFX|FORM) : \d+$", re.MULTILINE)
_OGG_NOTE = re.compile("end-of-stream", re.IGNORECASE)
# A program that writes to a pipe states about the largest signed or unsigned size instead.
_PLACEHOLDER_SIZES = (range(0x7F00_0000, 2**31 + 2**8), range(0xFF00_0000, 2**64))

_REFUSALS = (soundfile.SoundFileError, OSError, TypeError)  # TypeError: a name that ends in .raw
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
_STRETCHES = 8
_UNEVEN = 1.3  # times the mean; a stretch of a song seldom takes more bytes than that


class Reading(NamedTuple):
    """An excerpt, and the length by which it was placed."""

    excerpt: Excerpt
    seconds: float
    certain: bool  # the file holds that much audio, and can hold no more


def read(path: str, seconds: float) -> Reading | None:
    """None if libsndfile does not know the format, or the audio ends before the excerpt does."""
    try:
        with c_stderr_muted(), open(path, "rb", buffering=0) as raw, _opened(raw) as file:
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
            excerpt = Excerpt(frames, rate, _is_truncated(raw, file.extra_info))
            return Reading(excerpt, file.frames / rate, _is_certain(raw, file, not start))
    except _REFUSALS:
        return None


def recognises(path: str) -> bool:
    """Whether libsndfile can open the file."""
    try:
        with c_stderr_muted(), soundfile.SoundFile(os.fsencode(path)):
            return True
    except _REFUSALS:
        return False


def _opened(raw: BinaryIO) -> soundfile.SoundFile:
    """A decoder that moves `raw`'s position as it reads, unless it needs the file's name."""
    try:
        # libsndfile closes the copy even if it cannot open the file.
        return soundfile.SoundFile(os.dup(raw.fileno()))
    except soundfile.SoundFileError:  # a few formats are known only by their suffixes
        raw.seek(0)
        return soundfile.SoundFile(os.fsencode(raw.name))


def _is_bitstream(frames: np.ndarray) -> bool:
    if frames.dtype != np.int16 or frames.shape[1] != 2:
        return False
    return len(_BITSTREAM.findall(frames[:_BITSTREAM_PROBE_FRAMES].tobytes())) > 1


def _is_truncated(raw: BinaryIO, log: str) -> bool:
    if note := _SIZE_NOTE.search(log):
        stated, held = map(int, note.groups())
        if _RIGHT_FILE_SIZE.search(log) or any(stated in sizes for sizes in _PLACEHOLDER_SIZES):
            return False
        return stated > held + 1  # an odd size may count a padding byte that was never written
    # It says the same of a file with a tag or padding at its end.
    return bool(_OGG_NOTE.search(log)) and not layout.ogg_is_whole(raw)


def _is_certain(raw: BinaryIO, file: soundfile.SoundFile, read_whole: bool) -> bool:
    """Whether the stated length accounts for all of the file, as far as a quick look can tell."""
    try:
        if file.format == "MP3":
            return _ends_as_stated(raw, file)
        if file.format == "FLAC":
            return _ends_as_stated(raw, file) and (read_whole or not _is_joined_flac(raw, file))
        if file.format == "OGG":
            if not read_whole:  # its times run on over lost pages, which only decoding shows
                return False
            is_chain = len(layout.part_starts(raw, layout.OGG_BEGINNING)) > 1
            return not is_chain and _ends_as_stated(raw, file)
    except soundfile.SoundFileError:
        return False
    if file.subtype not in _SAMPLE_BYTES:
        return False
    stated = file.frames * file.channels * _SAMPLE_BYTES[file.subtype]
    return file.format in _CHUNKED_FORMATS or os.path.getsize(raw.name) < stated + _HEADER_BYTES


def _ends_as_stated(raw: BinaryIO, file: soundfile.SoundFile) -> bool:
    """Whether decoding up to the stated end takes the decoder to the end of the file."""
    tolerance = round(LENGTH_TOLERANCE_SECONDS * file.samplerate)
    # libFLAC can take a tenth of a second to find the very last sample.
    file.seek(max(file.tell(), file.frames - tolerance))
    file.read(dtype="float32")
    unread = 1 - raw.tell() / max(layout.audio_end(raw), 1)
    return file.tell() == file.frames and unread * file.frames < tolerance


def _is_joined_flac(raw: BinaryIO, file: soundfile.SoundFile) -> bool:
    """In joined files of one length a seek may land in any, so the end is no proof.

    From the first one's start to the last one's end, some stretch of time then spans a whole
    part's bytes more than its own. Only if one is that wide is all of the file searched.
    """
    places = [0]
    for stretch in range(1, _STRETCHES):
        file.seek(file.frames * stretch // _STRETCHES)
        places.append(raw.tell())
    size = os.path.getsize(raw.name)
    if np.diff([*places, size]).max() < _UNEVEN * size / _STRETCHES:
        return False
    return len(layout.part_starts(raw, layout.FLAC_BEGINNING)) > 1
