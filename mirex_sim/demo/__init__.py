"""A small labelled collection of synthetic music, for a first run without any audio at hand."""

from itertools import product
from pathlib import Path

import soundfile

from mirex_sim.demo.synthesis import STYLES, synthesise
from mirex_sim.formats.audio import SAMPLE_RATE
from mirex_sim.formats.files import replacing, write_text

_ARTISTS = range(1, 5)
_TRACKS = range(1, 4)


def write_collection(folder: Path) -> None:
    """Write `audio/`, `list.txt` and `labels.tsv`. A file that is already there is kept."""
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    names, labels = "", "path\tgenre\tartist\n"
    for style, artist, track in product(STYLES, _ARTISTS, _TRACKS):
        name = f"audio/{style}_{artist}_{track}.wav"
        if not (folder / name).exists():
            with replacing(folder / name) as file:
                soundfile.write(file, synthesise(style, artist, track), SAMPLE_RATE, format="WAV")
        names += f"{name}\n"
        labels += f"{name}\t{style}\t{style}_{artist}\n"
    for name, text in (("list.txt", names), ("labels.tsv", labels)):
        if not (folder / name).exists():
            write_text(folder / name, text)
