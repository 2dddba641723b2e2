"""The campaign files that ship with the package."""

import csv
from statistics import fmean

import pytest

from mirex_sim import load_system
from mirex_sim.evaluation import evaluate
from mirex_sim.formats.labels import read_labels
from mirex_sim.jobs.campaign.settings import read_settings
from tests.support import mirex_sim, write_list


def test_table_1_on_two_collections(tmp_path, music):
    rows = (f"{track.name},{track.name.split('_')[0]}\n" for track in music)
    (labels := tmp_path / "labels.csv").write_text("path,genre\n" + "".join(rows))
    options = []
    for name, tracks in {"even": music[::2], "all": music}.items():
        options += ["--list", write_list(tmp_path / f"{name}.txt", tracks), "--labels", labels]
    shown = mirex_sim("campaign", "mutual-proximity", "--out", "site", *options, cwd=tmp_path)
    assert "From JS to JS + MP" in shown.stdout
    with open(tmp_path / "site/tables.csv") as file:
        cells = {(row["row"], row["column"]): row["value"] for row in csv.DictReader(file)}

    gains = []
    for name in ("even", "all"):
        kept = (tmp_path / "site/collections" / name).glob("*/matrix.txt")
        scored = [evaluate(path, read_labels(labels)) for path in kept]
        before, after = sorted(scored, key=lambda scores: "+MP" in scores.name_line)
        assert "+MP" in after.name_line and "+MP" not in before.name_line
        assert float(cells[f"{name}: JS", "Hubness"]) == before.hubness[5]
        assert float(cells[f"{name}: JS + MP", "k = 5"]) == after.genre_precision[5]
        gains.append(after.goodman_kruskal - before.goodman_kruskal)
    assert float(cells["Mean: difference", "Goodman-Kruskal"]) == pytest.approx(fmean(gains))


def test_the_features_are_those_of_the_ensemble():
    submissions = read_settings("ensemble-features")[0].submissions
    alone = [entry.command[-1] for entry in submissions.values() if "--only" in entry.command]
    assert alone == load_system("ensemble").labels
    assert list(submissions) == [*alone, "ensemble"]
