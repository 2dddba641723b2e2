"""The genre, artist and album that audio files carry in their own tags."""

import re
from functools import cache
from typing import Any, NamedTuple

import mutagen
from mutagen.id3 import TCON

from mirex_sim.errors import AudioError

# In ID3, MP4, ASF, and Vorbis comments or APEv2.
_KEYS = {
    "genre": ("TCON", "©gen", "WM/Genre", "genre"),
    "artist": ("TPE1", "©ART", "Author", "artist"),
    "album": ("TALB", "©alb", "WM/AlbumTitle", "album"),
    "album_artist": ("TPE2", "aART", "WM/AlbumArtist", "albumartist", "album artist"),
}
_WORD = re.compile(r"[^\W\d_]{3,}")
_NOT_GENRES = {"the", "and", "big", "new", "top", "band", "black", "power"}  # but in their names
_MORE_GENRES = {"hiphop", "rnb", "electronica", "international", "historic", "spoken", "rocknroll"}


class FileTags(NamedTuple):
    """Each tag's values. A file may have none, or several."""

    genre: list[str]
    artist: list[str]
    album: list[str]
    album_artist: list[str]


def read_file_tags(path: str) -> FileTags:
    """One file's tags. An `AudioError` says why they cannot be read."""
    try:
        file = mutagen.File(path)
    except Exception as error:  # on damaged files mutagen raises more than its own errors
        raise AudioError(f"its tags cannot be read: {error}") from error
    tags = {key.casefold(): value for key, value in (file.items() if file else ())}
    return FileTags(*(_values(tags, keys) for keys in _KEYS.values()))


def is_listed_genre(name: str) -> bool:
    """Whether a name is one of the genres that ID3 and Winamp number, in any letter case."""
    return name.casefold() in _listed_genres()


def sounds_like_genre(name: str) -> bool:
    """Whether a name has a word of a listed genre.

    >>> sounds_like_genre("indie_rock"), sounds_like_genre("The Examples")
    (True, False)
    """
    return not _genre_words().isdisjoint(_WORD.findall(name.casefold()))


@cache
def _listed_genres() -> set[str]:
    return set(map(str.casefold, TCON.GENRES)) | _MORE_GENRES


@cache
def _genre_words() -> set[str]:
    return set(_WORD.findall(" ".join(_listed_genres()))) - _NOT_GENRES


def _values(tags: dict[str, Any], keys: tuple[str, ...]) -> list[str]:
    values = next((tags[key.casefold()] for key in keys if key.casefold() in tags), [])
    texts = (" ".join(str(value).replace("\0", " ").split()) for value in values)
    return list(dict.fromkeys(filter(None, texts)))
