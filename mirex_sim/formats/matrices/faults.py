"""How the matrix readers tell of what is wrong, so that reading and validating are one parser."""

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.files import StrPath


class Faults:
    """Stops at the first fault that hides the file's meaning, and lets the others pass.

    `cause` is the same text for every fault of a kind; `detail` says which case this one is.
    `path` is None for an array in memory.
    """

    def __init__(self, path: StrPath | None) -> None:
        self.path = path
        self.readable = True  # until a subclass goes on after an unreadable fault

    def error(self, line: int | None, cause: str) -> MirexError:
        """The error for a fault that no reader can go on after."""
        return MirexError(cause) if self.path is None else FormatError(self.path, cause, line)

    def unreadable(self, line: int | None, cause: str, detail: str = "") -> None:
        """What the file means here cannot be known."""
        raise self.error(line, describe(cause, detail))

    def against_contract(self, line: int | None, cause: str, detail: str = "") -> None:
        """Against the contract, but the meaning is clear."""

    def unusual(self, line: int | None, cause: str, detail: str = "") -> None:
        """Worth knowing, though systems have done it."""


def describe(cause: str, detail: str) -> str:
    """One case of a fault, as a message."""
    return f"{cause}: {detail[:200]}" if detail else cause
