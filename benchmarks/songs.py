"""Whole compressed songs, against the bare decoding of the excerpt that is used."""

import shutil
import time
from pathlib import Path

import soundfile
import soxr

from benchmarks.clips import variation
from benchmarks.measure import measure, show
from mirex_sim import audio, load_system
from tests.encodings import with_soundfile

_SONG_SECONDS = 240
_DISTINCT = 6
_FILES = 400


def show_songs(clips: list[Path], work: Path) -> None:
    seconds = load_system().excerpt_seconds
    for suffix in (".mp3", ".flac"):
        folder = work / f"songs{suffix}"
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

        start = time.perf_counter()
        for song in songs:
            with soundfile.SoundFile(song) as file:
                count = round(seconds * file.samplerate)
                file.seek((file.frames - count) // 2)
                stereo = file.read(count, dtype="float32")
            soxr.resample(stereo[:, 0] + stereo[:, 1], file.samplerate, audio.SAMPLE_RATE)
        bare = time.perf_counter() - start
        shutil.rmtree(work / "scratch", ignore_errors=True)
        ours = measure("extract", work / "scratch", folder, "--jobs", 1)
        remark = f"{ours.seconds / bare:.2f} x bare decoding and resampling"
        show(f"{_FILES} songs, 44.1 kHz stereo {suffix}, one job", ours, remark)
