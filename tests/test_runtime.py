"""Limits, workers, errors and the standard streams."""

import multiprocessing
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from mirex_sim import extract
from mirex_sim._runtime import capacity
from mirex_sim.errors import AudioError, FormatError
from mirex_sim.formats.matrices.writer import full_rows
from tests.support import COMMAND, read_full

JOB = "slurm/uid_1/job_7"


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            f"0::/{JOB}/step_0",
            {f"{JOB}/memory.max": 5000, f"{JOB}/step_0/memory.max": "max", "other/memory.max": 1},
        ),
        (
            f"5:cpu,cpuacct:/other\n4:memory:/{JOB}/step_0\n0::/",
            {
                f"memory/{JOB}/step_0/memory.limit_in_bytes": 5000,
                "memory/memory.limit_in_bytes": 2**63 - 4096,
                "memory/other/memory.limit_in_bytes": 1,
            },
        ),
        # A container sees its own cgroup at the root, under a name from outside.
        ("4:memory:/docker/1f", {"memory/memory.limit_in_bytes": 5000}),
        ("0::/", {"memory.max": 5000}),
    ],
)
def test_the_memory_limit_is_that_of_our_own_cgroups(tmp_path, monkeypatch, membership, files):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(capacity, "_OWN_CGROUPS", tmp_path / "membership")
    monkeypatch.setattr(capacity, "_CGROUP_ROOT", tmp_path)
    assert capacity.memory_limit() == 5000


@pytest.mark.parametrize("error", [FormatError("a.txt", "is empty", 3), AudioError("too short")])
def test_errors_pickle(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


def test_a_member_of_a_pool_can_analyse(tmp_path, music):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(extract, (tmp_path, music[:1])).analysed == 1


@pytest.mark.parametrize("redirection", ["<&- >&- 2>&-", "2>/dev/full", "2>&1"])
def test_messages_that_cannot_be_shown_do_not_fail_a_run(tmp_path, scratch, music, redirection):
    reader, broken_pipe = os.pipe()
    os.close(reader)
    call = [*COMMAND, "run", scratch, music[0].parent, tmp_path / "out"]
    subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *call], stdout=broken_pipe, check=True)
    os.close(broken_pipe)
    assert len(read_full(tmp_path / "out")[0]) == len(music)


def test_results_that_cannot_be_printed_are_an_error():
    with open("/dev/full", "w") as full:
        call = [*COMMAND, "show-system", "ensemble"]
        result = subprocess.run(call, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert result.stderr == "error: [Errno 28] No space left on device\n"


def test_a_lean_start_loads_no_compiler_and_leaves_the_process_fit_to_fork():
    program = """
import os, sys, threading
from mirex_sim._runtime import startup
environment = dict(os.environ)
assert not startup.can_fork()
startup.claim_process()
startup.import_lean()
assert os.environ == environment
import mirex_sim.jobs.matrices
assert startup.can_fork() == (sys.platform == "linux")
from mirex_sim.formats.matrices.writer import full_rows, np
assert bytes(full_rows(np.zeros((1, 1)), 0)).split() == [b"1", b"0"]
assert "numba.np.arraymath" not in sys.modules
threading.Thread(target=threading.Event().wait, daemon=True).start()
assert not startup.can_fork()
"""
    full_rows(np.zeros((1, 1)), 0)  # into the cache
    subprocess.run([sys.executable, "-c", program], check=True)
