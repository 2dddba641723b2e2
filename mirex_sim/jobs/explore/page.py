"""The page itself: the template, with the collection as data for its script."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from mirex_sim import __version__
from mirex_sim.evaluation.figures import HEADLINE_K
from mirex_sim.evaluation.omissions import counted
from mirex_sim.evaluation.reports.table import printable
from mirex_sim.evaluation.reports.templates import render
from mirex_sim.evaluation.tracks import LabelledTracks
from mirex_sim.jobs.explore.folder import SIGNATURE
from mirex_sim.jobs.explore.layout import lay_out
from mirex_sim.jobs.explore.survey import Survey, duplicate_pairs, most_disputed, system_data


def render_page(
    collection: LabelledTracks, surveys: list[Survey], addresses: list[str | None], depth: int
) -> str:
    """`addresses` are those of the tracks' audio, and `depth` is the length of each list."""
    depth = min(depth, max(len(collection) - 1, 1))
    data: dict[str, Any] = {
        "tracks": _track_data(collection, surveys[0], addresses),
        "genres": list(map(printable, collection.genre.names)),
        "systems": [system_data(survey, depth) for survey in surveys],
        "differing": {
            "unfiltered": most_disputed([survey.unfiltered for survey in surveys], depth),
            "filtered": most_disputed([survey.filtered for survey in surveys], depth),
        },
        "duplicates": duplicate_pairs(surveys),
        "depth": depth,
        "hubDepth": HEADLINE_K,
    }
    counts = {"track": len(collection), "genre": len(data["genres"]), "system": len(surveys)}
    return render(
        "explore/page.html",
        data=data,
        summary=", ".join(counted(count, noun) for noun, count in counts.items() if count),
        notes=_notes(collection, surveys, addresses),
        signature=Markup(SIGNATURE),
        version=__version__,
    )


def _track_data(
    collection: LabelledTracks, mapped: Survey, addresses: list[str | None]
) -> list[dict[str, Any]]:
    places = lay_out(mapped.unfiltered.tracks).round(4).tolist()
    return [
        {"name": name, "audio": address, "x": x, "y": y}
        | {kind: printable(labels.name_of(track)) for kind, labels in collection.classes.items()}
        for track, (name, address, (x, y)) in enumerate(
            zip(_short_names(collection.paths), addresses, places, strict=True)
        )
    ]


def _short_names(paths: Sequence[str]) -> list[str]:
    """Without the folders that all share. They stay distinct, since an address holds one.

    >>> _short_names(["/music/rock/a.wav", "/music/rap/a.wav"])
    ['rock/a.wav', 'rap/a.wav']
    """
    # As text, since the names may be another system's paths, or no paths at all.
    shared = re.sub(r"[^/\\]*\Z", "", os.path.commonprefix(paths))  # noqa: RUF071
    uses: Counter[str] = Counter()
    names = []
    for path in paths:
        name = printable(path.removeprefix(shared))
        uses[name] += 1  # more than once only if they differ in what cannot be printed
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names


def _notes(
    collection: LabelledTracks, surveys: list[Survey], addresses: list[str | None]
) -> list[str]:
    """What the page lacks."""
    notes = [
        f"Left out {counted(survey.missing_tracks, 'track')} that {survey.name} does not have."
        for survey in surveys
        if survey.missing_tracks
    ]
    if silent := addresses.count(None):
        remedy = "If the files lie in another folder, run explore again with --audio FOLDER."
        notes.append(f"There is no audio for {counted(silent, 'track')}. {remedy}")
    if collection.genre.names and (unlabelled := int((~collection.genre.known).sum())):
        notes.append(f"The labels give no genre for {counted(unlabelled, 'track')}.")
    return notes
