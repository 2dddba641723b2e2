"""The weights of `MSD_musicnn`, from the data file of its TensorFlow checkpoint.

That file holds little-endian float32 arrays end to end. Its wheel is pinned by a hash, so the
places below, taken from the checkpoint's index, stand in for a reader of the index.
"""

import math
from typing import NamedTuple

import numpy as np

# Each trained array is followed by two of the optimiser's, of the same size.
_COPIES = 3
_EPSILON = 0.001  # TensorFlow's default, which the makers kept

# The place of each layer's first value, and the shape of its kernel.
_LAYERS = {
    "conv2d": (19_682, (7, 38, 204)),
    "conv2d_1": (183_086, (7, 67, 204)),
    "conv2d_2": (470_726, (128, 1, 51)),
    "conv2d_3": (490_463, (64, 1, 51)),
    "conv2d_4": (500_408, (32, 1, 51)),
    "conv2d_5": (505_457, (7, 561, 64)),
    "conv2d_6": (1_259_633, (7, 64, 64)),
    "conv2d_7": (1_345_841, (7, 64, 64)),
    "dense": (1_432_049, (1506, 200)),
    "dense_1": (2_336_249, (200, 50)),
}
# For batch normalisations 0 to 10: the place of the first value, and the number of channels.
_NORMALISATIONS = (
    *((0, 1), (8, 204), (3_240, 204), (4_872, 51), (5_280, 51), (5_688, 51)),
    *((6_096, 64), (6_608, 64), (7_120, 64), (7_632, 1506), (1_640, 200)),
)


class Layer(NamedTuple):
    """A kernel, (frames, bands or channels, filters) or (inputs, units), and its bias."""

    kernel: np.ndarray
    bias: np.ndarray


class Normalisation(NamedTuple):
    """A batch normalisation after training: `x * scale + shift` in each channel."""

    scale: np.ndarray
    shift: np.ndarray


class Checkpoint:
    """The arrays in the bytes of `MSD_musicnn/.data-00000-of-00001`, as float64."""

    def __init__(self, data: bytes) -> None:
        self._values = np.frombuffer(data, "<f4").astype(np.float64)

    def layer(self, name: str) -> Layer:
        """A convolution or a dense layer, by its name in the makers' graph."""
        start, shape = _LAYERS[name]
        kernel = self._values[start + _COPIES * shape[-1] :][: math.prod(shape)]
        return Layer(kernel.reshape(shape), self._values[start:][: shape[-1]])

    def normalisation(self, number: int) -> Normalisation:
        """A batch normalisation, by its number in the makers' graph."""
        start, channels = _NORMALISATIONS[number]
        rows = self._values[start:][: (2 * _COPIES + 2) * channels].reshape(-1, channels)
        beta, gamma, mean, variance = rows[[0, _COPIES, -2, -1]]
        scale = gamma / np.sqrt(variance + _EPSILON)
        return Normalisation(scale, beta - mean * scale)
