"""The whole MIREX job against Musly's, and the other things that users wait for, in one run.

python -m benchmarks.speed MUSIC WORK [--clips 7000] [--rounds 3] [--sample N] [--only PART ...]
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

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
NEW_CLIPS = 100
SYSTEMS = {"ensemble": ("--mp",), "fusion": (), "neural": ()}


class Bench(NamedTuple):
    clips: list[Path]
    new_clips: list[Path]  # not in the collection: queries, and tracks to add
    work: Path
    rounds: int
    sample: int | None  # how many clips Musly is timed on


def fresh_run(clips: list[Path], work: Path, system: str = "ensemble", **settings: object) -> Usage:
    """With an empty scratch folder. Like Musly, it is spared the first read from the disk."""
    shutil.rmtree(work / system, ignore_errors=True)
    for clip in clips:
        clip.read_bytes()
    return stored_run(clips, work, system, **settings)


def stored_run(
    clips: list[Path], work: Path, system: str = "ensemble", **settings: object
) -> Usage:
    """With what the system's last run stored."""
    tracks, out = write_list(work / "list.txt", clips), work / "out.txt"
    out.unlink(missing_ok=True)
    usage = measure("run", work / system, tracks, out, *_options(system), **settings)
    record = json.loads((work / "out.txt.provenance.json").read_text())
    return usage._replace(stages=_listing(record["seconds"]))


def musly_run(clips: list[Path], sample: int | None = None) -> Usage:
    """Its time over all cores. With `sample`, that many clips and rows stand for the rest."""
    musly, timed = Musly(), clips[:sample]
    musly.matrix(list(islice(cycle(musly.analyse(timed)), len(clips))), rows=len(timed))
    scales = {"analysis": len(clips) / len(timed), "style": 1, "matrix": len(clips) / len(timed)}
    stages = {stage: musly.seconds[stage] * scale / CORES for stage, scale in scales.items()}
    remark = f"; scaled from {len(timed):,} clips and rows" * (len(timed) < len(clips))
    return Usage(sum(stages.values()), stages=_listing(stages) + remark)


def _options(system: str) -> tuple[str, ...]:
    return "--system", system, *SYSTEMS[system]


def _listing(stages: dict[str, float]) -> str:
    return ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in stages.items())


def _show_against(musly: Usage, system: str, ours: Usage) -> None:
    remark = f"{musly.seconds / ours.seconds:.2f} x Musly's speed; {ours.stages}"
    show(" ".join([system, *SYSTEMS[system]]), ours, remark)


def show_job(bench: Bench) -> None:
    """Each system on all the clips, and then what can be done with its stored features."""
    clips, work = bench.clips, bench.work
    runs = [partial(fresh_run, clips, work, system) for system in SYSTEMS]
    musly, *usages = medians(partial(musly_run, clips, bench.sample), *runs, rounds=bench.rounds)
    show(f"Musly, {len(clips):,} clips, over {CORES} cores", musly.seconds, musly.stages)
    for system, usage in zip(SYSTEMS, usages, strict=True):
        _show_against(musly, system, usage)
        _show_queries(bench, system)
        (stored,) = medians(partial(stored_run, clips, work, system), rounds=bench.rounds)
        show("  features stored", stored, stored.stages)
        added = stored_run(clips + bench.new_clips, work, system)
        remark = f"{added.seconds - stored.seconds:.1f} s more; {added.stages}"
        show(f"  and {len(bench.new_clips)} tracks added", added, remark)
    plain = plain_seconds(clips) / CORES
    remark = f"{plain / usages[0].seconds:.0f} x the time of ensemble --mp"
    show(f"the plain way, scaled from a sample, over {CORES} cores", plain, remark)


def _show_queries(bench: Bench, system: str) -> None:
    scratch, queries = bench.work / system, bench.new_clips
    tracks = write_list(bench.work / "list.txt", bench.clips)
    call = partial(measure, "similar", scratch, tracks, *_options(system))
    one, many = medians(partial(call, queries[0]), partial(call, *queries))
    show("  similar", one)
    show("  each further query in that call", (many.seconds - one.seconds) / (len(queries) - 1))
    index = Index(scratch, tracks, system=system, mp=bool(SYSTEMS[system]) or None)
    times = [best_seconds(partial(index.matches, query), 1) for query in queries]
    show("  a query in the library, median", statistics.median(times))


def show_small(bench: Bench) -> None:
    """A small job, whose fixed costs count, and the first ones after installing."""
    clips = bench.clips[:SMALL_CLIPS]
    run = partial(fresh_run, clips, bench.work)
    musly, ours = medians(partial(musly_run, clips), run, rounds=max(bench.rounds, 3))
    show(f"Musly, {len(clips):,} clips, over {CORES} cores", musly.seconds, musly.stages)
    _show_against(musly, "ensemble", ours)
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        show("  mirex-sim compile", measure("compile", env=environment))
        first = run(env=environment)
    show("  the first run after that", first, f"{first.seconds - ours.seconds:.1f} s more")


def show_tuning(bench: Bench) -> None:
    """A search of the weights, against analysing its clips once."""
    clips, work = bench.clips[:TUNING_CLIPS], bench.work
    scratch, tracks, labels = work / "scratch", write_list(work / "list.txt", clips), work / "l.csv"
    rows = (f"{clip.name},{n % 10},{n % 200}\n" for n, clip in enumerate(clips))
    labels.write_text("path,genre,artist\n" + "".join(rows))
    for system, mp in (("ensemble", "--no-mp"), ("ensemble", "--mp"), ("fusion", "--mp")):
        shutil.rmtree(scratch, ignore_errors=True)
        analysis = measure("extract", scratch, tracks, "--system", system)
        call = ("tune", scratch, tracks, "--labels", labels, "--out", work / "tuned.yaml", mp)
        tuning = measure(*call, "--system", system, "--candidates", 1000)
        remark = f"{tuning.seconds / analysis.seconds:.2f} x analysing them once"
        show(f"tune {system} {mp}, {len(clips):,} clips", tuning, remark)


PARTS = {
    "job": show_job,
    "small": show_small,
    "songs": lambda bench: show_songs(bench.clips, bench.work, bench.rounds),
    "tuning": show_tuning,
    "kernels": lambda bench: show_kernels(bench.clips),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("music", type=Path, help="a folder of music to make the clips from")
    parser.add_argument("work", type=Path, help="a folder with 1.4 MB free for each clip")
    parser.add_argument("--clips", type=int, default=7000)
    parser.add_argument("--rounds", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--sample", type=int, help="time Musly on this many clips, and scale")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    clips = build_clips(options.music, options.work / "clips", options.clips + NEW_CLIPS)
    collection, new_clips = clips[:-NEW_CLIPS], clips[-NEW_CLIPS:]
    measure("compile")
    for part in options.only:
        PARTS[part](Bench(collection, new_clips, options.work, options.rounds, options.sample))
        print()


if __name__ == "__main__":
    main()
