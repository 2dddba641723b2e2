"""The MIREX job from a cold disk, against reading its clips and against the job from memory.

python -m benchmarks.disk MUSIC WORK [--clips 7000]

Linux only. The files are evicted from this machine's cache, but not from a host's or a server's.
"""

import argparse
import os
import shutil
import time
from functools import partial
from pathlib import Path

from benchmarks.clips import build_clips, write_list
from benchmarks.measure import Usage, measure, medians, show


def _evict(clips: list[Path]) -> None:
    os.sync()  # pages that are not yet written stay in the cache
    for clip in clips:
        with open(clip, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _read(clips: list[Path]) -> Usage:
    start = time.perf_counter()
    for clip in clips:
        clip.read_bytes()
    return Usage(time.perf_counter() - start)


def _read_cold(clips: list[Path]) -> Usage:
    _evict(clips)
    return _read(clips)


def _job(clips: list[Path], work: Path, cold: bool) -> Usage:
    shutil.rmtree(work / "scratch", ignore_errors=True)
    tracks = write_list(work / "list.txt", clips)
    (work / "out.txt").unlink(missing_ok=True)
    (_evict if cold else _read)(clips)
    return measure("run", work / "scratch", tracks, work / "out.txt", "--mp")


def show_disk(clips: list[Path], work: Path) -> None:
    """Print the three times, and the ratio of the cold job's to the longer of the others."""
    reading, warm, cold = medians(
        partial(_read_cold, clips),
        partial(_job, clips, work, cold=False),
        partial(_job, clips, work, cold=True),
    )
    megabytes = sum(clip.stat().st_size for clip in clips) / 1e6
    ratio = cold.seconds / max(reading.seconds, warm.seconds)
    speed = f"{megabytes / reading.seconds:,.0f} MB/s"
    show(f"Reading {len(clips):,} clips from a cold disk", reading.seconds, speed)
    show("ensemble --mp, from memory", warm)
    show("ensemble --mp, from a cold disk", cold, f"{ratio:.2f} x the longer of those")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("music", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--clips", type=int, default=7000)
    arguments = parser.parse_args()
    show_disk(
        build_clips(arguments.music, arguments.work / "clips", arguments.clips), arguments.work
    )


if __name__ == "__main__":
    main()
