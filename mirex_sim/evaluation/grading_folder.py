"""Writing a pool as a folder that a listener can open anywhere: a page and its clips."""

import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.pool import Pool
from mirex_sim.evaluation.reports.templates import render
from mirex_sim.formats.excerpts import write_excerpt
from mirex_sim.formats.files import StrPath, encode, write_text
from mirex_sim.formats.locating import find_audio
from mirex_sim.formats.names import some_of
from mirex_sim.formats.output_folders import check_output_folder


def write_folder(
    pool: Pool, folder: StrPath, *, homes: Sequence[StrPath] = (), search: StrPath | None = None
) -> Path:
    """Write the test into a new or empty folder, whole or not at all, and return its page.

    Audio is looked for by name under `search` if that is given. Otherwise it is where the labels or
    the matrices say, from the working folder or from one of `homes`. Nothing that is written names
    a track or a system.
    """
    check_output_folder(folder)  # an earlier one too: it may be a test that is being graded
    sources = find_audio(pool.matrix_names, homes=homes, search=search)
    if missing := [track for track in pool.matrix_names if track not in sources]:
        raise MirexError(f"no audio found for {some_of(missing, 5)}; name its folder with --audio")
    files = {track: f"audio/{number:04}.wav" for number, track in enumerate(pool.matrix_names, 1)}
    text = render("grading.html", test=_describe(pool, files))
    page, clip_folder = Path(folder, "index.html"), Path(folder, "audio")
    made = clip_folder if os.path.exists(folder) else Path(folder)
    try:
        clip_folder.mkdir(parents=True)
    except OSError as error:
        raise MirexError(f"{folder}: cannot be written: {error.strerror}") from error
    try:
        for track, file in files.items():
            write_excerpt(sources[track], Path(folder, file))
        write_text(page, text)
    except BaseException:
        shutil.rmtree(made, ignore_errors=True)
        raise
    return page


def _describe(pool: Pool, files: dict[str, str]) -> dict[str, object]:
    """What the page knows. Browsers keep work under `id`, so its derivation must never change."""
    pool_id = _digest(json.dumps(pool.pairs))
    numbers = {track: number for number, track in enumerate(files)}
    # By `check` the page knows a track in a file that gives its name in place of its id.
    clips = [
        {"id": pool.ids[track], "check": _digest(pool_id + track), "audio": file}
        for track, file in files.items()
    ]
    pairs = [[numbers[query], numbers[candidate]] for query, candidate in pool.pairs]
    return {"id": pool_id, "clips": clips, "pairs": pairs}


def _digest(text: str) -> str:
    return hashlib.sha256(encode(text)).hexdigest()[:16]
