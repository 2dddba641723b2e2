"""The process runner, on small programs that misbehave."""

import signal
import subprocess
import sys
import time

import psutil
import pytest

from mirex_sim._runtime.processes import Limits, run_process
from tests.support import ROOT

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets orphans be adopted")

# Leaves a grandchild that has a session of its own, no environment and no ear for SIGTERM.
DAEMON = """
import os, signal, time
if not os.fork():
    os.setsid()
    if not os.fork():
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with open("pid.partial", "w") as file:
            file.write(str(os.getpid()))
        os.rename("pid.partial", "pid")
        os.execve("/bin/sleep", ["sleep", "120"], {})
    os._exit(0)
while not os.path.exists("pid"):
    time.sleep(0.01)
"""


def python(code, **options):
    return run_process([sys.executable, "-S", "-c", code], **options)


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def test_status_output_and_scratch(tmp_path):
    code = "import os; print('a', flush=True); os.write(2, b'b'); open('f', 'w').write('x' * 999)"
    finished = python(code + "; raise SystemExit(7)", cwd=tmp_path, scratch=[tmp_path])
    assert (finished.status, finished.stopped, finished.output) == (7, None, b"a\nb")
    assert (finished.scratch_bytes, finished.left_running) == (999, 0)
    assert python("import os; os.kill(0, 9)").status == -9


def test_a_program_that_cannot_start():
    with pytest.raises(FileNotFoundError):
        run_process(["./no such program"])


def test_a_flood_keeps_its_start_and_end():
    finished = python("print('first'); print('0123456789\\n' * 500_000, end='last')")
    assert finished.output.startswith(b"first\n") and finished.output.endswith(b"\nlast")
    assert len(finished.output) < 600_000 and finished.output_bytes == 5_500_010
    assert b" bytes left out]\n0123456789\n" in finished.output
    assert (
        python("while True: print('x' * 999)", limits=Limits(output_bytes=1e6)).stopped == "output"
    )


def test_memory_is_that_of_all_processes():
    code = "import os, time; os.fork(); os.fork(); held = b'x' * 40_000_000; time.sleep(120)"
    finished = python(code, limits=Limits(seconds=60, memory_bytes=130e6))
    assert finished.stopped == "memory" and 130e6 < finished.peak_bytes < 250e6


@linux
def test_shared_memory_counts_once():
    code = "import os, time; held = b'x' * 60_000_000; os.fork(); os.fork(); time.sleep(120)"
    finished = python(code, limits=Limits(seconds=1, memory_bytes=130e6))
    assert finished.stopped == "time" and 60e6 < finished.peak_bytes < 130e6


def test_a_brief_peak_is_seen_and_the_callers_size_is_not():
    held = b"x" * 150_000_000
    assert 80e6 < python("b'x' * 80_000_000").peak_bytes < len(held)


@linux
def test_an_orphans_processor_time_counts():
    code = """
import os, time
reading, writing = os.pipe()
if not os.fork():
    if not os.fork():
        while time.process_time() < 0.3: pass
    os._exit(0)
os.close(writing)
os.read(reading, 1)
"""
    assert python(code).processor_seconds >= 0.29


@linux
def test_a_daemon_ends_with_its_program(tmp_path):
    finished = python(DAEMON, cwd=tmp_path)
    assert finished.status == 0 and finished.left_running >= 1
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


@linux
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_daemon_ends_with_the_caller(tmp_path, number):
    command = [sys.executable, "-c", DAEMON + "time.sleep(120)"]
    code = f"""
import signal
from mirex_sim._runtime.processes import run_process
signal.signal(signal.SIGINT, signal.default_int_handler)
run_process({command!r}, cwd={str(tmp_path)!r})
"""
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT) as caller:
        wait_until((tmp_path / "pid").exists)
        caller.send_signal(number)
    daemon = int((tmp_path / "pid").read_text())
    if number == signal.SIGKILL:
        wait_until(lambda: not psutil.pid_exists(daemon))
    assert not psutil.pid_exists(daemon)
