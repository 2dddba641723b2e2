"""What a result does not cover. Every form of report states it."""

import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from mirex_sim.formats.names import folders_differ, some_of

log = logging.getLogger(__name__)

EXAMPLES = 3
_NAMED_IN_LOG = 20


class LeftOut(NamedTuple):
    """So many things of one kind, why they were left out, and the names of the first few."""

    count: int  # type: ignore[assignment]
    unit: str  # in the singular
    cause: str
    examples: tuple[str, ...] = ()

    def __str__(self) -> str:
        more = ", ..." * (self.count > len(self.examples))
        names = f" ({', '.join(self.examples)}{more})" if self.examples else ""
        return f"Left out {counted(self.count, self.unit)}: {self.cause}{names}."


def leave_out(names: Sequence[str], unit: str, cause: str) -> list[LeftOut]:
    """The entry for these names, if there are any. The log gets more of the names."""
    if not names:
        return []
    amount = counted(len(names), unit)
    log.warning("left out %s: %s: %s", amount, cause, some_of(names, _NAMED_IN_LOG))
    return [LeftOut(len(names), unit, cause, tuple(names[:EXAMPLES]))]


def left_out_by_reader(table: pd.DataFrame | None, what: str) -> list[LeftOut]:
    """The rows that the reader of a table of `what` passed over."""
    causes = {} if table is None else table.attrs.get("left_out", {})
    return [LeftOut(count, "row", f"{cause}, in the {what}") for cause, count in causes.items()]


def move_notes(matches: Iterable[tuple[str, str]], what: str) -> list[str]:
    """The note, if it is due, that tracks match names in `what` though their folders differ."""
    return [
        f"The collection is taken to have moved: tracks match the {what} by the ends of their "
        "paths, though the folders above those differ."
    ] * folders_differ(matches)


def counted(count: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "track"), counted(2000, "query")
    ('1 track', '2,000 queries')
    """
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"
