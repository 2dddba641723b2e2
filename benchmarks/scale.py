"""Ten times MIREX's size as a stream, and how near the sampled statistics come to exact ones.

python -m benchmarks.scale MUSIC WORK [--clips 7000] [--tracks 70000] [--system ensemble]
"""

import argparse
import shutil
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.clips import build_clips, write_list
from benchmarks.measure import measure, show
from mirex_sim import Execution, load_system
from mirex_sim._runtime.executors import Executor
from mirex_sim.extraction import survey
from mirex_sim.extraction.collection import Collection, gather, listed
from mirex_sim.extraction.store import FileRecord, Store
from mirex_sim.neighbours import space
from mirex_sim.progress import Progress
from mirex_sim.systems import System

K = 100


def show_agreement(collection: Collection, system: System, executor: Executor) -> None:
    def nearest(scaling: int, proximity: int) -> np.ndarray:
        with patch.multiple(space, SCALING_BLOCKS=scaling, PROXIMITY_BLOCKS=proximity):
            tracks = (collection.identities, collection.features)
            return space.Space(system, *tracks, executor, Progress()).nearest(K)[0]

    blocks = len(space.spans(len(collection.identities), space.BLOCK_TRACKS))
    exact = nearest(blocks, blocks)
    # MP's own sample would hold all these tracks, so a smaller one is tried too.
    for proximity in (space.PROXIMITY_BLOCKS, space.PROXIMITY_BLOCKS // 2):
        pairs = zip(exact, nearest(space.SCALING_BLOCKS, proximity), strict=True)
        shared = np.mean([np.isin(a, b).mean() for a, b in pairs])
        sizes = (space.BLOCK_TRACKS * count for count in (space.SCALING_BLOCKS, proximity))
        print("scaling from {:,} tracks and MP from up to {:,}:".format(*sizes), end=" ")
        print(f"{shared:.2%} of the exact top {K}", flush=True)


def store_copies(collection: Collection, system: System, work: Path, count: int) -> list[Path]:
    """Stand-in files whose stored features are blends of two real tracks' each."""
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    paths = [work.resolve() / f"copy{number:07}.wav" for number in range(count)]
    for path in paths:
        path.write_bytes(b"x")
    random, recipe = np.random.default_rng(0), Execution().recipe(system)

    def blend() -> list[np.ndarray]:
        a, b = random.integers(len(collection.identities), size=2)
        share = random.uniform(0, 0.2)
        return [(1 - share) * rows[a] + share * rows[b] for rows in collection.features]

    with Store(work) as store:
        pending = survey(list(map(str, paths)), recipe, store).pending
        files = (
            (path, FileRecord(signature, int(random.integers(2**63)), False), blend())
            for path, signature in pending.items()
        )
        store.add(recipe.feature_keys(), files)
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("music", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--clips", type=int, default=7000)
    parser.add_argument("--tracks", type=int, default=70_000, help="0 leaves the stream out")
    parser.add_argument("--system", default="ensemble")
    options = parser.parse_args()
    work, system = options.work, load_system(options.system, mp=True)
    entries = listed(build_clips(options.music, work / "clips", options.clips))
    with Executor() as executor:
        collection = gather(work / "kept", entries, system, Execution(), executor, Progress())
        show_agreement(collection, system, executor)
    if not options.tracks:
        return

    paths = store_copies(collection, system, work / "copies", options.tracks)
    for count in (options.tracks // 10, options.tracks // 4, options.tracks):
        call = ["run", work / "copies", write_list(work / "list.txt", paths[:count])]
        usage = measure(*call, work / "out.txt", "--sparse", K, "--mp", "--system", options.system)
        per_pair = usage.seconds / (count * (count - 1) / 2)
        show(f"--sparse {K} --mp, {count:,} tracks", usage, f"{1e9 * per_pair:.0f} ns a pair")


if __name__ == "__main__":
    main()
