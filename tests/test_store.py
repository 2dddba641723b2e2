import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mirex_sim import Index, MirexError, distance_matrix, extract, load_system, run
from mirex_sim.extraction.store import FILE_NAME, FORMAT_VERSION
from mirex_sim.systems.loader import system_path


def test_new_weights_and_mp_analyse_nothing(tmp_path, scratch, music):
    system = load_system().with_weights(np.arange(5))
    assert run(scratch, music[3:], tmp_path / "out", system=system, mp=True).analysed == 0


def test_new_settings_are_analysed(tmp_path, scratch, music):
    text = system_path("ensemble").read_text()
    for changed in (
        text.replace("mfcc_gaussian", "mfcc_gaussian, settings: {coefficients: 12}"),
        text + "excerpt_seconds: 2\n",
    ):
        (tmp_path / "mine.yaml").write_text(changed)
        assert extract(scratch, music[:2], system=tmp_path / "mine.yaml").analysed == 2


def test_a_copy_is_reused_and_a_disguised_replacement_is_not(tmp_path, scratch, music):
    track = shutil.copy(music[0], tmp_path / "track.wav")
    assert extract(scratch, [track]).analysed == 0
    before = track.stat()
    track.write_bytes(music[9].read_bytes())
    os.utime(track, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (track.stat().st_size, track.stat().st_ino) == (before.st_size, before.st_ino)
    row = distance_matrix(scratch, [track, music[0], music[9]]).iloc[0]
    assert row.iloc[1] > row.iloc[2] == 0


def flip_feature_byte(data):
    data[data.rindex(b"<f8") + 100] ^= 1


def wreck_header(data):
    data[:100] = b"x" * 100


def cut_in_half(data):
    del data[len(data) // 2 :]


def wreck_schema(data):
    data[data.index(b"dtype TEXT")] = 0xFF


@pytest.mark.parametrize("damage", [flip_feature_byte, wreck_header, cut_in_half, wreck_schema])
def test_a_damaged_store_is_rebuilt(scratch, music, caplog, damage):
    data = bytearray((scratch / FILE_NAME).read_bytes())
    expected = distance_matrix(scratch, music)
    damage(data)
    (scratch / FILE_NAME).write_bytes(data)
    assert_array_equal(distance_matrix(scratch, music), expected)
    assert "rebuilding" in caplog.text


def test_a_newer_store_is_refused_untouched(scratch, music):
    with closing(sqlite3.connect(scratch / FILE_NAME)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = (scratch / FILE_NAME).read_bytes()
    with pytest.raises(MirexError, match="newer mirex-sim"):
        extract(scratch, music)
    assert (scratch / FILE_NAME).read_bytes() == before


def test_a_damaged_calibration_is_not_served(scratch, music):
    expected = Index(scratch, music).similar(music[0])
    with closing(sqlite3.connect(scratch / FILE_NAME)) as database, database:
        database.execute("UPDATE calibrations SET data = zeroblob(length(data))")
    assert Index(scratch, music).similar(music[0]).equals(expected)
