"""The jobs: list -> features -> tiles -> output."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np

from mirex_sim._runtime import capacity
from mirex_sim._runtime.executors import Executor
from mirex_sim.distances.proximity import mutual_proximity
from mirex_sim.errors import FormatError, MirexError
from mirex_sim.extraction.collection import Collection, Execution, Tracks, gather, listed
from mirex_sim.extraction.store import Store, try_keeping_calibration
from mirex_sim.formats.files import StrPath, check_output, replacing, write_text
from mirex_sim.formats.lists import Entry
from mirex_sim.formats.matrices.writer import check_names
from mirex_sim.jobs import provenance
from mirex_sim.jobs.output import PADDED, MatrixOutput
from mirex_sim.neighbours.space import Space
from mirex_sim.progress import Progress
from mirex_sim.systems import System
from mirex_sim.systems.loader import load_system, system_path

if TYPE_CHECKING:
    import pandas as pd

OnError = Literal["skip", "fail", "pad"]

FAILURES_SUFFIX = ".failures.txt"
PROVENANCE_SUFFIX = ".provenance.json"


class Outcome(NamedTuple):
    listed: int
    analysed: int  # the rest were stored, or failed
    failures: dict[str, str]  # each failed track's cause


def extract(
    scratch: StrPath,
    tracks: Tracks,
    *,
    system: System | StrPath = "ensemble",
    execution: Execution = Execution(),
    progress: Progress | None = None,
) -> Outcome:
    """Store the features that `system` needs of a list file, a folder or a sequence of paths."""
    system, entries = load_system(system), listed(tracks)
    with execution.executor() as executor:
        collection = gather(scratch, entries, system, execution, executor, progress or Progress())
    return _outcome(collection)


def run(
    scratch: StrPath,
    tracks: Tracks,
    out: StrPath,
    *,
    system: System | StrPath = "ensemble",
    mp: bool | None = None,
    sparse: int | None = None,
    on_error: OnError = "skip",
    execution: Execution = Execution(),
    progress: Progress | None = None,
) -> Outcome:
    """Write MIREX's full matrix, or each track's `sparse` nearest, to `out`."""
    if on_error not in get_args(OnError):
        raise MirexError(f"on_error must be one of {get_args(OnError)}, not {on_error!r}")
    if sparse is not None and sparse < 1:
        raise MirexError(f"sparse must be at least 1, not {sparse}")
    progress = progress or Progress()
    chosen, entries = load_system(system, mp=mp), listed(tracks)
    failures_path, provenance_path = (f"{out}{end}" for end in (FAILURES_SUFFIX, PROVENANCE_SUFFIX))
    check_outputs([out, failures_path, provenance_path], scratch, [tracks], entries, system)
    capacity.check_output_size(out, len(entries), sparse)
    check_names([entry.name for entry in entries], sparse=sparse is not None)

    with (
        Executor(execution.jobs) as local,
        _calibrated(scratch, entries, chosen, execution, progress, on_error) as (collection, space),
    ):
        sources = _sources(collection)
        kept = np.flatnonzero((sources != PADDED) | (on_error == "pad"))
        name = f"mirex-sim {chosen.describe()}"
        if execution.engine != "batched":
            name += f" {execution.engine}"
        output = MatrixOutput(
            name, [entries[at].name for at in kept], sources[kept], local, progress
        )
        if sparse is None:
            write = partial(output.write_full, space.matrix(local))
        else:
            write = partial(output.write_sparse, sparse, *space.nearest(sparse))
        with replacing(out) as file:
            write(file)
            # Before OUT is replaced, so that a failure here also leaves it as it was.
            call = {
                "list": os.fspath(tracks) if isinstance(tracks, str | os.PathLike) else None,
                "sparse": sparse,
                "on_error": on_error,
            }
            _write_failures(failures_path, collection.failures)
            write_text(
                provenance_path,
                provenance.record(call, chosen, execution, collection, progress.seconds),
            )
    return _outcome(collection)


def distance_matrix(
    scratch: StrPath,
    tracks: Tracks,
    *,
    system: System | StrPath = "ensemble",
    mp: bool | None = None,
    execution: Execution = Execution(),
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """The full matrix as a table. Tracks left out are in its `attrs["failures"]`, with causes."""
    import pandas as pd

    system, entries = load_system(system, mp=mp), listed(tracks)
    capacity.check_memory("the table", len(entries), 8 * len(entries), "use run(..., sparse=100)")
    with (
        Executor(execution.jobs) as local,
        _calibrated(scratch, entries, system, execution, progress or Progress()) as job,
    ):
        collection, space = job
        order = np.argsort(collection.listed_at)
        distances = space.matrix(local)[np.ix_(order, order)]
    names = [entries[at].name for at in collection.listed_at[order]]
    table = pd.DataFrame(distances, names, names, copy=False)
    table.attrs["failures"] = collection.failures
    return table


def rescale(matrix: StrPath, out: StrPath, *, progress: Progress | None = None) -> None:
    """Apply Mutual Proximity to any system's full matrix file."""
    from mirex_sim.formats.matrices import FullMatrix, read_matrix

    check_output(out, [matrix])
    source = read_matrix(matrix)
    if not isinstance(source, FullMatrix):
        raise FormatError(matrix, "is sparse; Mutual Proximity needs all of each track's distances")
    sources = np.arange(len(source.tracks))
    with Executor() as local, replacing(out) as file:
        name = f"{source.name} +MP"
        output = MatrixOutput(name, source.tracks, sources, local, progress or Progress())
        output.write_full(mutual_proximity(source.distances), file)


def check_outputs(
    outputs: list[StrPath],
    scratch: StrPath,
    sources: list[Tracks],
    entries: list[Entry],
    system: System | StrPath,
) -> None:
    """Make the scratch folder, which may hold the outputs, and see that they harm no input."""
    store = Store(scratch)
    store.make_folder()
    inputs = [source for source in sources if isinstance(source, str | os.PathLike)]
    inputs += [store.path, *(entry.path for entry in entries)]
    inputs += [part.embeddings for part in load_system(system).components if part.embeddings]
    inputs += [] if isinstance(system, System) else [system_path(system)]
    for path in outputs:
        check_output(path, inputs)
        if os.path.realpath(path) == os.path.realpath(store.path):
            raise MirexError(f"{path}: this is where the features are stored; name another output")


@contextmanager
def _calibrated(
    scratch: StrPath,
    entries: list[Entry],
    system: System,
    execution: Execution,
    progress: Progress,
    on_error: OnError = "skip",
) -> Iterator[tuple[Collection, Space]]:
    """The tracks' space. What it has learnt by the end is kept for queries by example."""
    with execution.executor() as executor:
        collection = gather(
            scratch, entries, system, execution, executor, progress, strict=on_error == "fail"
        )
        space = Space(system, collection.identities, collection.features, executor, progress)
        collection.features.clear()  # the space has its own copy
        yield collection, space
    key = collection.calibration_key(system, execution.recipe(system))
    try_keeping_calibration(scratch, key, space.calibration)


def _sources(collection: Collection) -> np.ndarray:
    sources = np.full(len(collection.entries), PADDED)
    sources[collection.listed_at] = np.arange(len(collection.listed_at))
    return sources


def _write_failures(path: str, failures: dict[str, str]) -> None:
    if failures:
        write_text(path, "".join(f"{name}\t{cause}\n" for name, cause in failures.items()))
    else:
        Path(path).unlink(missing_ok=True)


def _outcome(collection: Collection) -> Outcome:
    return Outcome(len(collection.entries), collection.analysed, collection.failures)
