"""Labels: each track's genre, artist and album, as far as they are known."""

import logging
import os
from collections.abc import Sequence

import pandas as pd

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.columns import choose_columns, one_spelling, split_labels
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.label_layouts import (
    COLUMNS,
    HEADINGS,
    SEVERAL_GENRES,
    Record,
    from_file,
    from_folder,
)
from mirex_sim.formats.names import match_names, some_of

log = logging.getLogger(__name__)


def read_labels(
    path: StrPath | Sequence[StrPath],
    *,
    columns: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Read a CSV or TSV file, or a folder of genre folders, as columns path, genre, artist, album.

    Every cell is text, and "" means unknown. `columns` names a file's columns in order, or a
    folder's levels. Several files are merged, and refused if they disagree about a track;
    `columns` is then for those without a header.
    """
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    records: list[Record] = []
    for source in paths:
        if os.path.isdir(source):
            added = from_folder(os.fspath(source), columns)
        else:
            added = from_file(source, columns, over_header=len(paths) == 1)
        if not any(genre or artist for _, genre, artist, _ in added):
            raise FormatError(source, "gives no track a genre or an artist")
        records = _merge(records, added, source) if records else added
    return tidy_labels(pd.DataFrame(records, columns=list(COLUMNS), dtype=object))


def tidy_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Any table with a genre or an artist column, in the form that `read_labels` returns.

    Without a column of paths, the index names the tracks.
    """
    cells = [_texts(table.iloc[:, position]) for position in range(table.shape[1])]
    found = choose_columns(list(map(str, table.columns)), cells, HEADINGS, "drop or rename one")
    if found.keys().isdisjoint(("genre", "artist")):
        raise MirexError("the labels have no column named genre or artist")
    names = table.index if table.index.is_unique else range(len(table))
    tidy = {"path": cells[found["path"]] if "path" in found else list(map(str, names))}
    for name in COLUMNS[1:]:
        tidy[name] = one_spelling(cells[found[name]]) if name in found else [""] * len(table)
    for genre, parts in split_labels(tidy["genre"]).items():
        if len(parts) > 1:
            raise MirexError(f"{genre!r} is several labels, but {SEVERAL_GENRES}")
    result = pd.DataFrame(tidy, dtype=object)
    result.attrs = table.attrs
    return result


def align_labels(labels: pd.DataFrame, tracks: Sequence[str]) -> pd.DataFrame:
    """The labels of these tracks, in their order, indexed by position in `tracks`.

    Tracks without a genre are left out and named in a warning. A repeated track counts once.
    """
    labels = tidy_labels(labels).drop_duplicates()
    genres = labels["genre"].tolist()
    if not any(genres):
        raise MirexError("the labels give no track a genre")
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


def _texts(column: pd.Series) -> list[str]:
    cells = column.astype(object)
    return list(map(str, cells.where(cells.notna(), "").tolist()))


def _merge(records: list[Record], added: list[Record], source: StrPath) -> list[Record]:
    """Each file may bring other tracks, or other columns of the same tracks."""
    merged = list(records)
    places = match_names([r[0] for r in added], [r[0] for r in records], moved=False)
    for record, place in zip(added, places, strict=True):
        if place is None:
            merged.append(record)
            continue
        cells = list(zip(records[place], record, strict=True))
        for name, (old, new) in zip(COLUMNS[1:], cells[1:], strict=True):
            if old and new and len(set(one_spelling([old, new]))) > 1:
                cause = f"the {name} of {record[0]} is {new!r} here, but {old!r} in an earlier file"
                raise FormatError(source, cause)
        merged[place] = (max(cells[0], key=len), *(old or new for old, new in cells[1:]))
    return merged
