"""Fitting a table to the width of a printed page."""

from mirex_sim.evaluation.reports.table import Table

# In characters of base.css's print size, 11 px, in a wide font: A4 between its margins holds 100.
_PAGE_WIDTH = 96
_PADDING = 2
_LONGEST_WORD = 16


def is_long(text: str) -> bool:
    """Whether a cell has a word so long that it may be broken anywhere."""
    return any(len(word) > _LONGEST_WORD for word in text.split())


def paper_parts(table: Table) -> list[list[int]]:
    """The positions of the columns, in groups that each fit a page. All start with the first.

    >>> paper_parts(Table("Wide", ["Name", *["Sixteen_letters_"] * 7], []))
    [[0, 1, 2, 3, 4, 5], [0, 6, 7]]
    """
    rows = table.texts
    widths = [
        _PADDING + max([_heading_width(heading), *(_cell_width(row[column]) for row in rows)])
        for column, heading in enumerate(table.columns)
    ]
    parts = [[0]]
    for column in range(1, len(widths)):
        if sum(widths[taken] for taken in parts[-1]) + widths[column] > _PAGE_WIDTH:
            parts.append([0])
        parts[-1].append(column)
    return parts


def _heading_width(text: str) -> int:
    return min(max(map(len, text.split()), default=0), _LONGEST_WORD)


def _cell_width(text: str) -> int:
    """Cells wrap too, but are given room to stay a few lines high."""
    return min(len(text), 2 * _LONGEST_WORD)
