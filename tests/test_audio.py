import os
import socket
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

from mirex_sim.demo.synthesis import synthesise
from mirex_sim.errors import AudioError
from mirex_sim.formats import audio
from tests.encodings import ENCODINGS, with_soundfile

RATE = 22050
SONG = synthesise("plucked", 1, 1, seconds=6)


def load(path, seconds=60):
    return audio.load(str(path), seconds)


def place_in_song(samples):
    """Where the samples' middle second lies in SONG, in seconds, checking that it is there."""
    piece = samples[len(samples) // 2 - RATE // 2 :][:RATE]
    start = correlate(SONG, piece, "valid").argmax()
    assert np.corrcoef(SONG[start : start + RATE], piece)[0, 1] > 0.95
    return start / RATE + 0.5


@pytest.mark.parametrize("name", ENCODINGS)
def test_every_encoding_gives_the_clip_or_its_centre(tmp_path, name):
    ENCODINGS[name](tmp_path / name, SONG)
    for seconds in (60, 2):
        samples, truncated, *_ = load(tmp_path / name, seconds)
        assert not truncated
        assert len(samples) / RATE == pytest.approx(min(seconds, 6), abs=0.1)
        assert np.abs(samples).max() == 1
        assert place_in_song(samples) == pytest.approx(3, abs=0.1)


def test_a_low_rate(tmp_path):
    with_soundfile(8000)(tmp_path / "a.wav", SONG)
    assert place_in_song(load(tmp_path / "a.wav").samples) == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("name", ["16.wav", "a.aiff", "a.au", "a.flac", "a.ogg", "a.opus", "a.mp3"])
@pytest.mark.parametrize("seconds", [60, 1.5])
def test_a_truncated_file_is_used_as_far_as_it_goes(tmp_path, name, seconds):
    path = tmp_path / name
    ENCODINGS.get(name, with_soundfile(44100, 2))(path, SONG)
    os.truncate(path, int(path.stat().st_size * 0.45))
    samples, truncated, *_ = load(path, seconds)
    assert truncated
    assert 1.4 < len(samples) / RATE < 3
    assert place_in_song(samples) < 1.5


def test_three_hours_need_the_memory_of_a_minute(tmp_path):
    with soundfile.SoundFile(tmp_path / "long.wav", "w", RATE, 1) as file:
        file.truncate(3 * 3600 * RATE)  # a hole, on most file systems
    with soundfile.SoundFile(tmp_path / "long.wav", "r+") as file:
        file.seek((5400 - 3) * RATE)
        file.write(SONG)
    tracemalloc.start()
    samples = load(tmp_path / "long.wav").samples
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert place_in_song(samples) == pytest.approx(3, abs=0.01)
    assert peak < 3 * 60 * RATE * 4


def wav(samples, rate=RATE):
    return lambda path: soundfile.write(path, samples, rate, "FLOAT")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.touch(), "an empty file"),
        (lambda path: path.mkdir(), "a folder"),
        (os.mkfifo, "a pipe"),
        (lambda path: path.symlink_to("gone"), "a broken link"),
        (lambda path: path.symlink_to(path), "cannot be read"),
        (lambda path: path.write_text("<html>Not found</html>"), "not audio"),
        (wav(np.zeros(0)), "a header with no audio"),
        (wav(SONG[:11024]), "too short"),
        (wav(SONG, rate=2), "outside the supported range"),
        (wav(np.append(SONG, np.nan)), "NaN"),
        (wav(np.append(SONG, -np.inf), rate=44100), "infinite"),
    ],
)
def test_what_cannot_be_analysed_has_a_cause(tmp_path, make, cause):
    make(tmp_path / "a.wav")
    with pytest.raises(AudioError, match=cause):
        load(tmp_path / "a.wav")


def test_nothing_reaches_the_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        with pytest.raises(AudioError, match="a URL"):
            load(url)
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{url}\n#EXT-X-ENDLIST\n"
        (tmp_path / "a.m3u8").write_text(playlist)
        with pytest.raises(AudioError, match="not audio"):
            load(tmp_path / "a.m3u8")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_samples_give_what_their_file_does(tmp_path):
    stereo = np.c_[SONG, -0.5 * SONG].astype(np.float32)
    wav(stereo, 32000)(tmp_path / "a.wav")
    sound, expected = audio.from_samples(stereo, 32000, 2), load(tmp_path / "a.wav", 2)
    assert np.array_equal(sound.samples, expected.samples)
    assert (len(sound.source), sound.source_rate) == (64000, 32000)
    with pytest.raises(AudioError, match="transpose"):
        audio.from_samples(stereo.T, 32000, 2)


@given(st.sampled_from(["16.wav", "a.flac", "a.ogg", "cover.mp3", "a.m4a", "a.aac"]), st.randoms())
def test_only_our_errors_come_of_damage(tmp_path_factory, name, random):
    whole, path = (
        tmp_path_factory.getbasetemp() / f"{kind}-{name}" for kind in ("whole", "fuzzed")
    )
    if not whole.exists():
        ENCODINGS[name](whole, SONG[: 2 * RATE])
    data = bytearray(whole.read_bytes())
    for _ in range(4):
        at = random.randrange(random.choice([100, len(data)]))
        data[at : at + random.randrange(9)] = random.randbytes(4)
    path.write_bytes(data)
    with suppress(AudioError):
        assert np.isfinite(load(path, 1).samples).all()
