import essentia.standard as essentia
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose

from mirex_sim.demo.synthesis import synthesise
from mirex_sim.features import FEATURES
from mirex_sim.features.frontend import levels
from mirex_sim.features.frontend.clip import GAIN, Clip, FramewiseClip
from mirex_sim.formats import audio
from tests.formulas import unpack
from tests.support import SHARED, needs_shared

HAND_BUILT = sorted(set(FEATURES.built_in) - {"embeddings", "neural"})
RATE = 22050
TIME = np.arange(12 * RATE) / RATE
NOISE = np.random.default_rng(0).uniform(-1, 1, len(TIME))
SONG = synthesise("dance", 1, 1, seconds=7).astype(np.float32)


def extract(name, samples, engine=Clip, **settings):
    return FEATURES.make(name, settings).extract(engine(samples.astype(np.float32)))


def essentia_mfccs(samples, size=512, count=20):
    window, spectrum = essentia.Windowing(type="hann"), essentia.Spectrum(size=size)
    mfcc = essentia.MFCC(
        inputSize=size // 2 + 1,
        sampleRate=RATE,
        numberBands=36,
        numberCoefficients=count,
        lowFrequencyBound=20,
        highFrequencyBound=11025,
        weighting="linear",
        normalize="unit_tri",
        type="magnitude",
        logType="dbamp",
        silenceThreshold=0.01,
    )
    frames = sliding_window_view(samples * np.float32(GAIN), size)[::512]
    return np.array([mfcc(spectrum(window(frame.copy())))[1] for frame in frames], float)


@pytest.mark.parametrize("engine", [Clip, FramewiseClip])
@pytest.mark.parametrize(("size", "count"), [(512, 20), (1024, 25)])
def test_mfccs_are_essentias(engine, size, count):
    samples = np.concatenate([SONG, np.zeros(5000, np.float32)])
    expected = essentia_mfccs(samples, size, count)
    assert_allclose(levels.mfccs(engine(samples), size, count), expected, atol=5e-3)


def test_the_single_vector_sums_up_texture_windows():
    runs = sliding_window_view(essentia_mfccs(SONG), 40, axis=0)
    texture = np.hstack([runs.mean(axis=2), runs.std(axis=2)])
    expected = np.concatenate([texture.mean(axis=0), texture.std(axis=0)])
    assert_allclose(extract("mfcc_vector", SONG), expected, atol=1e-3)


def test_the_gaussian_is_the_mean_and_covariance():
    frames = essentia_mfccs(SONG)
    mean, covariance = unpack(extract("mfcc_gaussian", SONG))
    assert_allclose(mean, frames.mean(axis=0), atol=1e-3)
    assert_allclose(covariance, np.cov(frames.T) + 0.001 * np.eye(20), rtol=1e-4, atol=1e-3)


@needs_shared
@pytest.mark.parametrize("engine", [Clip, FramewiseClip])
def test_ssd_matches_rp_extract(engine):
    samples = audio.load(str(SHARED / "reference/ssd/brahms.wav"), 60).samples
    expected = np.loadtxt(SHARED / "reference/ssd/brahms.ssd.txt")
    assert np.abs(extract("ssd", samples, engine) - expected).sum() < 1e-3 * np.abs(expected).sum()


@pytest.mark.parametrize("hertz", [2, 4, 7])
def test_the_fluctuation_pattern_peaks_at_the_modulation_rate(hertz):
    samples = NOISE * 10 ** (np.sin(2 * np.pi * hertz * TIME) / 2 - 0.5)
    pattern = extract("fluctuation_pattern", samples).reshape(12, 30)
    rates = (np.arange(30) + 1.5) * RATE / 65536  # each column lies between two bins
    assert abs(rates[pattern.sum(axis=0).argmax()] - hertz) < 0.4


@pytest.mark.parametrize("seconds", [0.5, 2.9, 7])
def test_the_spectral_pattern_follows_its_definition(seconds):
    samples = SONG[: round(seconds * RATE)]
    window = np.hanning(2048)
    frames = sliding_window_view(samples * GAIN, 2048)[::512]
    spectra = np.abs(2 * np.fft.rfft(frames * window) / window.sum())
    starts = [*range(5), *(max(5 + j, int(np.ceil(4.96296 * 2 ** (j / 12)))) for j in range(93))]
    level = 20 * np.log10(np.maximum(np.add.reduceat(spectra, starts, axis=1), 1))
    level -= np.array([[level[max(t - 100, 0) : t + 101].mean()] for t in range(len(level))])
    expected = np.quantile(np.sort(sliding_window_view(level, 10, axis=0)[::5]), 0.9, axis=0)
    assert_allclose(extract("spectral_pattern", samples), expected.T.ravel(), atol=2e-3)


def test_pulse_tells_a_steady_beat_from_scattered_hits():
    def strongest(times):
        envelope = sum(np.exp(-40 * np.abs(TIME - time)) for time in times)
        return extract("pulse", NOISE * (envelope + 0.01)).max()

    assert strongest(np.arange(24) / 2) > 0.8
    assert strongest(np.random.default_rng(1).uniform(0, 12, 24)) < 0.4


def test_tonality_follows_the_chord_and_not_its_key():
    def chord(*semitones):
        tones = sum(np.sin(2 * np.pi * 440 * 2 ** (step / 12) * TIME) for step in semitones)
        return extract("tonality", tones / 3)

    major = chord(0, 4, 7)
    assert np.abs(major - chord(5, 9, 12)).sum() < np.abs(major - chord(0, 4, 8)).sum() / 3


def test_the_modulation_spectrum_places_a_tremolo():
    pattern = extract("modulation_spectrum", NOISE * 10 ** (np.sin(2 * np.pi * 4 * TIME) / 2 - 0.5))
    # Rate 5 is 3.9 Hz, and a tremolo moves the whole spectrum, its broadest shape.
    assert np.unravel_index(pattern.argmax(), (10, 12)) == (5, 0)


def test_contrast_is_higher_for_tones_than_for_noise():
    tones = sum(np.sin(2 * np.pi * 220 * n * TIME) for n in range(1, 40)) / 40
    tonal, noisy = (unpack(extract("timbre_gaussian", x))[0][24:30] for x in (tones, NOISE))
    assert (tonal > 15).all()
    assert_allclose(noisy, 2.5, atol=0.3)  # Euler's constant, in decibels


@pytest.mark.parametrize("name", HAND_BUILT)
def test_the_engines_agree(name):
    batched, framewise = (extract(name, SONG, engine) for engine in (Clip, FramewiseClip))
    assert np.abs(batched - framewise).sum() < 1e-4 * np.abs(framewise).sum()


@pytest.mark.parametrize("name", HAND_BUILT)
def test_silence_and_short_clips_give_usable_rows(name):
    click = np.eye(1, 11025, 5000)[0]
    for samples in (np.zeros(11025), np.zeros(200_000), np.ones(11025), click, SONG[:11025]):
        row = extract(name, samples)
        assert row.shape == extract(name, SONG).shape
        assert np.isfinite(row).all()
        if FEATURES.make(name).is_gaussian:
            assert np.linalg.eigvalsh(unpack(row)[1]).min() > 0
