import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from mirex_sim import (
    MirexError,
    load_system,
    mutual_proximity,
    read_matrix,
    rescale,
    rescale_distances,
    run,
)
from tests import formulas
from tests.support import mirex_sim

seeds = st.integers(0, 2**32)
each_method = pytest.mark.parametrize("method", formulas.RESCALERS)


def scattered(seed, count):
    points = np.random.default_rng(seed).normal(size=(count, 6))
    return formulas.distances("l2", points, points)


@each_method
@given(seeds, st.integers(2, 80), st.sampled_from([1e-30, 1, 1e200]), st.booleans())
def test_each_equals_its_formula(method, seed, count, scale, tied):
    matrix = np.random.default_rng(seed).uniform(1, 6, (count, count))  # asymmetric
    matrix = matrix.round() if tied else matrix
    np.fill_diagonal(matrix, 0)
    if tied and count < 12:  # where a row of equal distances is likely, and means a failed track
        return
    extra = rescale_distances(scale * matrix, method) - formulas.RESCALERS[method](matrix)
    smallest_step = {"snn": 1 / min(10, count - 1), "pv": 0.5, "mp-empirical": 0.25 / count**2}
    assert -1e-6 < extra.min() <= extra.max() < smallest_step.get(method, 1e-6)


@pytest.mark.parametrize("method", ["mp-empirical", "snn", "pv"])
def test_the_original_distance_orders_what_ties(method):
    matrix = scattered(0, 60)
    plain = formulas.RESCALERS[method](matrix).round(12)
    assert_array_equal(rescale_distances(matrix, method).argsort(), np.lexsort([matrix, plain]))


@each_method
def test_identical_tracks_stay_at_zero_and_tiny_collections_work(method):
    copies = [0, *range(20)]
    assert rescale_distances(scattered(1, 20)[np.ix_(copies, copies)], method)[0, 1] == 0
    for count in (1, 3):
        assert_array_equal(rescale_distances(np.zeros((count, count)), method), 0)


@each_method
def test_a_failed_track_has_no_say(method):
    matrix = scattered(2, 30)
    padded = np.pad(matrix, (0, 1), constant_values=1e9)
    result = rescale_distances(padded, method)
    assert_array_equal(result[:30, :30], rescale_distances(matrix, method))
    assert result[30, :30].min() > result[:30, :30].max()


def test_mutual_proximity_keeps_near_neighbours_apart_in_the_far_tail():
    matrix = np.random.default_rng(0).uniform(1, 1.001, (400, 400))
    matrix[0, 1:3] = matrix[1:3, 0] = 0.1, 0.11
    result = mutual_proximity(matrix * (1 - np.eye(400)))
    assert 0 < result[0, 1] < result[0, 2] < 1e-20


@pytest.mark.parametrize("matrix", [[[0, 1]], [[0, -1], [1, 0]], [[0, np.inf], [1, 0]], []])
def test_what_is_not_distances_is_refused(matrix):
    with pytest.raises(MirexError):
        mutual_proximity(matrix)


def test_the_command_reads_and_writes_either_form(tmp_path):
    matrix, names = scattered(3, 20), [f"t{number}.wav" for number in range(20)]
    np.savez(tmp_path / "in.npz", names=names, distances=matrix, name="theirs [settings]")
    mirex_sim("rescale", "in.npz", "out.txt", "--method", "snn", "-k", 4, cwd=tmp_path)
    text = read_matrix(tmp_path / "out.txt")
    assert (text.name, text.tracks) == ("theirs +snn(k=4) [settings]", names)
    assert_allclose(text.distances, formulas.shared_neighbours(matrix, 4), atol=0.025)

    rescale(tmp_path / "in.npz", tmp_path / "out.npz")
    assert read_matrix(tmp_path / "out.npz").name == "theirs +MP [settings]"
    assert_array_equal(np.load(tmp_path / "out.npz")["distances"], mutual_proximity(matrix))


@pytest.mark.parametrize("method", ["mp-empirical", "snn", "pv"])
def test_sparse_output_refuses_ranks_before_any_analysis(tmp_path, music, method):
    (tmp_path / "s.yaml").write_text(
        f"components: [{{feature: ssd, distance: l1, rescaler: {method}}}]"
    )
    with pytest.raises(MirexError, match=f"{method} needs all of each track's distances"):
        run(
            tmp_path / "new",
            music,
            tmp_path / "out",
            system=load_system(tmp_path / "s.yaml"),
            sparse=5,
        )
    assert not any((tmp_path / "new").iterdir())
