"""Fitting a table to the width of a printed page."""

from rich.cells import cell_len

from mirex_sim.evaluation.reports.table import Table

# In characters of base.css's print size, 11 px, in a wide font: A4 between its margins holds 100.
_PAGE_WIDTH = 96
_PADDING = 2
_LONGEST_UNBROKEN = 16


def is_long(text: str) -> bool:
    """Whether a cell is so long that it may be broken anywhere, into lines of about that length."""
    return cell_len(text) > _LONGEST_UNBROKEN


def paper_parts(table: Table) -> list[list[int]]:
    """The positions of the columns, in groups that each fit a page. All start with the first.

    >>> paper_parts(Table("Wide", ["Name", *["Sixteen_letters_"] * 7], []))
    [[0, 1, 2, 3, 4, 5], [0, 6, 7]]
    >>> paper_parts(Table("As wide", ["Name", *["音楽" * 4] * 7], []))
    [[0, 1, 2, 3, 4, 5], [0, 6, 7]]
    """
    columns = zip(table.columns, *table.texts, strict=True)
    widths = [_PADDING + min(max(map(cell_len, cells)), _LONGEST_UNBROKEN) for cells in columns]
    parts = [[0]]
    for column in range(1, len(widths)):
        if sum(widths[taken] for taken in parts[-1]) + widths[column] > _PAGE_WIDTH:
            parts.append([0])
        parts[-1].append(column)
    return parts
