"""Rescaling any system's matrix file."""

import logging

import numpy as np

from mirex_sim._runtime import capacity
from mirex_sim._runtime.executors import Executor
from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.files import StrPath, check_output, together
from mirex_sim.formats.matrices import FullMatrix, failed_tracks, read_matrix
from mirex_sim.formats.matrices.writer import check_names
from mirex_sim.formats.names import some_of
from mirex_sim.jobs.output import MatrixOutput, is_npz
from mirex_sim.plugins.method import PluginError
from mirex_sim.progress import Progress
from mirex_sim.rescaling import RESCALERS, Rescaler
from mirex_sim.rescaling.arrays import rescale_distances

log = logging.getLogger(__name__)

_BYTES_PER_DISTANCE = 20  # the matrix as read, the result, and the ranks


def rescale(
    matrix: StrPath,
    out: StrPath,
    *,
    method: str | Rescaler | type[Rescaler] = "mp",
    similarities: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write any system's full matrix again, as `rescale_distances` rescales it.

    Either file may be MIREX's text or an .npz of `names` and `distances`.
    """
    rescaler = RESCALERS.make(method)
    check_output(out, [matrix], kind="matrix")
    source = read_matrix(matrix, similarities=similarities)
    if not isinstance(source, FullMatrix):
        raise FormatError(matrix, "is sparse; rescaling needs all of each track's distances")
    tracks = source.tracks
    capacity.check_memory("rescaling", len(tracks), _BYTES_PER_DISTANCE * len(tracks), "use fewer")
    if not is_npz(out):
        check_names(tracks, sparse=False)
    if failed := [tracks[at] for at in np.flatnonzero(failed_tracks(source.distances))]:
        log.warning("%s: taken for failed, and kept far from the rest: %s", matrix, some_of(failed))
    try:
        distances = rescale_distances(source.distances, rescaler, names=tracks)
    except PluginError:
        raise
    except MirexError as error:
        raise FormatError(matrix, str(error)) from error
    # Reports leave out the settings in square brackets, so the mark goes before them.
    title, bracket, settings = source.name.partition(" [")
    name = f"{title} {rescaler.mark}{bracket}{settings}"
    with together(), Executor() as local:
        output = MatrixOutput(name, tracks, np.arange(len(tracks)), local, progress or Progress())
        output.write_full(distances, out)
