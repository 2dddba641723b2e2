"""The errors that the package raises on purpose. Each message is fit to show to a user."""

from os import PathLike
from typing import Any


class MirexError(Exception):
    """The root of them all.

    A message names an argument in backticks, as `sparse=100`; the command shows it as its option.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickle would call `__init__` with the finished message, which a subclass may not take.
        return Exception.__new__, (type(self), *self.args), vars(self)


class FormatError(MirexError):
    """A file that cannot be read as what it should be. `line` counts from 1."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")
        self.cause = cause
        self.line = line


class AudioError(MirexError):
    """One track that cannot be analysed."""
