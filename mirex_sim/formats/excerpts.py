"""Excerpts of audio as MIREX handed them out: 30 s, 22,050 Hz, 16-bit mono WAV."""

import io
from pathlib import Path

import soundfile

from mirex_sim.errors import AudioError, MirexError
from mirex_sim.formats import audio
from mirex_sim.formats.files import StrPath, replacing

EXCERPT_SECONDS = 30


def write_excerpt(source: str, target: StrPath, *, seconds: float = EXCERPT_SECONDS) -> None:
    """Write the centre of `source` at full level, whole or not at all.

    The suffix of `target` names the format: `.wav`, at 44 kB a second, or `.mp3`.
    The samples are written anew, so no tag of the source survives. A source that cannot be decoded
    raises a `MirexError` that names it.
    """
    try:
        samples = audio.load(source, seconds).samples
    except AudioError as error:
        raise MirexError(f"{source}: {error}") from error
    encoded = io.BytesIO()
    soundfile.write(encoded, samples, audio.SAMPLE_RATE, format=Path(target).suffix[1:])
    with replacing(target) as file:
        file.write(encoded.getvalue())
