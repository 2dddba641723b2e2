"""The measures against scikit-learn, SciPy and plain loops."""

import numpy as np
import pytest
from pytest import approx
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from sklearn import metrics as sklearn
from sklearn.neighbors import NearestNeighbors

from mirex_sim import metrics
from mirex_sim.errors import MirexError
from mirex_sim.metrics.ranking import Candidates

SIZE = 80
RNG = np.random.default_rng(0)
GENRES = RNG.integers(4, size=SIZE)
ARTISTS = RNG.integers(20, size=SIZE)
WORKS = np.where(RNG.random(SIZE) < 0.3, -1, RNG.integers(25, size=SIZE))
TAGS = RNG.random((SIZE, 12)) < 0.12
POINTS = RNG.normal(size=(SIZE, 12)) + TAGS
DISTANCES = cdist(POINTS, POINTS)
TOP = metrics.nearest(DISTANCES, SIZE - 1)


@pytest.mark.parametrize("k", [1, 3, 17, SIZE - 1])
def test_lists_and_their_measures_at_any_k(k):
    top = NearestNeighbors(metric="precomputed").fit(DISTANCES).kneighbors(n_neighbors=k)[1]
    assert (metrics.nearest(DISTANCES, k) == top).all()
    queries, results = GENRES.repeat(k), GENRES[top].ravel()
    assert metrics.precision(TOP, GENRES, k) == approx(sklearn.accuracy_score(queries, results))
    table = sklearn.confusion_matrix(queries, results, normalize="true")
    assert metrics.confusion(TOP, GENRES, k) == approx(table.T)
    counts = np.bincount(top.ravel(), minlength=SIZE)
    assert metrics.hubness(TOP, k) == approx(stats.skew(counts) if counts.std() else 0)


def test_a_tied_vote_goes_to_the_tied_label_with_the_nearest_result():
    labels = np.array(["b", "c", "b", "a", "a", "b"])
    top = np.full((6, 5), metrics.NOBODY)
    top[0] = [1, 2, 3, 4, 5]  # c is nearest, a is first to get two votes, and b wins
    assert metrics.knn_accuracy(top, labels) == approx(1 / 6)
    top[0] = [1, 3, 2, 5, 4]
    assert metrics.knn_accuracy(top, labels) == 0


@pytest.mark.parametrize("unknown", ["", None, np.nan])
def test_unknown_labels_are_no_class(unknown):
    labels = ["pop", "pop", unknown, unknown]
    assert metrics.precision([[1], [2], [3], [2]], labels) == 0.5
    assert metrics.precision([[1], [0]], [unknown] * 2) is None


@pytest.mark.parametrize("k", [1, 4, 30])
@pytest.mark.parametrize("artists", [None, ARTISTS])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_tag_measures(k, artists, form):
    groups = np.arange(SIZE) if artists is None else artists
    precisions, ndcgs = [], []
    for query in np.flatnonzero(TAGS.any(1)):
        others = groups != groups[query]
        gains = 1 - sklearn.pairwise_distances(TAGS[[query]], TAGS[others], metric="jaccard")
        if gains.any():
            ndcgs.append(sklearn.ndcg_score(gains, [-DISTANCES[query, others]], k=k))
            returned = stats.rankdata(DISTANCES[query, others]) <= k
            precisions.append(sklearn.precision_score(gains[0] > 0, returned))
    top, tags = metrics.nearest(DISTANCES, 30, artists=artists), form(TAGS)
    assert metrics.tag_ndcg(top, tags, k, artists=artists) == approx(np.mean(ndcgs))
    assert metrics.tag_precision(top, tags, k, artists=artists) == approx(np.mean(precisions))


def test_clique_measures():
    expected = []
    for query in np.flatnonzero(WORKS >= 0):
        covers, scores = (
            np.delete(WORKS[query] == WORKS, query),
            -np.delete(DISTANCES[query], query),
        )
        if covers.any():
            best = scores == scores[covers].max()
            first = sklearn.coverage_error([best], [scores])
            top = stats.rankdata(-scores) <= 10
            in_top = sklearn.confusion_matrix(covers, top)[1, 1]
            average = sklearn.average_precision_score(covers, scores)
            expected.append([average, 1 / first, first, in_top])
    assert metrics.clique_scores(DISTANCES, WORKS) == approx(np.mean(expected, axis=0))


@pytest.mark.parametrize("seed", range(20))
def test_ranks_are_those_of_the_sorted_results_however_many_tie(seed):
    rng = np.random.default_rng(seed)
    candidates = Candidates.of(rng.integers(1 + 3 * seed, size=(30, 30)), seed)
    wanted = rng.random(29) < 0.3
    assert list(candidates.ranks(wanted)) == list(np.flatnonzero(wanted[candidates.first(29)]) + 1)


def test_triplet_agreement_is_the_mean_area_under_the_curve_of_each_pair():
    distances = DISTANCES.round()
    triplets = np.array([RNG.choice(SIZE, 3, replace=False) for _ in range(60)])
    areas = [sklearn.roc_auc_score([1, 0], -distances[a, [p, n]]) for a, p, n in triplets]
    assert 0.5 in areas
    assert metrics.triplet_agreement(distances, triplets) == approx(np.mean(areas))


def test_the_interval_is_scipys_percentile_bootstrap():
    scores = np.random.default_rng(1).random((200, 2))
    for column, interval in zip(scores.T, metrics.bootstrap_intervals(scores), strict=True):
        theirs = stats.bootstrap([column], np.mean, method="percentile", random_state=0)
        assert interval == approx(theirs.confidence_interval, abs=0.004)
    assert metrics.bootstrap_interval([1, 0], ["one", "one"]) is None


@pytest.mark.parametrize("rescaled", [False, True])
def test_copies_are_found_first_and_tracks_of_one_album_hardly_ever(rescaled):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 20)).repeat(5, axis=0) + rng.normal(scale=0.6, size=(300, 20))
    points[[100, 200]] = points[7], points[33] + rng.normal(scale=0.01, size=20)
    distances = cdist(points, points)
    if rescaled:
        near = stats.norm.cdf(stats.zscore(distances, axis=1))
        distances = near + near.T - near * near.T
    top = metrics.nearest(distances, 10)
    found = metrics.likely_duplicates(top, np.take_along_axis(distances, top, 1))
    assert found[:2].tolist() == [[7, 100], [33, 200]]
    assert len(found) <= 2 + rescaled  # of 600 pairs within albums
    assert not len(metrics.likely_duplicates(top, np.zeros(top.shape)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.nearest(DISTANCES[1:], 5), "square"),
        (lambda: metrics.nearest([[0, 1], [1]], 1), "differ in length"),
        (lambda: metrics.nearest(DISTANCES * np.nan, 5), "NaN"),
        (lambda: metrics.nearest(DISTANCES, 0), "k must be"),
        (lambda: metrics.hubness(TOP, 2.5), "k must be"),
        (lambda: metrics.hubness(TOP[:, :3], 5), "only 3 results"),
        (lambda: metrics.hubness(DISTANCES), r"metrics.nearest\(distances, k\) makes one"),
        (lambda: metrics.hubness(TOP + 1), "from 0 to 79"),
        (lambda: metrics.hubness(DISTANCES.argsort()), "its own results"),
        (lambda: metrics.precision(TOP, GENRES[1:]), "each of the 80 tracks"),
        (lambda: metrics.goodman_kruskal(DISTANCES, TAGS), "one label"),
        (lambda: metrics.tag_ndcg(TOP, TAGS.T), "a row for each"),
        (lambda: metrics.tag_ndcg(TOP, TAGS, artists=ARTISTS), "the query's artist"),
        (lambda: metrics.triplet_agreement(DISTANCES, [[0, 1, -1]]), "positions"),
        (lambda: metrics.triplet_agreement(DISTANCES, [0, 1, 2]), "shape"),
        (lambda: metrics.bootstrap_interval([1, np.inf]), "finite"),
        (lambda: metrics.likely_duplicates(TOP, DISTANCES), "shape of neighbours"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(MirexError, match=message):
        call()


@pytest.mark.parametrize("lopsided", [0, 50])
def test_goodman_kruskal_sees_one_asymmetric_pair_among_many(lopsided):
    rng = np.random.default_rng(0)
    distances, labels = rng.integers(20, size=(300, 300)), rng.integers(3, size=300)
    distances += distances.T
    distances[299, 1] += lopsided
    alike, others = labels == labels[:, None], ~np.eye(300, dtype=bool)
    same, different = (np.bincount(distances[m], minlength=99) for m in (alike & others, ~alike))
    couples = np.outer(same, different)
    concordant, discordant = np.triu(couples, 1).sum(), np.tril(couples, -1).sum()
    expected = (concordant - discordant) / (concordant + discordant)
    assert metrics.goodman_kruskal(distances, labels) == pytest.approx(expected, abs=1e-12)
