"""Refusing at once a matrix that this machine cannot hold."""

import os
import resource
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mirex_sim.errors import MirexError

_BYTES_PER_NUMBER = 12  # nine digits, a point, a leading zero and a tab
_OTHER_BYTES_PER_TRACK = 1500  # its names, and its record in the store
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")


def memory_limit() -> int:
    """In bytes, the least of the machine's memory, `ulimit -v`, and a container's or a job's."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    for path in _cgroup_limit_files():
        with suppress(OSError, ValueError):  # no such file, or "max"
            limits.append(int(path.read_text()))
    return min(limit for limit in limits if limit > 0)


def _cgroup_limit_files() -> Iterator[Path]:
    """Those of our own cgroup and its ancestors: Slurm limits the job, and runs us in a child."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []:
        _, controllers, name = line.split(":", 2)
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:  # version 2
                yield _CGROUP_ROOT / group / "memory.max"
            elif "memory" in controllers.split(","):
                yield _CGROUP_ROOT / controllers / group / "memory.limit_in_bytes"


def check_memory(what: str, tracks: int, bytes_per_track: int, way_out: str) -> None:
    """Refuse `what` if it exceeds the memory, and advise `way_out`."""
    needed = tracks * (bytes_per_track + _OTHER_BYTES_PER_TRACK)
    _check(f"{what} of {tracks:,} tracks", needed, "memory", memory_limit(), way_out)


def check_output_size(out: str | os.PathLike[str], tracks: int, sparse: int | None) -> None:
    """Refuse a matrix, full or of each track's `sparse` nearest, beyond the memory or the disk."""
    free = shutil.disk_usage(os.path.dirname(os.path.realpath(out))).free
    if sparse is None:
        what, way_out, columns = "the full matrix", "use `sparse=100`", tracks
    else:
        what, way_out, columns = "the sparse matrix", "use a smaller `sparse=`", min(sparse, tracks)
    check_memory(what, tracks, (4 if sparse is None else 20) * columns, way_out)
    size = tracks * columns * _BYTES_PER_NUMBER
    _check(f"{out}: {what} of {tracks:,} tracks", size, "disk", free, f"{way_out} or another disk")


def _check(what: str, needed: int, resource_name: str, available: int, way_out: str) -> None:
    if needed > available:
        raise MirexError(
            f"{what} needs {needed / 1e9:,.3f} GB of {resource_name}, "
            f"and there is {available / 1e9:,.3f} GB; {way_out}"
        )
