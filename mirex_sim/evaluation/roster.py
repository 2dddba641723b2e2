"""Which names mean the same track, and what its labels are."""

import os
from collections.abc import Sequence

import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.omissions import LeftOut, leave_out, left_out_by_reader, move_notes
from mirex_sim.evaluation.sources import AnyMatrix, Source, is_numbering
from mirex_sim.evaluation.tracks import Classes, LabelledTracks
from mirex_sim.formats.labels import tidy_labels
from mirex_sim.formats.names import file_name, match_names, some_of
from mirex_sim.formats.undecoded import refuse_undecoded

_KINDS = ["genre", "artist", "album"]


class Roster:
    """Gives a track one path, whatever the systems call it: its label's, or its first name."""

    def __init__(
        self, labels: pd.DataFrame | None, tracks: Sequence[str] | None, keep_unlabelled: bool
    ) -> None:
        if not isinstance(labels, pd.DataFrame | None):
            raise MirexError("labels must be a pandas table, such as read_labels gives")
        if isinstance(tracks, str | os.PathLike):
            raise MirexError("tracks must be a sequence of names, not one path")
        tidy = pd.DataFrame(columns=["path", *_KINDS]) if labels is None else tidy_labels(labels)
        self._table = tidy.drop_duplicates()
        self._labels: dict[str, list[str]] = {}  # of the tracks that have been met
        self._unlabelled: list[str] = []
        self._repeated: list[str] = []
        self._unlisted: list[str] = []
        self.notes: list[str] = []  # on matches that were assumed
        self._unread = left_out_by_reader(labels, "labels")
        self._nameless = labels if labels is not None and _is_nameless(labels, tidy) else None
        self.needs_genre = not keep_unlabelled and bool((tidy["genre"] != "").any())
        self._listed = None if tracks is None else list(dict.fromkeys(map(os.fspath, tracks)))
        self._listed_paths = self._paths(self._listed) if self._listed else []
        self.expected = set(self._listed_paths)
        self.array_rows: list[str] | None = None if labels is None else tidy["path"].tolist()
        if tracks is not None:
            self.array_rows = list(map(os.fspath, tracks))

    def places(self, names: Sequence[str], source: Source) -> dict[str, int]:
        """Where each path is among a system's tracks. A repeated track counts once."""
        paths: Sequence[str | None]
        if self._listed is not None:
            matches = match_names(names, self._listed)
            paths = [None if match is None else self._listed_paths[match] for match in matches]
            _need_a_match(matches, "listed tracks", names, self._listed)
            self.notes += move_notes(_matched(names, matches, self._listed), "list")
        elif self._is_in_order_of_labels(names, source):
            paths = self._paths(self._table["path"].tolist())
        else:
            paths = self._paths(names)
        places: dict[str, int] = {}
        for place, (name, path) in enumerate(zip(names, paths, strict=True)):
            if path is None:
                self._unlisted.append(name)
            elif places.setdefault(path, place) != place:
                self._repeated.append(name)
        return places

    def wanted(self, paths: set[str]) -> set[str]:
        """Those that have a genre, or all if none is needed."""
        return {path for path in paths if self._labels[path][0] or not self.needs_genre}

    def label(self, paths: set[str]) -> LabelledTracks:
        ordered = sorted(paths)
        columns = zip(*map(self._labels.__getitem__, ordered), strict=True)
        return LabelledTracks(ordered, *map(Classes.of, columns))

    def left_out(self, paths: set[str]) -> list[LeftOut]:
        """What no system is scored on, if these are the tracks that any has."""
        unlabelled = sorted(paths - self.wanted(paths))
        absent = sorted(set(self._table["path"]) - paths)
        where = "in no matrix" if self._listed is None else "not on the list"
        return [
            *self._unread,
            *leave_out(unlabelled, "track", "no genre, or no unambiguous match in the labels"),
            *leave_out(absent, "labelled track", where),
            *leave_out(sorted(set(self._repeated)), "repeat", "a track counts once"),
            *leave_out(self._unlisted, "track", "not on the list"),
        ]

    def check_names(self, matrix: AnyMatrix, file: str) -> None:
        """Refuse a name that has no label because its file was saved in another encoding.

        A name that the labels or the list have is a real one. With neither, a bare file name
        passes, since there is nowhere to look for it.
        """
        strangers = {*self._unlabelled, *self._unlisted}.difference(self._listed or ())
        lines: Sequence[int | None] = matrix.lines or [None] * len(matrix.tracks)
        if self._table.empty and not self._listed:
            strangers = {name for name in strangers if name != file_name(name)}
        named = zip(lines, matrix.tracks, strict=True)
        refuse_undecoded(file, ((line, name) for line, name in named if name in strangers))

    def _is_in_order_of_labels(self, names: Sequence[str], source: Source) -> bool:
        """Labels that name no tracks can only be those of a table's rows, in order."""
        table = source.given
        named = isinstance(table, pd.DataFrame) and table.index.dtype.kind not in "iu"
        if self._nameless is None or not named or len(names) != len(self._table):
            return False
        for heading, column in self._nameless.items():
            if column.dtype.kind in "fiub":
                continue
            if 2 * match_names(names, list(map(str, column))).count(None) < len(names):
                raise MirexError(f"the labels seem to name the tracks in `{heading}`; call it path")
        return True

    def _paths(self, names: Sequence[str]) -> list[str]:
        known, labels = self._table["path"].tolist(), self._table[_KINDS].to_numpy().tolist()
        rows, earlier = match_names(names, known), match_names(names, self._unlabelled)
        if known:
            usable = [row for row in rows if row is not None]
            usable = [row for row in usable if labels[row][0] or not self.needs_genre]
            _need_a_match(usable, "labels", names, known)
            self.notes += move_notes(_matched(names, rows, known), "labels")
        paths = []
        for name, row, met in zip(names, rows, earlier, strict=True):
            if row is not None:
                path = known[row]
                self._labels[path] = labels[row]
            else:
                path = name if met is None else self._unlabelled[met]
                if path not in self._labels:
                    self._labels[path] = [""] * len(_KINDS)
                    self._unlabelled.append(path)
            paths.append(path)
        return paths


def _matched(
    names: Sequence[str], matches: Sequence[int | None], known: Sequence[str]
) -> list[tuple[str, str]]:
    return [(name, known[at]) for name, at in zip(names, matches, strict=True) if at is not None]


def _is_nameless(labels: pd.DataFrame, tidy: pd.DataFrame) -> bool:
    """Whether the paths are only the numbers of the rows."""
    numbers = list(map(str, range(len(labels))))
    is_a_column = any(list(map(str, column)) == numbers for _, column in labels.items())
    return is_numbering(labels.index) and tidy["path"].tolist() == numbers and not is_a_column


def _need_a_match(
    matches: Sequence[int | None], source: str, names: Sequence[str], known: Sequence[str]
) -> None:
    if all(match is None for match in matches):
        lack = "has a label" if source == "labels" else "is on the list"
        raise MirexError(
            f"no track {lack}: the tracks are named like {some_of(names, 2)}, "
            f"the {source} like {some_of(known, 2)}"
        )
