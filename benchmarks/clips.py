"""Any number of distinct MIREX clips, made from a folder of music."""

from pathlib import Path

import numpy as np
import soundfile
import soxr

from mirex_sim.formats import audio
from mirex_sim.formats.audio import SAMPLE_RATE
from mirex_sim.formats.lists import read_list

CLIP_SECONDS = 30


def variation(samples: np.ndarray, number: int, seconds: float) -> np.ndarray:
    """Shifted, and re-pitched by up to two semitones, so that no cache can merge two of them."""
    random = np.random.default_rng(number)
    pitched = soxr.resample(samples, SAMPLE_RATE * 2 ** random.uniform(-1 / 6, 1 / 6), SAMPLE_RATE)
    shifted = np.roll(pitched, random.integers(len(pitched)))
    return 0.9 * np.resize(shifted, round(seconds * SAMPLE_RATE)) / np.abs(shifted).max()


def build_clips(music: Path, folder: Path, count: int) -> list[Path]:
    """30 s, 22,050 Hz, 16-bit mono WAV. Clips that are already there are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    sources = read_list(music)
    paths = [folder.resolve() / f"clip{number:06}.wav" for number in range(count)]
    for first, source in enumerate(sources):
        missing = [n for n in range(first, count, len(sources)) if not paths[n].exists()]
        if missing:
            samples = audio.load(source.path, CLIP_SECONDS).samples
            for n in missing:
                soundfile.write(
                    paths[n], variation(samples, n, CLIP_SECONDS), SAMPLE_RATE, "PCM_16"
                )
    return paths


def write_list(path: Path, clips: list[Path]) -> Path:
    path.write_text("".join(f"{clip}\n" for clip in clips))
    return path
