"""Folders as outputs: a command writes only where it can destroy nothing but its own work."""

import os
from collections.abc import Callable
from pathlib import Path

from mirex_sim.errors import MirexError
from mirex_sim.formats.files import StrPath


def check_output_folder(folder: StrPath, is_ours: Callable[[Path], bool] | None = None) -> None:
    """Refuse, before any work, a folder that cannot be written or that holds something else.

    It may be new, with any new parents, or empty. One that holds files passes only if `is_ours`
    recognises it as an earlier output of the caller's.
    """
    path = Path(folder).absolute()
    nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
    if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)):
        fault = "is read-only" if os.path.isdir(nearest) else "exists and is not a folder"
        raise MirexError(
            f"{folder}: cannot be written: {'it' if nearest == path else nearest} {fault}"
        )
    if nearest != path or (os.access(path, os.R_OK) and not os.listdir(path)):
        return
    if not (is_ours and is_ours(path)):
        kind = "neither empty nor an earlier output of this command" if is_ours else "not empty"
        raise MirexError(f"{folder}: exists and is {kind}; name a new or empty folder")
