"""A submission's calls, one after another within one set of limits, and why they failed."""

import os
import shlex
import signal
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mirex_sim._runtime.processes import Finished, Limits, run_process
from mirex_sim.errors import MirexError
from mirex_sim.formats.files import encode
from mirex_sim.jobs.campaign import commands
from mirex_sim.jobs.campaign.folder import Record
from mirex_sim.jobs.campaign.units import duration, size

_SOME_TRACKS_FAILED = 3  # the exit status of mirex-sim when it has written a matrix without them


class Workplace:
    """The fresh folders and files that one run gets, in the empty folder `root`."""

    def __init__(self, root: Path, tracks: Sequence[str]) -> None:
        self.scratch, self.temporary = root / "scratch", root / "tmp"
        self.list, self.out = root / "list.txt", root / "matrix.txt"
        self.scratch.mkdir()
        self.temporary.mkdir()
        self.list.write_bytes(encode("".join(f"{track}\n" for track in tracks)))

    @property
    def placeholders(self) -> dict[str, Path]:
        """What each placeholder stands for."""
        return {"scratch": self.scratch, "list": self.list, "out": self.out}

    @property
    def names(self) -> dict[str, str]:
        """What a log shows in place of each path."""
        names = {os.fspath(path): f"{{{name}}}" for name, path in self.placeholders.items()}
        return names | {os.fspath(self.temporary): "$TMPDIR"}


@dataclass
class Calls:
    """The calls that were made. `cause` is "" unless one of them failed."""

    ended: list[Finished] = field(default_factory=list)
    log: str = ""
    cause: str = ""
    says_tracks_failed: bool = False  # nothing is wrong but the last call's exit status, 3

    @property
    def record(self) -> Record:
        """Their costs together."""
        left = sum(call.left_running for call in self.ended)
        is_late = any(call.stopped == "time" for call in self.ended)
        return Record(
            status="timed out" if is_late else "failed" if self.cause else "done",
            remarks=[f"Processes that it left running were ended: {left:,}."] if left else [],
            seconds=sum(call.seconds for call in self.ended),
            processor_seconds=sum(call.processor_seconds for call in self.ended),
            peak_bytes=max((call.peak_bytes for call in self.ended), default=0),
            scratch_bytes=max((call.scratch_bytes for call in self.ended), default=0),
            output_bytes=sum(call.output_bytes for call in self.ended),
        )


def make_calls(
    calls: Sequence[Sequence[str]], work: Workplace, *, home: Path, threads: int, limits: Limits
) -> Calls:
    """Run the argument lists in the folder `home`, until one of them fails."""
    values = {**work.placeholders, "threads": threads}
    environment = {**os.environ, "TMPDIR": os.fspath(work.temporary), "PWD": os.fspath(home)}
    made, left, scratch = Calls(), limits, [work.scratch, work.temporary]
    for number, call in enumerate(calls, 1):
        command = commands.filled(call, values)
        made.log += f"$ {shlex.join(call)}\n"
        try:
            last = run_process(command, cwd=home, env=environment, limits=left, scratch=scratch)
        except OSError as error:
            cause = f"cannot be started: {error.strerror}"
        except MirexError as error:
            cause = str(error)
        else:
            lines = last.output.decode(errors="surrogateescape").splitlines()
            made.log += "".join(f"{line}\n" for line in lines)
            made.ended.append(last)
            left = left._replace(
                seconds=left.seconds - last.seconds,
                output_bytes=left.output_bytes - last.output_bytes,
            )
            cause = _cause(last, lines, limits)
            if last.status == _SOME_TRACKS_FAILED and not last.stopped:
                cause = "" if commands.is_ours(call) else cause
                made.says_tracks_failed = number == len(calls)
        if cause:
            made.cause = f"call {number}: {cause}" if len(calls) > 1 else cause
            break
    return made


def _cause(last: Finished, lines: list[str], limits: Limits) -> str:
    match last.stopped:
        case "time":
            return f"stopped at the time limit of {duration(limits.seconds)}"
        case "memory":
            return f"passed the memory limit of {size(limits.memory_bytes)}"
        case "output":
            return f"flooded its log with over {size(limits.output_bytes)} of output"
        case "signal":
            return "stopped by a signal from outside"
    if not last.status:
        return ""
    if last.status < 0:
        cause = f"ended by signal {-last.status} ({signal.strsignal(-last.status)})"
    else:
        cause = f"exit status {last.status}"
    last_words = next(filter(None, map(str.strip, reversed(lines))), "")
    return f"{cause}: {last_words}" if last_words else cause
