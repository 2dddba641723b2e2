import json
from collections import Counter

import numpy as np
import pytest
import soundfile

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.grading_folder import write_folder
from mirex_sim.evaluation.pool import draw_pool
from mirex_sim.formats.grades import read_judgments
from tests.evaluation.support import make_distances, make_labels, save_collection
from tests.support import mirex_sim

LABELS = make_labels(24).assign(path=[f'=<!--<script>"é", {n}.wav' for n in range(24)])
SYSTEMS = [make_distances(LABELS, noise) for noise in (0.5, 3)]


@pytest.fixture
def music(tmp_path):
    for number, name in enumerate(LABELS["path"]):
        soundfile.write(tmp_path / name, np.sin(np.arange(8000) * (number + 1) / 20), 8000)
    return tmp_path


def test_the_pool_is_each_systems_filtered_top_5_for_even_queries():
    pool = draw_pool(SYSTEMS, LABELS, queries=6, seed=1)
    paths, artists = list(LABELS["path"]), list(LABELS["artist"])
    queries = {paths.index(query) for query, _ in pool.pairs}
    assert list(Counter(LABELS["genre"][list(queries)]).values()) == [2, 2, 2]
    expected = {
        (paths[query], paths[result])
        for distances in SYSTEMS
        for query in queries
        for result in [r for r in np.argsort(distances[query]) if artists[r] != artists[query]][:5]
    }
    assert sorted(pool.pairs) == sorted(expected)
    assert draw_pool(SYSTEMS[::-1], LABELS, queries=6, seed=1).pairs == pool.pairs
    assert draw_pool(SYSTEMS, LABELS, queries=6, seed=2).pairs != pool.pairs


def test_a_small_genre_leaves_its_queries_to_the_others():
    labels = LABELS.assign(genre=["a"] + ["b"] * 11 + ["c"] * 12)
    queries = {query for query, _ in draw_pool(SYSTEMS, labels, queries=9).pairs}
    assert Counter(labels.set_index("path")["genre"][list(queries)]) == {"a": 1, "b": 4, "c": 4}


def test_a_folder_is_written_whole_and_never_over_another(music):
    pool, out = draw_pool(SYSTEMS, LABELS, queries=3), music / "test"
    with pytest.raises(MirexError, match="no audio found"):
        write_folder(pool, out)
    with pytest.raises(MirexError, match="not an empty folder"):
        write_folder(pool, music, search=music)
    (music / pool.pairs[-1][1]).write_text("not audio")
    with pytest.raises(MirexError, match="not audio"):
        write_folder(pool, out, search=music)
    assert not list(out.iterdir())


def test_grading_by_keyboard_from_the_pool_to_the_scores(music, page):
    labels, matrices = save_collection(music, LABELS)
    mirex_sim("pool", *matrices, "--labels", labels, "--out", music / "test", "--queries", 2)
    index = music / "test" / "index.html"
    assert "noise" not in index.read_text("utf-8")
    page.goto(index.as_uri())
    assert ".wav" not in page.inner_text("body")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("q")
    page.wait_for_function("document.getElementById('query').currentTime > 0")
    press("w")
    page.wait_for_function("document.getElementById('candidate').currentTime > 0")
    assert page.evaluate("document.getElementById('query').paused")
    press("w", "c", "Enter")
    assert "Give both" in page.inner_text("#message")
    press("1", "0", "0", "Enter", "z", "4", "9", "Backspace", "0", "ArrowUp")
    page.reload()
    assert page.inner_text("#position").startswith("Pair 2 of")
    assert page.input_value("#fine") == "45"

    pairs = draw_pool(SYSTEMS, LABELS, queries=2).pairs
    for _ in pairs[2:]:
        press("Enter", "x", "6", "0")
    assert "All pairs are graded" in page.inner_text("#message")
    with page.expect_download() as download:
        press("s")
    download.value.save_as(saved := music / "judgments.csv")

    grades = [(100, 2), (45, 0)] + [(60, 1)] * (len(pairs) - 2)
    expected = [[*pair, *grade] for pair, grade in zip(pairs, grades, strict=True)]
    assert read_judgments(saved).to_numpy().tolist() == expected
    assert '"=' not in saved.read_text("utf-8")
    result = mirex_sim("compare", *matrices, "--labels", labels, "--judgments", saved, "--json")
    tests = json.loads(result.stdout)["listening_tests"]
    assert [test["scale"] for test in tests] == ["fine", "broad"]
    assert [system["graded"] for test in tests for system in test["systems"]] == [1] * 4
