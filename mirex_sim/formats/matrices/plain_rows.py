"""The usual row of a full matrix, parsed fast. This is the one use of simdjson.

Such a row is a JSON array but for its tabs. simdjson reads that into a buffer without making a
Python float of each number; `benchmarks/parsing.py` sets it against the alternatives.
"""

from typing import Any

import numpy as np
import simdjson

from mirex_sim.formats.files import encode

_TAB, _COMMA = b"\t,"


def parse_plain_row(text: str) -> np.ndarray | None:
    """The numbers between single tabs, exactly as `float` reads them. Any other row gives None.

    >>> parse_plain_row("1\\t2.5e-1").tolist(), parse_plain_row("1\\t.25")
    ([1.0, 0.25], None)
    """
    if any(character in text for character in ", [{"):
        return None
    try:
        row: Any = simdjson.Parser().parse(as_json(text))
        return np.frombuffer(row.as_buffer(of_type="d"))
    except (ValueError, TypeError):
        return None


def as_json(text: str) -> bytes:
    """A row in brackets, with commas for its tabs. NumPy outruns `str.replace` here."""
    codes = np.frombuffer(encode(f"[{text}]"), np.uint8)
    return (codes + (codes == _TAB) * np.uint8(_COMMA - _TAB)).tobytes()
