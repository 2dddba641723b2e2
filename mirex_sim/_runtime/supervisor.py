"""The process that stands between `processes.run_process` and a command.

It is a process of its own for three reasons. It adopts every descendant that loses its parent, so
a daemon can neither hide nor keep its processor time to itself. It outlives a caller that is
killed, and clears up. And a child inherits its parent's record of peak memory, so the parent must
be small: this file is run as a script, and imports nothing of the package.

The request is one pickle on standard input, and the end of that input is the order to stop. The
answer is one pickle on standard output.
"""

import ctypes
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import psutil

_PR_SET_CHILD_SUBREAPER = 36  # from linux/prctl.h
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024
_SAMPLE_SECONDS = 0.05
_REST_PER_WORK = 40  # a costly reading takes at most 2.5% of one core
_LIGHT_REST_PER_WORK = 250
_NOTABLE_GROWTH = 1.1
_GRACE_SECONDS = 2  # from SIGTERM to SIGKILL
_PATIENCE_SECONDS = 20  # for a process that not even SIGKILL ends, such as one on a dead mount
_KEPT_BYTES = 256_000  # of the output's start, and again of its end


class _Rationed:
    """A costly reading, which is repeated only when it has rested long enough."""

    def __init__(self, read: Callable[[], Any], rest_per_work: int = _REST_PER_WORK) -> None:
        self._read, self._rest_per_work, self._due = read, rest_per_work, 0.0

    def __call__(self, *, now: bool = False) -> Any:
        if now or time.monotonic() >= self._due:
            start = time.thread_time()
            self._value = self._read()
            self._due = time.monotonic() + self._rest_per_work * (time.thread_time() - start)
        return self._value


class _Family:
    """Every process that descends from the command, and the most memory that they have held."""

    def __init__(self, lightly: bool) -> None:
        self.peak_bytes = self._last_resident = 0
        self._shared_once = not lightly and sys.platform == "linux"
        self._known: set[psutil.Process] = set()
        self.members = _Rationed(self._find, _LIGHT_REST_PER_WORK if lightly else _REST_PER_WORK)
        self._proportional = _Rationed(lambda: self._total(lambda p: p.memory_full_info().pss))

    def sample(self) -> None:
        held = resident = self._total(lambda process: process.memory_info().rss)
        if resident > self.peak_bytes and self._shared_once and len(self.members()) > 1:
            # Forked workers each report the pages that they share, and telling those apart is slow.
            if grown := resident > _NOTABLE_GROWTH * self._last_resident:
                self._last_resident = resident
            held = self._proportional(now=grown)
        self.peak_bytes = max(self.peak_bytes, held)

    def signal(self, number: int) -> int:
        """Returns how many were still alive."""
        alive = 0
        for process in self.members(now=True):
            with suppress(psutil.Error):
                alive += process.status() != psutil.STATUS_ZOMBIE
                process.send_signal(number)
        return alive

    def _find(self) -> set[psutil.Process]:
        # Only Linux lets orphans be adopted. Elsewhere, having been seen once must do.
        running = {process for process in self._known if process.is_running()}
        self._known = running.union(psutil.Process().children(recursive=True))
        return self._known

    def _total(self, size: Callable[[Any], int]) -> int:
        total = 0
        for process in self.members():
            with suppress(psutil.Error):
                total += size(process)
        return total


class _Output(threading.Thread):
    """Drains a pipe, and keeps the start and the end of what came through it."""

    def __init__(self, pipe: int, limit: float, flooded: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        self._pipe, self._limit, self._flooded = pipe, limit, flooded
        self._kept, self.size = bytearray(), 0

    def run(self) -> None:
        while chunk := os.read(self._pipe, 1 << 16):
            if self.size <= self._limit < self.size + len(chunk):
                self._flooded()
            self.size += len(chunk)
            self._kept += chunk
            del self._kept[_KEPT_BYTES:-_KEPT_BYTES]

    def kept(self) -> bytes:
        if self.size == len(self._kept):
            return bytes(self._kept)
        # Whole lines only: half of a path could no longer be recognised as one.
        head = b"".join(self._kept[:_KEPT_BYTES].splitlines(keepends=True)[:-1])
        tail = b"".join(self._kept[_KEPT_BYTES:].splitlines(keepends=True)[1:])
        return head + f"[{self.size - len(head) - len(tail):,} bytes left out]\n".encode() + tail


def _folder_bytes(folders: list[str]) -> int:
    total = 0
    for parent, _, names in (found for folder in folders for found in os.walk(folder)):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def supervise(request: dict[str, Any]) -> dict[str, Any]:
    """Run the command to its end. The answer has the fields of `processes.Finished`."""
    endings: SimpleQueue[str | None] = SimpleQueue()  # the first to arrive is why it ended
    ended: dict[str, Any] = {"status": None}
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: endings.put("signal"))
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    reading, writing = os.pipe()
    start = time.perf_counter()
    command = subprocess.Popen(
        request["command"],
        cwd=request["cwd"],
        env=request["env"],
        stdin=subprocess.DEVNULL,
        stdout=writing,
        stderr=writing,
        start_new_session=True,  # its `kill 0` must not reach this process
    )
    os.close(writing)
    if request["cores"]:
        psutil.Process(command.pid).cpu_affinity(request["cores"])

    def reap() -> None:
        with suppress(ChildProcessError):
            while True:
                pid, status = os.wait()
                if pid == command.pid:
                    command.returncode = os.waitstatus_to_exitcode(status)
                    ended.update(status=command.returncode, seconds=time.perf_counter() - start)
                    endings.put(None)

    def await_caller() -> None:
        os.read(sys.stdin.fileno(), 1)
        endings.put("signal")

    output = _Output(reading, request["output_limit"], lambda: endings.put("output"))
    reaper = threading.Thread(target=reap, daemon=True)
    for thread in (output, reaper, threading.Thread(target=await_caller, daemon=True)):
        thread.start()

    family = _Family(request["lightly"])
    scratch, scratch_bytes = _Rationed(lambda: _folder_bytes(request["scratch"])), 0
    while True:
        try:
            stopped = endings.get(timeout=_SAMPLE_SECONDS)
            break
        except Empty:
            family.sample()
        scratch_bytes = max(scratch_bytes, scratch())
        if family.peak_bytes > request["memory_limit"]:
            endings.put("memory")
        elif time.perf_counter() - start > request["time_limit"]:
            endings.put("time")

    seconds = ended.get("seconds", time.perf_counter() - start)
    alive = _end_all(family, command.pid, reaper, gently=stopped != "memory")
    output.join(_GRACE_SECONDS)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    # The kernel's record catches a peak between two samples. It starts at this process's size.
    peak_bytes = max(family.peak_bytes, usage.ru_maxrss * _MAXRSS_UNIT)
    if stopped is None and peak_bytes > request["memory_limit"]:
        stopped = "memory"
    return {
        "status": ended["status"],
        "stopped": stopped or ("output" if output.size > request["output_limit"] else None),
        "seconds": seconds,
        "processor_seconds": usage.ru_utime + usage.ru_stime,
        "peak_bytes": peak_bytes,
        "scratch_bytes": max(scratch_bytes, scratch(now=True)),
        "output": output.kept(),
        "output_bytes": output.size,
        "left_running": 0 if stopped else alive,
    }


def _end_all(family: _Family, group: int, reaper: threading.Thread, *, gently: bool) -> int:
    """End whatever still runs. Returns how many processes that was."""
    alive = family.signal(signal.SIGTERM if gently else signal.SIGKILL)
    reaper.join(_GRACE_SECONDS if gently else 0)
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    # Again and again, because a process may have forked since the family was listed.
    while (family.signal(signal.SIGKILL) or reaper.is_alive()) and time.monotonic() < deadline:
        reaper.join(0.001)
    return alive


if __name__ == "__main__":
    try:
        answer: object = supervise(pickle.load(sys.stdin.buffer))
    except OSError as error:  # the command cannot be started
        answer = error
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as caller:
        pickle.dump(answer, caller)
