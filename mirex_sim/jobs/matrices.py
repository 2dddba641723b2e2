"""The main job: a list of tracks to their distances."""

import logging
import os
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from mirex_sim._runtime import capacity
from mirex_sim.errors import MirexError
from mirex_sim.extraction.collection import Collection, Tracks, listed
from mirex_sim.extraction.execution import Execution
from mirex_sim.formats.files import StrPath, remove, replacing, together, write_text
from mirex_sim.formats.matrices.writer import check_names
from mirex_sim.jobs import provenance
from mirex_sim.jobs.features import Outcome
from mirex_sim.jobs.output import PADDED, MatrixOutput, is_npz
from mirex_sim.jobs.stages import Learnt, check_outputs, check_rescalers, opened
from mirex_sim.neighbours.approximate import approximate_lists
from mirex_sim.neighbours.cells import check_faiss
from mirex_sim.neighbours.exact import full_matrix, top_lists
from mirex_sim.progress import Progress
from mirex_sim.systems import System
from mirex_sim.systems.loader import load_system

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

OnError = Literal["skip", "fail", "pad"]

FAILURES_SUFFIX = ".failures.txt"
PROVENANCE_SUFFIX = ".provenance.json"


def run(
    scratch: StrPath,
    tracks: Tracks,
    out: StrPath,
    *,
    system: System | StrPath = "ensemble",
    mp: bool | None = None,
    sparse: int | None = None,
    approximate: bool = False,
    on_error: OnError = "skip",
    execution: Execution = Execution(),
    progress: Progress | None = None,
) -> Outcome:
    """Write MIREX's distance matrix, with its provenance and any failures beside it.

    Args:
        scratch: The folder where features are stored.
        tracks: A list file, a folder, or a sequence of paths.
        out: The matrix file. If its name ends in .npz, it gets the arrays `names`, (tracks,), and
            `distances`, (tracks, tracks). An error leaves it as it was.
        system: A packaged system's name, a system file, or a `System`.
        mp: Turns Mutual Proximity on or off, whatever the system says.
        sparse: Write only this many of each track's nearest.
        approximate: With `sparse`, compare only the pairs that an index proposes. A neighbour may
            be missed, and `Outcome.recall` says how many were found.
        on_error: Whether a track that cannot be analysed is left out, stops the job, or is kept
            far from all others.
        execution: How and where the work is done.
        progress: Hears of each stage.
    """
    if on_error not in get_args(OnError):
        raise MirexError(f"on_error must be one of {get_args(OnError)}, not {on_error!r}")
    if sparse is not None and (not isinstance(sparse, int | np.integer) or sparse < 1):
        raise MirexError(f"sparse must be a whole number from 1 up, not {sparse!r}")
    if sparse and is_npz(out):
        raise MirexError(f"{out}: an .npz holds a full matrix; with `sparse=`, name a text file")
    if approximate and not sparse:
        raise MirexError("`approximate=True` finds each track's nearest, and so needs `sparse=`")
    if approximate:
        check_faiss()
    progress = progress or Progress()
    chosen, entries = load_system(system, mp=mp), listed(tracks)
    failures_path, provenance_path = (f"{out}{end}" for end in (FAILURES_SUFFIX, PROVENANCE_SUFFIX))
    check_outputs(
        {"matrix": out, "failures": failures_path, "provenance": provenance_path},
        scratch,
        [tracks],
        entries,
        system,
    )
    check_rescalers(chosen, len(entries), option="sparse" if sparse else None)
    capacity.check_output_size(out, len(entries), sparse)
    if not is_npz(out):
        check_names([entry.name for entry in entries], sparse=sparse is not None)

    methods = provenance.describe_methods(chosen)
    job = opened(
        scratch,
        entries,
        chosen,
        execution,
        progress,
        strict=on_error == "fail",
        regrouped=approximate,
    )
    with together(), job as (collection, space):
        remarks = [execution.engine] * (execution.engine != "batched") + [
            "approximate"
        ] * approximate
        sources = _sources(collection)
        kept = np.flatnonzero((sources != PADDED) | (on_error == "pad"))
        output = MatrixOutput(
            f"mirex-sim {chosen.describe(*remarks)}",
            [entries[at].name for at in kept.tolist()],
            sources[kept],
            space.local,
            progress,
        )
        index, recall = None, None
        if sparse is None:
            matrix, calibration = full_matrix(space)
            output.write_full(matrix, out)
        else:
            if approximate:
                lists, calibration, index, recall = approximate_lists(space, sparse)
                log.info("approximate: %s", recall.describe(sparse))
            else:
                lists, calibration = top_lists(space, sparse)
            space.clear()
            with replacing(out) as file:
                output.write_sparse(sparse, lists, file)
        Learnt(scratch, collection, chosen).keep(calibration, index)
        _write_failures(failures_path, collection.failures)
        call = {
            "list": os.fspath(tracks) if isinstance(tracks, str | os.PathLike) else None,
            "sparse": sparse and int(sparse),
            "approximate": approximate,
            "on_error": on_error,
        }
        record = provenance.record(call, methods, execution, collection, progress.seconds, recall)
        write_text(provenance_path, record)
    return Outcome.of(collection, recall.share if recall else None)


def distance_matrix(
    scratch: StrPath,
    tracks: Tracks,
    *,
    system: System | StrPath = "ensemble",
    mp: bool | None = None,
    execution: Execution = Execution(),
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """The full matrix as a table of float32, with the tracks' names for rows and columns.

    The arguments are those of `run`. Tracks that were left out are in the table's
    `attrs["failures"]`, with their causes.
    """
    import pandas as pd

    system, entries = load_system(system, mp=mp), listed(tracks)
    way_out = "write a file with `sparse=100`"
    capacity.check_memory("the table", len(entries), 8 * len(entries), way_out)
    check_rescalers(system, len(entries))
    with opened(scratch, entries, system, execution, progress or Progress()) as (collection, space):
        matrix, calibration = full_matrix(space)
    Learnt(scratch, collection, system).keep(calibration)
    order = np.argsort(collection.listed_at)
    names = [space.names[at] for at in order]
    table = pd.DataFrame(matrix[np.ix_(order, order)], names, names, copy=False)
    table.attrs["failures"] = collection.failures
    return table


def _sources(collection: Collection) -> np.ndarray:
    sources = np.full(len(collection.entries), PADDED)
    sources[collection.listed_at] = np.arange(len(collection.listed_at))
    return sources


def _write_failures(path: str, failures: dict[str, str]) -> None:
    if failures:
        lines = (f"{name}\t{' '.join(cause.splitlines())}\n" for name, cause in failures.items())
        write_text(path, "".join(lines))
    else:
        remove(path)
