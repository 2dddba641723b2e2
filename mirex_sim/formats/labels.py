"""Labels: each track's genre and, where known, its artist and album."""

import logging
import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.lists import audio_files
from mirex_sim.formats.names import has_audio_suffix, match_names, some_of
from mirex_sim.formats.tables import HEAD_ROWS, Row, data_rows, find_columns, find_header, read_rows

log = logging.getLogger(__name__)

COLUMNS = ("path", "genre", "artist", "album")
_HEADINGS = {
    "path": (
        *("path", "filepath", "audiopath", "filename", "file", "audiofile", "audio", "location"),
        *("clip", "trackid", "track", "id", "name"),
    ),
    "genre": ("genre", "genres", "genrename", "label", "class", "category", "style"),
    "artist": ("artist", "artists", "artistname", "artistid", "performer"),
    "album": ("album", "albumname", "albumtitle", "albumid", "release"),
}


def read_labels(path: StrPath, *, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Read a CSV or TSV file, or a folder of genre folders, as a table of `COLUMNS`.

    Every cell is text, and "" means unknown. `columns` names the columns of a file that has no
    header, in order.
    """
    records = _from_folder(os.fspath(path)) if os.path.isdir(path) else _from_file(path, columns)
    if not any(genre for _, genre, *_ in records):
        raise FormatError(path, "gives no track a genre")
    return tidy_labels(pd.DataFrame(records, columns=list(COLUMNS), dtype=object))


def tidy_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Any table with a genre column, in the form that `read_labels` returns."""
    found = find_columns([str(name) for name in table.columns], _HEADINGS)
    if "genre" not in found:
        raise MirexError("the labels have no column named genre")
    names = table.index if table.index.is_unique else range(len(table))
    tidy = {"path": list(map(str, names))} | {name: [""] * len(table) for name in COLUMNS[1:]}
    for name, position in found.items():
        cells = table.iloc[:, position].astype(object)
        texts = [str(cell) for cell in cells.where(cells.notna(), "")]
        tidy[name] = texts if name == "path" else _one_spelling(texts)
    return pd.DataFrame(tidy, dtype=object)


def align_labels(labels: pd.DataFrame, tracks: Sequence[str]) -> pd.DataFrame:
    """The labels of these tracks, in their order, indexed by position in `tracks`.

    Tracks without a genre are left out and named in a warning. A repeated track counts once.
    """
    labels = tidy_labels(labels).drop_duplicates()
    genres = labels["genre"].tolist()
    positions: dict[int, int] = {}
    unmatched = []
    for position, row in enumerate(match_names(tracks, labels["path"].tolist())):
        if row is None or not genres[row]:
            unmatched.append(tracks[position])
        elif positions.setdefault(row, position) != position:
            log.warning("%s is listed again; it counts once", tracks[position])
    if not positions:
        raise MirexError(
            f"no track has a label: the tracks are named like {some_of(tracks, 2)}, "
            f"the labels like {some_of(labels['path'].tolist(), 2)}"
        )
    if unmatched:
        message = "left out, with no genre or no unambiguous match in the labels (%d of %d): %s"
        log.warning(message, len(unmatched), len(tracks), some_of(unmatched, 20))
    return labels.iloc[list(positions)].set_axis(list(positions.values()))


def _one_spelling(labels: Sequence[str]) -> list[str]:
    """`Rock`, `rock` and `rock ` are one label."""
    keys = {text: unicodedata.normalize("NFC", " ".join(text.split())) for text in set(labels)}
    chosen = {key.casefold(): key for key in sorted(keys.values(), reverse=True)}
    return [chosen[keys[text].casefold()] for text in labels]


def _from_folder(folder: str) -> list[tuple[str, ...]]:
    places = ((file, Path(file).relative_to(folder).parts) for file in audio_files(folder))
    return [(file, parts[0], "", "") for file, parts in places if len(parts) > 1]


def _from_file(path: StrPath, names: Sequence[str] | None) -> list[tuple[str, ...]]:
    rows = read_rows(path)
    header = None if names else find_header(rows, _HEADINGS, required=("path", "genre"))
    if header:
        start, columns = header
        width = len(rows[start].cells)
        body = [row for row in rows[start + 1 :] if not row.is_comment]
    else:
        body = data_rows(rows)
        names = names or _assumed_columns(path, body)
        columns, width = find_columns(names, _HEADINGS), len(names)
        if not {"path", "genre"} <= columns.keys():
            raise MirexError(f"the columns {', '.join(names)} must include path and genre")

    seen: dict[str, tuple[int, tuple[str, ...]]] = {}
    for row in body:
        record = tuple(row.cell(columns.get(name)) for name in COLUMNS)
        if len(row.cells) > width:
            cause = f"{len(row.cells)} cells for {width} columns; quote cells that hold a separator"
            raise FormatError(path, cause, row.line)
        if record[0]:
            line, earlier = seen.setdefault(record[0], (row.line, record))
            if [cell.casefold() for cell in earlier] != [cell.casefold() for cell in record]:
                raise FormatError(path, f"{record[0]} has other labels on line {line}", row.line)
    return [record for _, record in seen.values()]


def _assumed_columns(path: StrPath, rows: Sequence[Row]) -> Sequence[str]:
    """`COLUMNS`, unless the file shows that it has others."""
    advice = "start the file with a header such as path,genre,artist"
    if not rows:
        raise FormatError(path, f"has no columns of tracks and genres; {advice}")
    for row in rows[:HEAD_ROWS]:
        named = find_columns(row.cells, _HEADINGS)
        if named and not any(map(has_audio_suffix, row.cells)):
            missing = " or ".join(name for name in COLUMNS[:2] if name not in named)
            raise FormatError(path, f"the header has no {missing} column; {advice}", row.line)
    width = max(len(row.cells) for row in rows)
    second, third = ({row.cell(column) for row in rows} for column in (1, 2))
    if width > len(COLUMNS) or ("" not in third and len(second) > len(third)):
        cause = f"cannot tell which column is the genre; {advice}, or give --label-columns"
        raise FormatError(path, cause, rows[0].line)
    if width > 2:
        log.warning("%s has no header; reading its columns as %s", path, ", ".join(COLUMNS[:width]))
    return COLUMNS[:width]
