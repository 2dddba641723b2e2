"""Tags, cliques and triplets, from tables and files to figures."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from mirex_sim import metrics
from mirex_sim.errors import MirexError
from mirex_sim.evaluation import compare, evaluate
from mirex_sim.evaluation.reports.contents import contents
from mirex_sim.formats.matrices import FullMatrix, QueryMatrix
from tests.evaluation.support import full_text, make_distances, make_labels, save, sparse_text
from tests.support import mirex_sim

LABELS = make_labels(48)
PATHS = LABELS["path"].to_numpy()
GOOD, POOR = (make_distances(LABELS, noise) for noise in (0.7, 5))
MATRIX = FullMatrix("good", list(PATHS), GOOD)

RNG = np.random.default_rng(0)
HAS_TAG = np.column_stack([pd.get_dummies(LABELS["genre"]), RNG.random((48, 3)) < 0.3])
HAS_TAG[::8] = False
TAGS = pd.DataFrame([(PATHS[n], f"t{t}") for n, t in np.argwhere(HAS_TAG)], columns=["path", "tag"])
WORKS = np.where(np.arange(48) % 4, np.arange(48) // 4, -1)
CLIQUES = pd.DataFrame({"path": PATHS, "work": WORKS})[WORKS >= 0]
PLACES = np.array([(n, n ^ 1, (n + 16) % 48) for n in range(48)])
TRIPLETS = pd.DataFrame(PATHS[PLACES], columns=["anchor", "positive", "negative"])
TRUTHS = {"tags": TAGS, "cliques": CLIQUES, "triplets": TRIPLETS}


def clique_means(result):
    cliques = result.cliques
    return cliques.map, cliques.mrr, cliques.mean_first_rank, cliques.in_top_10


def test_no_truth_needs_genres_and_tracks_without_truth_stay_candidates():
    result, top = evaluate(MATRIX, k=[7, 2, 99], **TRUTHS), metrics.nearest(GOOD, 7)
    assert result.tags.ndcg == approx(
        {k: metrics.tag_ndcg(top, HAS_TAG, k) for k in (2, 7)} | {99: None}
    )
    assert result.tags.precision[2] == approx(metrics.tag_precision(top, HAS_TAG, 2))
    assert clique_means(result) == approx(metrics.clique_scores(GOOD, WORKS))
    assert result.triplets.agreement == approx(metrics.triplet_agreement(GOOD, PLACES))
    assert (result.tags.queries, result.cliques.queries, result.triplets.count) == (42, 36, 48)
    assert result.hubness[7] == metrics.hubness(top)
    assert result.genre_precision[7] is None
    for headline in result.headlines.values():
        assert headline.interval[0] < headline.value < headline.interval[1]
    assert result.per_query["tags.ndcg@7"].mean() == approx(result.tags.ndcg[7])


def test_artists_filter_tags_whether_the_labels_or_the_tags_name_them():
    artists = LABELS["artist"]
    expected = metrics.tag_ndcg(metrics.nearest(GOOD, 5, artists=artists), HAS_TAG, artists=artists)
    with_artists = LABELS[["path", "artist"]].merge(TAGS, how="left")
    for labels, tags in (LABELS, TAGS), (LABELS[["path", "artist"]], TAGS), (None, with_artists):
        result = evaluate(MATRIX, labels, tags=tags, cliques=CLIQUES)
        assert result.tags.ndcg[5] == approx(expected)
        assert clique_means(result) == approx(metrics.clique_scores(GOOD, WORKS))


def test_tracks_without_a_genre_stay_for_the_other_truths():
    some = LABELS[["path", "genre"]][:30]
    both, alone = evaluate(MATRIX, some, **TRUTHS), evaluate(MATRIX, **TRUTHS)
    assert (both.tags, both.cliques, both.triplets) == (alone.tags, alone.cliques, alone.triplets)
    assert both.genre_precision == evaluate(MATRIX, some).genre_precision


def test_rows_for_the_queries_alone_give_the_same_cover_figures():
    queries = np.flatnonzero(WORKS >= 0)[::-1]
    rows = evaluate(QueryMatrix("rows", list(PATHS), queries, GOOD[queries]), cliques=CLIQUES)
    assert rows.cliques == evaluate(MATRIX, cliques=CLIQUES).cliques
    assert rows.hubness[5] is None
    cut = evaluate(QueryMatrix("cut", list(PATHS), queries[2:], GOOD[queries[2:]]), cliques=CLIQUES)
    assert str(cut.left_out[0]).startswith("Left out 2 queries: no row in cut")


def test_a_sparse_file_gives_no_figure_that_it_cannot_know(tmp_path):
    path = save(tmp_path / "m.txt", sparse_text(PATHS, POOR, results=12))
    sparse, full = evaluate(path, **TRUTHS), evaluate(POOR, tracks=PATHS, **TRUTHS)
    assert sparse.tags.ndcg == approx(full.tags.ndcg | {20: None, 50: None})
    assert clique_means(sparse) == (None, None, None, full.cliques.in_top_10)
    assert sparse.triplets.agreement is None
    assert sum("A full matrix gives" in note for note in sparse.notes) == 2


def test_truth_that_matches_no_track_is_counted_or_refused():
    strays = TRIPLETS.replace({"track000.wav": "other.wav"})
    result = evaluate(MATRIX, triplets=strays, tags=TAGS.replace({"track001.wav": "other.wav"}))
    counts = {(entry.unit, entry.count) for entry in result.left_out}
    assert (result.triplets.count, counts) == (45, {("triplet", 3), ("track", 1), ("query", 7)})
    with pytest.raises(MirexError, match="no track of good is in the tags"):
        evaluate(MATRIX, tags=TAGS.assign(path="other.wav"))
    with pytest.raises(MirexError, match="columns path, work"):
        evaluate(MATRIX, cliques=TAGS)
    with pytest.raises(MirexError, match="more than one work"):
        evaluate(MATRIX, cliques=pd.concat([CLIQUES, CLIQUES[:1].assign(work=99)]))


@pytest.mark.parametrize("per_artist", [False, True])
def test_each_truth_ranks_and_tests_the_systems(per_artist):
    result = compare({"poor": POOR, "good": GOOD}, LABELS, per_artist=per_artist, **TRUTHS)
    samples = [ranking.significance.samples for ranking in result.rankings.values()]
    assert samples == ([12, 12, 12, 48] if per_artist else [48, 42, 36, 48])
    for ranking in result.rankings.values():
        assert ranking.places == {"good": 1, "poor": 2}
        assert ranking.significance.leading_group == ["good"]
    assert contents(result).finding.count("the lead is significant") == 4


def test_the_commands_take_each_truth_and_any_k(tmp_path):
    save(tmp_path / "good.txt", full_text(PATHS, GOOD, "good"))
    np.savez(tmp_path / "poor.npz", names=PATHS.astype(str), distances=POOR)
    options = ["-k", "1,3", "--json"]
    for name, table in TRUTHS.items():
        options += [f"--{name}", save(tmp_path / f"{name}.csv", table.to_csv(index=False))]
    alone = json.loads(mirex_sim("evaluate", "good.txt", *options, cwd=tmp_path).stdout)
    expected = evaluate(MATRIX, k=[1, 3], **TRUTHS)
    assert alone["tags"]["ndcg"] == {str(k): value for k, value in expected.tags.ndcg.items()}
    assert alone["cliques"]["map"] == expected.cliques.map
    assert alone["triplets"]["agreement"] == expected.triplets.agreement
    call = ["compare", "poor.npz", "good.txt", *options, "--html", "r.html"]
    both = json.loads(mirex_sim(*call, cwd=tmp_path).stdout)
    assert both["systems"]["good"]["tags"] == alone["tags"]
    assert both["order"] == ["good", "poor"]
    assert "Tag nDCG" in (tmp_path / "r.html").read_text("utf-8")
