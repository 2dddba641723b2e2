"""The figures against plain loops over their definitions, and against MIREX's own evaluator."""

import re
import tracemalloc
from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from mirex_sim.errors import MirexError
from mirex_sim.evaluation import compare, evaluate
from mirex_sim.evaluation.reports import to_json
from mirex_sim.formats.evaluator_report import read_report
from mirex_sim.formats.labels import read_labels
from mirex_sim.formats.matrices import FullMatrix
from tests.evaluation.support import EVALUATOR, make_distances, make_labels, save, sparse_text
from tests.support import needs_shared

MIREX_KS = (5, 10, 20, 50)


@pytest.mark.parametrize("k", [1, 5, 50])
def test_list_measures_equal_their_definitions(k):
    labels = make_labels(70)
    labels.loc[::7, "artist"] = ""
    distances = make_distances(labels) + np.random.default_rng(1).random((70, 70))
    genre, artist, tracks = list(labels["genre"]), list(labels["artist"]), range(70)
    ranked = [[r for r in np.argsort(distances[q]) if r != q] for q in tracks]
    top = [results[:k] for results in ranked]
    filtered = [[r for r in ranked[q] if not artist[q] or artist[r] != artist[q]] for q in tracks]
    hits = np.array([sum(genre[r] == genre[q] for r in top[q]) for q in tracks])
    votes = [Counter(genre[r] for r in top[q]).most_common(1)[0][0] for q in tracks]
    occurs = np.array([sum(track in results for results in top) for track in tracks])

    result = evaluate(distances, labels)
    assert result.genre_precision[k] == approx(hits.mean() / k)
    assert result.normalised_genre_precision[k] == approx(
        np.mean([hits[q] / min(k, genre.count(genre[q])) for q in tracks])
    )
    assert result.filtered_genre_precision[k] == approx(
        np.mean([genre[r] == genre[q] for q in tracks for r in filtered[q][:k]])
    )
    assert result.artist_precision[k] == approx(
        np.mean([artist[r] == artist[q] for q in tracks if artist[q] for r in top[q]])
    )
    assert result.confusion[k][2, 0] == approx(
        np.mean([genre[r] == "genre2" for q in range(24) for r in filtered[q][:k]])
    )
    assert result.knn_accuracy[k] == approx(np.mean(np.array(votes) == genre))
    assert result.hubness[k] == approx(np.mean((occurs - k) ** 3) / occurs.std() ** 3)
    assert result.never_similar[k] == approx(np.mean(occurs == 0))
    assert result.always_similar[k] == occurs.max()


@pytest.mark.parametrize("block", [1, 7, 1000])
def test_distance_measures_equal_their_definitions_with_ties_and_asymmetry(monkeypatch, block):
    monkeypatch.setattr("mirex_sim.metrics.geometry._SEARCH_BLOCK", block)
    labels = make_labels(24)
    d = (make_distances(labels) + np.random.default_rng(1).random((24, 24))).round()
    genre, pairs = list(labels["genre"]), list(permutations(range(24), 2))
    same = [d[pair] for pair in pairs if genre[pair[0]] == genre[pair[1]]]
    different = [d[pair] for pair in pairs if genre[pair[0]] != genre[pair[1]]]
    signs = np.sign(np.subtract.outer(different, same))
    result = evaluate(d, labels)
    assert result.goodman_kruskal == approx(signs.sum() / np.abs(signs).sum(), rel=1e-12)
    assert result.average_distance["genre"] == approx(np.mean(same) / np.mean(same + different))

    d = make_distances(labels) ** 2
    sides = np.sort([(d[a, b], d[b, c], d[a, c]) for a, b, c in permutations(range(24), 3)])
    holds = np.mean(sides[:, 2] <= sides[:, 0] + sides[:, 1])
    assert evaluate(d, labels).triangle_inequality == approx(holds, abs=0.01)


@pytest.mark.parametrize("as_mirex", [False, True])
def test_equal_distances_score_at_chance_and_make_no_hubs(as_mirex):
    labels = make_labels(600, genres=2).assign(genre=["few"] * 60 + ["many"] * 540)
    result = evaluate(1 - np.eye(600), labels, as_mirex=as_mirex)
    for k in MIREX_KS:
        assert result.genre_precision[k] == approx(result.random_baseline["genre"], abs=0.02)
    assert result.hubness[5] < 0.7
    assert result.goodman_kruskal is None


def test_figures_owe_nothing_to_the_order_of_the_list():
    labels = make_labels(60)
    distances = make_distances(labels).round()
    order = np.random.default_rng(0).permutation(60)
    shuffled = evaluate(distances[np.ix_(order, order)], labels.iloc[order])
    assert to_json(shuffled) == to_json(evaluate(distances, labels))


def test_the_interval_widens_when_an_artists_tracks_score_alike():
    labels = make_labels(30, per_artist=1)
    copies = np.repeat(np.arange(30), 8)
    distances, cloned = make_distances(labels, 2)[np.ix_(copies, copies)], labels.iloc[copies]
    result = evaluate(distances, cloned[["genre", "artist"]])
    precision, (low, high) = (
        result.filtered_genre_precision[5],
        result.filtered_genre_precision_interval[5],
    )
    error_of_30_artists = np.sqrt(precision * (1 - precision) / 30)
    assert low < precision < high
    assert high - low == approx(2 * 1.96 * error_of_30_artists, rel=0.15)


def test_a_sparse_file_gives_what_it_can_and_no_more(tmp_path):
    labels = make_labels(60)
    distances = make_distances(labels)
    path = save(tmp_path / "m.txt", sparse_text(labels["path"], distances, results=20))
    full, sparse = evaluate(distances, labels), evaluate(path, labels)
    assert sparse.genre_precision == full.genre_precision | {50: None}
    assert sparse.filtered_genre_precision == full.filtered_genre_precision | {20: None, 50: None}
    assert sparse.goodman_kruskal is sparse.triangle_inequality is sparse.hubness[50] is None
    assert "fewer than 20 tracks by other artists" in sparse.notes[-1]


def test_a_sparse_file_needs_no_square_array(tmp_path):
    size = 6000
    rows = (f"track{n:03}.wav\ttrack{(n + 9) % size:03}.wav,1\n" for n in range(size))
    path, labels = save(tmp_path / "m.txt", "ring\n" + "".join(rows)), make_labels(size)
    tracemalloc.start()
    result = evaluate(path, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.genre_precision[1] == approx(1 - 3 * 9 / size)
    assert peak < size * size / 2


def test_as_mirex_searches_300_results():
    labels = make_labels(400, genres=1, per_artist=350)
    distances = 1.0 + np.not_equal.outer(*[labels["artist"].to_numpy()] * 2)
    assert evaluate(distances, labels).filtered_genre_precision[5] == 1
    assert evaluate(distances, labels, as_mirex=True).filtered_genre_precision[5] == 50 / 400


def test_tracks_without_labels_are_as_if_absent():
    labels = make_labels(40)
    distances = make_distances(labels)
    matrix = FullMatrix("system", list(labels["path"]), distances)
    result = evaluate(matrix, labels[5:])
    assert to_json(replace(result, left_out=[])) == to_json(evaluate(distances[5:, 5:], labels[5:]))


@pytest.mark.parametrize("tracks", [1, 2, 3])
def test_tiny_collections(tracks):
    result = evaluate(np.zeros((tracks, tracks)), pd.DataFrame({"genre": ["pop"] * tracks}))
    assert result.genre_precision[1] == (1 if tracks > 1 else None)
    assert result.genre_precision[5] is None


@pytest.mark.parametrize("distances", [np.zeros((3, 4)), np.full((3, 3), np.nan)])
def test_bad_arrays_are_refused(distances):
    with pytest.raises(MirexError):
        compare({"bad": distances}, make_labels(3))


@needs_shared
@pytest.mark.parametrize("name", ["dense", "sparse_self", "sparse_noself"])
def test_the_definitions_on_the_reference_matrices(name):
    result = evaluate(EVALUATOR / f"{name}.txt", read_labels(EVALUATOR / "labels.tsv"))
    filtered = [result.filtered_genre_precision[k] for k in MIREX_KS]
    assert filtered == approx([0.637778, 0.617222, 0.592778, 0.516333], abs=5e-7)
    plain = [result.genre_precision[k] for k in MIREX_KS]
    assert plain == approx([0.642222, 0.622778, 0.600833, 0.526556], abs=5e-7)


@needs_shared
@pytest.mark.parametrize("name", ["dense", "sparse_self", "sparse_noself", "limit/matrix"])
def test_as_mirex_gives_every_figure_of_the_evaluators_report(name):
    matrix = EVALUATOR / f"{name}.txt"
    path = EVALUATOR / f"{name}.report.txt".replace("matrix.", "")
    labels = read_labels(matrix.with_name("labels.tsv"))
    result, report = evaluate(matrix, labels, as_mirex=True), read_report(path)

    def printed(pattern):
        return re.findall(pattern, path.read_text(), re.MULTILINE)

    def ours(*figures):
        return np.ravel([getattr(result, figure)[k] for figure in figures for k in MIREX_KS])

    def same(value):  # its own sums differ from file to file in the last digits
        return approx(value, abs=1e-13)

    assert len(report.figures) == 8
    for figure, by_k in report.figures.items():
        assert ours(figure) == same([by_k[k] for k in MIREX_KS]), figure
    assert result.random_baseline == same(report.random_baseline | {"album": None})
    cells = np.array(printed(r"^\d:" + r"\t([\d.]+)" * len(result.genres)), dtype=float).ravel()
    order = [result.genres.index(genre) for genre in printed(r"^\d:\t([a-zA-Z].*)")]
    order = order[: len(result.genres)]
    tables = ours("confusion", "normalised_confusion").reshape(-1, len(order), len(order))
    assert tables[:, order][:, :, order].ravel() == approx(cells, abs=5.1e-6)
    means = list(map(float, printed(r"At \d+ results: ([\d.]+)")))
    assert ours("mean_genre_accuracy", "normalised_mean_genre_accuracy") == same(means)
    assert list(ours("always_similar_track")) == [f"{n}.wav" for n in printed(r"Track: (\w+)")]
    if result.form == "full":
        assert result.average_distance == same(report.average_distance | {"album": None})
        assert result.artist_genre_ratio == same(float(*printed(r"ratio:\t(.*)")))
