"""Cliques: the tracks that are versions of one work, as in MIREX's cover-song task."""

from collections import Counter

import pandas as pd

from mirex_sim.errors import FormatError
from mirex_sim.formats import columns
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.tables import NO_TRACK, read_rows

_HEADINGS = {
    "path": (*columns.TRACK, "performance performanceid recording version"),
    "work": (
        "work clique",
        "workid cliqueid",
        "composition coverset coverid cover group set label class",
        "song songid original",
    ),
}
_ADVICE = "head the tracks' column `path` and the works' column `work`"


def read_cliques(path: StrPath) -> pd.DataFrame:
    """Read which work each track is a version of, as columns path and work.

    Without a header, the file has those two columns. `attrs["left_out"]` counts, by cause, the
    rows that lack either.
    """
    table = columns.split_header(read_rows(path), _HEADINGS)
    tracks_at = columns.file_column(table.rows)
    width = max(
        (len(row.cells) for row in ([table.header] if table.header else table.rows)), default=0
    )
    places = columns.locate_columns(path, table, _HEADINGS, _ADVICE) if table.header else {}
    if width == 2 and len(places) < 2:
        places = {"path": tracks_at, "work": 1 - tracks_at}
    if len(places) < 2:
        raise FormatError(path, f"cannot tell which columns are the track and its work; {_ADVICE}")
    columns.check_width(path, table.rows, width)

    works: dict[str, tuple[int, str]] = {}
    left_out: Counter[str] = Counter()
    cells = table.column(places["path"]), columns.one_spelling(table.column(places["work"]))
    for row, track, work in zip(table.rows, *cells, strict=True):
        if not (track and work):
            left_out["tracks without a work" if track else NO_TRACK] += 1
        elif works.setdefault(track, (row.line, work))[1] != work:
            raise FormatError(path, f"{track} has another work on line {works[track][0]}", row.line)
    if not works:
        raise FormatError(path, "gives no track a work")
    records = [(track, work) for track, (_, work) in works.items()]
    result = pd.DataFrame(records, columns=list(_HEADINGS), dtype=object)
    result.attrs["left_out"] = dict(left_out)
    return result
