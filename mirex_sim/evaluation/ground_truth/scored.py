"""What the kinds of ground truth share: finding their tracks, and summing up their scores."""

from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from mirex_sim import metrics
from mirex_sim.errors import MirexError
from mirex_sim.evaluation.figures import Headline
from mirex_sim.evaluation.omissions import LeftOut, leave_out, left_out_by_reader, move_notes
from mirex_sim.evaluation.tracks import ABSENT, Aligned
from mirex_sim.formats.names import some_of
from mirex_sim.metrics.intervals import Interval

COLUMNS = {
    "tags": ["path", "tag"],
    "cliques": ["path", "work"],
    "triplets": ["anchor", "positive", "negative"],
}
NOT_SCORED = "not among the tracks that are scored"

Figures = TypeVar("Figures")


@dataclass(frozen=True, eq=False)
class Scored(Generic[Figures]):
    """What one kind of ground truth adds to an evaluation."""

    figures: Figures
    headline: Headline
    per_query: pd.DataFrame
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def check_table(table: pd.DataFrame, kind: str) -> None:
    """Refuse a table that is not in the form that `read_tags` and its like return."""
    if not isinstance(table, pd.DataFrame) or not set(COLUMNS[kind]) <= set(table.columns):
        columns = ", ".join(COLUMNS[kind])
        raise MirexError(f"{kind} must be a table with the columns {columns}; see read_{kind}")


def summarise(
    scores: pd.DataFrame, groups: np.ndarray
) -> tuple[dict[str, float | None], dict[str, Interval | None]]:
    """Each column's mean and interval. One with a gap has neither: it would be of fewer queries."""
    means: dict[str, Any] = dict.fromkeys(scores)
    intervals = means.copy()
    whole = scores.dropna(axis=1)
    if whole.size:
        means |= whole.mean().to_dict()
        intervals |= zip(whole, metrics.bootstrap_intervals(whole, groups), strict=True)
    return means, intervals


class Located(NamedTuple):
    """The track of each of some names, or ABSENT, and what a report has to say of that."""

    tracks: np.ndarray
    left_out: list[LeftOut]
    notes: list[str]


def locate(system: Aligned, table: pd.DataFrame, kind: str) -> Located:
    """The track of each row of the table, and the account of those that have none."""
    names = as_texts(table["path"])
    tracks, notes = find_tracks(system, names, kind)
    strays = list(dict.fromkeys(names[tracks == ABSENT]))
    cause = f"in the {kind}, but {NOT_SCORED}"
    left_out = left_out_by_reader(table, kind) + leave_out(strays, "track", cause)
    return Located(tracks, left_out, notes)


def find_tracks(system: Aligned, names: np.ndarray, kind: str) -> tuple[np.ndarray, list[str]]:
    """The position of each name, or ABSENT, and any notes. It is an error if none is a track's."""
    codes, distinct = pd.factorize(names)
    tracks = system.find(distinct.tolist())
    found = tracks != ABSENT
    if not found.any():
        raise MirexError(
            f"no track of {system.name} is in the {kind}: the tracks are named like "
            f"{some_of(system.matrix.tracks, 2)}, the {kind} like {some_of(distinct.tolist(), 2)}"
        )
    ours = (system.matrix.tracks[row] for row in system.rows[tracks[found]])
    return tracks[codes], move_notes(zip(ours, distinct[found], strict=True), kind)


def by_track(size: int, tracks: np.ndarray, column: pd.Series) -> list[str]:
    """For each of the collection's tracks, its value in the rows that are of `tracks`."""
    values, texts = np.full(size, "", dtype=object), as_texts(column)
    given = (tracks != ABSENT) & (texts != "")
    values[tracks[given]] = texts[given]
    return values.tolist()


def as_texts(column: pd.Series) -> np.ndarray:
    """A column as text, with "" for what is missing."""
    cells = column.astype(object).where(column.notna(), "")
    return np.array(list(map(str, cells)), dtype=object)
