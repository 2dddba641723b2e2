"""Words that name genres. They never decide a label; they only raise or calm a doubt."""

import re
from functools import cache

_WORD = re.compile(r"[^\W\d_]{3,}")
_MORE_GENRES = ("HipHop", "RnB", "Electronica", "International", "Historic", "Spoken")
_NOT_GENRES = {"the", "and", "big", "new", "top", "band", "black", "power"}  # but in their names


def listed_genre(name: str) -> str | None:
    """The genre of this name, if ID3 and Winamp number it, in one spelling.

    >>> listed_genre("Hip Hop"), listed_genre("clips")
    ('hiphop', None)
    """
    return _plain(name) if _plain(name) in _genres() else None


def sounds_like_genre(name: str) -> bool:
    """Whether a name has a word of a listed genre.

    >>> sounds_like_genre("indie_rock"), sounds_like_genre("The Examples")
    (True, False)
    """
    return not _genre_words().isdisjoint(_WORD.findall(name.casefold()))


@cache
def _genres() -> dict[str, str]:
    from mutagen.id3 import TCON  # most runs never ask

    return {_plain(name): name for name in (*TCON.GENRES, *_MORE_GENRES)}


@cache
def _genre_words() -> set[str]:
    return set(_WORD.findall(" ".join(_genres().values()).casefold())) - _NOT_GENRES


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
