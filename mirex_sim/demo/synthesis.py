"""Synthetic music in four styles. An artist fixes tempo, register and tone; a track, the notes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mirex_sim.formats.audio import SAMPLE_RATE

_SCALE = np.array([0, 2, 3, 5, 7, 10])


@dataclass
class _Performance:
    time: np.ndarray
    beats: np.ndarray
    root: float  # Hz
    brightness: float
    random: np.random.Generator

    def decay(self, per_beat: float, rate: float, late: float = 0) -> np.ndarray:
        return np.exp(-rate * ((self.beats * per_beat + late) % 1))

    def melody(self, per_beat: float, octave: int) -> np.ndarray:
        notes = (self.beats * per_beat).astype(int)
        semitones = self.random.choice(_SCALE, notes[-1] + 1)[notes]
        phase = 2 * np.pi * np.cumsum(self.root * 2 ** (octave + semitones / 12)) / SAMPLE_RATE
        phase = (phase % (2 * np.pi)).astype(np.float32)
        return np.sum([self.brightness**n * np.sin(n * phase) for n in range(1, 9)], axis=0)

    def noise(self) -> np.ndarray:
        return self.random.normal(size=len(self.time))


def _ambient(play: _Performance) -> np.ndarray:
    swell = 1.5 + np.sin(play.beats * np.pi / 4)
    return swell * (play.melody(0.25, 1) + play.melody(0.25, 2) + play.melody(0.125, 0))


def _dance(play: _Performance) -> np.ndarray:
    kick = np.sin(2 * np.pi * 55 * play.time) * play.decay(1, 9)
    hats = np.diff(play.noise(), prepend=0) * play.decay(1, 25, late=0.5)
    return 2 * kick + 0.3 * hats + 0.5 * play.melody(2, 0) * play.decay(2, 3)


def _plucked(play: _Performance) -> np.ndarray:
    return play.melody(2, 2) * play.decay(2, 5) + play.melody(0.5, 1) * play.decay(0.5, 4)


def _fuzz(play: _Performance) -> np.ndarray:
    snare = play.noise() * play.decay(0.5, 18, late=0.5)
    return np.tanh(6 * (play.melody(1, 0) + play.melody(0.5, 1))) + snare


STYLES: dict[str, Callable[[_Performance], np.ndarray]] = {
    "ambient": _ambient,
    "dance": _dance,
    "fuzz": _fuzz,
    "plucked": _plucked,
}


def synthesise(style: str, artist: int, track: int, seconds: float = 8) -> np.ndarray:
    """Mono samples at SAMPLE_RATE, the same for the same arguments."""
    seed = [list(STYLES).index(style), artist]
    tempo, root, brightness, hiss = np.random.default_rng(seed).uniform(
        [80, 55, 0.3, -3.5], [160, 120, 0.9, -1.2]
    )
    time = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    random = np.random.default_rng([*seed, track + 1])
    play = _Performance(time, time * tempo / 60, root, brightness, random)
    samples = STYLES[style](play)
    samples = samples / np.abs(samples).max() + 10**hiss * play.noise()
    return 0.9 * samples / np.abs(samples).max()
