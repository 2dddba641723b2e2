"""What a whole mirex-sim process costs, and how the benchmarks print it."""

import os
import shlex
import sys
import timeit
from collections.abc import Callable
from typing import NamedTuple

from mirex_sim._runtime.processes import run_process


class Usage(NamedTuple):
    seconds: float
    megabytes: float = 0  # the peak resident memory of the process and its workers together
    stages: str = ""


def measure(*arguments: object, env: dict[str, str] | None = None, pinned: bool = False) -> Usage:
    """`pinned` holds the process and its workers to one core."""
    command = [sys.executable, "-m", "mirex_sim", *map(str, arguments)]
    cores = [min(os.sched_getaffinity(0))] if pinned else []
    finished = run_process(command, env=env, cores=cores, lightly=True)
    if finished.status:
        sys.exit(f"failed: {shlex.join(command)}\n{finished.output.decode(errors='replace')}")
    return Usage(finished.seconds, finished.peak_bytes / 1e6)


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
