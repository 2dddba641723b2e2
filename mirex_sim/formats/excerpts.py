"""Excerpts of audio as MIREX handed them out: 30 s, 22,050 Hz, 16-bit mono WAV."""

import io

import soundfile

from mirex_sim.errors import AudioError, MirexError
from mirex_sim.formats import audio
from mirex_sim.formats.files import StrPath, replacing

EXCERPT_SECONDS = 30


def write_excerpt(source: str, target: StrPath, *, seconds: float = EXCERPT_SECONDS) -> None:
    """Write the centre of `source` as a WAV at full level, 44 kB a second, whole or not at all.

    The samples are written anew, so no tag of the source survives. A source that cannot be decoded
    raises a `MirexError` that names it.
    """
    try:
        samples = audio.load(source, seconds).samples
    except AudioError as error:
        raise MirexError(f"{source}: {error}") from error
    wav = io.BytesIO()
    soundfile.write(wav, samples, audio.SAMPLE_RATE, subtype="PCM_16", format="WAV")
    with replacing(target) as file:
        file.write(wav.getvalue())
