"""The errors that the package raises on purpose. Each message is fit to show to a user."""

from os import PathLike


class MirexError(Exception):
    """The root of them all."""


class FormatError(MirexError):
    """A file that cannot be read as what it should be."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")
        self.cause = cause
        self.line = line


class AudioError(MirexError):
    """One track that cannot be analysed."""
