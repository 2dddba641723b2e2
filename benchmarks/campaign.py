"""The memory of a campaign of ten submissions, against that of one.

    python -m benchmarks.campaign [--tracks 7000] [--submissions 10]

Each submission is `cp`, which hands in the same full matrix, so all that is measured is the
campaign's own work: checking, keeping and scoring each matrix, and writing the site.
"""

import argparse
import tempfile
from pathlib import Path

import yaml

from benchmarks.evaluation import write_full, write_labels
from benchmarks.measure import Usage, measure, show


def campaign(folder: Path, submissions: int) -> Usage:
    command = ["cp", "matrix.txt", "{out}"]
    settings = {
        "collections": {"clusters": {"list": "list.txt", "labels": "labels.tsv"}},
        "submissions": {f"copy-{n}": {"command": list(command)} for n in range(submissions)},
    }
    (folder / "campaign.yaml").write_text(yaml.safe_dump(settings))
    return measure("campaign", folder / "campaign.yaml", "--out", folder / f"site-{submissions}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tracks", type=int, default=7000)
    parser.add_argument("--submissions", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_full(folder / "matrix.txt", options.tracks)
        write_labels(folder / "labels.tsv", options.tracks)
        names = (f"/music/{n:06}.wav\n" for n in range(options.tracks))
        (folder / "list.txt").write_text("".join(names))
        one = campaign(folder, 1)
        show(f"campaign of 1, {options.tracks:,} tracks", one)
        many = campaign(folder, options.submissions)
        remark = f"{many.megabytes / one.megabytes:.2f} x the memory of one"
        show(f"campaign of {options.submissions}", many, remark)
        show("  again, with nothing to run", campaign(folder, options.submissions))


if __name__ == "__main__":
    main()
