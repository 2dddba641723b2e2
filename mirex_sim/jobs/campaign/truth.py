"""What is known about a collection's tracks, from the files that a campaign names."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from mirex_sim.errors import FormatError
from mirex_sim.evaluation.blinding import find_tracks
from mirex_sim.formats.cliques import read_cliques
from mirex_sim.formats.grades import read_judgments
from mirex_sim.formats.labels import read_labels
from mirex_sim.formats.names import match_names, some_of
from mirex_sim.formats.tags import read_tags
from mirex_sim.formats.triplets import read_triplets
from mirex_sim.jobs.campaign.settings import CollectionSettings, resolve

_TRACK_COLUMNS = ["path", "anchor", "positive", "negative", "query", "candidate"]


def read_truth(
    entry: CollectionSettings, home: Path, tracks: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """The tables, by the argument of `evaluate` that takes each. One of other tracks is refused."""

    def read(reader: Callable[[Path], pd.DataFrame], typed: str) -> pd.DataFrame:
        table = reader(path := resolve(home, typed))
        named = list(dict.fromkeys(table.filter(_TRACK_COLUMNS).to_numpy().ravel()))
        # As ground truth is matched, and as grades are, which may hold blind ids.
        if {*match_names(tracks, named), *find_tracks(named, tracks)} <= {None}:
            examples = f"it has {some_of(named, 2)}, and the list {some_of(tracks, 2)}"
            raise FormatError(path, f"names no track of the list: {examples}")
        return table

    columns = entry.label_columns.split(",") if entry.label_columns else None
    readers: dict[str, Callable[[Path], pd.DataFrame]] = {
        "labels": partial(read_labels, columns=columns),
        "tags": read_tags,
        "cliques": read_cliques,
        "triplets": read_triplets,
    }
    truth = {
        kind: read(reader, typed)
        for kind, reader in readers.items()
        if (typed := getattr(entry, kind))
    }
    if entry.judgments:
        reader = partial(read_judgments, fine_scale=entry.fine_scale)
        truth["judgments"] = pd.concat([read(reader, typed) for typed in entry.judgments])
    return truth
