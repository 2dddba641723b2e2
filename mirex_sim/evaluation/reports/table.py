"""The one shape of table that every renderer draws."""

import math
import re
from typing import NamedTuple

from mirex_sim.evaluation.significance import Significance

NOT_AVAILABLE = "n/a"

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Number(NamedTuple):
    """A figure, and how it reads. None is not available."""

    value: float | None
    text: str


Cell = str | Number


class Table(NamedTuple):
    """The first cell of each row names it."""

    title: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds figures."""
        return [
            any(isinstance(row[column], Number) for row in self.rows)
            for column in range(len(self.columns))
        ]

    @property
    def texts(self) -> list[list[str]]:
        return [
            [cell.text if isinstance(cell, Number) else printable(cell) for cell in row]
            for row in self.rows
        ]


class Section(NamedTuple):
    """A table, and what a page draws beside it: a test's ranks, or precision against k."""

    table: Table
    test: Significance | None = None
    curves: bool = False


def number(value: float | None, spec: str = ".2f") -> Number:
    if value is None or math.isnan(value):
        return Number(None, NOT_AVAILABLE)
    return Number(value, format(value, spec))


def share(value: float | None) -> Number:
    return number(value, ".1%")


def count(value: float | None) -> Number:
    return number(value, ",.0f")


def printable(text: str) -> str:
    """Names may hold control characters, or bytes that are not text."""
    return _UNPRINTABLE.sub("\ufffd", text)
