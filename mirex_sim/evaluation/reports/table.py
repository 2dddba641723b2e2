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
        """The rows as they read."""
        return [
            [cell.text if isinstance(cell, Number) else printable(cell) for cell in row]
            for row in self.rows
        ]


class Curves(NamedTuple):
    """A measure from 0 to 1 against k, for each system in the report's order."""

    title: str
    ks: list[int]
    values: dict[str, list[float | None]]
    intervals: dict[str, list[tuple[float, float] | None]]
    chance: float | None


class Section(NamedTuple):
    """A table, and what a page draws beside it: a test's ranks, or a measure against k."""

    table: Table
    test: Significance | None = None
    curves: Curves | None = None


def number(value: float | None, spec: str = ".2f") -> Number:
    """A figure in the format `spec`."""
    if value is None or math.isnan(value):
        return Number(None, NOT_AVAILABLE)
    return Number(value, format(value, spec))


def share(value: float | None) -> Number:
    """A share from 0 to 1, which reads as a percentage."""
    return number(value, ".1%")


def count(value: float | None) -> Number:
    """A whole number."""
    return number(value, ",.0f")


def ratio(value: float | None) -> Number:
    """An index or a ratio, such as nDCG."""
    return number(value, ".3f")


def printable(text: str) -> str:
    """Names may hold control characters, or bytes that are not text."""
    return _UNPRINTABLE.sub("\ufffd", text)
