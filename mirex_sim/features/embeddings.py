"""Vectors that some other program has computed."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mirex_sim.features import MAX_MAGNITUDE, ListedFeature
from mirex_sim.formats.embeddings import read_embeddings
from mirex_sim.formats.names import match_names


class Embeddings(ListedFeature):
    """The rows of an .npz file with the arrays `names` and `vectors`, (names, values)."""

    path_settings = ("file",)

    file: str

    @property
    def label(self) -> str:
        return Path(self.file).stem

    def set_up(self) -> tuple[list[str], np.ndarray]:
        return read_embeddings(self.file)

    def look_up(
        self, paths: Sequence[str], beside: Sequence[str] = ()
    ) -> tuple[np.ndarray, dict[int, str]]:
        names, vectors = self.prepared
        found = match_names(paths, names, beside=beside)
        places = np.array([-1 if at is None else at for at in found])
        rows = vectors[places]
        unusable = ~(np.maximum(rows.max(axis=1), -rows.min(axis=1)) < MAX_MAGNITUDE)
        bad = f"its vector in {self.file} holds NaN or infinite values"
        absent = f"no vector in {self.file} is known by this name alone"
        failed = np.flatnonzero(unusable | (places < 0)).tolist()
        return rows, {at: absent if places[at] < 0 else bad for at in failed}
