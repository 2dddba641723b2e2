"""Listening tests: listeners' grades, systems' candidates, and MIREX's tables of scores."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.names import file_name
from mirex_sim.formats.tables import (
    Row,
    data_rows,
    find_header,
    heading,
    read_number,
    read_rows,
    unguarded,
)

log = logging.getLogger(__name__)

SCALES = {"fine": 100, "broad": 2}  # each runs from 0 to this
FINE_SCALES = (10, 100)  # MIREX's top in 2006, and since

RUN_HEADINGS = {"system": ("system", "run"), "query": ("query",), "candidate": ("candidate",)}
SCORE_HEADINGS = {"genre": ("genre",), "query": ("query",)}
SUMMARY_HEADINGS = {"averagefinescore": "fine", "averagecatscore": "broad"}
_PAIR = ("query", "candidate")
_VAGUE = ("grade", "score")
_JUDGMENT_HEADINGS = {
    "query": ("query",),
    "candidate": ("candidate",),
    "fine": ("fine", "finescore", *_VAGUE),
    "broad": ("broad", "broadscore", "cat", "catscore"),
    "listener": ("listener", "grader"),
    "pool": ("pool",),
    "saved": ("saved",),
}
_TELLING_GRADES = 5  # fewer could all be low by chance
_LOW_FINE = "no grade is above 10; pass `fine_scale=10` if that is the top, as in 2006"
_NOT_GRADED = ("", "nan", "na", "n/a")
_NUMBER = re.compile(r"[0-9]+[.,][0-9]+")


class Scores(NamedTuple):
    """Mean grades on one scale: a row for each query, a column for each system."""

    scale: str
    table: pd.DataFrame


def read_judgments(path: StrPath, *, fine_scale: int | None = None) -> pd.DataFrame:
    """Listeners' grades, a row for each line. Join several files' tables with `pandas.concat`.

    The columns are `query`, `candidate`, `fine` (0 to 100) and `broad` (0 to 2); a grade not given
    is NaN. `listener`, `pool` and `saved` are as the grading page wrote them, or else empty. `file`
    and `line` say where a row stood, so that it counts once however often it is read.

    `fine_scale=10` reads MIREX 2006's FINE, of 0 to 10, and multiplies it by ten. The grading
    page's files are always on the scale of 100.
    """
    columns, header, rows = _records(path, _JUDGMENT_HEADINGS, _PAIR, unheaded=(*_PAIR, *SCALES))
    if not columns.keys() & SCALES.keys():
        raise FormatError(path, "no column is headed `fine` or `broad`; head the grades so")
    records = []
    for row in rows:
        texts = {key: unguarded(row.cell(columns.get(key))) for key in _JUDGMENT_HEADINGS}
        top = None if texts["pool"] else fine_scale
        grades = {scale: _grade(path, row, columns.get(scale), scale, top) for scale in SCALES}
        where = {"file": str(path), "line": row.line}
        records.append(texts | grades | {"saved": _time(path, row, texts["saved"])} | where)
    table = pd.DataFrame(records, columns=[*_JUDGMENT_HEADINGS, "file", "line"], dtype=object)
    table = table.astype(dict.fromkeys(SCALES, float) | {"line": int})
    table["saved"] = pd.to_datetime(table["saved"], utc=True)
    if table[list(SCALES)].isna().all(axis=None):
        raise FormatError(path, "holds no grades; expected query, candidate and FINE on each line")
    if fine_scale is None and not any(table["pool"]):
        named = header is not None and "fine" in heading(header.cell(columns.get("fine")))
        _check_scale(path, table, named=named)
    return table


def read_runs(path: StrPath) -> pd.DataFrame:
    """What systems proposed to a listening test, as columns system, query and candidate."""
    columns, _, rows = _records(path, RUN_HEADINGS, list(RUN_HEADINGS), unheaded=list(RUN_HEADINGS))
    records = [[row.cell(columns[key]) for key in RUN_HEADINGS] for row in rows]
    if not records:
        raise FormatError(path, "holds no runs; expected system, query and candidate on each line")
    return pd.DataFrame(records, columns=list(RUN_HEADINGS), dtype=object).drop_duplicates()


def read_scores(path: StrPath, *, fine_scale: int | None = None) -> Scores:
    """MIREX's `fine_scores.csv` or `cat_scores.csv`. Only the name and values tell which.

    `fine_scale` is as in `read_judgments`.
    """
    rows = read_rows(path)
    if not (header := find_header(rows, SCORE_HEADINGS, required=SCORE_HEADINGS)):
        raise FormatError(path, "expected the header `*Genre,Query,` and then the systems")
    start, columns = header
    systems = _systems(path, rows[start], columns.values())
    body = data_rows(rows[start + 1 :])

    def values(row: Row, scale: str, top: int | None = None) -> list[float]:
        return [_grade(path, row, column, scale, top) for column in systems.values()]

    high = any(value > SCALES["broad"] for row in body for value in values(row, "fine"))
    scale = "fine" if high or "fine" in file_name(str(path)).lower() else "broad"
    scores: dict[str, list[float]] = {}
    for row in body:
        query = row.cell(columns["query"])
        if not query or query in scores or len(row.cells) > len(rows[start].cells):
            cause = f"expected a new query and at most {len(systems)} scores"
            raise FormatError(path, cause, row.line)
        scores[query] = values(row, scale, fine_scale)
    table = pd.DataFrame(list(scores.values()), index=list(scores), columns=list(systems))
    if table.isna().all(axis=None):
        raise FormatError(path, "holds no scores")
    if scale == "fine" and fine_scale is None:
        _warn_if_low(path, table)
    return Scores(scale, table)


def read_summary(path: StrPath, *, fine_scale: int | None = None) -> pd.DataFrame:
    """MIREX's `summary_evalutron.csv`, as a row for each system and a column for each scale.

    `fine_scale` is as in `read_judgments`.
    """
    rows = data_rows(read_rows(path))
    scales = [SUMMARY_HEADINGS.get(heading(row.cells[0])) for row in rows]
    first = next((position for position, scale in enumerate(scales) if scale), 0)
    headers = [row for row in rows[:first] if not _NUMBER.fullmatch(row.cells[-1])]
    if not headers:
        raise FormatError(path, "expected a row of systems, then `Average Fine Score`")
    systems = _systems(path, headers[-1], [0])
    means = {
        scale: [_grade(path, row, column, scale, fine_scale) for column in systems.values()]
        for scale, row in zip(scales, rows, strict=True)
        if scale
    }
    table = pd.DataFrame(means, index=list(systems)).reindex(columns=list(SCALES))
    if fine_scale is None:
        _warn_if_low(path, table["fine"])
    return table


def _records(
    path: StrPath,
    headings: Mapping[str, Sequence[str]],
    required: Sequence[str],
    *,
    unheaded: Sequence[str],
) -> tuple[dict[str, int], Row | None, list[Row]]:
    """Where the columns are, the header, and the rows. Without a header the order is `unheaded`."""
    rows = read_rows(path)
    if found := find_header(rows, headings, required):
        start, columns = found
        header, width = rows[start], len(rows[start].cells)
        _refuse_rivals(path, header, headings)
    else:
        start, columns = -1, {key: position for position, key in enumerate(unheaded)}
        header, width = None, len(unheaded)
    body = data_rows(rows[start + 1 :])
    for row in body:
        empty = [key for key in required if not row.cell(columns[key])]
        if empty or len(row.cells) > width:
            fault = f"`{empty[0]}` is empty" if empty else "too many cells"
            raise FormatError(path, f"{fault}; expected the columns {', '.join(columns)}", row.line)
    return columns, header, body


def _refuse_rivals(path: StrPath, header: Row, headings: Mapping[str, Sequence[str]]) -> None:
    """Two columns may not claim one meaning, unless only one of them does so in plain words."""
    for key, names in headings.items():
        claims = [cell for cell in header.cells if heading(cell) in names]
        rivals = [cell for cell in claims if heading(cell) not in _VAGUE] or claims
        if len(rivals) > 1:
            cause = f"{' and '.join(map(repr, rivals))} could each be `{key}`; head only one so"
            raise FormatError(path, cause, header.line)


def _check_scale(path: StrPath, table: pd.DataFrame, *, named: bool) -> None:
    """Refuse to take low grades for FINE of 0 to 100, unless the header calls them FINE."""
    fine = table["fine"].dropna()
    if fine.empty:
        return
    if not named and fine.isin(range(SCALES["broad"] + 1)).all():
        cause = "its grades are all 0, 1 or 2; head their column `broad` or `fine` to say which"
        raise FormatError(path, cause)
    if len(fine) >= _TELLING_GRADES:
        if not named and fine.max() <= min(FINE_SCALES):
            raise FormatError(path, f"{_LOW_FINE}, or else `fine_scale=100`")
        _warn_if_low(path, fine)


def _warn_if_low(path: StrPath, fine: pd.Series | pd.DataFrame) -> None:
    if fine.max(axis=None) <= min(FINE_SCALES):
        log.warning("%s: FINE is read as 0 to 100, but %s", path, _LOW_FINE)


def _time(path: StrPath, row: Row, text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if text else None
    except ValueError:
        cause = f"expected a time such as 2027-01-31T12:00:00Z under `saved`, not {text!r}"
        raise FormatError(path, cause, row.line) from None


def _systems(path: StrPath, header: Row, others: Collection[int]) -> dict[str, int]:
    """The column of each system: all that are not among `others`."""
    systems = {name: column for column, name in enumerate(header.cells) if column not in others}
    if not systems or "" in systems or len(systems) + len(others) < len(header.cells):
        raise FormatError(path, "expected a name of its own for each system", header.line)
    return systems


def _grade(
    path: StrPath, row: Row, column: int | None, scale: str, fine_scale: int | None
) -> float:
    if fine_scale not in (None, *FINE_SCALES):
        raise MirexError(f"`fine_scale=` is 10 or 100, not {fine_scale}")
    if column is None or row.cell(column).lower() in _NOT_GRADED:
        return np.nan
    top = fine_scale if fine_scale and scale == "fine" else SCALES[scale]
    return read_number(path, row, column, highest=top) * (SCALES[scale] // top)
