"""Time and memory of `evaluate` and `compare`, against pandas parsing the same file.

    python -m benchmarks.evaluation [--tracks 7000] [--systems 10] [--sparse-tracks 70000]

Tags, cliques and triplets are each timed against genres, and may take 1.5 times as long.
Each measurement is a whole process, start-up included, but pandas is charged for its call alone.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.measure import Usage, measure, medians, show

GENRES = 10
TRACKS_PER_ARTIST = 12
TAGS, TAGS_PER_TRACK = 195, 5
VERSIONS = 11  # of each work
PANDAS = """
import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1], sep="\\t", header=None, skiprows=int(sys.argv[2]), dtype="float64")
print(time.perf_counter() - start)
"""


def write_labels(path: Path, tracks: int) -> None:
    rows = (
        f"{n:06}.wav\tg{n * GENRES // tracks}\ta{n // TRACKS_PER_ARTIST}\tb{n // 4}\n"
        for n in range(tracks)
    )
    path.write_text("path\tgenre\tartist\talbum\n" + "".join(rows))


def write_truths(folder: Path, tracks: int) -> dict[str, Path]:
    """By option. Tags are drawn by Zipf's law, and every track has covers."""
    rng = np.random.default_rng(0)
    popularity = 1 / np.arange(1, TAGS + 1)
    drawn = rng.choice(TAGS, (tracks, TAGS_PER_TRACK), p=popularity / popularity.sum())
    trios = (rng.choice(tracks, 3, replace=False) for _ in range(3 * tracks))
    lines = {
        "tags": [
            "path,artist,tags",
            *(
                f"{n:06}.wav,a{n // TRACKS_PER_ARTIST},{';'.join(f't{tag}' for tag in tags)}"
                for n, tags in enumerate(drawn)
            ),
        ],
        "cliques": ["path,work", *(f"{n:06}.wav,w{n // VERSIONS}" for n in range(tracks))],
        "triplets": [
            "anchor,positive,negative",
            *(",".join(f"{n:06}.wav" for n in trio) for trio in trios),
        ],
    }
    for name, rows in lines.items():
        (folder / f"{name}.csv").write_text("\n".join(rows) + "\n")
    return {f"--{name}": folder / f"{name}.csv" for name in lines}


def write_full(path: Path, tracks: int) -> None:
    rng = np.random.default_rng(0)
    centres = rng.normal(scale=0.6, size=(GENRES, 20))
    points = centres[np.arange(tracks) * GENRES // tracks] + rng.normal(size=(tracks, 20))
    row_format = "%d" + "\t%.9g" * tracks + "\n"
    with path.open("w") as file:
        file.write("clusters\n")
        file.writelines(f"{n + 1}\t/music/{n:06}.wav\n" for n in range(tracks))
        file.write("\t".join(["Q/R", *map(str, range(1, tracks + 1))]) + "\n")
        for n, point in enumerate(points):
            file.write(row_format % (n + 1, *cdist([point], points)[0].tolist()))


def write_sparse(path: Path, tracks: int) -> None:
    rng = np.random.default_rng(0)
    row_format = (
        "%06d.wav" + "".join(f"\t%06d.wav,{d:.9g}" for d in np.sort(rng.random(100))) + "\n"
    )
    with path.open("w") as file:
        file.write("random\n")
        for n in range(tracks):
            results = (n + 1 + rng.choice(tracks - 1, 100, replace=False)) % tracks
            file.write(row_format % (n, *results.tolist()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tracks", type=int, default=7000)
    parser.add_argument("--systems", type=int, default=10, help="0 leaves `compare` out")
    parser.add_argument("--sparse-tracks", type=int, default=70_000, help="0 leaves it out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        matrix, labels = Path(folder, "matrix.txt"), Path(folder, "labels.tsv")
        write_full(matrix, options.tracks)
        write_labels(labels, options.tracks)
        print(f"{options.tracks:,} tracks, {matrix.stat().st_size / 1e6:.0f} MB of text")
        parse = [sys.executable, "-c", PANDAS, str(matrix), str(options.tracks + 2)]
        truths = write_truths(Path(folder), options.tracks)
        (parsing, *_), one, *others = medians(
            lambda: Usage(float(subprocess.check_output(parse))),
            partial(measure, "evaluate", matrix, "--labels", labels, "--json"),
            *(partial(measure, "evaluate", matrix, *truth, "--json") for truth in truths.items()),
        )
        show("pandas.read_csv, numbers only", parsing)
        show("evaluate, all statistics", one, f"{one.seconds / parsing:.2f} x pandas' time")
        for option, usage in zip(truths, others, strict=True):
            show(f"evaluate {option}", usage, f"{usage.seconds / one.seconds:.2f} x genres' time")
        if options.systems:
            many = measure("compare", *[matrix] * options.systems, "--labels", labels, "--json")
            ratios = many.megabytes / one.megabytes, many.seconds / one.seconds
            remark = "{:.2f} x the memory and {:.1f} x the time of one".format(*ratios)
            show(f"compare, {options.systems} systems", many, remark)
        if options.sparse_tracks:
            write_sparse(matrix, options.sparse_tracks)
            write_labels(labels, options.sparse_tracks)
            sparse = measure("evaluate", matrix, "--labels", labels, "--json")
            show(f"evaluate, {options.sparse_tracks:,} sparse", sparse)


if __name__ == "__main__":
    main()
