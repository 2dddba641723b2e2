"""What many test modules need: the command, and the reference data where it is present."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("MIREX_SIM_TEST_DATA", ROOT.parent / "shared"))
COMMAND = [sys.executable, "-m", "mirex_sim"]

needs_shared = pytest.mark.skipif(
    not (SHARED / "corpus").is_dir(), reason=f"no real music or reference data in {SHARED}"
)


def mirex_sim(*arguments, status=0, env=None, **options):
    """Run the command as a process, and check its exit status."""
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        env={**os.environ, **(env or {})},
        timeout=300,
        **options,
    )
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


def write_list(path, tracks):
    path.write_bytes(b"".join(os.fsencode(track) + b"\n" for track in tracks))
    return path


def lines_of(path):
    return [line.split("\t") for line in os.fsdecode(path.read_bytes()).split("\n")[:-1]]


def read_full(path):
    """A strict reader of the contract's full form, apart from the package's own."""
    lines = lines_of(path)
    count = (len(lines) - 2) // 2
    numbers = [str(number) for number in range(1, count + 1)]
    assert [line[0] for line in lines[1:]] == [*numbers, "Q/R", *numbers]
    assert lines[count + 1][1:] == numbers
    distances = np.array([line[1:] for line in lines[count + 2 :]], float).astype(np.float32)
    assert np.isfinite(distances).all()
    assert (distances >= 0).all()
    assert not distances.diagonal().any()
    return [name for _, name in lines[1 : count + 1]], distances


def read_sparse(path):
    return {
        query: [(name, np.float32(value)) for name, value in (x.rsplit(",", 1) for x in results)]
        for query, *results in lines_of(path)[1:]
    }


def wait_until(condition, seconds=120, pause=0.02):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


def faulty_decoder(folder, faults):
    """An environment in which opening each named file first runs the given Python statement."""
    (folder / "sitecustomize.py").write_text(f"""
import ctypes, os, time
from mirex_sim.formats.audio import sndfile
def faulty(path, seconds, read=sndfile.read):
    exec({faults!r}.get(os.path.basename(path), ""))
    return read(path, seconds)
sndfile.read = faulty
""")
    return {"PYTHONPATH": f"{folder}{os.pathsep}{ROOT}"}


def unprivileged():
    """The start of a command line under which file permissions hold, even for root."""
    if os.geteuid():
        return []
    if not shutil.which("setpriv"):
        pytest.skip("root ignores file permissions, and setpriv is not installed")
    return ["setpriv", "--bounding-set=-dac_override"]
