"""Audio files before they are decoded: whether they are there, and fetching them early."""

import os
import stat
from contextlib import suppress

from mirex_sim.errors import AudioError

_READ_AHEAD_BYTES = 8 * 2**20  # all of a clip, and of most compressed songs
# Linux cuts a request down to the device's read-ahead window, which is this by default.
_READ_AHEAD_STEP = 128 * 2**10


def check_file(path: str) -> os.stat_result:
    """Refuse what is not a file with something in it. Opening a pipe would block."""
    if "://" in path:
        raise AudioError("a URL; only local files are read")
    try:
        status = os.stat(path)
    except FileNotFoundError as error:
        raise AudioError("a broken link" if os.path.islink(path) else "no such file") from error
    except OSError as error:
        raise AudioError(f"cannot be read: {error.strerror}") from error
    if stat.S_ISDIR(status.st_mode):
        raise AudioError("a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        raise AudioError("a pipe, socket or device, not a regular file")
    if status.st_size == 0:
        raise AudioError("an empty file")
    return status


def read_ahead(path: str) -> None:
    """Ask the system to start fetching a file, so that the disk works while the processor does."""
    if not hasattr(os, "posix_fadvise"):
        return
    with suppress(OSError):  # `load` will say why
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            end = min(os.fstat(descriptor).st_size, _READ_AHEAD_BYTES)
            for offset in range(0, end, _READ_AHEAD_STEP):
                os.posix_fadvise(descriptor, offset, _READ_AHEAD_STEP, os.POSIX_FADV_WILLNEED)
        finally:
            os.close(descriptor)
