"""Bytes that are not UTF-8, which a text file may hold only as the real name of another file."""

import os
from collections.abc import Iterable
from functools import cache
from itertools import filterfalse, islice

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import NOT_UTF8, StrPath, encode, is_utf8
from mirex_sim.formats.names import file_name

_ENTRIES_SEARCHED = 1_000_000  # for a file's name under the text file's folder


def refuse_undecoded(path: StrPath, texts: Iterable[tuple[int | None, str]]) -> None:
    """Refuse the first of these lines' texts that is neither UTF-8 nor a file that exists."""
    home = os.fsencode(os.path.dirname(path))  # as bytes, which no locale reads differently

    @cache
    def names_below() -> set[bytes]:
        files = (name for _, _, names in os.walk(home or b".") for name in names)
        odd = list(filterfalse(bytes.isascii, islice(files, _ENTRIES_SEARCHED)))
        return {*odd, *(os.path.splitext(name)[0] for name in odd)}

    for line, text in texts:
        if not is_utf8(text):
            places = (os.path.join(folder, encode(text)) for folder in (b"", home))
            if not (any(map(os.path.isfile, places)) or encode(file_name(text)) in names_below()):
                raise FormatError(path, NOT_UTF8, line)
