"""The distance `smoothed`, against its plain formula."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from mirex_sim.distances.smoothed import Smoothed


def distances(rows, sample, **settings):
    fitted = Smoothed(**settings).fit(sample)
    packed = fitted.pack(fitted.prepare(rows))
    return fitted.between(packed, packed)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize(("size", "count"), [(9, 0), (35, 3), (300, 10)])
def test_it_equals_the_formula_for_tracks_in_and_outside_the_sample(size, count):
    rows = np.random.default_rng(size).normal(size=(size + 20, 8)).astype(np.float32)
    sample, expected = rows[:size], unit(rows)
    if count:
        radii = np.sort(cdist(sample, sample, "cosine"))[:, 1 : count + 1].mean(axis=1)
        nearest = np.argsort(cdist(rows, sample, "cosine") / radii)[:, :count]
        expected = unit(expected + unit(sample)[nearest].mean(axis=1))
    np.testing.assert_allclose(
        distances(rows, sample), cdist(expected, expected) / 2**0.5, atol=1e-6
    )


@given(arrays(np.float32, st.tuples(st.integers(1, 60), st.just(4)), elements=st.integers(-2, 2)))
def test_ties_copies_and_zeros_give_one_finite_result_in_any_order(rows):
    matrix = distances(rows, rows)
    assert np.isfinite(matrix).all()
    assert not matrix[cdist(rows, rows) == 0].any()
    np.testing.assert_array_equal(matrix, distances(rows[::-1], rows[::-1])[::-1, ::-1])
    np.testing.assert_array_equal(matrix[:2, :2], distances(rows[:2], np.vstack([rows, rows])))
