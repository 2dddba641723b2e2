"""The genre, artist and album that audio files carry in their own tags."""

import os
from contextlib import suppress
from typing import Any, NamedTuple

import mutagen

from mirex_sim.errors import AudioError
from mirex_sim.formats.files import encode

# Each of `FileTags` in ID3, MP4, ASF, and the formats whose keys are words.
_KEYS = (
    ("TCON", "©gen", "WM/Genre", "genre"),
    ("TPE1", "©ART", "Author", "artist"),
    ("TALB", "©alb", "WM/AlbumTitle", "album"),
    ("TPE2", "aART", "WM/AlbumArtist", "albumartist", "album artist", "album_artist"),
)


class FileTags(NamedTuple):
    """Each tag's values. A file may have none, or several."""

    genre: list[str]
    artist: list[str]
    album: list[str]
    album_artist: list[str]


def read_file_tags(path: str) -> FileTags:
    """One file's tags. An `AudioError` says why they cannot be read."""
    if not os.path.isfile(path):
        raise AudioError("no such file")
    tags: dict[str, Any] = {}
    with suppress(Exception):  # on damaged files mutagen raises more than its own errors
        tags = dict(mutagen.File(path) or {})
    if not tags:  # mutagen reads neither a WAV's INFO chunk nor Matroska
        from mirex_sim.formats.audio.containers import opened

        with opened(path) as source:
            metadata = source.stream.metadata | source.container.metadata
        # These tags state no encoding, and a table must be UTF-8.
        tags = {key: [encode(value).decode(errors="replace")] for key, value in metadata.items()}
    tags = {key.casefold(): value for key, value in tags.items()}
    return FileTags(*(_values(tags, keys) for keys in _KEYS))


def _values(tags: dict[str, Any], keys: tuple[str, ...]) -> list[str]:
    values: Any = next((tags[key.casefold()] for key in keys if key.casefold() in tags), [])
    texts = (" ".join(str(value).replace("\0", " ").split()) for value in values)
    return list(dict.fromkeys(filter(None, texts)))
