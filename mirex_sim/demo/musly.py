"""Musly as a MIREX submission, through pymusly, which has to be installed.

python -m mirex_sim.demo.musly LIST OUT [timbre|mandelellis]
"""

import sys

import pymusly

from mirex_sim.errors import AudioError
from mirex_sim.formats import audio
from mirex_sim.formats.files import encode, replacing
from mirex_sim.formats.lists import read_list

_EXCERPT_SECONDS = 30
_STYLE_TRACKS = 1000  # Musly's Mutual Proximity is fitted to a sample of the collection


def main(tracks: str, out: str, method: str = "timbre") -> None:
    """Write the full matrix of the tracks that can be read."""
    jukebox, models = pymusly.MuslyJukebox(method), {}
    for name, path in read_list(tracks):
        try:
            samples = audio.load(path, _EXCERPT_SECONDS).samples
            models[name] = jukebox.track_from_audiodata(samples.tolist())
        except (AudioError, pymusly.MuslyError) as error:
            print(f"left out: {name}: {error}", file=sys.stderr)
    analysed = list(models.values())
    jukebox.set_style(analysed[:: 1 + (len(analysed) - 1) // _STYLE_TRACKS])
    known = list(zip(jukebox.add_tracks(analysed), analysed, strict=True))
    with replacing(out) as file:

        def write(*fields: object) -> None:
            file.write(encode("\t".join(map(str, fields)) + "\n"))

        write(f"Musly {method}")
        for number, name in enumerate(models, 1):
            write(number, name)
        write("Q/R", *range(1, len(known) + 1))
        for row, query in enumerate(known):
            distances = jukebox.compute_similarity(query, known)
            distances[row] = 0
            write(row + 1, *(f"{distance:.9g}" for distance in distances))


if __name__ == "__main__":
    main(*sys.argv[1:])
