"""Running a program: what it costs, within which limits, and with none of its processes left."""

import math
import os
import pickle
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from mirex_sim.errors import MirexError

_SUPERVISOR = Path(__file__).with_name("supervisor.py")

_Path = str | os.PathLike[str]


class Limits(NamedTuple):
    """Where a program is stopped: wall time, memory of all its processes, and printed output."""

    seconds: float = math.inf
    memory_bytes: float = math.inf
    output_bytes: float = math.inf


class Finished(NamedTuple):
    """How a program ended, and what it and all its descendants used."""

    status: int | None  # its exit status; minus the signal's number if one ended it
    stopped: Literal["time", "memory", "output", "signal"] | None  # why it was stopped, if it was
    seconds: float
    processor_seconds: float
    peak_bytes: int
    scratch_bytes: int  # the most that was seen in the scratch folders
    output: bytes  # standard output and error together; of a long one, the start and the end
    output_bytes: int
    left_running: int  # processes that outlived it, and were ended


_NO_LIMITS = Limits()


def run_process(
    command: Sequence[_Path],
    *,
    cwd: _Path | None = None,
    env: Mapping[str, str] | None = None,
    limits: Limits = _NO_LIMITS,
    scratch: Sequence[_Path] = (),
    cores: Sequence[int] = (),
    lightly: bool = False,
) -> Finished:
    """Run an argument list, without a shell and without input, and wait for it.

    However this call ends, even by the death of the caller, the program's processes end too. On
    Linux that includes daemons; elsewhere, those that were seen before they detached.

    `scratch` names the folders to measure, and `cores` the only cores to run on. Memory is read 20
    times a second, and a page that several processes share counts once. `lightly` is for
    benchmarks, and takes about 1% of a core: it adds the processes' resident sizes as they are,
    and looks for new processes less often. Raises OSError if the program cannot be started.

    >>> run_process(["echo", "a; b"]).output
    b'a; b\\n'
    """
    request = {
        "command": [os.fspath(word) for word in command],
        "cwd": cwd and os.fspath(cwd),
        "env": dict(os.environ if env is None else env),
        "time_limit": limits.seconds,
        "memory_limit": limits.memory_bytes,
        "output_limit": limits.output_bytes,
        "scratch": [os.fspath(folder) for folder in scratch],
        "cores": list(cores),
        "lightly": lightly,
    }
    supervisor = subprocess.Popen(
        [sys.executable, "-P", _SUPERVISOR],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # a signal to the caller's whole group must leave it to clear up
    )
    assert supervisor.stdin and supervisor.stdout
    try:
        pickle.dump(request, supervisor.stdin)
        supervisor.stdin.flush()
        reply = supervisor.stdout.read()
    finally:
        with suppress(BrokenPipeError):
            supervisor.stdin.close()
        supervisor.stdout.close()
        supervisor.wait()
    if not reply:
        raise MirexError(f"the process that watched {command[0]} was killed")
    answer = pickle.loads(reply)
    if isinstance(answer, OSError):
        raise answer
    return Finished(**answer)
