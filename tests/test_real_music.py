"""Retrieval on two collections of real music."""

from functools import cache

import numpy as np
import pytest
import soundfile

from mirex_sim import Index, distance_matrix, evaluate, read_labels
from mirex_sim.formats import audio
from mirex_sim.systems.loader import system_path
from tests.encodings import ENCODINGS
from tests.support import SHARED, needs_shared

pytestmark = [needs_shared, pytest.mark.xdist_group("real music")]

EMOTIFY, HOMBURG = COLLECTIONS = SHARED / "corpus/emotify", SHARED / "corpus/homburg"


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("real")


@cache
def figures(scratch, folder, system, mp):
    """Artist-filtered precision, and hubness, at 5."""
    labels = read_labels(folder / "labels.tsv")
    table = distance_matrix(scratch, [folder / name for name in labels.path], system=system, mp=mp)
    result = evaluate(table.to_numpy(), labels)
    return result.filtered_genre_precision[5], result.hubness[5]


def test_the_ensemble(scratch):
    assert figures(scratch, EMOTIFY, "ensemble", False)[0] >= 0.52
    assert figures(scratch, EMOTIFY, "ensemble", True)[0] >= 0.565


@pytest.mark.parametrize("system", ["ensemble", "gaussian"])
@pytest.mark.parametrize("folder", COLLECTIONS, ids=lambda folder: folder.name)
def test_mp_halves_hubness(scratch, folder, system):
    assert (
        figures(scratch, folder, system, True)[1] < figures(scratch, folder, system, False)[1] / 2
    )


def test_fusion(scratch):
    precision, hubness = np.mean([figures(scratch, f, "fusion", True) for f in COLLECTIONS], axis=0)
    assert precision >= 0.655
    assert hubness < 0.5


def test_fusion_with_embeddings(tmp_path, scratch):
    precisions = []
    for folder in COLLECTIONS:
        component = f"  - {{embeddings: '{folder}/musicnn.npz', distance: cosine, weight: 2.5}}\n"
        (system := tmp_path / folder.name).write_text(system_path("fusion").read_text() + component)
        precisions.append(figures(scratch, folder, system, True)[0])
    assert np.mean(precisions) > 0.69


def test_a_clip_in_any_encoding_finds_its_original(tmp_path, scratch):
    indexes = [Index(scratch, EMOTIFY, system=system) for system in ("ensemble", "fusion")]
    for number, (name, save) in enumerate(ENCODINGS.items()):
        original = EMOTIFY / f"{('rock', 'pop')[number % 2]}_{5 * number + 1:03}.ogg"
        save(tmp_path / name, audio.load(str(original), 60).samples)
        for index in indexes:
            assert index.similar(tmp_path / name, 1)["path"][1] == str(original), name


@pytest.mark.parametrize("level", [0, 0.2], ids=["silence", "noise"])
def test_silence_and_noise_disturb_little(tmp_path, scratch, level):
    soundfile.write(tmp_path / "odd.wav", np.random.default_rng(0).normal(0, level, 661_500), 22050)
    tracks = sorted(EMOTIFY.glob("*.ogg"))
    for system, mp in (("ensemble", False), ("ensemble", True), ("fusion", True)):
        before, after = (
            distance_matrix(scratch, chosen, system=system, mp=mp).to_numpy().argsort()[:400, 1:6]
            for chosen in (tracks, [*tracks, tmp_path / "odd.wav"])
        )
        assert (before[:, :, None] == after[:, None]).any(axis=2).mean() > 0.93
        assert (after == 400).sum() <= 5
