"""Tags: any number of labels a track."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import pandas as pd

from mirex_sim.errors import FormatError
from mirex_sim.formats import columns
from mirex_sim.formats.columns import Table
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.tables import NO_TRACK, Row, heading, read_rows

_HEADINGS = {
    "path": columns.TRACK,
    "artist": columns.ARTIST,
    "tag": ("tags tag tagname", "labels genres moods", "genre label mood"),
    "weight": ("weight value count votes score",),
}
_ADVICE = "head the tracks' column `path` and the tags' column `tags`"
_FLAGS_ADVICE = "columns of 0 and 1 need the tags' names in a header"
_NEVER_TAGS = {
    "title",
    "duration",
    *" ".join(columns.TRACK + columns.ARTIST + columns.ALBUM).split(),
}
_NUMBERED = re.compile(r"(tag|label|genre)\d+")
_WORDS = {"true": True, "yes": True, "x": True, "false": False, "no": False, "": False}


def read_tags(path: StrPath) -> pd.DataFrame:
    """Read tracks' tags as columns path and tag, and artist if the file has that.

    The file may hold a track's tags in one cell, between `;` or `|`; in the cells that end its row,
    as MTG-Jamendo's does; on a row each; or as 0/1 columns, as MagnaTagATune's does.

    The result has a row for each tag of each track. An untagged track with an artist has one row,
    whose tag is "". `attrs["left_out"]` counts, by cause, what the file held to no purpose.
    """
    table = columns.split_header(read_rows(path), _HEADINGS)
    if (
        not table.header
        and any(row.cells[1:] for row in table.rows[1:])
        and _are_flags(table.rows[1:])
    ):
        if _are_flags(table.rows[:1]):
            raise FormatError(path, f"gives no track a tag; {_FLAGS_ADVICE}")
        table = Table(table.rows[0], table.rows[1:])
    if table.header:
        places = {"path": columns.file_column(table.rows)}
        places |= columns.locate_columns(path, table, _HEADINGS, _ADVICE)
        tags = _under_header(path, table, places)
    else:
        places = {"path": 0}
        if columns.file_column(table.rows):
            raise FormatError(path, f"the tracks are not in the first column; {_ADVICE}")
        tags = _split([row.cells[1:] for row in table.rows])

    artists: dict[str, str] = {}
    records, nameless = [], 0
    named = zip(table.column(places["path"]), table.column(places.get("artist")), strict=True)
    for row, (track, artist), own in zip(table.rows, named, tags, strict=True):
        if not track:
            nameless += 1
            continue
        artists[track] = artists.get(track) or artist
        if artist and artist.casefold() != artists[track].casefold():
            raise FormatError(path, f"{track} has another artist on an earlier line", row.line)
        records += [(track, tag) for tag in own]
    if not records:
        raise FormatError(path, f"gives no track a tag; {_ADVICE}")
    tagged = {track for track, _ in records}
    records += [(track, "") for track, artist in artists.items() if artist and track not in tagged]

    tracks = [track for track, _ in records]
    found = {"path": tracks, "tag": columns.one_spelling([tag for _, tag in records])}
    if any(artists.values()):
        found["artist"] = columns.one_spelling([artists[track] for track in tracks])
    result = pd.DataFrame(found, dtype=object).drop_duplicates(ignore_index=True)
    left_out = Counter({NO_TRACK: nameless, "tracks without a tag": len(artists) - len(tagged)})
    result.attrs["left_out"] = dict(+left_out)
    return result


def _under_header(path: StrPath, table: Table, places: dict[str, int]) -> list[list[str]]:
    """Each row's tags."""
    assert table.header
    names = table.header.cells
    others = [at for at, name in enumerate(names) if name and heading(name) not in _NEVER_TAGS]
    others = [at for at in others if at != places["path"]]
    listed = [at for at in others if _NUMBERED.fullmatch(heading(names[at]))]
    listed += [places["tag"]] if "tag" in places else []
    if not listed or all(_are_flags(table.rows, at) for at in listed):
        if flagged := list(_flag_columns(path, table, others)):
            columns.check_width(path, table.rows, len(names))
            return [[names[at] for at in flagged if _flag(row.cell(at))] for row in table.rows]
        if len(others) != 1:
            cause = f"cannot tell which column holds the tags; {_ADVICE}"
            raise FormatError(path, cause, table.header.line)
        listed = others
    if len(names) - 1 not in listed:
        columns.check_width(path, table.rows, len(names))
    rows = []
    for row in table.rows:
        weight = row.cell(places.get("weight"))
        is_denied = weight and _flag(weight) is False
        rows.append([] if is_denied else [*map(row.cell, listed), *row.cells[len(names) :]])
    return _split(rows)


def _flag_columns(path: StrPath, table: Table, candidates: list[int]) -> Iterator[int]:
    """The columns of 0 and 1. One that only nearly is would lose a tag without a word."""
    for at in candidates:
        counts = Counter(row.cell(at) for row in table.rows)
        odd = {cell for cell in counts if _flag(cell) is None}
        if not odd:
            yield at
        elif counts["0"] or 2 * sum(counts[cell] for cell in odd) < counts.total() - counts[""]:
            row = next(row for row in table.rows if row.cell(at) in odd)
            raise FormatError(path, f"expected 0 or 1, not {row.cell(at)!r}", row.line)


@lru_cache
def _flag(cell: str) -> bool | None:
    """None for a cell that says neither yes nor no."""
    try:
        return {0.0: False, 1.0: True}.get(float(cell.replace(",", ".")))
    except ValueError:
        return _WORDS.get(cell.lower())


def _are_flags(rows: list[Row], column: int | None = None) -> bool:
    """Whether a column, or else all but the first, holds only 0 and 1."""
    cells = (row.cells[1:] if column is None else [row.cell(column)] for row in rows)
    return all(_flag(cell) is not None for row in cells for cell in row)


def _split(rows: list[list[str]]) -> list[list[str]]:
    tags = columns.split_labels((cell for row in rows for cell in row), expect_several=True)
    return [[tag for cell in row for tag in tags[cell]] for row in rows]
