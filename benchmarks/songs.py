"""Whole compressed songs, against the bare decoding of the excerpt that is used."""

import shutil
import time
from functools import partial
from pathlib import Path

import soundfile
import soxr

from benchmarks.clips import variation
from benchmarks.measure import Usage, measure, medians, show
from mirex_sim import load_system
from mirex_sim.formats import audio
from tests.encodings import with_soundfile

_SONG_SECONDS = 240
_DISTINCT = 6
_FILES = 400


def _build_songs(clips: list[Path], folder: Path, suffix: str) -> list[Path]:
    folder.mkdir(exist_ok=True)
    songs = [folder / f"song{number}{suffix}" for number in range(_FILES)]
    for number, song in enumerate(songs):
        if song.exists():
            continue
        if number < _DISTINCT:
            samples = variation(audio.load(str(clips[number]), 60).samples, 0, _SONG_SECONDS)
            with_soundfile(44100, 2, gains=[1, 0.7])(song, samples)
        else:  # copies are analysed as well, since nothing is stored when the run starts
            song.hardlink_to(songs[number % _DISTINCT])
    return songs


def _decode(songs: list[Path]) -> Usage:
    seconds, start = load_system().excerpt_seconds, time.perf_counter()
    for song in songs:
        with soundfile.SoundFile(song) as file:
            count = round(seconds * file.samplerate)
            file.seek((file.frames - count) // 2)
            stereo = file.read(count, dtype="float32")
        soxr.resample(stereo[:, 0] + stereo[:, 1], file.samplerate, audio.SAMPLE_RATE)
    return Usage(time.perf_counter() - start)


def _extract(folder: Path, scratch: Path, system: str) -> Usage:
    shutil.rmtree(scratch, ignore_errors=True)
    return measure("extract", scratch, folder, "--jobs", 1, "--system", system)


def show_songs(clips: list[Path], work: Path, rounds: int) -> None:
    """Print the time of extracting from MP3 and from FLAC songs."""
    for suffix in (".mp3", ".flac"):
        folder = work / f"songs{suffix}"
        songs = _build_songs(clips, folder, suffix)
        runs = (partial(_extract, folder, work / "scratch", x) for x in ("ensemble", "neural"))
        bare, ours, neural = medians(partial(_decode, songs), *runs, rounds=rounds)
        remark = f"{ours.seconds / bare.seconds:.2f} x bare decoding and resampling"
        show(f"{_FILES} songs, 44.1 kHz stereo {suffix}, one job", ours, remark)
        show("  neural", neural, f"{neural.seconds / ours.seconds:.2f} x the time of ensemble")
