"""The ways in which people lay out labels: tables with and without a header, and folders."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mirex_sim.errors import AudioError, FormatError, MirexError
from mirex_sim.formats import columns
from mirex_sim.formats.columns import Table
from mirex_sim.formats.file_tags import read_file_tags
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.folders import audio_files
from mirex_sim.formats.genres import listed_genre, sounds_like_genre
from mirex_sim.formats.names import file_name, some_of
from mirex_sim.formats.tables import Row, find_columns, heading, read_rows

log = logging.getLogger(__name__)

Record = tuple[str, ...]  # a cell for each of COLUMNS

COLUMNS = ("path", "genre", "artist", "album")
HEADINGS = {
    "path": columns.TRACK,
    "genre": (
        "genre",
        "genretop topgenre maingenre",
        "genres genrename",
        "label class category style",
    ),
    "artist": columns.ARTIST,
    "album": columns.ALBUM,
}
SEVERAL_GENRES = "a track has one genre; for several tags a track, use `tags=`"

_ADVICE = (
    "name the columns in order with `label_columns=`, or in a header such as path,genre,artist"
)
_GTZAN_FILE = re.compile(r"[a-z]+\.\d{5}\.\w+")
_MANY_GENRES = 16  # FMA has as many at its top level; GTZAN and MIREX have 10
_FOLDERS_SAMPLED = 40


def from_file(path: StrPath, names: Sequence[str] | None, *, over_header: bool) -> list[Record]:
    """A table's records. `names` are its columns; a header wins unless they go `over_header`."""
    rows = read_rows(path)
    table = columns.split_header(rows, HEADINGS | {"tags": ("tags tag",)})
    if not (table.header or table.rows):
        raise FormatError(path, f"has no columns of tracks and genres; {_ADVICE}")
    if names and (over_header or not table.header):
        places = _named_columns(names, needed={"path"})
    elif table.header:
        names, places = table.header.cells, _headed_columns(path, table)
    elif _is_gtzan_index(table):
        table = Table(None, [_with_gtzan_genre(row) for row in table.rows])
        names, places = COLUMNS[:3], {"path": 0, "genre": 1, "artist": 2}
    else:
        names = _assumed_columns(path, table)
        places = {name: at for at, name in enumerate(names)}
    columns.check_width(
        path, table.rows, max(len(names), len(table.header.cells) if table.header else 0)
    )

    cells = [table.column(places.get(name)) for name in COLUMNS]
    genres = columns.split_labels(cells[1])
    seen: dict[str, tuple[int, Record]] = {}
    for row, record in zip(table.rows, zip(*cells, strict=True), strict=True):
        track, genre, *_ = record
        if len(genres[genre]) > 1:
            raise FormatError(path, f"{genre!r} is several labels, but {SEVERAL_GENRES}", row.line)
        if track:
            line, earlier = seen.setdefault(track, (row.line, record))
            if earlier != record and _folded(earlier) != _folded(record):
                cause = f"{track} has other labels on line {line}"
                if _folded(earlier)[1] != genre.casefold():
                    cause += f", but {SEVERAL_GENRES}"
                raise FormatError(path, cause, row.line)
    return [record for _, record in seen.values()]


def from_folder(folder: str, names: Sequence[str] | None) -> list[Record]:
    """The records of a folder's audio. `names` say what the levels of subfolders are."""
    files = ((file, Path(file).relative_to(folder).parts[:-1]) for file in audio_files(folder))
    nested = {file: levels for file, levels in files if levels}
    if not names:
        _refuse_artists_folders(folder, {levels[0]: file for file, levels in nested.items()})
    places = _named_columns([n for n in names or ["genre"] if heading(n) != "path"], needed=set())
    return [
        (file, *(Row(0, list(levels)).cell(places.get(name)) for name in COLUMNS[1:]))
        for file, levels in nested.items()
    ]


def _named_columns(names: Sequence[str], needed: set[str]) -> dict[str, int]:
    places = find_columns(names, columns.all_headings(HEADINGS))
    if not needed <= places.keys() or places.keys().isdisjoint(COLUMNS[1:3]):
        wanted = " and ".join([*needed, "genre or artist"])
        raise MirexError(f"the columns {', '.join(names)} must include {wanted}")
    return places


def _headed_columns(path: StrPath, table: Table) -> dict[str, int]:
    assert table.header
    places = columns.locate_columns(path, table, HEADINGS, _ADVICE)
    if "genre" not in places and {"tags", "tag"} & set(map(heading, table.header.cells)):
        cause = f"has tags and no genre column, and {SEVERAL_GENRES}"
    elif "path" not in places:
        cause = f"the header has no path column; {_ADVICE}"
    elif places.keys().isdisjoint(COLUMNS[1:3]):
        cause = f"the header has no genre or artist column; {_ADVICE}"
    else:
        return places
    raise FormatError(path, cause, table.header.line)


def _is_gtzan_index(table: Table) -> bool:
    """Sturm's index of GTZAN gives file, artist and title. A file's name starts with its genre."""
    if not all(_GTZAN_FILE.fullmatch(file_name(track)) for track in table.column(0)):
        return False
    genres = {_with_gtzan_genre(row).cell(1) for row in table.rows}
    second, third = ({cell.casefold() for cell in table.column(at)} for at in (1, 2))
    has_titles = max(len(row.cells) for row in table.rows) == 3 and len(third) >= len(second)
    return has_titles and len(second) > len(genres) and genres.isdisjoint(second | third)


def _with_gtzan_genre(row: Row) -> Row:
    return Row(row.line, [row.cell(0), file_name(row.cell(0)).partition(".")[0], row.cell(1)])


def _assumed_columns(path: StrPath, table: Table) -> Sequence[str]:
    """`COLUMNS`, unless the file gives a reason to doubt them."""
    width = max(len(row.cells) for row in table.rows)
    tracks_at = columns.file_column(table.rows)
    if width == 2:
        return ("genre", "path") if tracks_at else ("path", "genre")
    if tracks_at or width > len(COLUMNS):
        doubt = "the columns are not path, genre, artist and album"
    else:
        doubt = _doubt(*([cell.casefold() for cell in table.column(at)] for at in (1, 2, 3)))
    if doubt:
        cause = f"cannot tell which column is the genre and which the artist: {doubt}; {_ADVICE}"
        raise FormatError(path, cause, table.rows[0].line)
    log.warning("%s has no header; reading its columns as %s", path, ", ".join(COLUMNS[:width]))
    return COLUMNS[:width]


def _doubt(second: list[str], third: list[str], fourth: list[str]) -> str:
    """Why these columns may not be the genre, the artist and the album, or ""."""
    genres, artists, albums = (set(cells) - {""} for cells in (second, third, fourth))
    are_genres = 2 * sum(bool(listed_genre(name)) for name in artists) > len(artists)
    if genres & artists or 2 * third.count("") >= len(third) or are_genres:
        return "the third column may be a second genre or a tag, which `tags=` reads"
    if len(genres) > len(artists) and "" not in third:
        return "the second column has more values than the third"
    if len(genres) > _MANY_GENRES and not _some_genres(genres):
        return f"the second column has {len(genres):,} values, which do not sound like genres"
    if len(artists) > len(albums) and "" not in fourth:
        return "the third column has more values than the fourth"
    return ""


def _refuse_artists_folders(folder: str, samples: dict[str, str]) -> None:
    """`samples` has a file from each subfolder."""
    names = list(samples)
    sampled = [name for name in names[:_FOLDERS_SAMPLED] if _is_named_after(name, samples[name])]
    if 2 * len(sampled) > min(len(names), _FOLDERS_SAMPLED):
        doubt = "are named after their files' artists or albums"
    elif len(names) > _MANY_GENRES and not _some_genres(set(names)):
        doubt = "do not sound like genres"
    else:
        if names and not _some_genres(set(names)):
            log.warning("%s: taking its folders as genres: %s", folder, some_of(names, 5))
        return
    raise FormatError(
        folder,
        f"its {len(names):,} folders ({some_of(names, 3)}) {doubt}. "
        "`mirex-sim labels` makes a table from the files' tags; or say what the folders are, with "
        "`label_columns='genre'` or `label_columns='artist,album'`",
    )


def _is_named_after(folder_name: str, file: str) -> bool:
    """Whether the file's tags, or a name such as `Artist - Title.mp3`, show whose folder it is."""
    owners = os.path.basename(file).split(" - ")[:-1] * (not sounds_like_genre(folder_name))
    with suppress(AudioError):
        tags = read_file_tags(file)
        if heading(folder_name) in map(heading, tags.genre):
            return False
        owners += tags.artist + tags.album_artist + tags.album
    return not set(map(heading, owners)).isdisjoint(map(heading, folder_name.split(" - ")))


def _some_genres(names: set[str]) -> bool:
    """Of real artists' names, far fewer than a third have a genre's word."""
    return 3 * sum(map(sounds_like_genre, names)) >= len(names)


def _folded(record: Record) -> list[str]:
    return [cell.casefold() for cell in record]
