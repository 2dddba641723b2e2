"""Every command spares what is not its own output, and status 1 leaves its outputs alone."""

import os
import shutil
import subprocess

import pytest
from typer.testing import CliRunner

from mirex_sim.cli import app
from tests.evaluation.support import full_text, make_distances, make_labels, save
from tests.support import COMMAND, ROOT, write_list

CALLS = {
    "run": "run scratch list.txt OUT",
    "run sparse": "run scratch list.txt OUT --sparse 3",
    "export": "export scratch list.txt OUT",
    "rescale": "rescale matrix.txt OUT",
    "tune": "tune scratch list.txt --labels labels.csv --candidates 10 --out OUT",
    "scores": "tune scratch list.txt --labels labels.csv --candidates 10 --out t.yaml --scores OUT",
    "labels": "labels list.txt --out OUT",
    "csv": "compare matrix.txt --labels labels.csv --csv OUT",
    "latex": "evaluate matrix.txt --labels labels.csv --latex OUT",
    "html": "evaluate matrix.txt --labels labels.csv --html OUT",
}


@pytest.fixture
def desk(tmp_path, scratch, music, monkeypatch):
    """The working folder, with the inputs of `CALLS`."""
    labels = make_labels(len(music), genres=4, per_artist=2).assign(path=[m.name for m in music])
    write_list(tmp_path / "list.txt", music)
    save(tmp_path / "labels.csv", labels.iloc[:, :3].to_csv(index=False))
    save(tmp_path / "matrix.txt", full_text(labels["path"], make_distances(labels)))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def invoke(name, out):
    return CliRunner().invoke(app, CALLS[name].replace("OUT", out).split())


@pytest.mark.parametrize("name", CALLS)
def test_only_an_earlier_output_is_replaced(desk, music, name):
    others = [music[0], desk / "list.txt", desk / "labels.csv", desk / "matrix.txt"]
    for other in others[:3] if name.startswith(("run", "rescale")) else others:
        shutil.copy(other, desk / "precious")
        assert "is not replaced" in str(invoke(name, "precious").exception)
        assert (desk / "precious").read_bytes() == other.read_bytes()
    assert "open stream" in str(invoke(name, "/dev/stdout").exception)

    (out := desk / "out").touch()
    for _ in range(2):
        before = out.stat().st_ino
        result = invoke(name, "out")
        assert result.exit_code == 0, result.exception
        assert out.stat().st_ino != before


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("name", "redirection", "status"),
    [
        ("csv", "> /dev/full", 1),
        ("csv", ">> out", 1),
        ("csv", ">&- 2>&-", 0),
        ("tune", "> /dev/full", 1),
        ("run", "2> /dev/full", 0),
        ("run", ">&- 2>&-", 0),
    ],
)
def test_the_status_says_whether_the_output_changed(desk, name, redirection, status):
    (desk / "out").touch()
    call = ["sh", "-c", f'"$@" {redirection}', "sh", *COMMAND]
    call += CALLS[name].replace("OUT", "out").split()
    result = subprocess.run(call, env={**os.environ, "PYTHONPATH": str(ROOT)}, capture_output=True)
    assert result.returncode == status, result.stderr
    assert bool((desk / "out").read_bytes()) == (status == 0)
    assert not list(desk.glob(".mirex-sim-*"))
