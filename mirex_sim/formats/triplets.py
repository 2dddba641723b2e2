"""Triplets: listeners' judgments that one track is nearer to an anchor than another is."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from mirex_sim.errors import FormatError
from mirex_sim.formats import columns
from mirex_sim.formats.columns import Table
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.tables import Row, read_rows

_HEADINGS = {
    "anchor": ("anchor anchorpath", "anchorid query reference"),
    "positive": ("positive positivepath", "positiveid pos similar"),
    "negative": ("negative negativepath", "negativeid neg dissimilar"),
}
_CLIPS = {f"clip{n}": (f"clip{n}mp3path", f"clip{n}id") for n in (1, 2, 3)}
_VOTES = {f"votes{n}": (f"clip{n}numvotes",) for n in (1, 2, 3)}
_ADVICE = "head the columns anchor, positive and negative"


def read_triplets(path: StrPath) -> pd.DataFrame:
    """Read triplets as columns anchor, positive and negative, their order without a header.

    MagnaTagATune's `comparisons_final.csv` has votes for the odd one out of three clips. A row with
    a winner gives two triplets, as each of the other clips is the anchor in turn.
    `attrs["left_out"]` counts, by cause, the rows that give none.
    """
    table = columns.split_header(read_rows(path), _HEADINGS | _CLIPS | _VOTES)
    places = {name: at for at, name in enumerate(_HEADINGS)}
    if table.header:
        places = columns.locate_columns(path, table, _HEADINGS | _CLIPS | _VOTES, _ADVICE)
    columns.check_width(path, table.rows, len(table.header.cells) if table.header else 3)

    left_out: Counter[str] = Counter()
    if places.keys() >= _HEADINGS.keys():
        triplets = list(_stated(path, table, places))
    elif places.keys() >= (_CLIPS | _VOTES).keys():
        triplets = list(_voted(path, table, places, left_out))
    else:
        raise FormatError(path, f"the header lacks a column; {_ADVICE}")
    kept = [triplet for triplet in triplets if len(set(triplet)) == 3]
    left_out["triplets that name a track twice"] = len(triplets) - len(kept)
    if not kept:
        raise FormatError(path, "holds no triplets of three different tracks")
    result = pd.DataFrame(kept, columns=list(_HEADINGS), dtype=object)
    result.attrs["left_out"] = dict(+left_out)
    return result


def _stated(path: StrPath, table: Table, places: dict[str, int]) -> Iterator[tuple[str, ...]]:
    cells = [table.column(places[name]) for name in _HEADINGS]
    for row, triplet in zip(table.rows, zip(*cells, strict=True), strict=True):
        if not all(triplet):
            raise FormatError(path, "expected an anchor, a positive and a negative", row.line)
        yield triplet


def _voted(
    path: StrPath, table: Table, places: dict[str, int], left_out: Counter[str]
) -> Iterator[tuple[str, ...]]:
    for row in table.rows:
        clips = [row.cell(places[name]) for name in _CLIPS]
        votes = [_count(path, row, places[name]) for name in _VOTES]
        if votes.count(max(votes)) > 1:
            left_out["rows whose votes have no winner"] += 1
        elif not all(clips):
            left_out["rows with a clip that has no file"] += 1
        else:
            odd = clips.pop(votes.index(max(votes)))
            yield (*clips, odd)
            yield (*reversed(clips), odd)


def _count(path: StrPath, row: Row, column: int) -> int:
    text = row.cell(column).removesuffix(".0")
    if not text.isdecimal():
        raise FormatError(path, f"expected a number of votes, not {text!r}", row.line)
    return int(text)
