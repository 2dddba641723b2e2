"""Whole campaigns, with good and bad submissions, and the sites that they leave."""

import csv
import json
import os
import re
import subprocess
import sys
from urllib.parse import unquote

import numpy as np
import pytest
import soundfile

from mirex_sim.evaluation import evaluate
from mirex_sim.evaluation.reports import to_json
from mirex_sim.formats.labels import read_labels
from mirex_sim.formats.matrices import read_matrix
from mirex_sim.jobs.campaign import run_campaign
from mirex_sim.jobs.campaign.folder import finished_matrices
from tests.campaign.lab import GENRES, Lab, call
from tests.evaluation.browsers import PHONE
from tests.support import mirex_sim

HOSTILE = '=1+1 <script>alert("x")</script> $a_$'
WITH_TRACK_NAMES = ("hubs", "duplicates", "always_similar_track")

one_site = pytest.mark.xdist_group("campaign")


def by_hand(lab, behaviour):
    """The matrix that the program writes when nothing stands between."""
    out, scratch = lab.home / f"{behaviour}.txt", lab.home / f"{behaviour} scratch"
    scratch.mkdir()
    command = [sys.executable, lab.home / "entrant.py", behaviour, scratch]
    subprocess.run([*command, lab.home / "list.txt", out], check=True, capture_output=True)
    return out


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("mixed"))
    lab.enter("good", team=HOSTILE, abstract=HOSTILE)
    lab.enter("poor", "sparse", "lacking", "crash", "flood", "truncated", "silent", "stranger")
    lab.enter("three")
    lab.enter("hang", timeout=0.5)
    lab.enter("greedy", memory="100 MB")
    lab.settings["submissions"] |= {
        "two calls": {"commands": [call("extract"), call("query")]},
        "second call": {"commands": [call("extract"), call("good")]},
        HOSTILE: {"matrices": {"small": by_hand(lab, "good").name}},
    }
    lab.settings |= {"title": HOSTILE, "output": "5 MB", "differences": [["poor", "good"]]}
    shown = mirex_sim("campaign", lab.save(), "--out", lab.site, status=3)
    runs = json.loads((lab.site / "results.json").read_text())["runs"]
    return lab, {run["submission"]: run for run in runs}, shown


@one_site
@pytest.mark.parametrize(
    ("name", "status", "cause"),
    [
        ("crash", "failed", r"exit status 1: FileNotFoundError.*'\./model <b>.bin'"),
        ("three", "failed", "exit status 3"),
        ("second call", "failed", "call 2: exit status 1: AssertionError"),
        ("greedy", "failed", "memory limit of 100.0 MB"),
        ("flood", "failed", "flooded its log"),
        ("hang", "timed out", "time limit of 0.5 s"),
        ("truncated", "invalid", "ends after 21 of its 24 rows"),
        ("silent", "invalid", "no matrix"),
        ("stranger", "invalid", "no single entry of the list: .../other.wav"),
    ],
)
def test_a_failure_costs_its_own_row(mixed, name, status, cause):
    lab, runs, shown = mixed
    assert runs[name]["status"] == status and re.search(cause, runs[name]["cause"])
    assert "scores" not in runs[name] and runs[name]["seconds"] > 0
    assert runs[name]["cause"] in shown.stdout
    assert (lab.site / runs[name]["folder"] / "log.txt").stat().st_size < 600_000


@one_site
def test_scores_are_those_of_evaluate(mixed):
    lab, runs, _ = mixed
    labels = read_labels(lab.home / "labels.tsv")
    expected = json.loads(to_json(evaluate(lab.home / "good.txt", labels)))
    assert expected["filtered_genre_precision"]["5"] == 1
    for name in ("good", "two calls", HOSTILE):
        scores = runs[name]["scores"]
        assert scores.keys() == expected.keys()
        differing = {key for key in scores if scores[key] != expected[key]}
        assert differing == {"name", "name_line", "file", "finding", *WITH_TRACK_NAMES}
    assert runs["sparse"]["scores"]["genre_precision"] == expected["genre_precision"]
    kept = read_matrix(finished_matrices(lab.site)["good"])
    assert np.array_equal(kept.distances, read_matrix(lab.home / "good.txt").distances)
    assert kept.tracks[0] == "jazz/jazz song 0.wav"


@one_site
def test_costs_are_recorded(mixed):
    _, runs, _ = mixed
    good = runs["good"]
    assert good["peak_bytes"] > 1e6 and good["processor_seconds"] > 0
    assert good["scratch_bytes"] == 5000
    assert runs["greedy"]["peak_bytes"] > 100e6 and runs["hang"]["seconds"] >= 0.5
    assert runs[HOSTILE]["seconds"] is None


@one_site
def test_one_that_lacks_tracks_is_marked_and_shrinks_nobody(mixed):
    lab, runs, shown = mixed
    assert (runs["lacking"]["status"], runs["lacking"]["missing_tracks"]) == ("done", 2)
    assert (runs["lacking"]["scores"]["tracks"], runs["good"]["scores"]["tracks"]) == (22, 24)
    assert "lacks 2 tracks" in shown.stdout
    assert "lacks 2 tracks" in (lab.site / "index.html").read_text()
    assert set(finished_matrices(lab.site)) == {"good", "poor", "sparse", "two calls", HOSTILE}


@one_site
def test_the_folder_names_no_path_of_the_machine(mixed):
    lab, runs, _ = mixed
    for path in filter(lambda path: path.is_file(), lab.site.rglob("*")):
        text = path.read_text()
        for secret in (lab.site.parent.name, "secret", "private music", sys.base_prefix, "/tmp/"):
            assert secret not in text, path
    log = (lab.site / runs["good"]["folder"] / "log.txt").read_text()
    assert "working in {scratch} on jazz/jazz song 0.wav with ./entrant.py and .../os.py" in log


@one_site
def test_links_lead_to_files_and_text_stays_text(mixed):
    lab, runs, _ = mixed
    for page in lab.site.rglob("*.html"):
        assert "<script>alert" not in page.read_text()
    index = (lab.site / "index.html").read_text()
    links = re.findall(r'<a href="([^"#]+)"', index)
    assert len(links) > len(runs) and all((lab.site / unquote(link)).is_file() for link in links)
    with open(lab.site / "tables.csv") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert f"'{HOSTILE}" in cells and HOSTILE not in cells


@one_site
def test_per_query_scores_average_to_the_figure(mixed):
    lab, runs, _ = mixed
    with open(lab.site / runs["poor"]["folder"] / "queries.csv") as file:
        rows = list(csv.DictReader(file))
    assert {row["track"] for row in rows} == {f"{t.parent.name}/{t.name}" for t in lab.tracks}
    mean = np.mean([float(row["filtered_genre_precision@5"]) for row in rows])
    assert mean == pytest.approx(runs["poor"]["scores"]["filtered_genre_precision"]["5"])


@one_site
def test_the_table_of_differences(mixed):
    lab, runs, _ = mixed
    with open(lab.site / "tables.csv") as file:
        cells = {(row["row"], row["column"]): row["value"] for row in csv.DictReader(file)}
    good, poor = runs["good"]["scores"], runs["poor"]["scores"]
    for column, figure, k in (("k = 1", "knn_accuracy", "1"), ("Hubness", "hubness", "5")):
        assert float(cells["small: poor", column]) == poor[figure][k]
        difference = float(cells["small: difference", column])
        assert difference == pytest.approx(good[figure][k] - poor[figure][k])


def test_mirex_audio_reveals_nothing_and_maps_back(lab, no_site):
    soundfile.write(
        lab.tracks[-1], np.sin(np.arange(44_100 * 40) / 9).repeat(2).reshape(-1, 2), 44_100
    )
    lab.tracks[0].write_text("no audio")
    spy = 'cp "$0" handed.txt; cp "$(ls -S $(cat "$0") | head -1)" longest.wav; rm $(cat "$0")'
    lab.settings["submissions"]["vandal"] = {"command": ["sh", "-c", spy, "{list}"]}
    lab.enter("good")
    good = lab.run(mirex_audio=True)["good"]
    handed = (lab.home / "handed.txt").read_text()
    assert not re.search("|".join([*GENRES, "song", "small"]), handed)
    audio = soundfile.info(lab.home / "longest.wav")
    assert (audio.duration, audio.samplerate, audio.channels) == (30, 22_050, 1)
    assert audio.subtype == "PCM_16"
    assert (good.status, good.missing_tracks) == ("done", 1)
    kept = read_matrix(lab.site / good.place / "matrix.txt")
    assert kept.tracks != sorted(kept.tracks, key=lambda track: track.split("/")[0])
    assert kept.tracks[kept.distances.sum(1).argmax()] == "soul/soul song 23.wav"
    assert good.scores.knn_accuracy[1] == 1


def test_a_given_matrix_may_have_other_tracks(lab, no_site):
    lab.settings["submissions"] = {
        name: {"matrices": {"small": by_hand(lab, name).name}} for name in ("good", "sparse")
    }
    (lab.home / "list.txt").write_text("".join(f"{track}\n" for track in lab.tracks[4:]))
    for run in lab.run().values():
        assert (run.scores.tracks, run.missing_tracks, run.scores.knn_accuracy[1]) == (20, 0, 1)
        assert "4 tracks" in run.remarks[-1]


def test_other_ground_truth_and_grades(lab):
    names = [track.name for track in lab.tracks]
    files = {
        "tags": ["path,tags", *(f"{name},{name[:4]};music" for name in names)],
        "cliques": ["path,work", *(f"{name},{name[:4]}" for name in names)],
        "triplets": ["anchor,positive,negative", f"{names[0]},{names[1]},{names[20]}"],
        "judgments": ["query,candidate,fine"]
        + [f"{a},{b},{90 if a[:4] == b[:4] else 10}" for a in names[::5] for b in names if a != b],
    }
    collections = lab.settings["collections"]
    for kind, lines in files.items():
        (lab.home / f"{kind}.csv").write_text("\n".join(lines))
        collections[kind] = {"list": "list.txt", kind: f"{kind}.csv"}
    collections["small"] |= {"judgments": "judgments.csv", "published": "homburg"}
    lab.enter("good", "poor")
    results = run_campaign(lab.save(), lab.site)
    assert [next(iter(results.on(name))) for name in ("tags", "cliques")] == ["good", "good"]
    runs = json.loads((lab.site / "results.json").read_text())["runs"]
    scores = {run["collection"]: run["scores"] for run in runs if run["submission"] == "good"}
    assert scores["cliques"]["cliques"]["map"] == scores["triplets"]["triplets"]["agreement"] == 1
    assert scores["tags"]["tags"]["ndcg"]["5"] == pytest.approx(1)
    index = (lab.site / "index.html").read_text()
    assert "Mean FINE" in index and "90.0" in index and "Homburg" in index
    for path in lab.site.rglob("*.*"):
        assert lab.site.parent.name not in path.read_text(), path


@one_site
def test_the_site_in_a_browser(mixed, new_page):
    lab, _, _ = mixed
    page = new_page(**PHONE)
    page.goto((lab.site / "index.html").as_uri())
    assert page.title() == page.inner_text("h1") == HOSTILE
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert page.get_by_role("figure", name="Quality against run time").locator("svg").is_visible()
    assert not page.get_by_role("heading", name="GTZAN").is_visible()
    page.get_by_text("Show the published figures").press("Enter")
    assert page.get_by_role("heading", name="GTZAN").is_visible()
    page.get_by_role("link", name="The whole report").click()
    page.wait_for_url("**/report.html")
    assert page.inner_text("h1") == f"{HOSTILE}: small"


@one_site
def test_a_listening_test_is_drawn_from_it(mixed, tmp_path):
    lab, _, _ = mixed
    labels = lab.home / "labels.tsv"
    drawn = mirex_sim("pool", lab.site, "--labels", labels, "--queries", 3, "--out", tmp_path / "t")
    assert "pairs to grade" in drawn.stdout and "lacking lacks tracks" in drawn.stderr


@pytest.mark.parametrize("form", ["full", "sparse"])
def test_cover_songs_have_rows_for_their_queries_only(lab, no_site, form):
    lines = by_hand(lab, "sparse" if form == "sparse" else "good").read_text().splitlines()
    (lab.home / "rows.txt").write_text("\n".join(lines[:-16]) + "\n")
    works = (f"{track.name},one\n" for track in lab.tracks[:8])
    (lab.home / "works.csv").write_text("path,work\n" + "".join(works))
    lab.settings["collections"]["small"] = {"list": "list.txt", "cliques": "works.csv"}
    lab.settings["submissions"]["rows"] = {"matrices": {"small": "rows.txt"}}
    cliques = lab.run()["rows"].scores.cliques
    assert (cliques.queries, cliques.candidates, cliques.map) == (8, 24, 1)


def test_awkward_names_from_another_working_folder(lab, monkeypatch):
    names = []
    for number, track in enumerate(lab.tracks):
        name = f"{track.parent.name}/{['=é, x', os.fsdecode(b'caf' + bytes([233]))][number % 2]}"
        names.append(f"../private music/{name} {number % 8}.wav")
        track.rename(lab.home / names[-1])
    (lab.home / "list.txt").write_bytes(os.fsencode("\n".join(names)))
    lab.settings["collections"]["small"]["labels"] = "../private music"
    lab.enter("good", "crash")
    monkeypatch.chdir("/")
    monkeypatch.setenv("PYTHONUTF8", "1")
    good = lab.run()["good"]
    assert (good.missing_tracks, good.scores.tracks, good.scores.knn_accuracy[1]) == (0, 24, 1)
    for path in lab.site.rglob("*.*"):
        assert b"private" not in path.read_bytes(), path
