"""Real processes meeting real faults."""

import os
import re
import resource
import shutil
import signal
import subprocess
import time

import psutil
import pytest

from mirex_sim import MirexError, extract, load_system, run
from mirex_sim._runtime import capacity
from mirex_sim.formats.lists import MAX_TRACKS
from tests.support import (
    COMMAND,
    faulty_decoder,
    lines_of,
    mirex_sim,
    read_full,
    unprivileged,
    wait_until,
    write_list,
)

EARLIER = "earlier\n1\ta.wav\nQ/R\t1\n1\t0\n"


@pytest.fixture
def out(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/out.txt").write_text(EARLIER)
    return tmp_path / "results/out.txt"


@pytest.fixture
def expected(tmp_path, scratch, music):
    run(scratch, music, tmp_path / "expected.txt")
    return (tmp_path / "expected.txt").read_bytes()


def start(*arguments, env=None):
    return psutil.Popen(
        [*COMMAND, *map(str, arguments)],
        env={**os.environ, **(env or {})},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def limited(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def test_a_decoder_that_crashes_or_hangs_costs_that_file_alone(tmp_path, music, out):
    faults = {music[2].name: "ctypes.string_at(0)", music[9].name: "ctypes.PyDLL(None).sleep(99)"}
    arguments = ["run", tmp_path / "fresh", music[0].parent, out, "--timeout", 2]
    mirex_sim(*arguments, env=faulty_decoder(tmp_path, faults), status=3)
    failures = dict(lines_of(out.with_name("out.txt.failures.txt")))
    cause = "the decoder crashed, or took more than 2 s"
    assert failures == {str(music[2]): cause, str(music[9]): cause}
    assert len(read_full(out)[0]) == len(music) - 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_nothing_behind_and_resumes(tmp_path, music, out, expected, number):
    stuck = tmp_path / "stuck"
    faults = {
        music[12].name: "time.sleep(1.5)",  # long enough for a commit to fall due
        music[23].name: f"time.sleep(3); open({str(stuck)!r}, 'w'); time.sleep(50)",
    }
    arguments = ["run", tmp_path / "fresh", music[0].parent, out, "--jobs", 1]
    process = start(*arguments, env=faulty_decoder(tmp_path, faults))
    wait_until(stuck.exists)
    workers = process.children(recursive=True)
    assert workers
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    assert "Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode in (128 + number, -number)
    wait_until(lambda: not any(map(alive, workers)), seconds=5)
    assert [(path.name, path.read_text()) for path in out.parent.iterdir()] == [
        ("out.txt", EARLIER)
    ]
    assert 0 < run(tmp_path / "fresh", music, out).analysed < len(music)
    assert out.read_bytes() == expected


def test_a_kill_while_writing_leaves_out_as_it_was(scratch, music, out, expected):
    process = start("run", scratch, music[0].parent, out)
    wait_until(lambda: any(out.parent.glob("*.partial")), pause=0)
    process.kill()
    process.communicate()
    assert out.read_bytes() in (EARLIER.encode(), expected)
    time.sleep(0.1)
    mirex_sim("run", scratch, music[0].parent, out)
    assert not any(out.parent.glob("*.partial"))


@pytest.mark.parametrize("victim", ["out.txt", "mirex-sim.sqlite"])
def test_a_full_disk(tmp_path, scratch, music, out, expected, victim):
    folder, size = (scratch, 4000) if victim == "out.txt" else (tmp_path / "fresh", 200_000)
    # A limit on file size fails a write just as a full disk does.
    full = limited(resource.RLIMIT_FSIZE, size)
    result = mirex_sim("run", folder, music[0].parent, out, status=1, preexec_fn=full)
    assert victim in result.stderr.splitlines()[-1]
    assert [path.read_text() for path in out.parent.iterdir()] == [EARLIER]
    run(folder, music, out)
    assert out.read_bytes() == expected


def test_a_read_only_scratch_folder_serves_what_it_has(scratch, music, out, expected):
    scratch.chmod(0o555)
    call = [*unprivileged(), *COMMAND, "run", scratch, music[0].parent, out]
    subprocess.run(call, check=True)
    assert out.read_bytes() == expected
    result = subprocess.run([*call, "--system", "gaussian"], capture_output=True, text=True)
    assert result.returncode == 1
    assert "read-only, and 24 tracks are new" in result.stderr
    scratch.chmod(0o755)


def test_two_runs_share_a_scratch_folder(tmp_path, music, expected):
    outs = [tmp_path / "first.txt", tmp_path / "second.txt"]
    for process in [start("run", tmp_path / "fresh", music[0].parent, out) for out in outs]:
        assert "warning" not in process.communicate()[1]
    assert [out.read_bytes() for out in outs] == [expected] * 2
    assert extract(tmp_path / "fresh", music).analysed == 0


@pytest.mark.parametrize(
    ("count", "refusal"),
    [(MAX_TRACKS + 1, "more than 2,000,000 entries"), (40_000, "GB of memory.*use --sparse")],
)
def test_too_much_is_refused_under_a_cap_on_memory(tmp_path, out, count, refusal):
    tracks = write_list(tmp_path / "list.txt", map("/{}.wav".format, range(count)))
    cap, one_thread = limited(resource.RLIMIT_AS, 2 * 10**9), {"OPENBLAS_NUM_THREADS": "1"}
    result = mirex_sim("run", tmp_path, tracks, out, status=1, preexec_fn=cap, env=one_thread)
    assert re.search(refusal, result.stderr)


def test_the_memory_that_features_need_depends_on_the_system(tmp_path, out, monkeypatch):
    monkeypatch.setattr(capacity, "memory_limit", lambda: 5_000_000)
    tracks = [f"/{number}.wav" for number in range(1000)]
    with pytest.raises(MirexError, match=r"ensemble on a collection of 1,000 tracks needs 0\.018"):
        run(tmp_path, tracks, out, sparse=5)
    with pytest.raises(MirexError, match="cannot be analysed"):
        run(tmp_path, tracks, out, sparse=5, system=load_system(only="ssd"))


def test_a_matrix_that_the_disk_cannot_hold_is_refused(tmp_path, music, out, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(MirexError, match=r"GB of disk.*`sparse=100`"):
        run(tmp_path, music, out)
