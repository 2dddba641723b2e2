"""The spectra, filterbanks and layouts, against NumPy and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from scipy.ndimage import uniform_filter1d

from mirex_sim._kernels.lanes import WIDTH
from mirex_sim._kernels.panels import contiguous, to_panels
from mirex_sim.features.frontend import algorithms, levels
from mirex_sim.features.frontend.clip import GAIN, Clip, FramewiseClip
from mirex_sim.features.frontend.filterbank import Filterbank
from mirex_sim.features.frontend.loudness import sones
from mirex_sim.features.frontend.summaries import moving_mean
from mirex_sim.features.mfcc_vector import MfccVector
from mirex_sim.features.spectral_pattern import SpectralPattern

NOISE = np.random.default_rng(0).uniform(-1, 1, 200_000).astype(np.float32)


def check_spectrum(engine, length, size, hop):
    samples, window = np.pad(NOISE[:length], (0, max(size - length, 0))), np.hanning(size)
    frames = sliding_window_view(samples.astype(float), size)[::hop]
    expected = 2 * GAIN * np.abs(np.fft.rfft(frames * window)) / (window.sum() or 1)
    spectrum = engine(NOISE[:length]).spectrum(size, hop)
    assert spectrum.dtype == np.float32
    assert spectrum.flags.c_contiguous  # Essentia would misread rows with gaps
    assert_allclose(spectrum, expected, atol=1e-5 * expected.max())


@pytest.mark.parametrize("engine", [Clip, FramewiseClip])
@pytest.mark.parametrize("size", [1, 2, 3, 15, 400, 441, 1000, *(2**n for n in range(3, 17))])
def test_a_spectrum_is_numpys(engine, size):
    check_spectrum(engine, min(70 * size, 40_000), size, size * 2 // 5 + 1)


@given(
    st.integers(0, 5000), st.sampled_from([16, 64, 512]) | st.integers(1, 600), st.integers(1, 6000)
)
def test_any_length_size_and_hop(length, size, hop):
    check_spectrum(Clip, length, size, hop)


@pytest.mark.parametrize(("size", "hop"), [(0, 1), (512, 0), (512, -1), (512.0, 1), (2**40, 1)])
def test_a_spectrum_that_cannot_be_is_refused(size, hop):
    with pytest.raises(ValueError, match=r"whole numbers|a frame may have"):
        Clip(NOISE).spectrum(size, hop)


@pytest.mark.parametrize("frames", [1, 18, 127, 128, 129, 301])
@pytest.mark.parametrize("shared", [(2048, 512), (2048, 256)])
def test_sharing_a_spectrum_changes_no_value(frames, shared):
    samples = NOISE[: 2048 + 512 * frames - 1]
    alone = levels.semitone_levels(Clip(samples))
    assert len(alone) == frames
    assert np.array_equal(alone, levels.semitone_levels(Clip(samples, shared_spectra=[shared])))


@given(st.integers(0, 140), st.integers(1, 60), st.sampled_from("CF"), st.booleans())
def test_a_filterbank_is_its_matrix(count, bins, order, power):
    random = np.random.default_rng(count)
    matrix = random.random((bins, 9)) * (random.random((bins, 9)) < 0.2)
    frames = random.random((count, bins)).astype(np.float32, order)
    result = Filterbank(matrix).apply(frames, power=power)
    assert_allclose(result, frames ** (1 + power) @ matrix, rtol=1e-5)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 100), st.integers(0, 1))
def test_a_moving_mean_is_scipys(rows, columns, width, axis):
    values = NOISE[: rows * columns].reshape(rows, columns)
    expected = uniform_filter1d(values, width, axis=axis)
    assert_allclose(moving_mean(values, width, axis), expected, atol=1e-6)


@given(st.integers(1, 50), st.integers(1, 50), st.sampled_from([np.float32, np.float64]))
def test_layouts_keep_every_value(count, length, dtype):
    rows = NOISE[: count * length].reshape(count, length)
    filled = np.pad(rows, [(0, -count % WIDTH), (0, 0)], "edge")
    assert np.array_equal(to_panels(rows, dtype).mT.reshape(-1, length), filled)
    assert np.array_equal(contiguous(rows.T), rows.T)
    assert contiguous(rows.T).flags.c_contiguous


def test_what_a_kernel_would_misread_is_refused():
    with pytest.raises(ValueError, match=r"takes \(frames, 257\), not \(\d+, 201\)"):
        Clip(NOISE).bands(algorithms.mel_bands(512, 36), 400, 160)
    with pytest.raises(ValueError, match="finite"):
        sones(np.full((5, 23), np.nan))
    with pytest.raises(ValueError, match="texture_frames"):
        MfccVector(texture_frames=0).extract(Clip(NOISE))
    with pytest.raises(ValueError, match="cannot average"):
        moving_mean(np.ones((3, 3)), 0)


def test_a_clip_shorter_than_a_frame_has_a_pattern():
    assert np.isfinite(SpectralPattern().extract(Clip(NOISE[:100]))).all()
