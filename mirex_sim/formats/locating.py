"""Finding the audio of tracks that labels and matrices name."""

import os
from collections.abc import Mapping, Sequence

from mirex_sim.formats.files import StrPath
from mirex_sim.formats.folders import audio_files
from mirex_sim.formats.lists import locate
from mirex_sim.formats.names import match_names


def find_audio(
    aliases: Mapping[str, Sequence[str]],
    *,
    homes: Sequence[StrPath] = (),
    search: StrPath | None = None,
) -> dict[str, str]:
    """The file of each track that has one. `aliases` gives each track's other names.

    Files are looked for by name under the folder `search`, if that is given. Otherwise each name is
    tried as a path, from the working folder and from each of `homes`.
    """
    if search is not None:
        files = list(audio_files(os.fspath(search)))
        places = zip(aliases, match_names(list(aliases), files), strict=True)
        return {track: files[place] for track, place in places if place is not None}
    found = {}
    for track, others in aliases.items():
        paths = (
            locate(name, os.fspath(home)) for name in (track, *others) for home in homes or [""]
        )
        if path := next(filter(os.path.isfile, paths), None):
            found[track] = path
    return found
