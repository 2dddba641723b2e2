"""One full-covariance Gaussian over a clip's MFCCs."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import HOP, MEL_BANDS, mfccs
from mirex_sim.features.frontend.summaries import gaussian

_RIDGE = 0.001  # dB squared: far below any music's variance


class MfccGaussian(Feature):
    """The covariance's lower triangle, row by row, then the mean, of MFCCs in decibels.

    Frames have `window` samples and are 512 apart. The defaults are those of Srivastava and Sinha
    (MIREX 2014); Schnitzer and others (ISMIR 2011) take 25 coefficients and a window of 1024.
    """

    is_gaussian = True

    coefficients: Annotated[int, Meta(ge=1, le=MEL_BANDS)] = 20
    window: Literal[512, 1024, 2048] = 512

    @property
    def spectra(self) -> list[tuple[int, int]]:  # type: ignore[override]
        """Half-overlapping frames, which hold those that it uses and which others share."""
        return [(self.window, min(self.window // 2, HOP))]

    def extract(self, clip: Clip) -> np.ndarray:
        """Float64, shape (n (n + 3) / 2,) for n coefficients: 230 by default."""
        return gaussian(clip.shared(mfccs, self.window, self.coefficients), _RIDGE)
