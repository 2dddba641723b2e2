"""A store of format 1, written by the last code that had that format."""

import io
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing

import pytest
import soundfile
from numpy.testing import assert_array_equal

from mirex_sim import distance_matrix, extract
from mirex_sim.demo.synthesis import synthesise
from mirex_sim.extraction.store import FILE_NAME, FORMAT_VERSION
from tests.encodings import ENCODINGS, with_soundfile
from tests.support import COMMAND, ROOT, read_full, unprivileged

FORMAT_1_COMMIT = "10382cc"


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A folder with `music`, in which only `joined.mp3` was misread, and its `scratch`."""
    folder = tmp_path_factory.mktemp("format-1")
    command = ["git", "-C", ROOT, "archive", FORMAT_1_COMMIT, "mirex_sim"]
    if not shutil.which("git") or (code := subprocess.run(command, capture_output=True)).returncode:
        pytest.skip(f"commit {FORMAT_1_COMMIT} is not in this checkout's history")
    with tarfile.open(fileobj=io.BytesIO(code.stdout)) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())

    (music := folder / "music").mkdir()
    for number, (name, save) in enumerate(ENCODINGS.items()):
        save(music / name, synthesise("plucked", number, 0, seconds=2))
    soundfile.write(music / "long.mp3", synthesise("plucked", 0, 1, seconds=64), 22050)
    with_soundfile(44100, 2)(part := folder / "part.mp3", synthesise("plucked", 0, 2, seconds=2))
    (music / "joined.mp3").write_bytes(part.read_bytes() * 2)
    subprocess.run(
        [sys.executable, "-m", "mirex_sim", "extract", "scratch", music, "--jobs", "1"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(folder)},
        check=True,
    )
    assert version_of(folder / "scratch") == 1
    return folder


@pytest.fixture(scope="module")
def expected(old):
    return distance_matrix(old / "fresh", old / "music").to_numpy()


@pytest.fixture
def scratch(tmp_path, old):
    return shutil.copytree(old / "scratch", tmp_path / "scratch")


def version_of(scratch):
    with closing(sqlite3.connect(scratch / FILE_NAME)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_only_what_was_misread_is_analysed_again(old, scratch, expected):
    assert extract(scratch, old / "music").analysed == 1
    assert version_of(scratch) == FORMAT_VERSION
    assert distance_matrix(scratch, old / "music").to_numpy() == pytest.approx(expected, rel=1e-3)


def test_a_damaged_record_costs_only_itself(old, scratch, caplog):
    with closing(sqlite3.connect(scratch / FILE_NAME)) as connection, connection:
        connection.execute("UPDATE features SET data = zeroblob(length(data)) WHERE rowid = 1")
    assert extract(scratch, old / "music").analysed == 2
    assert "1 damaged" in caplog.text


def test_a_read_only_one_serves_a_run_and_stays_as_it_is(tmp_path, old, scratch, expected):
    before = (scratch / FILE_NAME).read_bytes()
    writable = shutil.copytree(scratch, tmp_path / "writable")
    scratch.chmod(0o555)
    call = [*unprivileged(), *COMMAND, "run", scratch, old / "music", tmp_path / "out.txt"]
    subprocess.run(call, check=True)
    scratch.chmod(0o755)
    assert (scratch / FILE_NAME).read_bytes() == before
    assert_array_equal(read_full(tmp_path / "out.txt")[1], distance_matrix(writable, old / "music"))
