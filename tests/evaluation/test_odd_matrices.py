"""Matrices that are not a square of plain distances."""

import numpy as np
import pytest

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.evaluation.validation import validate
from mirex_sim.formats.matrices import as_distances, failed_tracks, read_matrix, read_tracks
from tests.evaluation.support import full_text, make_distances, make_labels, save, sparse_text

LABELS = make_labels(24)
TRACKS, DISTANCES = LABELS["path"].tolist(), make_distances(LABELS)
EYE = np.eye(len(TRACKS), dtype=bool)


def with_rows(rows):
    """The full form's header, and these rows by their labels."""
    header = full_text(TRACKS, DISTANCES).split("\n")[: len(TRACKS) + 2]
    lines = ["\t".join(map(repr, [n + 1, *row.tolist()])) for n, row in rows.items()]
    return "\n".join(header + lines)


def test_an_archive_is_a_matrix(tmp_path):
    np.savez(path := tmp_path / "m.npz", names=TRACKS, distances=np.triu(DISTANCES), name="ours")
    matrix = read_matrix(path)
    assert (matrix.name, matrix.tracks, read_tracks(path)) == ("ours", TRACKS, TRACKS)
    np.testing.assert_array_equal(matrix.distances, DISTANCES)
    np.savez_compressed(path, names=np.array(TRACKS, bytes), distances=DISTANCES)
    assert read_matrix(path).name == "m"
    assert validate(path, TRACKS).valid


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"names": TRACKS, "vectors": DISTANCES}, "it has names, vectors"),
        ({"names": TRACKS[1:], "distances": DISTANCES}, "23 names need a square"),
        ({"names": np.array(TRACKS, object), "distances": DISTANCES}, "dtype=str"),
        ({"names": TRACKS, "distances": DISTANCES + np.nan}, "NaN"),
        ({"names": TRACKS, "distances": -DISTANCES}, "similarities"),
    ],
)
def test_a_wrong_archive_is_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "m.npz", **arrays)
    with pytest.raises(FormatError, match=message):
        read_matrix(tmp_path / "m.npz")


@pytest.mark.parametrize(
    "part",
    [
        lambda n: np.triu(DISTANCES)[n],
        lambda n: np.tril(DISTANCES)[n],
        lambda n: DISTANCES[n, n:],
        lambda n: DISTANCES[n, n + 1 :],
        lambda n: DISTANCES[n, :n],
        lambda n: DISTANCES[n, : n + 1],
    ],
)
def test_a_lone_triangle_is_mirrored(tmp_path, part):
    path = save(tmp_path / "m.txt", with_rows({n: part(n) for n in range(len(TRACKS))}))
    np.testing.assert_array_equal(read_matrix(path).distances, DISTANCES)
    assert not validate(path).valid


@pytest.mark.parametrize(
    "values",
    [
        1 / (1 + DISTANCES),
        1 / (1e-9 + DISTANCES),
        np.exp(-40 * DISTANCES),
        -DISTANCES,
        np.triu(100 - DISTANCES),
    ],
)
def test_similarities_are_refused_or_keep_their_order(tmp_path, values):
    given, path = values.copy(), save(tmp_path / "m.txt", full_text(TRACKS, values))
    for read in (
        lambda **o: as_distances(given, **o),
        lambda **o: read_matrix(path, **o).distances,
    ):
        with pytest.raises(MirexError, match="`similarities=True`"):
            read()
        order = np.where(EYE, -1, read(similarities=True)).argsort()
        np.testing.assert_array_equal(order, DISTANCES.argsort())
    np.testing.assert_array_equal(given, values)


def test_sparse_similarities(tmp_path):
    text = sparse_text(TRACKS, DISTANCES, 5).replace(",", ",-")
    with pytest.raises(FormatError, match="`similarities=True`"):
        read_matrix(path := save(tmp_path / "m.txt", text))
    assert read_tracks(path) == TRACKS
    assert (np.diff(read_matrix(path, similarities=True).row(0)[1]) > 0).all()


@pytest.mark.parametrize(
    "values",
    [DISTANCES + 1e9 * EYE, DISTANCES - 5, np.random.default_rng(0).random((24, 24)), 1.0 * ~EYE],
)
def test_odd_distances_stay_distances(values):
    np.testing.assert_array_equal(as_distances(values), values)


def test_plain_distances_are_not_turned_round(caplog):
    np.testing.assert_array_equal(as_distances(DISTANCES, similarities=True), DISTANCES)
    assert "are read as distances" in caplog.text


def test_rows_for_the_queries_only(tmp_path):
    path = save(tmp_path / "m.txt", with_rows({n: DISTANCES[n] for n in (2, 9, 5)}))
    matrix = read_matrix(path, queries_only=True)
    assert (matrix.tracks, matrix.queries.tolist()) == (TRACKS, [2, 9, 5])
    np.testing.assert_array_equal(matrix.distances, DISTANCES[[2, 9, 5]])
    assert validate(path, TRACKS, queries_only=True).valid
    with pytest.raises(FormatError, match=r"only 3 of its 24 tracks.*`cliques=`"):
        read_matrix(path)

    sparse = read_matrix(save(path, "x\na.wav\tb.wav,1\tc.wav,2\n"), queries_only=True)
    assert (sparse.tracks, len(sparse.row(1)[0])) == (["a.wav", "b.wav", "c.wav"], 0)


@pytest.mark.parametrize("far", [1e9, np.finfo(np.float32).max, 2 * DISTANCES.max()])
@pytest.mark.parametrize("failed", [[], [3], [0, 7], list(range(18))])
def test_failed_tracks_are_found(far, failed):
    distances = DISTANCES.copy()
    distances[failed] = distances[:, failed] = far
    distances[EYE] = 0
    assert np.flatnonzero(failed_tracks(distances)).tolist() == failed


def test_failed_tracks_may_differ_and_be_near_each_other():
    distances = DISTANCES.copy()
    distances[[1, 2]] = distances[:, [1, 2]] = 1e6
    distances[1, 2] = distances[2, 1] = 0
    distances[5] = distances[:, 5] = 1e9
    assert np.flatnonzero(failed_tracks(distances * ~EYE)).tolist() == [1, 2, 5]


def test_a_failed_track_among_many():
    distances = make_distances(make_labels(200))
    assert not failed_tracks(distances).any()
    distances[0, 1:] = 1e9
    assert np.flatnonzero(failed_tracks(distances)).tolist() == [0]


def test_far_clusters_have_not_failed():
    classes = np.repeat([0, 1], [3, 7])
    assert not failed_tracks(np.where(classes == classes[:, None], 0.1, 1)).any()
    assert not failed_tracks(1 - np.eye(5)).any()
