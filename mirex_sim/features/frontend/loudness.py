"""From power in 24 Bark bands to loudness in sone, as Vienna's rp_extract models it."""

import numpy as np

from mirex_sim._kernels import interpolate, kernel
from mirex_sim.features.frontend.levels import decibels

# Zwicker's critical bands, in hertz.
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

# Loudness is tabulated against level, to beyond what a full-scale signal reaches.
_STEPS_PER_DECIBEL = 16
_LEVELS = np.arange(120 * _STEPS_PER_DECIBEL) / _STEPS_PER_DECIBEL


def _sones_at(hertz: float) -> np.ndarray:
    contour = [np.interp(hertz, _EQUAL_LOUDNESS[:, 0], level) for level in _EQUAL_LOUDNESS.T[1:]]
    top_slope = (_PHONS[-1] - _PHONS[-2]) / (contour[-1] - contour[-2])
    phons = np.interp(_LEVELS, contour, _PHONS) + top_slope * np.maximum(_LEVELS - contour[-1], 0)
    # Loudness doubles with each 10 phon from 40 up, and falls off faster below.
    return np.where(phons >= 40, 2 ** ((phons - 40) / 10), (phons / 40) ** 2.642)


_SONES = np.array([_sones_at(upper_edge) for upper_edge in BARK_EDGES[1:]], np.float32)

# Schroeder's spreading function: how far each band masks another, by their gap in Bark.
_GAPS = np.subtract.outer(range(24), range(24)) + 0.474
_MASKING_DECIBELS = 15.81 + 7.5 * _GAPS - 17.5 * np.sqrt(1 + _GAPS**2)
# Below -200 dB nothing is heard, and float32 would slow down on denormal numbers.
_MASKING = np.where(_MASKING_DECIBELS > -200, 10 ** (_MASKING_DECIBELS / 10), 0).astype(np.float32)


def sones(power: np.ndarray) -> np.ndarray:
    """Loudness, (24, frames), from power, (frames, bands), where a power of 1 is 0 dB.

    Bands left off the top are fed by masking alone.
    """
    masked = _MASKING[:, : power.shape[1]] @ power.astype(np.float32, copy=False).T
    levels = decibels(masked, 1)  # of power, so twice too high
    if not np.isfinite(levels.max()):
        raise ValueError("loudness needs finite power")
    _look_up(levels, np.float32(_STEPS_PER_DECIBEL / 2), _SONES)
    return levels


@kernel
def _look_up(values: np.ndarray, steps_per_unit: float, tables: np.ndarray) -> None:
    last = np.float32(tables.shape[1] - 2)
    for band in range(len(values)):
        row, table = values[band], tables[band]
        for frame in range(len(row)):
            row[frame] = interpolate(table, min(row[frame] * steps_per_unit, last))
