"""The excerpt against the `ffmpeg` command's own decoding, on length and on position."""

import shutil
import struct
import subprocess

import numpy as np
import pytest
import soundfile
from mutagen import apev2, id3
from scipy.signal import correlate

from mirex_sim.errors import AudioError
from mirex_sim.formats import audio
from tests.support import SHARED

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")

RATE = audio.SAMPLE_RATE
VIDEO = "-f lavfi -i color=s=32x32:d=12"
BARE_MP3 = "-f mp3 -write_xing 0 -id3v2_version 0"
PICTURE = np.random.default_rng(0).bytes(50_000)
ID3 = b"ID3\3\0\0\0\x08\0\0" + bytes(8 << 14)


def ffmpeg(*arguments):
    command = ["ffmpeg", "-nostdin", "-v", "quiet", "-y", *map(str, arguments)]
    return subprocess.run(command, capture_output=True).stdout


@pytest.fixture(scope="module")
def encode(tmp_path_factory):
    """Eight seconds of chords that never repeat, with noise at first so that the bit rate falls."""
    folder = tmp_path_factory.mktemp("played")
    for seed in range(2):
        random, time = np.random.default_rng(seed), np.arange(8820) / 44100
        chords = np.sin(2 * np.pi * random.uniform(200, 2500, (40, 3, 1)) * time).sum(axis=1)
        samples = (chords * np.hanning(len(time))).ravel() / 4
        samples[:88200] += random.normal(0, 0.03, 88200)
        soundfile.write(folder / f"{seed}.wav", np.c_[samples, 0.7 * samples], 44100)

    def encoded(suffix, options="", seed=0):
        """Without a suffix, the file goes through a pipe and its header is never filled in."""
        target = folder / f"out.{suffix}" if suffix else "-"
        piped = ffmpeg("-i", folder / f"{seed}.wav", *options.split(), target)
        if not (data := target.read_bytes() if suffix and target.exists() else piped):
            pytest.skip(f"this ffmpeg cannot write {suffix} {options}")
        return data

    return encoded


def check(path, data, capfd, damaged=False):
    path.write_bytes(data)
    played = np.frombuffer(ffmpeg("-i", path, "-ac", 1, "-ar", RATE, "-f", "f32le", "-"), "<f4")
    for seconds in (60, 3):
        sound, count = audio.load(str(path), seconds), min(len(played), seconds * RATE)
        assert len(sound.samples) == pytest.approx(count, abs=RATE / 10)
        for offset in (count // 8, 3 * count // 4):
            piece = sound.samples[offset:][: RATE // 2]
            near = played[(len(played) - count) // 2 + offset - RATE // 10 :][: RATE * 7 // 10]
            match = near[correlate(near, piece, "valid").argmax() :][: len(piece)]
            assert np.corrcoef(match, piece)[0, 1] > 0.9
        # Damage outside the excerpt may go unseen.
        assert sound.truncated == damaged or (damaged and seconds == 3)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        *((suffix, "") for suffix in ("mp2", "wma", "wv", "tta", "ac3", "oga", "voc", "spx")),
        *((suffix, VIDEO) for suffix in ("mp4", "mkv", "avi", "mpg", "ts", "flv", "ogv")),
        *(("", f"-f {kind}") for kind in ("wav", "au", "flac", "mp3", "matroska", "avi", "asf")),
        ("", "-f mp3 -q:a 2"),
        ("wav", "-c:a adpcm_ms"),
        ("wav", "-c:a libmp3lame -q:a 4"),
        ("m4a", "-c:a alac"),
        ("m4a", "-ac 6"),
        ("m4a", "-movflags frag_keyframe+empty_moov -frag_duration 1000000"),
        ("ogg", "-output_ts_offset 30"),
        ("mka", r"-c:a aac -af asetpts=PTS+gt(T\,2)*5/TB"),
        ("mka", "-f lavfi -i sine=d=3 -map 1 -map 0 -disposition:0 0 -disposition:1 default"),
    ],
)
def test_containers_and_codecs(tmp_path, capfd, encode, suffix, options):
    check(tmp_path / f"a.{suffix or 'piped'}", encode(suffix, options), capfd)


@pytest.mark.parametrize(
    ("suffix", "first", "second"),
    [
        *((suffix, "", "") for suffix in ("mp3", "aac", "ogg", "opus", "ts")),
        *((suffix, "", "-ar 48000 -ac 1 -t 5") for suffix in ("mp3", "aac", "ac3")),
        ("mp3", BARE_MP3, f"{BARE_MP3} -ar 48000"),
        ("ogg", "-fflags bitexact", "-fflags bitexact"),  # the same serial number
    ],
)
def test_joined_files(tmp_path, capfd, encode, suffix, first, second):
    check(tmp_path / f"a.{suffix}", encode(suffix, first) + encode(suffix, second, 1), capfd)


def test_joined_mp3s_start_at_the_very_sample(tmp_path, encode):
    (path := tmp_path / "a.mp3").write_bytes(encode("mp3", "-ar 22050 -ac 1") * 2)
    played = np.frombuffer(ffmpeg("-i", path, "-t", 1, "-f", "f32le", "-"), "<f4")
    assert audio.load(str(path), 60).source[:RATE] == pytest.approx(played, abs=1e-4)


@pytest.mark.parametrize(("suffix", "second"), [("flac", ""), ("ogg", "-ar 48000 -ac 1")])
def test_joined_files_on_which_ffmpegs_versions_differ(tmp_path, encode, suffix, second):
    (path := tmp_path / f"a.{suffix}").write_bytes(encode(suffix) + encode(suffix, second, 1))
    whole, centre = (audio.load(str(path), seconds) for seconds in (60, 2))
    assert len(whole.samples) == pytest.approx(16 * RATE, abs=RATE / 10)
    assert correlate(whole.samples, centre.samples, "valid").argmax() == pytest.approx(
        7 * RATE, abs=RATE / 10
    )


@pytest.mark.parametrize("options", ["", f"{BARE_MP3} -q:a 4"])
@pytest.mark.parametrize("tags", ["ID3", "APE"])
def test_covers_between_joined_files_are_no_damage(tmp_path, capfd, encode, options, tags):
    path, parts = tmp_path / "a.mp3", []
    for seed, cut in enumerate(["", " -t 5"]):
        path.write_bytes(encode("mp3", options + cut, seed))
        if tags == "ID3":
            (tag := id3.ID3()).add(id3.APIC(data=PICTURE))
        else:
            (tag := apev2.APEv2())["Cover"] = PICTURE
        tag.save(path)
        parts.append(path.read_bytes())
    check(path, b"".join(parts), capfd)


def ape_tag():
    item = len(PICTURE).to_bytes(4, "little") + b"\2\0\0\0Cover\0" + PICTURE
    fields = (2000, len(item) + 32, 1, 0, 0, 0)
    return item + b"APETAGEX" + b"".join(field.to_bytes(4, "little") for field in fields)


@pytest.mark.parametrize(
    ("suffix", "options"), [("mp3", ""), ("mp3", f"{BARE_MP3} -q:a 4"), ("aac", ""), ("ogg", "")]
)
def test_tags_and_padding_are_neither_audio_nor_damage(tmp_path, encode, suffix, options):
    data, path = encode(suffix, options), tmp_path / f"a.{suffix}"
    ends = [ape_tag() + b"TAG".ljust(128), bytes(20_000)]
    ends += [b"\r\n"] * (suffix != "aac")  # there it cannot be told from a header that was cut
    for padded in (ID3 + data, *(data + end for end in ends)):
        path.write_bytes(padded)
        sound = audio.load(str(path), 60)
        assert not sound.truncated
        assert len(sound.samples) == pytest.approx(8 * RATE, abs=RATE / 10)


@pytest.mark.parametrize(
    ("suffix", "mark", "offset", "value"),
    [
        ("mp3", b"Info", 8, 100),
        ("flac", b"fLaC", 22, 100_000),
        ("wav", b"data", 4, 0),
        ("au", b".snd", 8, 400_000),
        ("m4a", b"elst", 12, 5000),  # an edit list, which is obeyed
    ],
)
def test_a_header_that_states_less(tmp_path, capfd, encode, suffix, mark, offset, value):
    data = bytearray(encode(suffix))
    at = data.index(mark) + offset
    data[at : at + 4] = value.to_bytes(4)
    check(tmp_path / f"a.{suffix}", data, capfd)


@pytest.mark.parametrize(
    ("suffix", "mark", "offset", "value"),
    [
        ("mp3", b"Info", 8, (900).to_bytes(4)),
        ("flac", b"fLaC", 22, (900_000).to_bytes(4)),
        ("wav", b"data", 4, (9_000_000).to_bytes(4, "little")),
        ("aiff", b"SSND", 4, (9_000_000).to_bytes(4)),
        ("m4a", b"mdhd", 20, (900_000).to_bytes(4)),
        ("mka", b"\x44\x89\x88", 3, struct.pack(">d", 20_000)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_header_that_states_more_is_no_damage(
    tmp_path, capfd, encode, suffix, mark, offset, value
):
    data = bytearray(encode(suffix))
    at = data.index(mark) + offset
    data[at : at + len(value)] = value
    check(tmp_path / f"a.{suffix}", data, capfd)


@pytest.mark.parametrize(
    ("suffix", "options"),
    [("mp3", BARE_MP3), ("mp3", f"{BARE_MP3} -q:a 4"), ("flac", ""), ("mka", ""), ("mkv", VIDEO)],
)
def test_a_cut_or_a_hole_is_damage(tmp_path, encode, suffix, options):
    data, path = encode(suffix, options), tmp_path / f"a.{suffix}"
    at, lost = len(data) * 3 // 5, len(data) // 20
    blanked = data[:at] + bytes(lost) + data[at + lost :]
    # In a film, bytes between two packets of sound may be pictures.
    for damaged in [data[:at], data[: at + 1001], *[blanked] * (options != VIDEO)]:
        path.write_bytes(damaged)
        assert audio.load(str(path), 60).truncated


@pytest.mark.parametrize("suffix", ["mp3", "aac", "m4a", "ogg", "ac3"])
def test_what_follows_damage_is_played(tmp_path, capfd, encode, suffix):
    data = bytearray(encode(suffix, "-page_duration 300000" * (suffix == "ogg")))
    at = len(data) // 2
    data[at : at + 600] = b"\xfe" * 600
    if suffix == "mp3":  # a hole, which its header reveals
        del data[at : at + 8000]
    check(tmp_path / f"a.{suffix}", data, capfd, damaged=True)


def test_dts_that_passes_for_samples(tmp_path, capfd, encode):
    bitstream = np.frombuffer(encode("dts", "-strict -2"), "<i2").reshape(-1, 2)
    soundfile.write(path := tmp_path / "a.wav", bitstream, 44100)
    check(path, path.read_bytes(), capfd)


def test_a_file_that_names_another_is_not_followed(tmp_path, encode):
    (tmp_path / "a.mp3").write_bytes(encode("mp3"))
    (tmp_path / "b.mp3").write_text("ffconcat version 1.0\nfile a.mp3\n")
    with pytest.raises(AudioError, match="not audio"):
        audio.load(str(tmp_path / "b.mp3"), 60)


@pytest.mark.parametrize("case", ["mp3-vbr-no-header", "mp3-joined", "decoder-noise"])
def test_reference_cases(capfd, case):
    if not (files := sorted((SHARED / "cases" / case).rglob("*.mp3"))):
        pytest.skip(f"no reference data in {SHARED}")
    played = ffmpeg("-i", files[-1], "-ac", 1, "-ar", RATE, "-f", "u8", "-")
    sound = audio.load(str(files[-1]), 60)
    assert len(sound.samples) == pytest.approx(min(len(played), 60 * RATE), abs=RATE / 10)
    assert not sound.truncated
    assert capfd.readouterr() == ("", "")
