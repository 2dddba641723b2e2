"""One clip, saved in the many ways that people have audio."""

import av
import numpy as np
import soundfile
import soxr


def at_rate(samples, rate, channels):
    samples = soxr.resample(samples, 22050, rate)
    return np.tile(0.9 * samples[:, None] / np.abs(samples).max(), channels)


def with_soundfile(rate=22050, channels=1, gains=1, **options):
    def save(path, samples):
        with soundfile.SoundFile(path, "w", rate, channels, **options) as file:
            # The Vorbis encoder overflows the stack on one long write.
            for piece in np.array_split(at_rate(samples, rate, channels) * gains, 50):
                file.write(piece)

    return save


def with_ffmpeg(codec, rate, **tags):
    def save(path, samples):
        planes = np.ascontiguousarray(at_rate(samples, rate, 2).T, np.float32)
        frame = av.AudioFrame.from_ndarray(planes, format="fltp", layout="stereo")
        frame.rate, frame.pts = rate, 0
        with av.open(str(path), "w") as container:
            container.metadata.update(tags)
            stream = container.add_stream(codec, rate, layout="stereo", bit_rate=160_000)
            container.mux([*stream.encode(frame), *stream.encode(None)])

    return save


def m4a_with_latin1_title(path, samples):
    with_ffmpeg("aac", 44100, title="Caf?!")(path, samples)
    path.write_bytes(path.read_bytes().replace(b"Caf?!", b"Caf\xe9!"))


def mp3_with_cover(path, samples):
    with_soundfile(44100, 2)(path, samples)
    picture = b"\0image/jpeg\0\3\0\xff\xd8" + np.random.default_rng(0).bytes(300_000)
    frame = b"APIC" + len(picture).to_bytes(4) + b"\0\0" + picture
    size = bytes(len(frame) >> shift & 0x7F for shift in (21, 14, 7, 0))
    path.write_bytes(b"ID3\3\0\0" + size + frame + path.read_bytes())


ENCODINGS = {
    "8.wav": with_soundfile(subtype="PCM_U8"),
    "16.wav": with_soundfile(44100, 2),
    "24.wav": with_soundfile(96000, 2, subtype="PCM_24"),
    "32.wav": with_soundfile(48000, subtype="PCM_32"),
    "float.wav": with_soundfile(32000, subtype="FLOAT"),
    "surround.wav": with_soundfile(48000, 6, format="WAVEX"),
    "quiet.wav": with_soundfile(gains=0.1),
    "opposed.wav": with_soundfile(44100, 2, gains=[1, -1]),
    "right-only.wav": with_soundfile(44100, 2, gains=[0, 1]),
    "a.aiff": with_soundfile(44100, 2),
    "a.au": with_soundfile(),
    "a.flac": with_soundfile(44100, 2),
    "a.ogg": with_soundfile(44100, 2),
    "a.opus": with_ffmpeg("libopus", 48000),
    "cover.mp3": mp3_with_cover,
    "a.m4a": m4a_with_latin1_title,
    "a.aac": with_ffmpeg("aac", 44100),
}
