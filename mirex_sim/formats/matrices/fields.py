"""The fields of a line, in either form: names and distances."""

from collections.abc import Sequence

import numpy as np

from mirex_sim.formats.matrices.faults import Faults

NEEDS_TABS = "fields are not separated by single tabs, which MIREX's evaluator needs"
TRAILING_TAB = "a tab or space at the end of the line"


def unquoted(field: str) -> str:
    """A name without the quotes that a spreadsheet put around it."""
    is_quoted = len(field) > 2 and field[0] == field[-1] == '"'
    return field[1:-1].replace('""', '"') if is_quoted else field


def parse_distances(fields: Sequence[str], line: int, faults: Faults) -> np.ndarray:
    """The numbers in these fields. Zeros stand in, if `faults` goes on after an unreadable one."""
    try:
        return np.array(fields, dtype=np.float64)
    except ValueError as error:
        commas = any("," in field for field in fields)
        advice = "; write decimals with a point" if commas else ""
        faults.unreadable(
            line, f"a distance is not a number{advice}", str(error).split(": ", 1)[-1]
        )
        return np.zeros(len(fields))


def check_distances(values: np.ndarray, line: int, faults: Faults) -> None:
    finite = np.isfinite(values)
    if not finite.all():
        cause = "a distance is not finite (MIREX's evaluator reads nan as 0, the nearest of all)"
        faults.unreadable(line, cause, f"number {finite.argmin() + 1} is {values[finite.argmin()]}")
    elif values.min(initial=0) < 0:
        faults.against_contract(
            line, "a negative distance", f"number {values.argmin() + 1} is {values.min()}"
        )
