"""Large collections with stored features: the approximate search against the exact one.

python -m benchmarks.scale MUSIC WORK --system neural --tracks 1000000 --exact-tracks 100000
"""

import argparse
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.clips import build_clips, write_list
from benchmarks.measure import Usage, measure, show
from mirex_sim import Execution, System, export, load_system
from mirex_sim.extraction.store import FileRecord, Store
from mirex_sim.extraction.updating import survey
from mirex_sim.formats.audio import SAMPLE_RATE

K = 100


def blends(tables: list[np.ndarray], random: np.random.Generator) -> Iterator[list[np.ndarray]]:
    """Made-up tracks: the features of three real ones, in random shares. Unlike noisy copies,
    they fill the space between the real tracks, and form no tight groups for an index to find."""
    while True:
        tracks, shares = random.integers(len(tables[0]), size=3), random.dirichlet([1, 1, 1])
        yield [(shares @ rows[tracks]).astype(rows.dtype) for rows in tables]


def store_blends(clips: list[Path], system: System, work: Path, count: int) -> list[Path]:
    """Stand-in files in `work/blends`, whose features are in the store there."""
    tables = list(export(work / "kept", clips, system=system).features.values())
    shutil.rmtree(folder := work.resolve() / "blends", ignore_errors=True)
    folder.mkdir()
    paths = [folder / f"blend{number:07}.wav" for number in range(count)]
    for path in paths:
        path.symlink_to(clips[0])
    random, recipe = np.random.default_rng(0), Execution().recipe(system)
    with Store(folder) as store:
        pending = survey(list(map(str, paths)), recipe, store).pending
        files = (
            (path, FileRecord(signature, int(random.integers(2**63)), False, SAMPLE_RATE), rows)
            for (path, signature), rows in zip(
                pending.items(), blends(tables, random), strict=False
            )
        )
        store.add(recipe.feature_keys(), files)
    return paths


def sparse_run(paths: list[Path], work: Path, *options: str) -> tuple[Usage, dict]:
    """Its cost, and its provenance."""
    tracks = write_list(work / "list.txt", paths)
    usage = measure("run", work / "blends", tracks, work / "out.txt", "--sparse", K, *options)
    record = json.loads((work / "out.txt.provenance.json").read_text())
    stages = ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in record["seconds"].items())
    return usage._replace(stages=stages), record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("music", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--system", default="ensemble")
    parser.add_argument("--mp", action="store_true")
    parser.add_argument("--clips", type=int, default=7000, help="the real tracks to blend")
    parser.add_argument("--tracks", type=int, default=70_000)
    parser.add_argument("--exact-tracks", type=int, help="scale the exact time from so many")
    options = parser.parse_args()
    work, choice = options.work, ["--system", options.system, *["--mp"] * options.mp]
    clips = build_clips(options.music, work / "clips", options.clips)
    paths = store_blends(clips, load_system(options.system), work, options.tracks)

    sample = paths[: options.exact_tracks]
    usage, record = sparse_run(sample, work, *choice)
    show(f"exact, {len(sample):,} tracks", usage, usage.stages)
    # Only the stage that compares all pairs grows with the square of their number.
    growth, pairs = len(paths) / len(sample), record["seconds"]["distances"]
    exact = pairs * growth**2 + (usage.seconds - pairs) * growth
    if growth > 1:
        show(f"  scaled to {len(paths):,}", exact)

    usage, record = sparse_run(paths, work, *choice, "--approximate")
    found = f"{record['recall']['share']:.1%} of the top {K}"
    remark = f"{usage.seconds / exact:.2f} of the exact time; {found}; {usage.stages}"
    show(f"approximate, {len(paths):,} tracks", usage, remark)
    query = ["similar", work / "blends", work / "list.txt", clips[1], *choice]
    show("  similar", measure(*query))
    show("  similar --approximate", measure(*query, "--approximate"))


if __name__ == "__main__":
    main()
