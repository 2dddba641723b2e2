"""Small ONNX models for tests, and the mark of tests that need the real one."""

import numpy as np
import pytest
import yaml

from mirex_sim.features.models.graph import Graph
from mirex_sim.features.models.installing import model_path

needs_model = pytest.mark.skipif(
    not model_path().exists(), reason="musicnn is not installed; run: mirex-sim model install"
)


def weights(seed=0):
    return np.random.default_rng(seed).normal(size=(96, 6)).astype(np.float32)


def projection(path, shape, seed=0):
    """A model from mel bands of `shape` to `frames`, the bands times `weights(seed)`."""
    graph = Graph()
    graph.add("MatMul", "bands", weights(seed), output="frames")
    path.write_bytes(graph.serialised({"bands": shape}, {"frames": [*shape[:-1], 6]}))
    return path


def waveform_statistics(path, shape):
    """A model from a waveform of `shape` to its `peak` and its `energy`."""
    graph = Graph()
    graph.add("ReduceMax", "audio", axes=[-1], output="peak")
    graph.add("ReduceSumSquare", "audio", axes=[-1], output="energy")
    outputs = {name: [*shape[:-1], 1] for name in ("peak", "energy")}
    path.write_bytes(graph.serialised({"audio": shape}, outputs))
    return path


def system_file(folder, **settings):
    component = {"feature": "neural", "settings": settings, "distance": "l2"}
    (folder / "own.yaml").write_text(yaml.safe_dump({"name": "own", "components": [component]}))
    return folder / "own.yaml"
