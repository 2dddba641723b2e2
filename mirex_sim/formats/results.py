"""Telling apart, by their first lines, the kinds of file that hold systems' results."""

from contextlib import suppress
from itertools import islice
from typing import Literal

from mirex_sim.errors import FormatError
from mirex_sim.formats.archives import is_archive
from mirex_sim.formats.evaluator_report import FIRST_LINE
from mirex_sim.formats.files import StrPath, read_lines
from mirex_sim.formats.grades import RUN_HEADINGS, SCORE_HEADINGS, SUMMARY_HEADINGS
from mirex_sim.formats.matrices.sparse import ends_with_pair
from mirex_sim.formats.tables import HEAD_ROWS, data_rows, find_header, heading, split_rows

Kind = Literal["matrix", "report", "scores", "summary", "runs"]


def kind_of(path: StrPath) -> Kind:
    """What is nothing else counts as a matrix, whose reader then says what is wrong with it."""
    if is_archive(path):
        return "matrix"
    head = [text for _, text in islice(read_lines(path), HEAD_ROWS)]
    if any(map(FIRST_LINE.match, head)):
        return "report"
    with suppress(FormatError):
        rows = list(split_rows(path, head))
        if find_header(rows, SCORE_HEADINGS, required=SCORE_HEADINGS):
            return "scores"
        if any(heading(row.cells[0]) in SUMMARY_HEADINGS for row in rows):
            return "summary"
        if find_header(rows, RUN_HEADINGS, required=RUN_HEADINGS):
            return "runs"
        body = [row.cells for row in data_rows(rows)]
        is_matrix = any(ends_with_pair(text) or "q/r" in text[:5].lower() for text in head)
        # A system proposes several candidates; a matrix starts no two of its first lines alike.
        repeats = len({cells[0] for cells in body}) < len(body)
        if repeats and not is_matrix and all(len(cells) == 3 for cells in body):
            return "runs"
    return "matrix"
