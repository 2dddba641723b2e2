"""How near the statistics of a sample come to those of the whole collection.

python -m benchmarks.sampling MUSIC WORK [--clips 7000]
"""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.clips import build_clips
from mirex_sim import Execution, Progress, System, load_system
from mirex_sim.extraction.collection import listed
from mirex_sim.jobs.stages import opened
from mirex_sim.neighbours import calibration
from mirex_sim.neighbours.exact import top_lists
from mirex_sim.rescaling.local import Local
from mirex_sim.rescaling.proximity import MutualProximity

K = 100


def show_agreement(clips: list[Path], system: System, scratch: Path) -> None:
    with opened(scratch, listed(clips), system, Execution(), Progress()) as (_, space):

        def nearest(scaling: int, proximity: int) -> np.ndarray:
            with (
                patch.object(calibration, "SCALING_TRACKS", scaling),
                patch.object(Local, "sample", scaling),
                patch.object(MutualProximity, "sample", proximity),
            ):
                return top_lists(space, K)[0].tracks

        exact, scaling = nearest(len(clips), len(clips)), calibration.SCALING_TRACKS
        # MP's own sample would hold all these tracks, so a smaller one is tried too.
        for proximity in (MutualProximity.sample, MutualProximity.sample // 2):
            pairs = zip(exact, nearest(scaling, proximity), strict=True)
            shared = np.mean([np.isin(a, b).mean() for a, b in pairs])
            samples = f"scaling from {scaling:,} tracks and MP from up to {proximity:,}"
            print(f"{system.name}, {samples}: {shared:.2%} of the exact top {K}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("music", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--clips", type=int, default=7000)
    options = parser.parse_args()
    clips = build_clips(options.music, options.work / "clips", options.clips)
    for name in ("ensemble", "fusion"):
        show_agreement(clips, load_system(name, mp=True), options.work / "kept")


if __name__ == "__main__":
    main()
