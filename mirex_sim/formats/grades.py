"""Listening tests: listeners' grades, systems' candidates, and MIREX's tables of scores."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.names import file_name
from mirex_sim.formats.tables import Row, data_rows, find_header, heading, read_number, read_rows

SCALES = {"fine": 100, "broad": 2}  # each runs from 0 to this

RUN_HEADINGS = {"system": ("system", "run"), "query": ("query",), "candidate": ("candidate",)}
SCORE_HEADINGS = {"genre": ("genre",), "query": ("query",)}
SUMMARY_HEADINGS = {"averagefinescore": "fine", "averagecatscore": "broad"}
_GRADE_HEADINGS = {
    "query": ("query",),
    "candidate": ("candidate",),
    "fine": ("fine", "finescore", "grade", "score"),
    "broad": ("broad", "broadscore", "cat", "catscore"),
}
_NOT_GRADED = ("", "nan", "na", "n/a")
_NUMBER = re.compile(r"[0-9]+[.,][0-9]+")
# The grading page puts an apostrophe before what a spreadsheet would run as a formula.
_FORMULA_GUARD = re.compile(r"^'(?=[-=+@'])")


class Scores(NamedTuple):
    """Mean grades on one scale: a row for each query, a column for each system."""

    scale: str
    table: pd.DataFrame


def read_judgments(path: StrPath) -> pd.DataFrame:
    """Grades as columns query, candidate, fine and broad. A grade not given is NaN."""
    columns, rows = _records(path, _GRADE_HEADINGS, required=("query", "candidate"))
    records = []
    for row in rows:
        names = [_FORMULA_GUARD.sub("", row.cell(columns[key])) for key in ("query", "candidate")]
        grades = [_grade(path, row, columns.get(scale), scale) for scale in SCALES]
        records.append((*names, *grades))
    table = pd.DataFrame(records, columns=list(_GRADE_HEADINGS), dtype=object)
    table = table.astype(dict.fromkeys(SCALES, float)).dropna(subset=list(SCALES), how="all")
    if table.empty:
        raise FormatError(path, "holds no grades; expected query, candidate and FINE on each line")
    return table


def read_runs(path: StrPath) -> pd.DataFrame:
    """What systems proposed to a listening test, as columns system, query and candidate."""
    columns, rows = _records(path, RUN_HEADINGS, required=tuple(RUN_HEADINGS))
    records = [[row.cell(columns[key]) for key in RUN_HEADINGS] for row in rows]
    if not records:
        raise FormatError(path, "holds no runs; expected system, query and candidate on each line")
    return pd.DataFrame(records, columns=list(RUN_HEADINGS), dtype=object).drop_duplicates()


def read_scores(path: StrPath) -> Scores:
    """MIREX's `fine_scores.csv` or `cat_scores.csv`. Only the name and values tell which."""
    rows = read_rows(path)
    if not (header := find_header(rows, SCORE_HEADINGS, required=SCORE_HEADINGS)):
        raise FormatError(path, "expected the header `*Genre,Query,` and then the systems")
    start, columns = header
    systems = _systems(path, rows[start], columns.values())
    scores: dict[str, list[float]] = {}
    for row in data_rows(rows[start + 1 :]):
        query = row.cell(columns["query"])
        if not query or query in scores or len(row.cells) > len(rows[start].cells):
            cause = f"expected a new query and at most {len(systems)} scores"
            raise FormatError(path, cause, row.line)
        scores[query] = [_grade(path, row, column, "fine") for column in systems.values()]
    table = pd.DataFrame(list(scores.values()), index=list(scores), columns=list(systems))
    if table.isna().all(axis=None):
        raise FormatError(path, "holds no scores")
    is_broad = "fine" not in file_name(str(path)).lower() and table.max(axis=None) <= 2
    return Scores("broad" if is_broad else "fine", table)


def read_summary(path: StrPath) -> pd.DataFrame:
    """MIREX's `summary_evalutron.csv`, as a row for each system and a column for each scale."""
    rows = data_rows(read_rows(path))
    scales = [SUMMARY_HEADINGS.get(heading(row.cells[0])) for row in rows]
    first = next((position for position, scale in enumerate(scales) if scale), 0)
    headers = [row for row in rows[:first] if not _NUMBER.fullmatch(row.cells[-1])]
    if not headers:
        raise FormatError(path, "expected a row of systems, then `Average Fine Score`")
    systems = _systems(path, headers[-1], [0])
    means = {
        scale: [_grade(path, row, column, scale) for column in systems.values()]
        for scale, row in zip(scales, rows, strict=True)
        if scale
    }
    return pd.DataFrame(means, index=list(systems)).reindex(columns=list(SCALES))


def _records(
    path: StrPath, headings: Mapping[str, Sequence[str]], required: Sequence[str]
) -> tuple[dict[str, int], list[Row]]:
    """Where the columns are, and the rows. Without a header they are in the order of `headings`."""
    rows = read_rows(path)
    start, columns = find_header(rows, headings, required) or (
        -1,
        {key: position for position, key in enumerate(headings)},
    )
    width = len(rows[start].cells) if start >= 0 else len(headings)
    body = data_rows(rows[start + 1 :])
    for row in body:
        if len(row.cells) > width or not all(row.cell(columns[key]) for key in required):
            raise FormatError(path, f"expected the columns {', '.join(columns)}", row.line)
    return columns, body


def _systems(path: StrPath, header: Row, others: Collection[int]) -> dict[str, int]:
    """The column of each system: all that are not among `others`."""
    systems = {name: column for column, name in enumerate(header.cells) if column not in others}
    if not systems or "" in systems or len(systems) + len(others) < len(header.cells):
        raise FormatError(path, "expected a name of its own for each system", header.line)
    return systems


def _grade(path: StrPath, row: Row, column: int | None, scale: str) -> float:
    if column is None or row.cell(column).lower() in _NOT_GRADED:
        return np.nan
    return read_number(path, row, column, highest=SCALES[scale])
