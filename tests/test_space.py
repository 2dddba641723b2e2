"""The combined distance, with blocks made small so that a few tracks fill many tiles."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mirex_sim import load_system
from mirex_sim._runtime.executors import Executor
from mirex_sim.neighbours import calibration, exact
from mirex_sim.neighbours import space as space_module
from mirex_sim.neighbours.blocks import Block
from mirex_sim.neighbours.calibration import Calibration
from mirex_sim.neighbours.query import Searcher
from mirex_sim.progress import Progress
from mirex_sim.rescaling.local import Local
from mirex_sim.rescaling.proximity import MutualProximity
from tests import formulas
from tests.test_distances import random_rows

TRACKS = 70


def on_each_component(system, rescaler):
    return replace(system, components=[replace(x, rescaler=rescaler) for x in system.components])


SAMPLED = [load_system(name, mp=mp) for name in ("ensemble", "fusion") for mp in (False, True)]
SAMPLED += [on_each_component(load_system(), "mp"), replace(load_system(), rescaler="local")]
BY_RANK = [replace(load_system(), rescaler=name) for name in ("mp-empirical", "snn", "pv")]
BY_RANK += [on_each_component(load_system(), name) for name in ("mp-empirical", "snn", "pv")]


@pytest.fixture
def executor(monkeypatch):
    monkeypatch.setattr(space_module, "BLOCK_TRACKS", 20)
    with Executor() as executor:
        yield executor


def build(system, executor):
    random = np.random.default_rng(0)
    names = [component.distance.method_name() for component in system.components]
    features = [random_rows(name, random, TRACKS, 6) for name in names]
    tracks = (np.arange(TRACKS), list(map(str, range(TRACKS))), features)
    runtime = {"executor": executor, "local": executor, "progress": Progress()}
    return space_module.Space(system, *tracks, **runtime), features


def row_of(space, calibration, features, track):
    rows = [table[[track]] for table in features]
    query = Block.of_features(space.layout, np.array([track]), ["query"], rows)
    searcher = Searcher(calibration.formula(space.system), space.names, space.blocks)
    return searcher.row(query, is_member=True).distances


@pytest.mark.parametrize("system", SAMPLED)
def test_the_distance_is_the_weighted_sum_of_its_parts(system, executor):
    space, features = build(system, executor)
    matrix, _ = exact.full_matrix(space)
    assert_allclose(matrix, formulas.combined(system, features), rtol=1e-4)
    assert_array_equal(matrix, matrix.T)
    if not system.rescaler:
        weighted = np.tensordot(system.weights, exact.component_matrices(space), 1)
        assert_allclose(weighted, matrix, rtol=1e-5)


@pytest.mark.parametrize("system", BY_RANK)
def test_rescalers_by_rank_on_the_sum_and_on_components(system, executor):
    space, features = build(system, executor)
    matrix, learnt = exact.full_matrix(space)
    assert_allclose(matrix, formulas.combined(system, features), rtol=0.01, atol=0.1)
    assert_array_equal(matrix, matrix.T)
    assert_array_equal(row_of(space, learnt, features, 33), matrix[33])


@pytest.mark.parametrize("system", SAMPLED)
@pytest.mark.parametrize("sample", [30, 80], ids=["sampled", "exact"])
def test_streams_and_queries_agree_with_the_matrix(system, executor, monkeypatch, sample):
    monkeypatch.setattr(calibration, "SCALING_TRACKS", sample)
    for rescaler in (Local, MutualProximity):
        monkeypatch.setattr(rescaler, "sample", sample)
    space, features = build(system, executor)
    matrix, _ = exact.full_matrix(space)

    (indices, distances, largest), learnt = exact.top_lists(space, 9)
    assert_array_equal(indices, np.argsort(matrix, kind="stable")[:, 1:10])
    assert_array_equal(distances, np.sort(matrix)[:, 1:10])
    assert largest == matrix.max()

    restored = Calibration.from_arrays(learnt.to_arrays())
    for track in (0, 33, 69):
        assert_array_equal(row_of(space, restored, features, track), matrix[track])


def test_the_ensemble_has_the_published_weights():
    published = [0.130434783, 0.347826087, 0.086956522, 0.260869565, 0.173913043]
    assert_allclose(load_system().weights, published, atol=1e-9)
