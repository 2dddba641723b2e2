"""A page on which to hear each system's neighbours, side by side."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.alignment import MatrixSources, align
from mirex_sim.evaluation.tracks import LabelledTracks
from mirex_sim.formats.files import StrPath, write_text
from mirex_sim.formats.labels import read_labels
from mirex_sim.jobs.explore import folder, sound
from mirex_sim.jobs.explore.page import render_page
from mirex_sim.jobs.explore.survey import Survey
from mirex_sim.progress import Progress

__all__ = ["explore"]

# The page holds everything, at about 20 bytes a result, and a browser must read it at once.
MAX_TRACKS = 200_000
MAX_RESULTS = 10_000_000


def explore(
    matrices: MatrixSources | StrPath,
    labels: pd.DataFrame | StrPath | None = None,
    *,
    out: StrPath,
    homes: Sequence[StrPath] = (),
    audio: StrPath | None = None,
    excerpts: bool = False,
    neighbours: int = 10,
    similarities: bool = False,
    progress: Progress | None = None,
) -> Path:
    """Write a page that plays each track's nearest under each system, and return its path.

    `matrices` are as for `compare`: files or matrices, full or sparse, in a list or by name. The
    first one lays out the map. `labels`, a table or its file, colour the map and allow the artist
    filter. `out` is a new or empty folder, or one that an earlier call wrote.

    A track's name is tried as a path from the working folder, from the folders of those files and
    from `homes`; or it is looked for under the folder `audio`. The file is played where it lies,
    unless `excerpts` copies 30 s of it into `out`. `neighbours` is the length of each list, and
    `similarities` is as for `read_matrix`.
    """
    if isinstance(matrices, str | os.PathLike):
        matrices = [matrices]
    if not len(matrices) or neighbours < 1:
        raise MirexError("there must be at least one matrix, and at least one neighbour to show")
    folder.check_folder(out)
    progress = progress or Progress()
    given = [labels, *(matrices.values() if isinstance(matrices, Mapping) else matrices)]
    homes = [*homes, *(Path(file).parent for file in given if isinstance(file, str | os.PathLike))]
    if isinstance(labels, str | os.PathLike):
        labels = read_labels(labels)

    collection, surveys = _survey(matrices, labels, neighbours, similarities, progress)
    spellings = zip(collection.paths, *(survey.track_names for survey in surveys), strict=True)
    files = sound.find_files(list(spellings), homes, audio)
    Path(out).mkdir(parents=True, exist_ok=True)
    addresses = sound.copy_excerpts(files, out, progress) if excerpts else sound.link_to(files)
    with progress.stage("map and page", 1) as advance:
        page = Path(out, folder.PAGE)
        write_text(page, render_page(collection, surveys, addresses, neighbours))
        advance(1)
    copies = [Path(out, address) for address in addresses if address and excerpts]
    folder.remove_stale_excerpts(out, [*copies, *filter(None, files)])
    return page


def _survey(
    matrices: MatrixSources,
    labels: pd.DataFrame | None,
    depth: int,
    similarities: bool,
    progress: Progress,
) -> tuple[LabelledTracks, list[Survey]]:
    surveys = []
    with progress.stage("neighbours", len(matrices)) as advance:
        for system in align(matrices, labels, similarities=similarities, keep_unlabelled=True):
            collection = system.collection
            _check_size(len(collection), len(matrices), depth)
            surveys.append(Survey.of(system, depth))
            del system  # before the next matrix is read
            advance(1)
    return collection, surveys


def _check_size(tracks: int, systems: int, depth: int) -> None:
    if tracks > MAX_TRACKS:
        raise MirexError(f"a page holds up to {MAX_TRACKS:,} tracks, and there are {tracks:,}")
    if (results := tracks * systems * min(depth, tracks)) > MAX_RESULTS:
        raise MirexError(
            f"a page holds up to {MAX_RESULTS:,} results, and there would be {results:,}; "
            "give fewer systems, or lower `neighbours=`"
        )
