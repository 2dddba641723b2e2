"""A Gaussian over the broad spectral shape and its change across two frames."""

from typing import ClassVar

import numpy as np

from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import cepstrum
from mirex_sim.features.frontend.summaries import gaussian

_TERMS = 12
_RIDGE = 0.01


class DeltaGaussian(Feature, frozen=True):
    is_gaussian: ClassVar[bool] = True

    def extract(self, clip: Clip) -> np.ndarray:
        shape = clip.shared(cepstrum)[:, :_TERMS]
        return gaussian(np.hstack([shape[2:], shape[2:] - shape[:-2]]), _RIDGE)
