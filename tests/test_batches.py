"""What becomes of a file whose worker dies or runs out of memory."""

import os
import signal

import pytest

from mirex_sim import MirexError
from mirex_sim._runtime.executors import Executor
from mirex_sim.extraction.batches import outcomes


def work(paths):
    for path in paths:
        if path.startswith("huge"):
            raise MemoryError
        if path.startswith("SIG"):
            os.kill(os.getpid(), signal.Signals[path])
    return paths


def causes(paths):
    with Executor(1) as executor:
        results = outcomes(paths, lambda batch: executor.isolate(work, batch), executor, "crashed")
        return {path: str(outcome) for path, outcome in results}


def test_lack_of_memory_is_not_called_a_crash():
    found = causes(["a", "SIGKILL", "SIGALRM", "huge", "b"])
    assert (found["a"], found["b"]) == ("a", "b")
    assert "crashed" in found["SIGALRM"]
    for path in ("SIGKILL", "huge"):
        assert "not enough memory" in found[path]
        assert "crashed" not in found[path]


def test_a_lasting_lack_of_memory_stops_the_run():
    with pytest.raises(MirexError, match="ran out of memory"):
        causes([f"huge{number}" for number in range(9)])
