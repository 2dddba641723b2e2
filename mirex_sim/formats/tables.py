"""Delimited text as spreadsheets and people save it: the common ground of labels and grades."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import StrPath, is_utf8, read_lines
from mirex_sim.formats.lists import MAX_TRACKS
from mirex_sim.formats.names import has_audio_suffix
from mirex_sim.formats.undecoded import refuse_undecoded

MAX_ROWS = MAX_TRACKS
HEAD_ROWS = 30  # how far down a header is looked for
NO_TRACK = "rows that name no track"

# Spaces also occur inside cells, so they must explain far more lines to be taken as the separator.
_SEPARATOR_WEIGHTS = {"\t": 1, ";": 1, ",": 1, "|": 1, " ": 0.3}
_COLONS = " ::: "  # the separator of GTZAN's index
_FORMULA = re.compile(r"[-=+@']")


class Row(NamedTuple):
    """A table's row, and the line on which it starts."""

    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """A cell's text, which is "" past the row's end and for None."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def is_comment(self) -> bool:
        """A file name may start with `#` too."""
        first = self.cells[0]
        spaced = len(self.cells) == 1 or first[1:2] in ("", " ", "#")
        return first.startswith("#") and spaced and not has_audio_suffix(first)


def read_rows(path: StrPath) -> list[Row]:
    """The rows that hold anything, with cells trimmed and empty last cells dropped."""
    lines = [text + "\n" for _, text in islice(read_lines(path), MAX_ROWS + 1)]
    if len(lines) > MAX_ROWS:
        raise FormatError(path, f"has more than {MAX_ROWS:,} lines")
    rows = list(split_rows(path, lines))
    if not all(map(is_utf8, lines)):
        refuse_undecoded(path, ((row.line, cell) for row in rows for cell in row.cells))
    return rows


def split_rows(path: StrPath, lines: Sequence[str]) -> Iterator[Row]:
    """The rows of these lines, at whichever separator they have."""
    if 2 * sum(_COLONS in line for line in _head(lines)) > len(_head(lines)):
        lines = [line.replace(_COLONS.strip(), "\t") for line in lines]
    separator = _separator(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    try:
        for record in reader:
            if reader.line_num > start + 1:
                # A stray quote would swallow the rows below it without a word.
                spanned = lines[start : reader.line_num]
                next(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(start + 1, cells)
            start = reader.line_num
    except csv.Error as error:
        cause = f"a quote is not closed, or this is not a table ({error})"
        raise FormatError(path, cause, start + 1) from error


def guarded(text: str) -> str:
    """A cell that a spreadsheet shows as text, and does not run as a formula.

    >>> guarded("=1+1"), unguarded(guarded("=1+1"))
    ("'=1+1", '=1+1')
    """
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    """The text of a cell that may be `guarded`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def heading(cell: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", cell.casefold())


def find_columns(cells: Sequence[str], names: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Where each wanted column is, under the first of its accepted names that is there."""
    headings = [heading(cell) for cell in cells]
    found = {key: [name for name in options if name in headings] for key, options in names.items()}
    return {key: headings.index(present[0]) for key, present in found.items() if present}


def find_header(
    rows: Sequence[Row], names: Mapping[str, Sequence[str]], required: Iterable[str]
) -> tuple[int, dict[str, int]] | None:
    """The position of the header row and of its columns. Rows above it are titles."""
    needed = set(required)
    for position, row in enumerate(rows[:HEAD_ROWS]):
        columns = find_columns(row.cells, names)
        if needed <= columns.keys():
            return position, columns
    return None


def data_rows(rows: Iterable[Row]) -> list[Row]:
    """The rows without comments, and without the one-cell titles above the first of them."""
    kept = [row for row in rows if not row.is_comment]
    return kept[next((n for n, row in enumerate(kept) if len(row.cells) > 1), len(kept)) :]


def read_number(path: StrPath, row: Row, column: int, *, highest: float) -> float:
    """A cell as a number from 0 to `highest`. None reaches 1,000, so a comma is a decimal one."""
    text = row.cell(column)
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = -1
    if not 0 <= value <= highest:
        raise FormatError(path, f"expected a number from 0 to {highest}, not {text!r}", row.line)
    return value


def _head(lines: Sequence[str]) -> list[str]:
    filled = (line[:10_000] for line in lines if line.strip() and not line.startswith("# "))
    return list(islice(filled, 2 * HEAD_ROWS))


def _separator(lines: Sequence[str]) -> str:
    """The one that splits the most of the first lines into the same number of cells."""
    head = _head(lines)

    def merit(separator: str) -> tuple[float, float]:
        rows = [next(csv.reader([line], delimiter=separator)) for line in head]
        rows = [row for row in rows if len(row) > 1]
        # Rows that leave out their empty last cells still speak for the separator. So do rows in
        # which it frees a file's name, as in `a.wav,blues;slow`.
        agreeing = max(Counter(map(len, rows)).values(), default=0) + len(rows)
        agreeing += 2 * sum(any(has_audio_suffix(cell.strip()) for cell in row) for row in rows)
        first_cell = len(rows[-1][0]) if rows and separator != "\t" else 0
        return agreeing * _SEPARATOR_WEIGHTS[separator], -first_cell

    return max(_SEPARATOR_WEIGHTS, key=merit)
