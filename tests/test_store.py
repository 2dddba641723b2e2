import errno
import fcntl
import os
import shutil
import signal
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from mirex_sim import (
    Component,
    Feature,
    Index,
    MirexError,
    System,
    distance_matrix,
    extract,
    load_system,
    run,
)
from mirex_sim.extraction import updating
from mirex_sim.extraction.store import (
    FILE_NAME,
    FORMAT_VERSION,
    FileRecord,
    Store,
    blocks,
    database,
)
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
    data[-1000] ^= 1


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


@given(st.lists(st.lists(st.integers(-5, 2 * blocks.BLOCK_ROWS)), max_size=4), st.randoms())
def test_rows_come_back_in_any_order(tmp_path_factory, commits, random):
    commits = [*commits, range(0, 2 * blocks.BLOCK_ROWS + 9, 2)]
    held = sorted({digest for commit in commits for digest in commit})
    wanted = random.choices(held, k=random.randint(1, 40))
    with Store(tmp_path_factory.mktemp("store")) as store:
        for commit in commits:
            records = (FileRecord("", digest, False, 8000) for digest in commit)
            store.add("ab", [("x", r, [np.full(3, r.digest), -np.ones(1)]) for r in records])
        assert store.digests("ab").tolist() == held
        assert store.features("a", wanted).tolist() == [[digest] * 3 for digest in wanted]


def test_a_mix_of_precisions_loses_nothing(tmp_path):
    rows = [np.array([0.1], np.float32), np.array([0.1])]
    with Store(tmp_path) as store:
        for digest, row in enumerate(rows):
            store.add("a", [("x", FileRecord("", digest, False, 8000), [row])])
        assert_array_equal(store.features("a", [0, 1]), rows)


class Ragged(Feature):
    def extract(self, clip):
        return np.ones(len(clip.samples) // 22050)


def test_rows_of_two_sizes_are_the_features_fault(tmp_path, music):
    soundfile.write(short := tmp_path / "short.wav", soundfile.read(music[0])[0][:30000], 22050)
    system = System("mine", [Component(Ragged(), "l1")])
    extract(tmp_path, music[:1], system=system)
    with pytest.raises(MirexError, match=r"ragged gave 1 values for .*short\.wav, and 3 for other"):
        extract(tmp_path, [short], system=system)


def test_only_the_missing_feature_is_analysed(tmp_path, scratch, music):
    def row_counts():
        with closing(sqlite3.connect(scratch / FILE_NAME)) as connection:
            query = "SELECT sum(length(digests)) / 8 FROM blocks GROUP BY key"
            return sorted(count for (count,) in connection.execute(query))

    before, system = row_counts(), tmp_path / "mine.yaml"
    text = system_path("ensemble").read_text()
    system.write_text(text.replace("mfcc_gaussian", "mfcc_gaussian, settings: {coefficients: 12}"))
    partly = distance_matrix(scratch, music[:4], system=system)
    assert row_counts() == [4, *before]
    assert_array_equal(partly, distance_matrix(tmp_path / "fresh", music[:4], system=system))


def test_a_file_replaced_after_the_survey_gets_every_feature(tmp_path, scratch, music, monkeypatch):
    track, system = shutil.copy(music[0], tmp_path / "track.wav"), tmp_path / "mine.yaml"
    extract(scratch, [track])
    text = system_path("ensemble").read_text()
    system.write_text(text.replace("mfcc_gaussian", "mfcc_gaussian, settings: {coefficients: 12}"))
    complete = updating.complete

    def replace_then_complete(*arguments):
        track.write_bytes(music[1].read_bytes()[:-2] + b"\1\2")
        complete(*arguments)

    monkeypatch.setattr(updating, "complete", replace_then_complete)
    assert extract(scratch, [track], system=system).analysed == 1
    monkeypatch.undo()
    assert extract(scratch, [track], system=system).analysed == 0


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS])
def test_without_locks_a_folder_serves_as_the_lock(tmp_path, monkeypatch, caplog, number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "lockf", fail)
    monkeypatch.setattr(database, "_SILENT_WAIT_SECONDS", 0)
    monkeypatch.setattr(database, "_LOCK_WAIT_SECONDS", 0.3)
    with Store(tmp_path) as store:
        store.keep_calibration("key", {"a": np.arange(3)})
        assert store.calibration("key")["a"].tolist() == [0, 1, 2]
        (tmp_path / f"{FILE_NAME}.lock").mkdir()
        with pytest.raises(MirexError, match=rf"remove the folder .*{FILE_NAME}\.lock"):
            store.calibration("key")


def test_waiting_for_a_lock_hears_ctrl_c(scratch):
    with closing(sqlite3.connect(scratch / FILE_NAME, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            with pytest.raises(KeyboardInterrupt), Store(scratch):
                pass
        finally:
            signal.signal(signal.SIGALRM, previous)
