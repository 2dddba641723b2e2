"""Whether a system hears how a file was saved: every second clip gets another format."""

from pathlib import Path

import av
import numpy as np
import soundfile
import soxr

from mirex_sim import distance_matrix, metrics
from mirex_sim.formats import audio
from mirex_sim.formats.audio import SAMPLE_RATE
from mirex_sim.formats.lists import read_list

_SYSTEMS = ("ensemble", "fusion", "neural")


def _save_at_16_khz(path: Path, samples: np.ndarray) -> None:
    soundfile.write(path, soxr.resample(samples, SAMPLE_RATE, 16_000), 16_000)


def _save_as_mp3(path: Path, samples: np.ndarray) -> None:
    frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
    frame.rate, frame.pts = SAMPLE_RATE, 0
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mp3", SAMPLE_RATE, layout="mono", bit_rate=64_000)
        container.mux([*stream.encode(frame), *stream.encode(None)])


_FORMATS = {"16 kHz": (".wav", _save_at_16_khz), "64 kbit/s MP3": (".mp3", _save_as_mp3)}


def same_format_table(music: Path, scratch: Path) -> str:
    """For each system and format, the share of the 5 nearest that have the query's format."""
    originals = [entry.path for entry in read_list(music)]
    folder = scratch / "formats" / music.resolve().name
    folder.mkdir(parents=True, exist_ok=True)
    is_changed = np.arange(len(originals)) % 2 == 1
    lines = [[folder.name, *_SYSTEMS], ["---"] * (1 + len(_SYSTEMS))]
    for name, (suffix, save) in _FORMATS.items():
        paths = originals.copy()
        for at in np.flatnonzero(is_changed):
            paths[at] = folder / f"clip{at}{suffix}"
            if not paths[at].exists():
                save(paths[at], 0.8 * audio.load(originals[at], 60).samples)  # so that none clips
        lines.append([name])
        for system in _SYSTEMS:
            top = metrics.nearest(distance_matrix(scratch, paths, system=system).to_numpy(), 5)
            lines[-1].append(f"{np.mean(is_changed[top] == is_changed[:, None]):.1%}")
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
