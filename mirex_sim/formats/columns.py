"""Finding a ground-truth table's columns without guessing, and reading its cells as labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.names import file_name, has_audio_suffix
from mirex_sim.formats.tables import HEAD_ROWS, Row, data_rows, heading, unguarded

# For each column, groups of headings. The first group that a table has decides.
Headings = Mapping[str, Sequence[str]]

TRACK = (
    "path filepath audiopath mp3path",
    "filename file audiofile audio location",
    "clip clipid trackid track id name",
)
ARTIST = ("artist", "artists artistname artistid performer")
ALBUM = ("album", "albumname albumtitle albumid release")

_FMA_HEADINGS = {
    ("artist", "name"): "artist",
    ("album", "id"): "album",
    ("track", "genretop"): "genre",
    ("track", "genres"): "tags",
}
_SEVERAL = re.compile(r"[;|]")
_BRACKETS = re.compile(r"\[(.*)\]")


class Table(NamedTuple):
    """A file's rows under its header. A file without a header has None."""

    header: Row | None
    rows: list[Row]

    def column(self, position: int | None) -> list[str]:
        """A column's cells, or empty ones for None."""
        return [unguarded(row.cell(position)) for row in self.rows]


def all_headings(headings: Headings) -> dict[str, list[str]]:
    """Each column's headings, out of their groups."""
    return {key: " ".join(groups).split() for key, groups in headings.items()}


def split_header(rows: Sequence[Row], headings: Headings) -> Table:
    """The header is the row near the top that names the most columns. Titles above it go."""
    accepted = [set(names) for names in all_headings(headings).values()]
    named = []
    for position, row in enumerate(rows[:HEAD_ROWS]):
        if any(map(has_audio_suffix, row.cells)) and len(row.cells) > 1:
            break
        if row.cells == ["track_id"] and position > 1:
            return _fma_table(rows, position)
        cells = set(map(heading, row.cells))
        named.append(sum(not cells.isdisjoint(names) for names in accepted))
    body = data_rows(rows)
    # One heading alone could be a label, so it counts only in the first row.
    first = rows.index(body[0]) if body else len(named)
    if max(named, default=0) > 1:
        first = named.index(max(named))
    elif not any(named[first : first + 1]):
        return Table(None, body)
    return Table(rows[first], [row for row in rows[first + 1 :] if not row.is_comment])


def choose_columns(
    names: Sequence[str], cells: Sequence[Sequence[str]], headings: Headings, advice: str
) -> dict[str, int]:
    """Where each column of `headings` is, among those with these `names` and `cells`.

    Two candidates that would give different results are an error, which ends with `advice`.
    """
    plain, chosen = [heading(name) for name in names], {}
    for key, groups in headings.items():
        ranked = [[at for at, name in enumerate(plain) if name in g.split()] for g in groups]
        if key == "path":  # whatever the headings say, the files' names are the safest
            files = [at for group in ranked for at in group if _holds_files(cells[at])]
            ranked.insert(0, files)
        if candidates := next(filter(None, ranked), None):
            agree = _same_tracks if key == "path" else _same_classes
            first, *others = candidates
            for other in others:
                if not agree(cells[first], cells[other]):
                    both = f"`{names[first]}` or `{names[other]}`"
                    raise MirexError(f"the {key} could be in the column {both}; {advice}")
            chosen[key] = first
    return chosen


def locate_columns(path: StrPath, table: Table, headings: Headings, advice: str) -> dict[str, int]:
    """`choose_columns` for a file that has a header."""
    assert table.header
    accepted = {name for names in all_headings(headings).values() for name in names}
    names = table.header.cells
    cells = [table.column(at) if heading(name) in accepted else [] for at, name in enumerate(names)]
    try:
        return choose_columns(names, cells, headings, advice)
    except MirexError as error:
        raise FormatError(path, str(error), table.header.line) from None


def check_width(path: StrPath, rows: Iterable[Row], width: int) -> None:
    """Refuse a row with more cells than the table has columns: its cells have shifted."""
    for row in rows:
        if len(row.cells) > width:
            advice = "name every column, and quote cells that hold a separator"
            raise FormatError(
                path, f"{len(row.cells)} cells for {width} columns; {advice}", row.line
            )


def file_column(rows: Sequence[Row]) -> int:
    """In a table without a header, the first column that holds audio files' names, or else 0."""
    columns = zip_longest(*(row.cells for row in rows[:HEAD_ROWS]), fillvalue="")
    return next((at for at, cells in enumerate(columns) if _holds_files(cells)), 0)


def one_spelling(labels: Sequence[str]) -> list[str]:
    """`Rock`, `rock ` and `Rock.` are one label, in its most frequent spelling."""
    counts = Counter(labels)
    chosen: dict[str, str] = {}
    spelt = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text.strip())):
        tidy = unicodedata.normalize("NFC", " ".join(text.split()))
        key = unicodedata.normalize("NFKC", tidy).casefold()
        spelt[text] = chosen.setdefault(key.removesuffix(".") or key, tidy)
    return [spelt[text] for text in labels]


def split_labels(cells: Iterable[str], *, expect_several: bool = False) -> dict[str, list[str]]:
    """The labels in each different cell: between `;` or `|`, or in a list such as `[21, 10]`.

    A comma or a slash is part of names such as `Hip-Hop/Rap`. It separates only in a column whose
    parts recur in several combinations. With `expect_several`, commas also do if nothing else does.

    >>> split_labels(["blues; slow", "Hip-Hop/Rap"])
    {'blues; slow': ['blues', 'slow'], 'Hip-Hop/Rap': ['Hip-Hop/Rap']}
    """
    split = {}
    for cell in dict.fromkeys(cells):
        if listed := _BRACKETS.fullmatch(cell):
            split[cell] = _filled(part.strip(" '\"") for part in listed[1].split(","))
        else:
            split[cell] = _filled(_SEVERAL.split(cell))
    for mark in ",/":
        labels = {label for labels in split.values() for label in labels}
        parts = {label: _filled(label.split(mark)) for label in labels}
        is_lone_mark = mark == "," and all(len(labels) < 2 for labels in split.values())
        if (expect_several and is_lone_mark) or _recur(list(parts.values())):
            split = {cell: [p for label in split[cell] for p in parts[label]] for cell in split}
    return split


def _recur(labels: Sequence[Sequence[str]]) -> bool:
    """Whether most compound labels, and at least three, share a part with another."""
    compound = [parts for parts in labels if len(parts) > 1]
    counts = Counter(part.casefold() for parts in compound for part in parts)
    recurring = sum(any(counts[part.casefold()] > 1 for part in parts) for parts in compound)
    return recurring > max(2, len(compound) / 2)


def _filled(parts: Iterable[str]) -> list[str]:
    return list(filter(None, map(str.strip, parts)))


def _holds_files(cells: Sequence[str]) -> bool:
    filled = _filled(cells[:HEAD_ROWS])
    return 2 * sum(map(has_audio_suffix, filled)) > len(filled)


def _same_tracks(one: Sequence[str], other: Sequence[str]) -> bool:
    return all(file_name(a) == file_name(b) for a, b in zip(one, other, strict=True))


def _same_classes(one: Sequence[str], other: Sequence[str]) -> bool:
    """As a name and its number are."""
    one, other = one_spelling(one), one_spelling(other)
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))


def _fma_table(rows: Sequence[Row], position: int) -> Table:
    """The Free Music Archive's `tracks.csv` heads a column with two rows, and its ids a third."""
    groups, fields = (map(heading, row.cells) for row in rows[position - 2 : position])
    names = [_FMA_HEADINGS.get(pair, "") for pair in zip(groups, fields, strict=False)]
    return Table(Row(rows[position].line, ["track_id", *names[1:]]), list(rows[position + 1 :]))
