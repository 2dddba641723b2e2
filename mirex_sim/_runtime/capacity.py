"""Refusing at once a matrix that this machine cannot hold."""

import os
import resource
import shutil
from contextlib import suppress
from pathlib import Path

from mirex_sim.errors import MirexError
from mirex_sim.formats.files import StrPath

_BYTES_PER_NUMBER = 12
_OTHER_BYTES_PER_TRACK = 20_000
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_limit() -> int:
    """The least of the machine's memory, a container's limit and `ulimit -v`."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limit for limit in limits if limit > 0)


def check_memory(what: str, tracks: int, bytes_per_track: int, way_out: str) -> None:
    needed = tracks * (bytes_per_track + _OTHER_BYTES_PER_TRACK)
    _check(f"{what} of {tracks:,} tracks", needed, "memory", memory_limit(), way_out)


def check_output_size(out: StrPath, tracks: int, sparse: int | None) -> None:
    free = shutil.disk_usage(os.path.dirname(os.path.realpath(out))).free
    if sparse is None:
        what, way_out, columns = "the full matrix", "use --sparse 100", tracks
    else:
        what, way_out, columns = "the sparse matrix", "use a smaller --sparse", min(sparse, tracks)
    check_memory(what, tracks, (4 if sparse is None else 32) * columns, way_out)
    size = tracks * columns * _BYTES_PER_NUMBER
    _check(f"{out}: {what} of {tracks:,} tracks", size, "disk", free, f"{way_out} or another disk")


def _check(what: str, needed: int, resource_name: str, available: int, way_out: str) -> None:
    if needed > available:
        raise MirexError(
            f"{what} needs {needed / 1e9:,.3f} GB of {resource_name}, "
            f"and there is {available / 1e9:,.3f} GB; {way_out}"
        )
