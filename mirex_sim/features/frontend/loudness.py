"""From power in 24 Bark bands to loudness in sone, as Vienna's rp_extract models it."""

import numpy as np

from mirex_sim.compiled import kernel
from mirex_sim.features.frontend.levels import decibels

BARK_EDGES = np.array(
    [
        *(0, 100, 200, 300, 400, 510, 630, 770, 920, 1080, 1270, 1480, 1720, 2000, 2320, 2700),
        *(3150, 3700, 4400, 5300, 6400, 7700, 9500, 12000, 15500),
    ]
)

_PHONS = np.array([3, 20, 40, 60, 80, 100])
# Hertz, then the decibels that are as loud there as each of _PHONS.
_EQUAL_LOUDNESS = np.array(
    [
        (100, 24, 37, 51, 70, 88, 105),
        (141.4, 19, 32, 47, 66, 85, 103),
        (200, 14, 27, 43, 63, 83, 102),
        (316.2, 10, 23, 41, 61, 81, 101),
        (500, 6, 21, 41, 60, 80, 100),
        (707.1, 4, 20, 40, 60, 80, 100),
        (1000, 3, 20, 40, 60, 80, 100),
        (1414, 2, 20, 40, 60, 80, 100),
        (1682, 2, 20, 39.5, 59, 79, 99),
        (2000, 0, 19, 38, 56, 76, 97),
        (2515, -2, 16, 35, 53, 72, 94),
        (3162, -5, 13, 33, 52, 70, 90),
        (3976, -4, 13, 33, 53, 70, 90),
        (5000, 0, 18, 35, 56, 75, 95),
        (7071, 5, 22, 41, 61, 79, 100),
        (10000, 10, 25, 46, 65, 83, 103),
        (11890, 14, 30, 50, 70, 87, 105),
        (14140, 25, 40, 60, 80, 95, 108),
        (15500, 35, 50, 70, 90, 105, 115),
    ]
)
_CONTOURS = np.column_stack(
    [np.interp(BARK_EDGES[1:], _EQUAL_LOUDNESS[:, 0], level) for level in _EQUAL_LOUDNESS.T[1:]]
)
# Phon against decibels is a broken line: where it bends in each band, and by how much.
_BENDS = _CONTOURS[:, :-1].astype(np.float32)
_SLOPE_CHANGES = np.diff(np.diff(_PHONS) / np.diff(_CONTOURS), prepend=0).astype(np.float32)

_GAPS = np.subtract.outer(range(24), range(24)) + 0.474
_MASKING_DECIBELS = 15.81 + 7.5 * _GAPS - 17.5 * np.sqrt(1 + _GAPS**2)
# Below -200 dB nothing is heard, and float32 would slow down on denormal numbers.
_MASKING = np.where(_MASKING_DECIBELS > -200, 10 ** (_MASKING_DECIBELS / 10), 0).astype(np.float32)


def sones(power: np.ndarray) -> np.ndarray:
    """(24, frames) from (frames, bands). Bands left off the top are fed by masking alone."""
    phons = _phons(decibels(_MASKING[:, : power.shape[1]] @ power.T, 1) / 2)
    # 2^((L - 40)/10) from 40 phon and (L/40)^2.642 below; each exponent is 0 on the other side.
    loud = (np.maximum(phons, 40) - 40) * np.float32(np.log(2) / 10)
    return np.exp(loud + np.log(np.minimum(phons, 40) / 40) * 2.642)


@kernel
def _phons(levels: np.ndarray) -> np.ndarray:
    out = np.full(levels.shape, _PHONS[0], np.float32)
    for band in range(len(levels)):
        for piece in range(_BENDS.shape[1]):
            bend, change = _BENDS[band, piece], _SLOPE_CHANGES[band, piece]
            for frame in range(levels.shape[1]):
                out[band, frame] += change * max(levels[band, frame] - bend, np.float32(0))
    return out
