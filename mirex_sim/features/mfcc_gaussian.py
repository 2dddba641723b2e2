"""One full-covariance Gaussian over a clip's MFCCs."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import HOP, MEL_BANDS, mfccs
from mirex_sim.features.frontend.summaries import gaussian

_RIDGE = 0.001


class MfccGaussian(Feature):
    is_gaussian = True

    coefficients: Annotated[int, Meta(ge=1, le=MEL_BANDS)] = 20
    window: Literal[512, 1024, 2048] = 512

    @property
    def spectra(self) -> list[tuple[int, int]]:  # type: ignore[override]
        return [(self.window, min(self.window // 2, HOP))]

    def extract(self, clip: Clip) -> np.ndarray:
        return gaussian(clip.shared(mfccs, self.window, self.coefficients), _RIDGE)
