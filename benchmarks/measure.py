"""What a whole mirex-sim process costs, and how the benchmarks print it."""

import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.02


class Usage(NamedTuple):
    seconds: float
    megabytes: float = 0  # the peak resident memory of the process and its workers together
    stages: str = ""


def measure(*arguments: object, env: dict[str, str] | None = None) -> Usage:
    command = [sys.executable, "-m", "mirex_sim", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as messages:
        start, peak, samples = time.perf_counter(), 0, 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=messages, env=env)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                if samples % 25 == 0:  # finding the workers costs more than reading their size
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            samples += 1
            time.sleep(_SAMPLE_SECONDS)
        seconds = time.perf_counter() - start
        if process.returncode:
            messages.seek(0)
            sys.exit(f"failed: {' '.join(command)}\n{messages.read()}")
    return Usage(seconds, peak / 1e6)


def medians(*runs: Callable[[], Usage]) -> list[Usage]:
    """Each one's median of three. They take turns, so that a machine's drift touches all alike."""
    rounds = [[run() for run in runs] for _ in range(3)]
    return [sorted(usages)[1] for usages in zip(*rounds, strict=True)]


def best_seconds(work: Callable[[], object], repeats: int = 7) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def show(title: str, cost: Usage | float, remark: str = "") -> None:
    seconds, memory = (cost, "") if isinstance(cost, float) else (cost[0], f"{cost[1]:,.0f} MB")
    duration = f"{seconds:,.1f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
    print(f"{title:<50}{duration:>10}{memory:>10}   {remark}", flush=True)
