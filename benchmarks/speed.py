"""The whole MIREX job against Musly's, and the other things that users wait for, in one run.

python -m benchmarks.speed MUSIC WORK [--clips 7000] [--only PART ...]
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
from functools import partial
from pathlib import Path

import loky

from benchmarks.clips import build_clips, write_list
from benchmarks.kernels import plain_seconds, show_kernels
from benchmarks.measure import Usage, best_seconds, measure, medians, show
from benchmarks.musly import Musly
from benchmarks.songs import show_songs
from mirex_sim import Index

CORES = loky.cpu_count()
SMALL_CLIPS = 400
TUNING_CLIPS = 1000


def fresh_run(clips: list[Path], work: Path, *options: object, **settings: object) -> Usage:
    """With an empty scratch folder. Like Musly, it is spared the first read from the disk."""
    shutil.rmtree(work / "scratch", ignore_errors=True)
    for clip in clips:
        clip.read_bytes()
    return stored_run(clips, work, *options, **settings)


def stored_run(clips: list[Path], work: Path, *options: object, **settings: object) -> Usage:
    tracks = write_list(work / "list.txt", clips)
    usage = measure("run", work / "scratch", tracks, work / "out.txt", "--mp", *options, **settings)
    record = json.loads((work / "out.txt.provenance.json").read_text())
    return usage._replace(stages=_listing(record["seconds"]))


def musly_seconds(clips: list[Path]) -> dict[str, float]:
    musly = Musly()
    musly.matrix(musly.analyse(clips))
    return {stage: seconds / CORES for stage, seconds in musly.seconds.items()}


def _listing(stages: dict[str, float]) -> str:
    return ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in stages.items())


def show_job(clips: list[Path], work: Path) -> None:
    def show_run(title: str, usage: Usage, peer: float, whose: str) -> None:
        show(title, usage, f"{peer / usage.seconds:.2f} x {whose}; {usage.stages}")

    musly = musly_seconds(clips)
    whole = sum(musly.values())
    show(f"Musly, {len(clips):,} clips, over {CORES} cores", whole, _listing(musly))
    ours, stored, alone, pinned = medians(
        partial(fresh_run, clips, work),
        partial(stored_run, clips, work),
        partial(fresh_run, clips, work, "--jobs", 1),
        partial(fresh_run, clips, work, "--jobs", 1, pinned=True),
        rounds=5,
    )
    show_run("ensemble --mp", ours, whole, "Musly's speed")
    show_run("  features stored", stored, musly["style"] + musly["matrix"], "its style and matrix")
    # One job still stores and writes on a second core, if it finds one free.
    for title, usage in (("  one job", alone), ("  one job, held to one core", pinned)):
        show(title, usage, f"{CORES} jobs are {usage.seconds / ours.seconds:.2f} x as fast")
    show_queries(clips, work)
    show_run("fusion", fresh_run(clips, work, "--system", "fusion"), whole, "Musly's speed")
    show_queries(clips, work, "fusion")
    plain = plain_seconds(clips) / CORES
    remark = f"{plain / ours.seconds:.0f} x the time of ensemble --mp"
    show(f"the plain way, scaled from a sample, over {CORES} cores", plain, remark)


def show_queries(clips: list[Path], work: Path, system: str = "ensemble") -> None:
    scratch, tracks = work / "scratch", work / "list.txt"
    show("  similar", measure("similar", scratch, tracks, clips[0], "--mp", "--system", system))
    index = Index(scratch, tracks, system=system, mp=True)
    times = [best_seconds(partial(index.similar, clip), 1) for clip in clips[:50]]
    show("  a query in the library, median", statistics.median(times))


def show_small(clips: list[Path], work: Path) -> None:
    clips = clips[:SMALL_CLIPS]
    (musly, *_), ours = medians(
        lambda: Usage(sum(musly_seconds(clips).values())), partial(fresh_run, clips, work), rounds=5
    )
    show(f"Musly, {len(clips):,} clips, over {CORES} cores", musly)
    show("ensemble --mp", ours, f"{musly / ours.seconds:.2f} x Musly's speed")
    with tempfile.TemporaryDirectory() as cache:
        first = fresh_run(clips, work, env={**os.environ, "NUMBA_CACHE_DIR": cache})
    show("  first run after installing", first, f"{first.seconds - ours.seconds:.1f} s more")


def show_tuning(clips: list[Path], work: Path) -> None:
    clips = clips[:TUNING_CLIPS]
    scratch, tracks, labels = work / "scratch", write_list(work / "list.txt", clips), work / "l.csv"
    rows = (f"{clip.name},{n % 10},{n % 200}\n" for n, clip in enumerate(clips))
    labels.write_text("path,genre,artist\n" + "".join(rows))
    for system, mp in (("ensemble", "--no-mp"), ("ensemble", "--mp"), ("fusion", "--mp")):
        shutil.rmtree(scratch, ignore_errors=True)
        analysis = measure("extract", scratch, tracks, "--system", system)
        call = ("tune", scratch, tracks, "--labels", labels, "--out", work / "tuned.yaml", mp)
        measure(*call, "--system", system, "--candidates", 10)  # compiles its kernels
        tuning = measure(*call, "--system", system, "--candidates", 1000)
        remark = f"{tuning.seconds / analysis.seconds:.2f} x analysing them once"
        show(f"tune {system} {mp}, {len(clips):,} clips", tuning, remark)


PARTS = {
    "job": show_job,
    "small": show_small,
    "songs": show_songs,
    "tuning": show_tuning,
    "kernels": lambda clips, _: show_kernels(clips),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("music", type=Path, help="a folder of music to make the clips from")
    parser.add_argument("work", type=Path, help="a folder with 1.4 MB free for each clip")
    parser.add_argument("--clips", type=int, default=7000)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    clips = build_clips(options.music, options.work / "clips", options.clips)
    for system in ("ensemble", "fusion"):  # compiles the kernels
        fresh_run(clips[:20], options.work, "--system", system)
    for part in options.only:
        PARTS[part](clips, options.work)
        print()


if __name__ == "__main__":
    main()
