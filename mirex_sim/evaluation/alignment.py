"""Systems and labels brought onto the same tracks, with an account of the tracks that are not."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.omissions import leave_out
from mirex_sim.evaluation.roster import Roster
from mirex_sim.evaluation.sources import MatrixSource, Source
from mirex_sim.evaluation.tracks import Aligned

MatrixSources = Mapping[str, MatrixSource] | Sequence[MatrixSource]

_SETTINGS = re.compile(r" \[.*\]")


def align(
    systems: MatrixSources,
    labels: pd.DataFrame | None = None,
    *,
    tracks: Sequence[str] | None = None,
    keep_unlabelled: bool = False,
    similarities: bool = False,
    queries_only: bool = False,
) -> Iterator[Aligned]:
    """Each system on the tracks that all have: those with a genre, if the labels give genres.

    `tracks` names the only ones to use. An array's rows are those, or else those of the labels.
    `keep_unlabelled` keeps the tracks without a genre too. `similarities` and `queries_only` are as
    for `read_matrix`.

    A file is read when its turn comes. Drop each result before asking for the next, and only one
    matrix is ever in memory.
    """
    given = list(systems.items()) if isinstance(systems, Mapping) else [("", s) for s in systems]
    if not given:
        return
    roster = Roster(labels, tracks, keep_unlabelled)
    sources = [Source(*named, roster.array_rows, similarities, queries_only) for named in given]
    lone = sources[0].load() if len(sources) == 1 else None  # in one pass, so it may be a pipe
    places = [roster.places(lone.tracks if lone else s.tracks(), s) for s in sources]
    everything = roster.expected.union(*places)
    shared = everything.intersection(*places)
    wanted = roster.wanted(everything)
    if not shared & wanted:
        kind = "labelled track" if roster.needs_genre else "track"
        raise MirexError(f"the systems have no {kind} in common")
    scored, whole = roster.label(shared & wanted), roster.label(shared)
    left_out = roster.left_out(everything)

    names: list[str] = []
    for source, place in zip(sources, places, strict=True):
        matrix = lone or source.load()
        if source.file:
            roster.check_names(matrix, source.file)
        name = source.name or _short_name(matrix.name, source.file, names)
        names.append(unique_name(name, names))
        who = _with_file(names[-1], source.file)
        whom = "it" if lone else "every system"
        cause = f"not in {who}, so {whom} is scored on {len(scored):,} of {len(wanted):,} tracks"
        lacking = sorted(wanted.difference(place))
        rows = np.array([place[path] for path in scored.paths])
        omitted = left_out + leave_out(lacking, "track", cause)
        system = Aligned(
            names[-1], matrix, scored, rows, source.file, omitted, len(lacking), roster.notes
        )
        if len(wanted) < len(everything):
            lacking = sorted((everything - wanted).difference(place))
            omitted = leave_out(lacking, "unlabelled track", f"not in {who}")
            rows = np.array([place[path] for path in whole.paths])
            kept = replace(system, collection=whole, rows=rows, left_out=omitted)
            system = replace(system, with_unlabelled=kept)
            del kept
        yield system
        del matrix, system


def unique_name(name: str, taken: Sequence[str]) -> str:
    """`name`, with a number after it if it is taken."""
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    return next(option for option in (name, *numbered) if option not in taken)


def _short_name(name_line: str, file: str | None, taken: Sequence[str]) -> str:
    """Without the settings in square brackets, which would swamp a table."""
    name = _SETTINGS.sub("", name_line)
    return _with_file(name, file) if name in taken else name


def _with_file(name: str, file: str | None) -> str:
    suffix = f" ({os.path.basename(file)})" if file else ""
    return name.removesuffix(suffix) + suffix
