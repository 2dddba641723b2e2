"""A lab's folder for the tests: a small collection, a program, and a campaign file."""

import shutil
from pathlib import Path

import numpy as np
import soundfile
import yaml

from mirex_sim.jobs.campaign import run_campaign

GENRES = ("jazz", "rock", "soul")


class Lab:
    def __init__(self, root):
        self.home, self.site = root / "our secret lab", root / "site"
        self.file = self.home / "campaign.yaml"
        self.tracks, rows = [], ["path\tgenre\tartist"]
        for number in range(24):
            genre = GENRES[number // 8]
            track = root / "private music" / genre / f"{genre} song {number}.wav"
            track.parent.mkdir(parents=True, exist_ok=True)
            length = 12_000 + 1000 * (number // 8) + 3 * number**2 % 211
            soundfile.write(track, np.sin(np.arange(length) / 9) / 2, 22_050)
            self.tracks.append(track)
            rows.append(f"{track}\t{genre}\tartist {number // 2}")
        self.home.mkdir()
        (self.home / "list.txt").write_text("".join(f"{track}\n" for track in self.tracks))
        (self.home / "labels.tsv").write_text("\n".join(rows) + "\n")
        shutil.copy(Path(__file__).with_name("entrant.py"), self.home)
        self.settings = {
            "collections": {"small": {"list": "list.txt", "labels": "labels.tsv"}},
            "submissions": {},
        }

    def enter(self, *behaviours, **keys):
        for behaviour in behaviours:
            self.settings["submissions"][behaviour] = {"command": call(behaviour), **keys}

    def save(self):
        self.file.write_text(yaml.safe_dump(self.settings, sort_keys=False))
        return self.file

    def run(self, **options):
        results = run_campaign(self.save(), self.site, **options)
        return {run.submission: run for run in results.runs}

    def started(self, **options):
        """The behaviours that a call of the campaign starts."""
        counter = self.home / "started.txt"
        before = counter.read_text() if counter.exists() else ""
        self.run(**options)
        return counter.read_text().removeprefix(before).split()


def call(behaviour):
    return [
        "{python}",
        "-S",
        "entrant.py",
        behaviour,
        "{scratch}",
        "{list}",
        "{out}",
        "started.txt",
    ]
