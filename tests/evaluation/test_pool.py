import json
import re
from collections import Counter

import numpy as np
import pytest
import soundfile

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.grading_folder import write_folder
from mirex_sim.evaluation.pool import draw_pool
from tests.campaign.lab import Lab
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
    with pytest.raises(MirexError, match="is not empty"):
        write_folder(pool, music, search=music)
    (music / pool.pairs[-1][1]).write_text("not audio")
    with pytest.raises(MirexError, match="not audio"):
        write_folder(pool, out, search=music)
    assert not out.exists()


def test_nothing_in_the_folder_names_a_track_or_a_system(music):
    labels, matrices = save_collection(music, LABELS)
    mirex_sim("pool", *matrices, "--labels", labels, "--out", music / "test", "--queries", 2)
    files = [path for path in (music / "test").rglob("*") if path.is_file()]
    assert len(files) > 6
    for path in files:
        assert re.fullmatch(r"index\.html|\d{4}\.wav", path.name)
        assert not re.search(rb"noise|genre\d|artist\d|, \d+\.wav", path.read_bytes())


def test_a_pool_is_drawn_from_a_campaign_and_its_grades_go_back(tmp_path):
    lab, out = Lab(tmp_path), tmp_path / "test"
    lab.enter("good", "sparse", "lacking", "crash")
    lab.run()
    mirex_sim("pool", lab.site, "--labels", lab.home / "labels.tsv", "--out", out, "--queries", 3)
    test = json.loads(re.search(r'json">(.*?)</', (out / "index.html").read_text("utf-8"))[1])
    rows = [",".join(test["clips"][clip]["id"] for clip in pair) for pair in test["pairs"]]
    (lab.home / "grades.csv").write_text("".join(f"{row},62\n" for row in rows))

    lab.settings["collections"]["small"]["judgments"] = "grades.csv"
    lab.run()
    pages = "".join(page.read_text("utf-8") for page in lab.site.rglob("*.html"))
    assert re.search(r"good.{0,40} sparse .*are equal on mean FINE, with 62.000", pages)
    assert "not among those scored" not in pages
