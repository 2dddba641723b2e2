"""One name for each track, whatever systems and files of grades call it."""

from collections.abc import Sequence

import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.blinding import find_tracks
from mirex_sim.evaluation.listeners import PAIR
from mirex_sim.formats.grades import SCALES
from mirex_sim.formats.names import match_names

_TEXTS = ["listener", "pool", "file"]


class Catalogue:
    """The tracks of some systems, each under the name that it was first given."""

    def __init__(self, tracks: Sequence[str] = ()) -> None:
        self.tracks = list(tracks)

    def add(self, tracks: Sequence[str]) -> dict[str, str]:
        """Take in another system's tracks, and give the catalogue's name for each."""
        places = match_names(tracks, self.tracks) if self.tracks else [None] * len(tracks)
        names = self._names(tracks, places)
        self.tracks += [track for track in tracks if track not in names]
        return {track: names.get(track, track) for track in tracks}

    def rename(self, judgments: pd.DataFrame) -> pd.DataFrame:
        """The judgments with all the columns of `read_judgments`, and the catalogue's names.

        A track that is not in the catalogue keeps its name, and is marked by a False under
        `known_query` or `known_candidate`.
        """
        renamed = []
        # Each file may spell the names in its own way. Those of one pool share their ids.
        rows = _completed(judgments)
        for _, part in rows.groupby(rows["pool"].mask(rows["pool"] == "", rows["file"])):
            given = list(dict.fromkeys([*part["query"], *part["candidate"]]))
            names = self._names(given, find_tracks(given, self.tracks))
            for side in PAIR:
                part[f"known_{side}"] = part[side].isin(names)
                part[side] = pd.Series([names.get(n, n) for n in part[side]], part.index, object)
            renamed.append(part)
        return pd.concat(renamed).sort_index()

    def _names(self, given: Sequence[str], places: Sequence[int | None]) -> dict[str, str]:
        found = zip(given, places, strict=True)
        return {name: self.tracks[place] for name, place in found if place is not None}


def _completed(judgments: pd.DataFrame) -> pd.DataFrame:
    """A table that a program made may hold no more than the pairs and one scale."""
    if judgments.empty or not set(PAIR) <= set(judgments) or not SCALES.keys() & set(judgments):
        raise MirexError("the judgments need rows of `query`, `candidate`, and `fine` or `broad`")
    columns = [*PAIR, *SCALES, *_TEXTS, "saved", "line"]
    rows = judgments.reset_index(drop=True).reindex(columns=columns)
    rows = rows.astype(dict.fromkeys(SCALES, float) | dict.fromkeys([*PAIR, *_TEXTS], object))
    for scale, top in SCALES.items():
        if not rows[scale].dropna().between(0, top).all():
            raise MirexError(f"the judgments' `{scale}` must run from 0 to {top}")
    rows[_TEXTS] = rows[_TEXTS].fillna("").map(str)
    rows["line"] = rows["line"].fillna(rows.index.to_series()).astype(int)
    rows["saved"] = pd.to_datetime(rows["saved"], utc=True)
    return rows
