"""`MSD_musicnn` (Pons and Serra, 2019) as an ONNX graph that computes the same values sooner.

Weight decay left nine tenths of the first layer's filters giving constants, so only the live ones
are computed. Their shapes suit ONNX Runtime's convolution badly, so `_timbral` and `_temporal`
rearrange them. Their input is (1, 1, frames, bands); later values are (1, channels, 1, frames).
"""

import numpy as np

from mirex_sim.features.models.checkpoint import Checkpoint, Layer, Normalisation
from mirex_sim.features.models.graph import Graph

_FRAMES, _BANDS = 187, 96
_FIRST_LAYER = ("conv2d", "conv2d_1", "conv2d_2", "conv2d_3", "conv2d_4")
_MIDDLE_LAYERS = ("conv2d_5", "conv2d_6", "conv2d_7")
# A live filter's norm times scale is over this share of the largest of its shape.
_LIVE_SHARE = 1e-4
# ONNX Runtime computes this many channels at once.
_BLOCK = 16


def convert(weights: Checkpoint) -> bytes:
    """The ONNX file. Its input `mel` is one patch, (1, 187 frames, 96 bands).

    Its outputs are `dense`, (1, 200); `embedding`, the same after a ReLU; and `logits`, (1, 50).
    """
    graph = Graph()
    mel = _normalised(graph, graph.add("Unsqueeze", "mel", [0]), weights.normalisation(0))
    first, expansion = _first_layer(graph, mel, weights)
    layers = [first]
    for number, name in enumerate(_MIDDLE_LAYERS, 6):
        kernel, bias = weights.layer(name)
        residual = layers[-1] != first
        kernel = kernel if residual else expansion @ kernel
        reach = len(kernel) // 2
        sums = graph.add("Conv", layers[-1], kernel.T[:, :, None], bias, pads=[0, reach, 0, reach])
        values = _normalised(graph, graph.add("Relu", sums), weights.normalisation(number))
        layers.append(graph.add("Add", values, layers[-1]) if residual else values)
    _dense_layers(graph, layers, expansion, weights)
    outputs = {"embedding": [1, 200], "dense": [1, 200], "logits": [1, 50]}
    return graph.serialised({"mel": [1, _FRAMES, _BANDS]}, outputs)


def _first_layer(graph: Graph, mel: str, weights: Checkpoint) -> tuple[str, np.ndarray]:
    """The live filters' channels and then one of ones, and the matrix, (those channels, 561),
    that makes all the makers' channels of them."""
    channels, alive, constants = [], [], []
    for number, name in enumerate(_FIRST_LAYER, 1):
        (kernel, bias), (scale, shift) = weights.layer(name), weights.normalisation(number)
        strength = np.linalg.norm(kernel, axis=(0, 1)) * np.abs(scale)
        live = strength > _LIVE_SHARE * strength.max()
        alive.append(live)
        constants.append(np.where(live, 0, np.maximum(bias, 0) * scale + shift))
        # The maximum over bands moves ahead of the ReLU. Under a negative scale it becomes a
        # minimum, which is minus the maximum of the negated filter.
        sign = np.sign(scale[live])
        peaks = _temporal if kernel.shape[1] == 1 else _timbral
        values = peaks(graph, mel, kernel[..., live] * sign)
        values = graph.add("Reshape", values, [1, -1, 1, _FRAMES])
        values = _normalised(graph, values, Normalisation(sign, bias[live]))
        values = graph.add("Relu", values)
        channels.append(_normalised(graph, values, Normalisation(scale[live], shift[live])))
    live = np.concatenate(alive)
    expansion = np.vstack([np.eye(len(live))[live], np.concatenate(constants)])
    return graph.add("Concat", *channels, np.ones((1, 1, 1, _FRAMES)), axis=1), expansion


def _timbral(graph: Graph, mel: str, kernel: np.ndarray) -> str:
    """(filters x frames): the largest response over bands of filters that span many bands.

    A Fourier transform over the bands leaves a short convolution in time for each bin. On the way
    back, the responses d bands either side of the middle are C + S and C - S, from the cosines and
    the sines, so that the larger is C + |S|. It takes a quarter of the direct multiplications.
    """
    taps, width, filters = kernel.shape
    bins = _BANDS // 2
    # Bins at the half steps are all complex, so that none needs a case of its own.
    angles = 2 * np.pi * (np.arange(bins) + 0.5) / _BANDS
    middle = (_BANDS - width) / 2
    offsets = np.arange(middle, -0.5, -1)
    forward = np.exp(-1j * np.outer(angles, np.arange(_BANDS)))
    forward = np.stack([forward.real, forward.imag], axis=1).reshape(_BANDS, _BANDS)
    spectra = graph.add("Gemm", forward, graph.add("Flatten", mel, axis=3), transB=1)
    spectra = graph.add("Unsqueeze", spectra, [0])
    responses = np.exp(1j * np.outer(angles, np.arange(width) + middle)) / bins
    responses = np.einsum("bw,twf->bft", responses, kernel)
    halves = []
    for wave, parts in (
        (np.cos, [responses.real, -responses.imag]),
        (np.sin, [responses.imag, responses.real]),
    ):
        weights = np.stack(parts, axis=2).reshape(bins * filters, 2, taps)
        products = graph.add("Conv", spectra, weights, group=bins, pads=[taps // 2] * 2)
        products = graph.add("Reshape", products, [bins, -1])
        halves.append(graph.add("MatMul", wave(np.outer(offsets, angles)), products))
    larger = graph.add("Add", halves[0], graph.add("Abs", halves[1]))
    # ONNX Runtime reduces a middle axis faster than a first one.
    return graph.add("ReduceMax", graph.add("Reshape", larger, [1, len(offsets), -1]), axes=[1])


def _temporal(graph: Graph, mel: str, kernel: np.ndarray) -> str:
    """(filters, frames): the largest response over bands of filters that are one band wide.

    There are too few to fill the processor's vectors, so each is copied at `_BLOCK` delays, and
    the convolution moves that many frames at a time.
    """
    taps, _, filters = kernel.shape
    delayed = np.zeros((filters, _BLOCK, taps + _BLOCK - 1))
    for delay in range(_BLOCK):
        delayed[:, delay, delay : delay + taps] = kernel[:, 0].T
    responses = graph.add(
        "Conv",
        mel,
        delayed.reshape(filters * _BLOCK, 1, -1, 1),
        strides=[_BLOCK, 1],
        pads=[(taps - 1) // 2, 0, taps // 2 + -_FRAMES % _BLOCK, 0],
    )
    peaks = graph.add("MaxPool", responses, kernel_shape=[1, _BANDS])
    peaks = graph.add("Reshape", peaks, [filters, _BLOCK, -1])
    peaks = graph.add("Reshape", graph.add("Transpose", peaks, perm=[0, 2, 1]), [filters, -1])
    return graph.add("Slice", peaks, [0], [_FRAMES], [1])


def _dense_layers(
    graph: Graph, layers: list[str], expansion: np.ndarray, weights: Checkpoint
) -> None:
    """From each channel's maximum and mean over time to the graph's outputs."""
    joined = graph.add("Concat", *layers, axis=1)
    pools = [graph.add(pool, joined) for pool in ("GlobalMaxPool", "GlobalAveragePool")]
    pooled = graph.add("Flatten", graph.add("Concat", *pools, axis=2))
    kernel, bias = _folded(weights.normalisation(9), weights.layer("dense"))
    by_channel = kernel.reshape(-1, 2 * len(bias))
    of_first, of_middle = np.split(by_channel, [expansion.shape[1]])
    kernel = np.vstack([expansion @ of_first, of_middle]).reshape(-1, len(bias))
    dense = graph.add("Gemm", pooled, kernel, bias, output="dense")
    embedding = graph.add("Relu", dense, output="embedding")
    tags = _folded(weights.normalisation(10), weights.layer("dense_1"))
    graph.add("Gemm", embedding, *tags, output="logits")


def _folded(before: Normalisation, dense: Layer) -> Layer:
    return Layer(before.scale[:, None] * dense.kernel, dense.bias + before.shift @ dense.kernel)


def _normalised(graph: Graph, values: str, normalisation: Normalisation) -> str:
    mean, variance = np.zeros_like(normalisation.scale), np.ones_like(normalisation.scale)
    return graph.add("BatchNormalization", values, *normalisation, mean, variance, epsilon=0.0)
