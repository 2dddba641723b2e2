"""Each kernel on one core, against what the core can do."""

import io
import time
from collections import deque
from functools import partial
from pathlib import Path

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from benchmarks.measure import best_seconds, show
from mirex_sim import Execution, load_system
from mirex_sim._kernels import kernel
from mirex_sim._kernels.lanes import WIDTH, fill, multiply_add, total
from mirex_sim._runtime.startup import claim_process
from mirex_sim.extraction.analysis import analyse
from mirex_sim.features.frontend.fourier import stretches
from mirex_sim.formats import audio
from mirex_sim.formats.matrices.writer import full_rows
from tests.formulas import unpack

_SPECTRA = ((512, 256), (2048, 512))
_SCIPY_METRICS = {"l1": "cityblock", "l2": "euclidean"}


def features_of(clips: list[Path], engine: str) -> list[np.ndarray]:
    recipe = Execution(engine=engine).recipe(load_system())
    rows = [analyse(audio.load(str(clip), 60), recipe, np.empty(0)).rows for clip in clips]
    return [np.array(feature) for feature in zip(*rows, strict=True)]


@kernel
def _multiply_adds(steps: int, value: np.float32) -> float:
    """Eight chains in registers, enough to keep both multiply-add units busy."""
    x = fill(value)
    a, b, c, d = x, x + x, x * x, x - x
    e, f, g, h = b + x, c + x, d - x, b * b
    for _ in range(steps):
        a, b = multiply_add(x, x, a), multiply_add(x, x, b)
        c, d = multiply_add(x, x, c), multiply_add(x, x, d)
        e, f = multiply_add(x, x, e), multiply_add(x, x, f)
        g, h = multiply_add(x, x, g), multiply_add(x, x, h)
    return total(a + b + c + d + e + f + g + h)


def _peak_flops() -> float:
    """The better of that and a matrix product: BLAS may not use the widest registers."""
    steps, square = 10**7, np.ones((1536, 1536), np.float32)
    return max(
        2 * 8 * WIDTH * steps / best_seconds(lambda: _multiply_adds(steps, np.float32(0.5))),
        2 * len(square) ** 3 / best_seconds(lambda: square @ square),
    )


def _show_spectra(samples: np.ndarray) -> float:
    """Print each spectrum's time against SciPy's bare transform, and return their sum."""
    whole = 0.0
    for size, hop in _SPECTRA:
        window = np.hanning(size).astype(np.float32)
        ours = best_seconds(lambda w=window, hop=hop: deque(stretches(samples, w, hop), 0), 100)
        frames = sliding_window_view(samples, size)[::hop] * window
        bare = best_seconds(partial(scipy.fft.rfft, frames), 100)
        remark = f"{bare / ours:.1f} x as fast as scipy.fft.rfft on frames already windowed"
        show(f"a clip's magnitudes, window {size}, hop {hop}", ours, remark)
        whole += ours
    return whole


@threadpool_limits.wrap(1)
def show_kernels(clips: list[Path]) -> None:
    """Print the times of a clip's analysis, of the pair kernels, and of writing."""
    claim_process()  # as a worker does
    features = features_of(clips[:256], "batched")
    spectra = _show_spectra(audio.load(str(clips[0]), 60).samples)
    whole = best_seconds(lambda: features_of(clips[:20], "batched")) / 20
    show("a clip, read and analysed", whole, f"{whole / spectra:.1f} x its spectra")

    peak = _peak_flops()
    print(f"peak: {peak / 1e9:.0f} GFLOP/s")
    for component, rows in zip(load_system().components, features, strict=True):
        distance, name = component.distance, component.distance.method_name()
        block = distance.pack(distance.prepare(rows))
        seconds = best_seconds(partial(distance.between, block, block)) / len(rows) ** 2
        size = len(unpack(rows[0])[0]) if name == "js" else rows.shape[1]
        operations = size**3 / 3 + 2 * size**2 if name == "js" else 3 * size
        remark = f"{operations / seconds / peak:.0%} of peak"
        show(f"a million pairs, {name} of {component.feature.label}", 1e6 * seconds, remark)
    numbers = np.random.default_rng(0).random((1000, 1000), np.float32)
    show("a million numbers as text", best_seconds(lambda: full_rows(numbers, 0)))


@threadpool_limits.wrap(1)
def plain_seconds(clips: list[Path], sample: int = 100) -> float:
    """One core's time for frame-by-frame Essentia, SciPy and savetxt, scaled up from a sample."""
    start = time.perf_counter()
    features = features_of(clips[:sample], "framewise")
    analysis = time.perf_counter() - start

    def distances() -> None:
        for component, rows in zip(load_system().components, features, strict=True):
            if (name := component.distance.method_name()) != "js":
                cdist(rows, rows, _SCIPY_METRICS[name])
                continue
            means, covariances = map(np.array, zip(*map(unpack, rows), strict=True))
            for mean, covariance in zip(means, covariances, strict=True):
                gaps = (means - mean)[:, :, None]
                np.linalg.slogdet((covariances + covariance) / 2 + gaps * gaps.mT / 4)

    count = len(features[0])
    numbers = np.random.default_rng(0).random((count, count))
    writing = best_seconds(lambda: np.savetxt(io.StringIO(), numbers, "%.9g", "\t"))
    scale = len(clips) / count
    return analysis * scale + (best_seconds(distances, 3) / 2 + writing) * scale**2
