"""Features and distances as arrays."""

import numpy as np
import pytest
import soundfile
import soxr
from numpy.testing import assert_allclose, assert_array_equal

from mirex_sim import MirexError, distance_matrix, export, extract, features_of, load_system, run
from tests import formulas
from tests.support import mirex_sim, read_full, write_list


def test_the_exported_rows_are_what_the_distances_come_from(tmp_path, scratch, music):
    tracks = write_list(tmp_path / "list.txt", [*music[::-1], tmp_path / "gone.wav"])
    mirex_sim("export", scratch, tracks, tmp_path / "rows.npz", status=3)
    arrays, system = np.load(tmp_path / "rows.npz"), load_system()
    assert list(arrays) == ["names", *system.labels]
    assert list(arrays["names"]) == list(map(str, music[::-1]))
    alone = system.only("spectral_pattern")
    expected = formulas.combined(alone, [arrays["spectral_pattern"]])
    assert_allclose(distance_matrix(scratch, music[::-1], system=alone), expected, rtol=1e-4)


def test_samples_get_the_features_of_their_file(scratch, music):
    stored = export(scratch, music[:1]).features
    for label, row in features_of(*soundfile.read(music[0], dtype="int16")).items():
        assert_array_equal(row, stored[label][0])


def test_an_export_replaces_only_an_export(tmp_path, scratch, music):
    np.savez(tmp_path / "model.npz", names=["a"], vectors=[[1]])
    with pytest.raises(MirexError, match=r"model\.npz"):
        export(scratch, music, tmp_path / "model.npz")
    for _ in range(2):
        export(scratch, music, tmp_path / "rows.npz")


def test_run_writes_the_same_as_arrays_and_can_keep_to_one_component(tmp_path, scratch, music):
    tracks = write_list(tmp_path / "list.txt", [tmp_path / "gone.wav", *music])
    run(scratch, tracks, tmp_path / "m.txt", system=load_system(only="ssd"), on_error="pad")
    mirex_sim(
        "run", scratch, tracks, tmp_path / "m.npz", "--only", "ssd", "--on-error", "pad", status=3
    )
    names, distances = read_full(tmp_path / "m.txt")
    arrays = np.load(tmp_path / "m.npz")
    assert list(arrays["names"]) == names
    assert_array_equal(arrays["distances"], distances)
    assert str(arrays["name"]).startswith("mirex-sim ensemble: ssd [")
    with pytest.raises(MirexError, match="holds a full matrix"):
        run(scratch, tracks, tmp_path / "m.npz", sparse=5)


def test_a_mix_of_sample_rates_is_pointed_out_also_from_the_store(tmp_path, scratch, music, caplog):
    narrow = tmp_path / "narrow.wav"
    soundfile.write(narrow, soxr.resample(soundfile.read(music[0])[0], 22050, 16000), 16000)
    for tracks, warned in (([*music, narrow], True), ([narrow], False), ([narrow, music[0]], True)):
        caplog.clear()
        extract(scratch, tracks)
        assert ("narrow.wav, have a sample rate under 22,050 Hz" in caplog.text) == warned
        assert ("neural" in caplog.text) == warned
