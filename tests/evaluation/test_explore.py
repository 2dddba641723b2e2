"""What `explore` writes, and where. test_explore_page.py uses the page."""

import json
import re

import numpy as np
import pytest
import soundfile
from scipy.spatial.distance import cdist

from mirex_sim.errors import MirexError
from mirex_sim.evaluation import evaluate
from mirex_sim.jobs.explore import explore
from mirex_sim.jobs.explore.layout import lay_out
from mirex_sim.metrics import NOBODY, nearest
from tests.evaluation.support import (
    full_text,
    make_distances,
    make_labels,
    save,
    save_collection,
    sparse_text,
)
from tests.support import mirex_sim


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text())[1])


def save_tones(folder, names):
    for name in names:
        soundfile.write(folder / name, np.sin(np.arange(16_000) / 3) / 2, 8000)


def test_full_sparse_and_npz_matrices_give_the_same_neighbours(tmp_path):
    labels = make_labels(40)
    names, distances = labels["path"].tolist(), make_distances(labels)
    save(tmp_path / "full.txt", full_text([f"/music/{name}" for name in names], distances))
    save(tmp_path / "sparse.txt", sparse_text(names, distances))
    np.savez(tmp_path / "m.npz", names=names[::-1], distances=distances[::-1, ::-1])
    result = mirex_sim("explore", "full.txt", "sparse.txt", "m.npz", "--out", "o", cwd=tmp_path)
    assert "no audio found for 40 of 40 tracks; name its folder with --audio" in result.stderr
    data = data_of(tmp_path / "o/index.html")
    assert [track["name"] for track in data["tracks"]] == names
    for system in data["systems"]:
        assert system["results"] == distances.argsort()[:, 1:11].tolist()
        np.testing.assert_allclose(system["distances"], np.sort(distances)[:, 1:11], rtol=1e-5)


def test_the_ways_in_agree_with_evaluate_and_with_sets(tmp_path):
    labels = make_labels(60)
    systems = {"a": make_distances(labels, seed=1), "b": make_distances(labels, seed=2)}
    data = data_of(explore(systems, labels, out=tmp_path))
    result, found = evaluate(systems["a"], labels), data["systems"][0]
    hubs = [(labels["path"][number], lists) for number, lists in found["hubs"]]
    assert hubs[:7] == [(hub.track, hub.lists) for hub in result.hubs]
    assert len(found["orphans"]) / 60 == result.never_similar[5] > 0
    first, second = (matrix.argsort()[:, 1:11] for matrix in systems.values())
    shared = [len(set(one) & set(other)) for one, other in zip(first, second, strict=True)]
    differing = data["differing"]["unfiltered"]
    assert [count for _, count in differing] == sorted(shared)
    assert all(shared[query] == count for query, count in differing)


def test_unlabelled_tracks_stay_and_missing_ones_are_counted(tmp_path, caplog):
    labels = make_labels(20)
    distances = make_distances(labels)
    whole = save(tmp_path / "a.txt", full_text(labels["path"], distances, "whole"))
    part = save(tmp_path / "b.txt", full_text(labels["path"][2:], distances[2:, 2:], "part"))
    page = explore([whole, part], labels[:-3], out=tmp_path / "out")
    assert len(data_of(page)["tracks"]) == 18
    assert "Left out 2 tracks that part does not have." in page.read_text()
    assert "The labels give no genre for 3 tracks." in page.read_text()
    assert "no genre" not in caplog.text


@pytest.mark.parametrize("tracks", [1, 2, 3, 4])
def test_tiny_collections_make_a_page(tmp_path, tracks):
    labels = make_labels(tracks)
    data = data_of(explore([make_distances(labels)], labels, out=tmp_path))
    assert all(0 <= track["x"] <= 1 and 0 <= track["y"] <= 1 for track in data["tracks"])


@pytest.mark.parametrize("depth", [5, 32])
def test_the_map_keeps_clusters_together_even_with_short_and_empty_lists(depth):
    labels = make_labels(90)
    neighbours = nearest(make_distances(labels, 0.3), depth)
    neighbours[7], neighbours[40, 2:] = NOBODY, NOBODY
    places, genres = lay_out(neighbours), labels["genre"].to_numpy()
    assert (genres[nearest(cdist(places, places), 1)[:, 0]] == genres).mean() > 0.95


def test_too_many_results_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("mirex_sim.jobs.explore.MAX_RESULTS", 100)
    labels = make_labels(20)
    with pytest.raises(MirexError, match="up to 100 results, and there would be 200"):
        explore([make_distances(labels)], labels, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("theirs", ["out", "out/index.html", "out/a.txt", "out/excerpts/a.mp3"])
def test_what_is_not_an_explore_folder_is_left_alone(tmp_path, theirs):
    _, matrices = save_collection(tmp_path, make_labels(6))
    (tmp_path / theirs).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / theirs).write_text("<!doctype html>mine")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(MirexError, match=r"exists and is (not a folder|neither empty)"):
        explore(matrices, out=tmp_path / "out")
    assert sorted(tmp_path.rglob("*")) == before
    assert (tmp_path / theirs).read_text() == "<!doctype html>mine"


def test_a_second_run_replaces_only_its_own_files(tmp_path, caplog):
    table, out = make_labels(6), tmp_path / "out"
    labels, matrices = save_collection(tmp_path, table)
    save_tones(tmp_path, table["path"][:4])
    (tmp_path / "track004.wav").write_text("not audio")
    page = explore(matrices, labels, out=out, excerpts=True)
    addresses = [track["audio"] for track in data_of(page)["tracks"]]
    assert [soundfile.info(out / address).format for address in addresses[:4]] == ["MP3"] * 4
    assert addresses[4:] == [None, None]
    assert re.search("no excerpt of .*track004.wav", caplog.text)
    assert "There is no audio for 2 tracks." in page.read_text()
    assert str(tmp_path) not in page.read_text()

    mine = [save(out / name, "mine") for name in ("saved.m3u8", "excerpts/song.mp3")]
    before = page.read_bytes()
    with pytest.raises(MirexError):
        explore([labels], out=out)
    assert page.read_bytes() == before
    explore(matrices[0], out=out)
    assert len(data_of(page)["systems"]) == 1
    assert {path for path in out.rglob("*") if path.is_file()} == {page, *mine}


def test_audio_is_found_by_name_and_formats_that_browsers_lack_are_named(tmp_path, caplog):
    names, music = ["a.aiff", "b.wav", "c.wav"], tmp_path / "music/deep"
    music.mkdir(parents=True)
    save_tones(music, names)
    matrix = save(tmp_path / "m.txt", sparse_text(names, make_distances(make_labels(3))))
    data = data_of(explore(matrix, out=tmp_path / "out", audio=music.parent))
    assert [track["audio"] for track in data["tracks"]] == [(music / n).as_uri() for n in names]
    assert "browsers may not play 1 of the files" in caplog.text
