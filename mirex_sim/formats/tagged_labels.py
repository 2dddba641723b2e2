"""A table of labels, made from audio files' own tags."""

import csv
import io
import logging
import os
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from mirex_sim.errors import AudioError, MirexError
from mirex_sim.formats.columns import split_labels
from mirex_sim.formats.file_tags import FileTags, read_file_tags
from mirex_sim.formats.files import StrPath, check_output, read_lines, write_text
from mirex_sim.formats.label_layouts import COLUMNS
from mirex_sim.formats.lists import entries_of, read_list
from mirex_sim.formats.names import some_of
from mirex_sim.formats.tables import guarded
from mirex_sim.progress import Progress

log = logging.getLogger(__name__)


def labels_from_tags(
    tracks: StrPath | Iterable[StrPath], *, progress: Progress | None = None
) -> pd.DataFrame:
    """The path, genre, artist and album of each track of a list file, a folder or some paths.

    A tag that a file lacks is "", and of several genres or artists the first is taken. A file that
    cannot be read keeps its row, and its cause is in `attrs["failures"]`.
    """
    if isinstance(tracks, str | os.PathLike):
        entries = read_list(tracks)
    else:
        entries = entries_of(map(os.fsdecode, tracks), source="the tracks", home="")
    found: dict[str, FileTags] = {}
    failures = {}
    with (progress or Progress()).stage("reading tags", len(entries)) as advance:
        for entry in entries:
            try:
                found[entry.name] = read_file_tags(entry.path)
            except AudioError as error:
                log.warning("%s: %s", entry.name, error)
                found[entry.name], failures[entry.name] = FileTags([], [], [], []), str(error)
            advance(1)

    split = split_labels(genre for tags in found.values() for genre in tags.genre)
    records, remarks = [], defaultdict(list)
    for name, tags in found.items():
        genres = [part for genre in tags.genre for part in split[genre]]
        values = {"genre": genres, "artist": tags.artist or tags.album_artist, "album": tags.album}
        records.append((name, *(next(iter(value), "") for value in values.values())))
        for column in ("genre", "artist"):
            if len(values[column]) > 1:
                remarks[f"tracks with several {column}s, of which the first is taken"].append(name)
            elif not values[column] and name not in failures:
                remarks[f"tracks with no {column} tag"].append(name)
    for remark, names in remarks.items():
        log.warning("%s (%d of %d): %s", remark, len(names), len(found), some_of(names, 3))
    table = pd.DataFrame(records, columns=list(COLUMNS), dtype=object)
    table.attrs["failures"] = failures
    return table


def labels_text(labels: pd.DataFrame, separator: str = ",") -> str:
    """Labels as CSV in which a spreadsheet runs no cell, and which `read_labels` reads back."""
    text = io.StringIO()
    rows = [COLUMNS, *labels[list(COLUMNS)].itertuples(index=False)]
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows(map(guarded, row) for row in rows)
    return text.getvalue()


def write_labels(labels: pd.DataFrame, path: StrPath) -> None:
    """Write a table of path, genre, artist and album: with tabs if `path` ends in .tsv.

    A table that is there is replaced only if the new one has all its labels, for they may have been
    written or corrected by hand.
    """
    check_output(path, kind="labels")
    text = labels_text(labels, "\t" if os.fspath(path).lower().endswith(".tsv") else ",")
    if os.path.exists(path):
        earlier = _cells("\n".join(line for _, line in read_lines(path)))
        if lost := sorted({track for track, _, _ in earlier - _cells(text)}):
            raise MirexError(
                f"{path}: is not replaced, since the labels that it gives {some_of(lost, 3)} "
                "would be lost; name another output, or remove the file"
            )
    write_text(path, text)


def _cells(text: str) -> set[tuple[str, int, str]]:
    """The track, the column and the text of each label in a table that is headed as ours are."""
    header, _, body = text.partition("\n")
    rows = csv.reader(io.StringIO(body, newline=None), delimiter="\t" if "\t" in header else ",")
    # A row of one cell is no track of ours, but may be a note.
    cells = ((row[0], at, cell) for row in rows for at, cell in enumerate(row[1:] or row))
    return {cell for cell in cells if cell[-1].strip()}
