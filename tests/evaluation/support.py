"""Small collections, and their files."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from tests.support import SHARED

EVALUATOR = SHARED / "reference" / "evaluator"
JUDGMENTS = SHARED / "reference" / "judgments"
LOG_IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1"}


def imported_modules(result):
    """Of a command that ran with `LOG_IMPORTS`."""
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def make_labels(tracks, genres=3, per_artist=4):
    """Sorted by genre, as real lists are."""
    numbers = np.arange(tracks)
    return pd.DataFrame(
        {
            "path": [f"track{n:03}.wav" for n in numbers],
            "genre": [f"genre{n}" for n in numbers * genres // tracks],
            "artist": [f"artist{n}" for n in numbers // per_artist],
            "album": [f"album{n}" for n in numbers // 2],
        }
    )


def make_distances(labels, noise=1.0, seed=0):
    """Distances between points that scatter around their genre's centre."""
    points = np.eye(8)[pd.factorize(labels["genre"])[0]] * 2
    points += np.random.default_rng(seed).normal(scale=noise, size=points.shape)
    return cdist(points, points)


def full_text(tracks, distances, name="system"):
    numbers = range(1, len(tracks) + 1)
    lines = [name, *(f"{n}\t{track}" for n, track in zip(numbers, tracks, strict=True))]
    lines.append("\t".join(["Q/R", *map(str, numbers)]))
    lines += ["\t".join(map(repr, [n, *distances[n - 1].tolist()])) for n in numbers]
    return "\n".join(lines) + "\n"


def sparse_text(tracks, distances, results=100, name="system"):
    tracks, lines = list(tracks), [name]
    for query, row in enumerate(distances):
        nearest = [n for n in np.argsort(row) if n != query][:results]
        lines.append("\t".join([tracks[query], *(f"{tracks[n]},{row[n]}" for n in nearest)]))
    return "\n".join(lines) + "\n"


def save(path, text):
    path.write_bytes(text.encode("utf-8", "surrogateescape"))
    return path


def save_collection(folder, labels, noises=(0.5, 3)):
    """The labels' file, and a matrix for each level of noise."""
    matrices = [
        save(
            folder / f"noise{noise}.txt",
            full_text(labels["path"], make_distances(labels, noise), f"noise {noise}"),
        )
        for noise in noises
    ]
    return save(folder / "labels.tsv", labels.to_csv(sep="\t", index=False)), matrices
