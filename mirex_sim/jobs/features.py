"""The jobs that end at the features: storing them, and giving them out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.errors import MirexError
from mirex_sim.extraction.analysis import analyse
from mirex_sim.extraction.collection import Collection, Tracks, gather, listed
from mirex_sim.extraction.execution import Execution
from mirex_sim.formats import audio
from mirex_sim.formats.archives import write_features
from mirex_sim.formats.files import StrPath, replacing
from mirex_sim.jobs.stages import check_outputs
from mirex_sim.progress import Progress
from mirex_sim.systems import System
from mirex_sim.systems.loader import load_system


class Outcome(NamedTuple):
    """What became of a job's tracks.

    Attributes:
        listed: How many there are.
        analysed: How many were analysed by this job. The rest were stored, or failed.
        failures: Each failed track's cause, by its name.
        recall: The share of the exact lists that an approximate run found, from 0 to 1.
    """

    listed: int
    analysed: int
    failures: dict[str, str]
    recall: float | None = None

    @classmethod
    def of(cls, collection: Collection, recall: float | None = None) -> "Outcome":
        """The counts of a collection."""
        return cls(len(collection.entries), collection.analysed, collection.failures, recall)


class Export(NamedTuple):
    """A collection's features, in the list's order, without the tracks that failed.

    Attributes:
        names: The tracks' names as listed.
        features: An array of shape (tracks, values) for each component, by its label.
        outcome: The counts, and the tracks that failed.
    """

    names: list[str]
    features: dict[str, np.ndarray]
    outcome: Outcome


def extract(
    scratch: StrPath,
    tracks: Tracks,
    *,
    system: System | StrPath = "ensemble",
    execution: Execution = Execution(),
    progress: Progress | None = None,
) -> Outcome:
    """Store the features that `system` needs. The arguments are those of `run`."""
    system, entries = load_system(system), listed(tracks)
    with execution.executor() as executor:
        collection = gather(scratch, entries, system, execution, executor, progress or Progress())
    return Outcome.of(collection)


def export(
    scratch: StrPath,
    tracks: Tracks,
    out: StrPath | None = None,
    *,
    system: System | StrPath = "ensemble",
    execution: Execution = Execution(),
    progress: Progress | None = None,
) -> Export:
    """The tracks' features as they are extracted, before any standardising.

    With `out`, they are also written as an .npz of `names` and an array for each component. The
    other arguments are those of `run`.
    """
    chosen, entries = load_system(system), listed(tracks)
    if out is not None:
        check_outputs({"features": out}, scratch, [tracks], entries, system)
    with execution.executor() as executor:
        collection = gather(scratch, entries, chosen, execution, executor, progress or Progress())
    order = np.argsort(collection.listed_at)
    names = [entries[at].name for at in collection.listed_at[order].tolist()]
    features = {label: collection.features.pop(0)[order] for label in chosen.labels}
    if out is not None:
        with replacing(out) as file:
            write_features(file, {"names": np.array(names), **features})
    return Export(names, features, Outcome.of(collection))


def features_of(
    samples: ArrayLike,
    rate: int,
    *,
    system: System | StrPath = "ensemble",
    execution: Execution = Execution(),
) -> dict[str, np.ndarray]:
    """One recording's features, as a file of these samples would get them. Nothing is stored.

    Args:
        samples: Shape (frames,) or (frames, channels), at any level.
        rate: Their sample rate in Hz.
        system: Whose features to compute.
        execution: Only its `engine` counts: the work is done in this process.

    Returns:
        A row, shape (values,), for each component, by its label.

    Example:
        >>> tone = np.sin(2 * np.pi * 440 * np.arange(44_100) / 44_100)
        >>> features_of(tone, 44_100)["ssd"].shape
        (168,)
    """
    system = load_system(system)
    recipe = execution.recipe(system)
    if len(recipe.features) < len(system.components):
        raise MirexError(f"{system.name} looks up features by name, which samples do not have")
    sound = audio.from_samples(np.asarray(samples), rate, system.excerpt_seconds)
    return dict(zip(system.labels, analyse(sound, recipe, np.empty(0)).rows, strict=True))
