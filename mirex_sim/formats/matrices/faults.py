"""How the matrix readers tell of what is wrong, so that reading and validating are one parser."""

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import StrPath


class Faults:
    """Stops at the first fault that hides the file's meaning, and lets the others pass.

    `cause` is the same text for every fault of a kind; `detail` says which case this one is.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = path

    def unreadable(self, line: int | None, cause: str, detail: str = "") -> None:
        """What the file means here cannot be known."""
        raise FormatError(self.path, describe(cause, detail), line)

    def against_contract(self, line: int | None, cause: str, detail: str = "") -> None:
        """Against the contract, but the meaning is clear."""

    def unusual(self, line: int | None, cause: str, detail: str = "") -> None:
        """Worth knowing, though systems have done it."""


def describe(cause: str, detail: str) -> str:
    return f"{cause}: {detail[:200]}" if detail else cause
