"""From a path to the samples that are analysed: mono, 22,050 Hz, float32, peak 1.

They are the centre of the audio that FFmpeg's command plays. libsndfile gets there sooner, so its
reading is used wherever the length that it went by proves right.
"""

from mirex_sim.errors import AudioError
from mirex_sim.formats.audio import sndfile
from mirex_sim.formats.audio.disk import check_file, read_ahead
from mirex_sim.formats.audio.excerpt import (
    MIN_SECONDS,
    SAMPLE_RATE,
    Audio,
    from_samples,
    prepare,
)

__all__ = [
    "DECODING_REVISION",
    "MIN_SECONDS",
    "SAMPLE_RATE",
    "TRUNCATED",
    "Audio",
    "check_file",
    "from_samples",
    "holds_audio",
    "load",
    "read_ahead",
]

# Raise it when some file comes to be read differently. Stored files are then decoded again, and
# analysed only if their samples have changed.
DECODING_REVISION = 2
TRUNCATED = "truncated or damaged; what can be decoded is used"


def holds_audio(path: str) -> bool:
    """Whether a regular file's header, whatever its name, is that of audio that can be decoded."""
    from mirex_sim.formats.audio import containers

    try:
        with containers.opened(path) as source:
            return source.rate > 0
    except AudioError:
        return sndfile.recognises(path)


def load(path: str, excerpt_seconds: float) -> Audio:
    """Decode the central `excerpt_seconds` of a file, or all of a shorter one.

    Raises `AudioError`, with the cause, if there is no audio in it that can be analysed.
    """
    check_file(path)
    reading = sndfile.read(path, excerpt_seconds)
    if reading and reading.certain:
        return prepare(reading.excerpt)
    # Importing FFmpeg takes a sixth of a second, which most collections never need.
    from mirex_sim.formats.audio import ffmpeg

    try:
        excerpt = ffmpeg.read(path, excerpt_seconds, reading)
    except AudioError:
        if reading is None:
            raise
        excerpt = reading.excerpt  # of a format that only libsndfile knows
    return prepare(excerpt)
