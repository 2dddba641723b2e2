"""Writing a pool as a folder that a listener can open anywhere: a page and its clips."""

import hashlib
import io
import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import soundfile

from mirex_sim.errors import AudioError, MirexError
from mirex_sim.evaluation.pool import Pool
from mirex_sim.evaluation.reports.templates import render
from mirex_sim.formats import audio
from mirex_sim.formats.files import StrPath, check_output, replacing, write_text
from mirex_sim.formats.lists import audio_files, locate
from mirex_sim.formats.names import match_names, some_of

CLIP_SECONDS = 30


def check_folder(folder: StrPath) -> None:
    """Refuse a folder that holds anything: it may be a test that is being graded."""
    if not os.path.exists(folder):
        check_output(folder)
    elif not os.path.isdir(folder) or not os.access(folder, os.R_OK) or os.listdir(folder):
        raise MirexError(f"{folder}: exists and is not an empty folder; name a new one")


def write_folder(
    pool: Pool, folder: StrPath, *, homes: Sequence[StrPath] = (), search: StrPath | None = None
) -> Path:
    """Write the test, and return its page.

    Audio is looked for by name under `search` if that is given. Otherwise it is where the labels or
    the matrices say, from the working folder or from one of `homes`.
    """
    check_folder(folder)
    tracks = list(pool.matrix_names)
    sources = _find_audio(pool, homes, search)
    # Numbered in grading order and written anew, so that neither name nor tags tell anything.
    clips = [{"name": name, "audio": f"audio/{n:04}.wav"} for n, name in enumerate(tracks, 1)]
    numbers = {name: number for number, name in enumerate(tracks)}
    test = {
        "id": hashlib.sha256(json.dumps(pool.pairs).encode()).hexdigest()[:16],
        "clips": clips,
        "pairs": [[numbers[query], numbers[candidate]] for query, candidate in pool.pairs],
    }
    page, clip_folder = Path(folder, "index.html"), Path(folder, "audio")
    try:
        clip_folder.mkdir(parents=True)
        for clip, source in zip(clips, sources, strict=True):
            _write_clip(source, Path(folder, clip["audio"]))
        write_text(page, render("grading.html", test=test))
    except OSError as error:
        raise MirexError(f"{folder}: cannot be written: {error.strerror}") from error
    finally:
        if not page.exists():
            shutil.rmtree(clip_folder, ignore_errors=True)
    return page


def _find_audio(pool: Pool, homes: Sequence[StrPath], search: StrPath | None) -> list[str]:
    tracks = list(pool.matrix_names)
    if search is not None:
        files = list(audio_files(os.fspath(search)))
        found = ["" if place is None else files[place] for place in match_names(tracks, files)]
    else:
        found = []
        for track, aliases in pool.matrix_names.items():
            names = (track, *aliases)
            places = (locate(name, os.fspath(home)) for name in names for home in homes or [""])
            found.append(next(filter(os.path.isfile, places), ""))
    if missing := [track for track, path in zip(tracks, found, strict=True) if not path]:
        raise MirexError(f"no audio found for {some_of(missing, 5)}; name its folder with --audio")
    return found


def _write_clip(source: str, target: Path) -> None:
    try:
        samples = audio.load(source, CLIP_SECONDS).samples
    except AudioError as error:
        raise MirexError(f"{source}: {error}") from error
    wav = io.BytesIO()
    soundfile.write(wav, samples, audio.SAMPLE_RATE, subtype="PCM_16", format="WAV")
    with replacing(target) as file:
        file.write(wav.getvalue())
