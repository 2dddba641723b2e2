"""The combined distance, with blocks made small so that a few tracks fill many tiles."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mirex_sim import load_system
from mirex_sim._runtime.executors import Executor
from mirex_sim.distances import space as space_module
from mirex_sim.neighbours.space import Space
from mirex_sim.progress import Progress
from tests import formulas
from tests.test_distances import random_rows

TRACKS = 70
SYSTEMS = [load_system(name, mp=mp) for name in ("ensemble", "fusion") for mp in (False, True)]
each_system = pytest.mark.parametrize("system", SYSTEMS, ids=lambda s: f"{s.name}-{s.mp}")


@pytest.fixture
def executor(monkeypatch):
    monkeypatch.setattr(space_module, "BLOCK_TRACKS", 20)
    with Executor() as executor:
        yield executor


def build(system, executor, calibration=None):
    random = np.random.default_rng(0)
    features = [random_rows(part.distance, random, TRACKS, 6) for part in system.components]
    return Space(system, np.arange(TRACKS), features, executor, Progress(), calibration), features


@each_system
def test_the_distance_is_the_weighted_sum_of_its_parts(system, executor):
    space, features = build(system, executor)
    matrix = space.matrix(executor)
    assert_allclose(matrix, formulas.combined(system, features), rtol=1e-4)
    assert_array_equal(matrix, matrix.T)
    if not system.mp:
        assert_allclose(
            np.tensordot(system.weights, space.unweighted_parts(), 1), matrix, rtol=1e-5
        )


@each_system
@pytest.mark.parametrize("reference_blocks", [2, 4], ids=["sampled", "exact"])
def test_streams_and_queries_agree_with_the_matrix(system, executor, monkeypatch, reference_blocks):
    monkeypatch.setattr(space_module, "SCALING_BLOCKS", reference_blocks)
    monkeypatch.setattr(space_module, "PROXIMITY_BLOCKS", reference_blocks)
    matrix = build(system, executor)[0].matrix(executor)
    space, features = build(system, executor)

    indices, distances, largest = space.nearest(9)
    assert_array_equal(indices, np.argsort(matrix, kind="stable")[:, 1:10])
    assert_array_equal(distances, np.sort(matrix)[:, 1:10])
    assert largest == matrix.max()

    restored, _ = build(system, executor, space.calibration)
    for track in (0, 33, 69):
        row, _ = restored.query(track, [rows[track] for rows in features])
        assert_array_equal(row, matrix[track])


def test_the_ensemble_has_the_published_weights():
    published = [0.130434783, 0.347826087, 0.086956522, 0.260869565, 0.173913043]
    assert_allclose(load_system().weights, published, atol=1e-9)
