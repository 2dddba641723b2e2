import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from mirex_sim.distances import DISTANCES
from mirex_sim.distances.scaling import Standardiser, pair_scale
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.summaries import gaussian
from mirex_sim.features.mfcc_gaussian import MfccGaussian
from mirex_sim.formats import audio
from mirex_sim.neighbours.nearest import Nearest
from tests import formulas
from tests.support import SHARED, needs_shared

seeds = st.integers(0, 2**32)
counts = st.integers(1, 40)


def random_rows(name, random, count, size):
    if name != "js":
        return random.normal(size=(count, size)).astype(np.float32)
    frames = random.normal(size=(count, 3 * size + 2, size)) * 10 ** random.uniform(-1, 2, size)
    return np.array([gaussian(clip + random.normal(size=size), 0.001) for clip in frames])


def fast(name, rows, columns, upper=False):
    distance = DISTANCES.make(name)
    rows, columns = (distance.pack(distance.prepare(table)) for table in (rows, columns))
    return distance.within(rows) if upper else distance.between(rows, columns)


@pytest.mark.parametrize("name", ["l1", "l2", "cosine", "js"])
@given(seeds, counts, counts, st.integers(1, 36))
def test_kernels_equal_their_formulas(name, seed, rows, columns, size):
    both = random_rows(name, np.random.default_rng(seed), rows + columns, size)
    rows, columns = both[:rows], both[rows:]
    result = fast(name, rows, columns)
    expected = formulas.distances(name, rows, columns)
    power = 2 if name == "js" else 1  # the root magnifies rounding near 0
    assert_allclose(result**power, expected**power, rtol=1e-4, atol=1e-5)
    assert_array_equal(result, fast(name, columns, rows).T)
    assert_array_equal(np.triu(fast(name, both, both, upper=True)), np.triu(fast(name, both, both)))


def assert_js_is_accurate(rows):
    expected = formulas.distances("js", rows, rows)
    assert_allclose(fast("js", rows, rows) ** 2, expected**2, rtol=2e-5, atol=2e-4)


@pytest.mark.parametrize("rank", [0, 1, 8, 19])
def test_js_of_gaussians_in_a_shared_subspace(rank):
    random = np.random.default_rng(rank)
    basis = 30 * random.normal(size=(rank, 20))
    flat = [gaussian(random.normal(size=(60, rank)) @ basis, 0.001) for _ in range(10)]
    assert_js_is_accurate(np.vstack([flat, random_rows("js", random, 10, 20)]))


@needs_shared
@pytest.mark.parametrize("feature", [MfccGaussian(), MfccGaussian(25, 1024)])
def test_js_of_music_with_nothing_above_4_khz(feature):
    paths = sorted(SHARED.glob("corpus/homburg/*.ogg"))[::5]
    clips = (Clip(audio.load(str(path), 60).samples) for path in paths)
    assert_js_is_accurate(np.array([feature.extract(clip) for clip in clips]))


@pytest.mark.parametrize("name", ["l1", "js"])
def test_rows_of_different_lengths_do_not_reach_a_kernel(name):
    random = np.random.default_rng(0)
    with pytest.raises(ValueError, match=r"values|sizes"):
        fast(name, random_rows(name, random, 3, 4), random_rows(name, random, 3, 9))


def test_a_dimension_that_varies_only_by_rounding_counts_for_nothing():
    rows = np.array([[1, 100, 0], [2, 100.00001, 1e-12], [3, 100, 0]], np.float32)
    root = np.sqrt(1.5)
    assert_allclose(Standardiser.fit(rows).apply(rows), [[-root, 0, 0], [0, 0, 0], [root, 0, 0]])


def test_an_outlying_track_does_not_change_a_components_scale():
    points = np.random.default_rng(0).normal(size=(51, 8))
    points[50] = 100
    matrix = formulas.distances("l2", points, points)
    assert pair_scale(matrix) == pytest.approx(matrix[np.triu_indices(50, 1)].std())


@given(seeds, st.integers(2, 40), st.integers(1, 12))
def test_nearest_from_tiles_equals_a_stable_sort(seed, count, side):
    random = np.random.default_rng(seed)
    matrix = random.integers(0, 4, (count, count)).astype(np.float32)
    matrix += matrix.T
    k = random.integers(1, count)
    nearest = Nearest(count, k)
    for row in range(0, count, side):
        for column in range(row, count, side):
            rows, columns = slice(row, row + side), slice(column, column + side)
            nearest.add(matrix[rows, columns], rows, columns)
    for rows, columns in random.integers(count, size=(5, 2, side)):  # pairs that come again
        nearest.add(matrix[np.ix_(rows, columns)], rows, columns, again=True)
    np.fill_diagonal(matrix, np.inf)
    indices, distances, _ = nearest.result()
    assert_array_equal(indices, np.argsort(matrix, kind="stable")[:, :k])
    assert_array_equal(distances, np.sort(matrix)[:, :k])
