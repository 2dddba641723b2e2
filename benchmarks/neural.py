"""Whether MIREX's evaluator, which rounds distances, ranks `neural`'s neighbours as they are.

python -m benchmarks.neural MUSIC WORK [--clips 7000]
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.clips import build_clips
from mirex_sim import distance_matrix, metrics

_K = 5


def lists_at_risk(distances: np.ndarray) -> tuple[float, float]:
    """The shares of top-5 lists whose order, and whose members, the evaluator may change.

    It ranks by the float32 `1 - d / max`. Distances that this makes equal are counted as a change,
    whichever way it would break the tie.
    """
    top = metrics.nearest(distances, _K + 1)
    nearest = np.take_along_axis(distances, top, axis=1)
    ties = np.diff(1 - nearest / distances.max()) == 0
    return ties.any(axis=1).mean(), ties[:, -1].mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("music", type=Path, help="a folder of music to make the clips from")
    parser.add_argument("work", type=Path, help="a folder with 1.4 MB free for each clip")
    parser.add_argument("--clips", type=int, default=7000)
    options = parser.parse_args()
    clips = build_clips(options.music, options.work / "clips", options.clips)
    for name, mp in (("neural", False), ("neural --mp", True)):
        table = distance_matrix(options.work / "scratch", clips, system="neural", mp=mp)
        order, members = lists_at_risk(table.to_numpy())
        print(
            f"{name}: rounding may reorder {order:.3%} of the top-5 lists, and change {members:.3%}"
        )


if __name__ == "__main__":
    main()
