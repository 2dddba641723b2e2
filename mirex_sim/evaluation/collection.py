"""Until its callers import from `alignment` and `tracks`."""

from mirex_sim.evaluation.alignment import MatrixSources, align, unique_name
from mirex_sim.evaluation.tracks import Aligned, Classes, LabelledTracks

__all__ = ["Aligned", "Classes", "LabelledTracks", "MatrixSources", "align", "unique_name"]
