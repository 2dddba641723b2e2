"""The system `neural`, and users' own models."""

import hashlib
import json

import numpy as np
import onnx
import pytest
import soundfile

from mirex_sim import Execution, Index, MirexError, distance_matrix, run
from mirex_sim.features import FEATURES
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.models import installing, mel
from mirex_sim.features.models.graph import Graph
from mirex_sim.features.neural import Neural
from tests import networks
from tests.networks import needs_model
from tests.support import read_sparse

NOISE = np.random.default_rng(0).uniform(-1, 1, 64_000).astype(np.float32)
NOISE *= np.linspace(0, 1, len(NOISE), dtype=np.float32)


@pytest.mark.parametrize(
    "shape",
    [[1, 49, 96], ["batch", "time", 96], [64, 49, 96], [2, 49, 96], [None, 1, 49, 96], [49, 96]],
    ids=str,
)
def test_a_mel_model_gets_evenly_spread_patches(tmp_path, shape):
    path = networks.projection(tmp_path / "own.onnx", shape)
    row = Neural(model=str(path), patch_length=49, patches=3).extract(Clip(NOISE[:60_000], 16_000))
    patches = [mel.log_mel(Clip(NOISE[at:][:12_800], 16_000)) for at in (3_600, 23_600, 43_600)]
    np.testing.assert_allclose(row, np.vstack(patches).mean(0) @ networks.weights(), atol=1e-3)


@pytest.mark.parametrize("shape", [["batch", "samples"], [1, 1, 24_000], [24_000]], ids=str)
def test_a_waveform_model_gets_its_rate_and_a_short_clip_repeated(tmp_path, shape):
    path = networks.waveform_statistics(tmp_path / "own.onnx", shape)
    settings = {"input": "waveform", "rate": 24_000, "patch_length": 24_000, "output": "energy"}
    feature = Neural(model=str(path), **settings)
    sine = np.sin(2 * np.pi * 441 * np.arange(11_025) / 22_050)
    row = feature.extract(Clip(sine, feature.sample_rate, source_rate=22_050))
    assert row == pytest.approx([24_000 / 2], rel=0.01)


def test_channels_ahead_of_pooled_axes_are_kept(tmp_path):
    graph = Graph()
    channels = graph.add("Transpose", "bands", perm=[0, 3, 1, 2])
    graph.add("GlobalAveragePool", channels, output="pooled")
    content = graph.serialised({"bands": [1, 1, 249, 96]}, {"pooled": [1, 96, 1, 1]})
    (tmp_path / "own.onnx").write_bytes(content)
    clip = Clip(NOISE, 16_000)
    row = Neural(model=str(tmp_path / "own.onnx")).extract(clip)
    np.testing.assert_allclose(row, mel.log_mel(clip).mean(axis=0), rtol=1e-4)


@pytest.mark.parametrize(
    ("shape", "settings", "cause"),
    [
        ([1, 128, 96], {"output": "embeddings"}, "no output 'embeddings'"),
        ([1, 128, 96], {"patch_length": 187}, r"\(batch, 187, 96\), which do not fit"),
        ([1, 2, 128, 96], {}, "do not fit"),
        ([1, 128, 96], {"input": "waveform", "rate": 16_000}, "do not fit"),
        (["batch", "time", 96], {}, "'patch_length' is needed"),
    ],
)
def test_wrong_settings_get_a_list_of_what_the_model_has(tmp_path, shape, settings, cause):
    path = networks.projection(tmp_path / "own.onnx", shape)
    with pytest.raises(MirexError, match=cause) as error:
        Neural(model=str(path), **settings).fingerprint()
    assert str(path) in str(error.value)
    assert f"inputs: 'bands' ({', '.join(map(str, shape))})" in str(error.value)
    assert "outputs: 'frames'" in str(error.value)


def test_models_that_cannot_serve_are_refused(tmp_path):
    def refusal(content, **settings):
        if content is not None:
            (tmp_path / "own.onnx").write_bytes(content)
        with pytest.raises(MirexError, match=r"own\.onnx") as error:
            Neural(model=str(tmp_path / "own.onnx"), **settings).fingerprint()
        return str(error.value)

    assert "no such" in refusal(None)
    assert "not an ONNX model" in refusal(b"")
    assert "not an ONNX model" in refusal(b"version https://git-lfs")
    masked, picky = Graph(), Graph()
    masked.add("Mul", "audio", "mask", output="out")
    assert "'mask' (1, 9)" in refusal(
        masked.serialised({"audio": [1, 9], "mask": [1, 9]}, {"out": None})
    )
    picky.add("Reshape", "bands", [1, 960], output="out")
    content = picky.serialised({"bands": [1, "time", 96]}, {"out": None})
    assert "fails on input of (1, 11, 96)" in refusal(content, patch_length=11)
    content = networks.waveform_statistics(tmp_path / "two.onnx", [1, 800]).read_bytes()
    assert "several outputs" in refusal(content, input="waveform", rate=8_000)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"input": "waveform"}, "needs the setting 'rate'"),
        ({"rate": 48_000}, "input: waveform"),
        ({"patch_length": 480_000}, "more than 600 s"),
        ({"patches": 0}, "patches"),
    ],
)
def test_settings_that_cannot_be_right_are_refused(settings, cause):
    with pytest.raises(MirexError, match=cause):
        FEATURES.make("neural", settings)


def test_weights_in_a_file_of_their_own_count_in_the_hash(tmp_path):
    path = networks.projection(tmp_path / "own.onnx", [1, 50, 96])
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="own.data")
    before = Neural(model=str(path)).fingerprint()
    (tmp_path / "own.data").write_bytes(networks.weights(1).tobytes())
    assert Neural(model=str(path)).fingerprint() != before


def test_a_changed_model_is_never_served_from_the_store(tmp_path, music):
    system = networks.system_file(tmp_path, model="own.onnx")

    def distances(scratch, seed):
        networks.projection(tmp_path / "own.onnx", [1, 50, 96], seed)
        return distance_matrix(tmp_path / scratch, music[:5], system=system).to_numpy()

    before, after = distances("scratch", 0), distances("scratch", 1)
    assert not np.allclose(before, after, rtol=0.01)


@pytest.fixture(scope="module")
def collection(tmp_path_factory, music):
    """A scratch folder, and the music with silence and half a second added."""
    folder = tmp_path_factory.mktemp("neural")
    soundfile.write(folder / "silence.wav", np.zeros(22_050), 22_050)
    soundfile.write(folder / "brief.wav", NOISE[-4_000:], 8_000)
    return folder / "scratch", [*music, folder / "silence.wav", folder / "brief.wav"]


@needs_model
def test_distances_are_finite_and_the_same_in_any_order_with_any_jobs(collection, tmp_path):
    scratch, tracks = collection
    matrix = distance_matrix(scratch, tracks, system="neural", execution=Execution(jobs=1))
    other = distance_matrix(tmp_path, tracks[::-1], system="neural", execution=Execution(jobs=2))
    assert np.isfinite(matrix.to_numpy()).all()
    assert np.count_nonzero(matrix) == len(tracks) * (len(tracks) - 1)
    np.testing.assert_array_equal(matrix, other.iloc[::-1, ::-1])


@needs_model
def test_lists_and_queries_agree_with_the_matrix(collection, tmp_path):
    scratch, tracks = collection
    matrix = distance_matrix(scratch, tracks, system="neural").to_numpy()
    run(scratch, tracks, tmp_path / "out.txt", system="neural", sparse=3)
    listed = [[value for _, value in row] for row in read_sparse(tmp_path / "out.txt").values()]
    np.testing.assert_allclose(listed, np.sort(matrix)[:, 1:4], rtol=1e-5)

    samples, rate = soundfile.read(tracks[7])
    soundfile.write(tmp_path / "copy.flac", samples / 2, rate)
    found = Index(scratch, tracks, system="neural").similar(tmp_path / "copy.flac", 1)
    assert found["track"].tolist() == [str(tracks[7])]

    (provenance,) = tmp_path.glob("out*.json")
    digest = hashlib.sha256(installing.installed_model().read_bytes()).hexdigest()
    assert digest in json.dumps(json.loads(provenance.read_text()))


def test_free_axes_do_not_let_a_model_take_the_other_kind_of_input(tmp_path):
    for model, settings in (
        (
            networks.waveform_statistics(tmp_path / "a", ["n", "t"]),
            {"patch_length": 99, "output": "peak"},
        ),
        (networks.projection(tmp_path / "b", ["n", "t", 96]), {"input": "waveform", "rate": 16000}),
    ):
        with pytest.raises(MirexError, match="do not fit the model"):
            Neural(model=str(model), **settings).fingerprint()
