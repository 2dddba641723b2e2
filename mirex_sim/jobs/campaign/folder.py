"""A campaign's folder: where each file is, and the record that a run leaves for the next call."""

import fcntl
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from mirex_sim.errors import MirexError
from mirex_sim.formats.files import StrPath, write_text
from mirex_sim.formats.output_folders import check_output_folder
from mirex_sim.jobs.campaign.fingerprints import digest

log = logging.getLogger(__name__)

INDEX, RESULTS, TABLES, COLLECTIONS = "index.html", "results.json", "tables.csv", "collections"
REPORT = "report.html"
LOG, MATRIX, QUERIES, RECORD = "log.txt", "matrix.txt", "queries.csv", "record.json"

_MARK = ".mirex-sim-campaign"
_NAME_LENGTH = 40

Status = Literal["done", "failed", "timed out", "invalid"]


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """How one submission fared on one collection. A matrix that was given has no costs."""

    status: Status
    cause: str = ""
    remarks: list[str] = []
    missing_tracks: int = 0
    seconds: float | None = None
    processor_seconds: float | None = None
    peak_bytes: int | None = None
    scratch_bytes: int | None = None
    output_bytes: int | None = None
    # What the next call compares:
    job: str = ""  # a digest of the commands, the tracks and their audio
    files: dict[str, str] = {}  # a `Snapshot`'s digests, less what the program writes
    conditions: str = ""  # a digest of what may have made it fail, such as the limits
    matrix_bytes: int = 0


def place(collection: str, submission: str | None = None) -> str:
    """The folder of a collection's or a run's files, as a link from the index.

    >>> place("small", "ours")
    'collections/small/ours'
    """
    names = [collection] if submission is None else [collection, submission]
    return "/".join([COLLECTIONS, *map(_file_name, names)])


@contextmanager
def claimed(out: StrPath, inputs: Iterable[StrPath]) -> Iterator[Path]:
    """The folder, made if need be and held against other calls. Anyone else's is refused."""
    folder = Path(out).absolute()
    check_output_folder(out, lambda found: (found / _MARK).is_file())
    for source in filter(os.path.exists, inputs):
        if Path(source).resolve().is_relative_to(folder.resolve()):
            raise MirexError(f"{source}: an input cannot lie in {out}, which is written anew")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        mark = (folder / _MARK).open("a")
    except OSError as error:
        raise MirexError(f"{out}: cannot be written: {error.strerror}") from error
    with mark:
        try:
            fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise MirexError(f"{out}: another campaign is running in this folder") from None
        except OSError:
            pass  # a network file system may have no locks
        yield folder


def other_runs(folder: Path, runs: Iterable[Path]) -> list[Path]:
    """The folders of collections and runs that an earlier call left, and that are not in `runs`."""
    current = {place for run in runs for place in (run, run.parent)}
    found = (*folder.glob(f"{COLLECTIONS}/*/"), *folder.glob(f"{COLLECTIONS}/*/*/"))
    others = {path for path in found if path.is_dir()} - current
    return sorted(path for path in others if path.parent not in others)


def read_record(run: Path) -> Record | None:
    """The record in a run's folder. None if there is none, or its matrix is not as it was left."""
    try:
        record = msgspec.convert(json.loads((run / RECORD).read_bytes()), Record)
        is_whole = record.status != "done" or (run / MATRIX).stat().st_size == record.matrix_bytes
    except (OSError, ValueError, msgspec.ValidationError):
        return None
    return record if is_whole else None


def write_record(run: Path, record: Record) -> None:
    """Mark a run as finished."""
    write_text(run / RECORD, json.dumps(msgspec.to_builtins(record), indent=2) + "\n")


def finished_matrices(folder: StrPath, collection: str | None = None) -> dict[str, Path]:
    """The matrix file of each submission that is done on a collection of a campaign's folder.

    One that lacks tracks is left out, for it would shrink a listening test's pool. `collection`
    need not be given if the campaign has only one.
    """
    try:
        runs = json.loads(Path(folder, RESULTS).read_bytes())["runs"]
        names = list(dict.fromkeys(run["collection"] for run in runs))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise MirexError(f"{folder}: not the folder of a finished campaign") from error
    if collection is None and len(names) == 1:
        collection = names[0]
    if collection is None or collection not in names:
        raise MirexError(f"{folder}: choose with `collection=` one of {', '.join(names)}")
    matrices = {}
    for run in runs:
        if (run["collection"], run["status"]) != (collection, "done"):
            continue
        if run["missing_tracks"]:
            log.warning("%s lacks tracks, and is left out", run["submission"])
        else:
            matrices[run["submission"]] = Path(folder, place(collection, run["submission"]), MATRIX)
    if not matrices:
        raise MirexError(f"{folder}: no submission has a whole matrix of {collection}")
    return matrices


def _file_name(name: str) -> str:
    """Safe in a link and on any disk, and different for different names."""
    plain = re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[:_NAME_LENGTH]
    return plain if plain == name else f"{plain}-{digest(name)[:8]}".lstrip("-")
