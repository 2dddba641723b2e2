"""What a whole mirex-sim process costs, and how the benchmarks print it."""

import sys
import threading
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.1  # more often would take a share of the cores that are being timed


class Usage(NamedTuple):
    seconds: float
    megabytes: float = 0  # the peak resident memory of the process and its workers together
    stages: str = ""


def measure(*arguments: object, env: dict[str, str] | None = None, pinned: bool = False) -> Usage:
    """`pinned` holds the process and its workers to one core."""
    command = [sys.executable, "-m", "mirex_sim", *map(str, arguments)]
    ended = threading.Event()
    with ThreadPoolExecutor(1) as watcher:
        start = time.perf_counter()
        process = psutil.Popen(command, stdout=DEVNULL, stderr=PIPE, env=env, text=True)
        if pinned:
            process.cpu_affinity(process.cpu_affinity()[:1])
        peak = watcher.submit(_peak_bytes, process, ended)
        try:
            _, messages = process.communicate()
        finally:
            ended.set()
        seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit(f"failed: {' '.join(command)}\n{messages}")
    return Usage(seconds, peak.result() / 1e6)


def _peak_bytes(process: psutil.Process, ended: threading.Event) -> int:
    peak = samples = 0
    while not ended.wait(_SAMPLE_SECONDS):
        with suppress(psutil.NoSuchProcess):
            if samples % 10 == 0:  # finding the workers costs more than reading their size
                family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        samples += 1
    return peak


def medians(*runs: Callable[[], Usage], rounds: int = 3) -> list[Usage]:
    """Each one's median. They take turns, so that a machine's drift touches all alike."""
    results = [[run() for run in runs] for _ in range(rounds)]
    return [sorted(usages)[rounds // 2] for usages in zip(*results, strict=True)]


def best_seconds(work: Callable[[], object], repeats: int = 7) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def show(title: str, cost: Usage | float, remark: str = "") -> None:
    seconds, memory = (cost, "") if isinstance(cost, float) else (cost[0], f"{cost[1]:,.0f} MB")
    duration = f"{seconds:,.1f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
    print(f"{title:<50}{duration:>10}{memory:>10}   {remark}", flush=True)
