"""The steps that the jobs over audio share."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain

import numpy as np

from mirex_sim import __version__
from mirex_sim._runtime import capacity
from mirex_sim._runtime.executors import Executor
from mirex_sim.errors import MirexError
from mirex_sim.extraction.analysis import analyse, digest
from mirex_sim.extraction.collection import Collection, Tracks, gather
from mirex_sim.extraction.execution import Execution
from mirex_sim.extraction.store import Store, stored_calibration, try_keeping_calibration
from mirex_sim.formats import audio
from mirex_sim.formats.files import StrPath, check_output
from mirex_sim.formats.kinds import OutputKind
from mirex_sim.formats.lists import Entries, Entry
from mirex_sim.neighbours.calibration import Calibration
from mirex_sim.neighbours.shortlists import Shortlists
from mirex_sim.neighbours.space import Space
from mirex_sim.plugins.digests import code_digest
from mirex_sim.progress import Progress
from mirex_sim.systems import System
from mirex_sim.systems.loader import load_system, system_path, to_fields

# Fits by rank are as large as the matrix, and quicker to compute again than to store.
_MAX_KEPT_BYTES = 100_000_000
# Four times what the largest packaged system needs. With this much, rows are not worth measuring.
_ROOMY_BYTES_PER_TRACK = 100_000


def check_outputs(
    outputs: Mapping[OutputKind, StrPath | None],
    scratch: StrPath,
    sources: Sequence[Tracks],
    entries: Sequence[Entry],
    system: System | StrPath,
) -> None:
    """Make the scratch folder, which may hold the outputs, and see that they harm nothing.

    `outputs` has each one's path by its kind.
    """
    store = Store(scratch)
    store.make_folder()
    inputs = [source for source in sources if isinstance(source, str | os.PathLike)]
    inputs += [store.path, *load_system(system).files]
    inputs += [] if isinstance(system, System) else [system_path(system)]
    for kind, path in outputs.items():
        if path is None:
            continue
        if os.path.realpath(path) == os.path.realpath(store.path):
            raise MirexError(f"{path}: this is where the features are stored; name another output")
        check_output(path, chain(inputs, (entry.path for entry in entries)), kind=kind)


def check_rescalers(system: System, tracks: int, *, option: str | None = None) -> None:
    """Refuse, before any analysis, rescalers that need more distances than the job can hold.

    `option` is the argument, if any, that keeps the job from computing the whole matrix.
    """
    rescalers = filter(None, [*system.component_rescalers, system.rescaler])
    unsampled = [rescaler.method_name() for rescaler in rescalers if rescaler.sample is None]
    way_out = "use `mp` or `local`, which need only a sample"
    if unsampled and option:
        raise MirexError(
            f"the rescaler {unsampled[0]} needs all of each track's distances, so it does not work "
            f"with `{option}=`; leave that out, or {way_out}"
        )
    if unsampled:  # the matrix, each fit, and the pieces of the one that is being made
        row_bytes = 4 * tracks * (len(unsampled) + 2)
        capacity.check_memory(f"the rescaler {unsampled[0]}", tracks, row_bytes, way_out)


def check_features(system: System, execution: Execution, tracks: int, *, copies: int) -> None:
    """Refuse, before any analysis, features of which the memory cannot hold so many `copies`."""
    if tracks * _ROOMY_BYTES_PER_TRACK < capacity.memory_limit():
        return
    noise = np.random.default_rng(0).uniform(-1, 1, audio.SAMPLE_RATE)
    sound = audio.from_samples(noise, audio.SAMPLE_RATE, system.excerpt_seconds)
    try:
        rows = analyse(sound, execution.recipe(system), np.empty(0)).rows
    except MirexError:  # it will be said of a real track, if it holds for those
        return
    size = copies * sum(row.nbytes for row in rows)
    capacity.check_memory(f"{system.name} on a collection", tracks, size, "use a part of it")


@contextmanager
def opened(
    scratch: StrPath,
    entries: Entries,
    system: System,
    execution: Execution,
    progress: Progress,
    *,
    strict: bool = False,
    regrouped: bool = False,
) -> Iterator[tuple[Collection, Space]]:
    """The tracks' features, analysed where need be, and their space, while its executors run."""
    check_features(system, execution, len(entries), copies=3 if regrouped else 2)
    with Executor(execution.jobs) as local, execution.executor() as executor:
        collection = gather(scratch, entries, system, execution, executor, progress, strict=strict)
        tracks = (collection.identities, collection.names, collection.features)
        space = Space(
            system, *tracks, executor=executor, local=local, progress=progress, regrouped=regrouped
        )
        collection.features.clear()  # the space has its own copy
        yield collection, space


class Learnt:
    """What a system has learnt of a collection, kept in the store for later queries by example."""

    def __init__(self, scratch: StrPath, collection: Collection, system: System) -> None:
        self._scratch, self._key = scratch, _key(collection, system)

    def keep(self, calibration: Calibration, index: Shortlists | None = None) -> None:
        """Store them, if the store can."""
        for kind, learnt in (("calibration", calibration), ("index", index)):
            arrays = learnt.to_arrays() if learnt else {}
            if 0 < sum(array.nbytes for array in arrays.values()) <= _MAX_KEPT_BYTES:
                try_keeping_calibration(self._scratch, f"{kind} {self._key}", arrays)

    def calibration(self) -> Calibration | None:
        """The one that was kept for the same tracks and system."""
        arrays = stored_calibration(self._scratch, f"calibration {self._key}")
        return Calibration.from_arrays(arrays) if arrays else None

    def index(self) -> Shortlists | None:
        """The approximate index that was kept for the same tracks and system."""
        arrays = stored_calibration(self._scratch, f"index {self._key}")
        return Shortlists.from_arrays(arrays) if arrays else None


def _key(collection: Collection, system: System) -> str:
    code = [(method.revision, code_digest(method)) for method in system.methods]
    settings = [__version__, to_fields(system), code, collection.recipe.feature_keys()]
    return f"{digest(ascii(settings).encode())} {digest(collection.identities.data)}"
