"""Reading distance matrices as any system writes them: MIREX's text forms, and .npz."""

import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import overload

import numpy as np

from mirex_sim.errors import FormatError
from mirex_sim.formats.archives import is_archive, names_of, read_arrays
from mirex_sim.formats.files import NOT_UTF8, StrPath, is_utf8, read_lines
from mirex_sim.formats.matrices import full, sparse
from mirex_sim.formats.matrices.arrays import as_distances, check_square, failed_tracks
from mirex_sim.formats.matrices.faults import Faults
from mirex_sim.formats.matrices.fields import unquoted
from mirex_sim.formats.matrices.full import FullMatrix, QueryMatrix
from mirex_sim.formats.matrices.sparse import SparseMatrix
from mirex_sim.formats.names import has_audio_suffix

__all__ = [
    "FullMatrix",
    "Matrix",
    "QueryMatrix",
    "SparseMatrix",
    "as_distances",
    "failed_tracks",
    "read_matrix",
    "read_tracks",
]

Matrix = FullMatrix | SparseMatrix

_MAX_TITLE_LINES = 20
_FIRST_TRACK = re.compile(r'\s*"?[01]"?[\t,; ]')


@overload
def read_matrix(
    path: StrPath, *, similarities: bool = ..., faults: Faults | None = ...
) -> Matrix: ...
@overload
def read_matrix(
    path: StrPath, *, similarities: bool = ..., queries_only: bool, faults: Faults | None = ...
) -> Matrix | QueryMatrix: ...
def read_matrix(
    path: StrPath,
    *,
    similarities: bool = False,
    queries_only: bool = False,
    faults: Faults | None = None,
) -> Matrix | QueryMatrix:
    """Read MIREX's full or sparse text, or an .npz with `names` (n,) and `distances` (n, n).

    Departures from the contract that leave the meaning clear are let pass, and `faults` hears of
    each. A lone triangle is mirrored. Similarities are refused unless `similarities` is true, and
    then become distances. `queries_only` allows tracks without a row, as in MIREX's cover-song
    task: a full file then gives a `QueryMatrix`, and a sparse one gets empty rows.
    """
    faults = faults or Faults(path)
    try:
        if is_archive(path):
            return _read_archive(path, faults, similarities=similarities)
        name, is_full, lines = _open(path, faults)
        read = full.read if is_full else sparse.read
        return read(name, lines, faults, similarities=similarities, queries_only=queries_only)
    except MemoryError:
        cause = "does not fit in the memory at hand; a sparse file of the top 100 needs far less"
        raise FormatError(path, cause) from None


def read_tracks(path: StrPath, *, queries_only: bool = False) -> list[str]:
    """The tracks that `read_matrix` gives, without the cost of reading a full one's distances."""
    if is_archive(path):
        return names_of(path, read_arrays(path, ["names"])["names"])
    faults = Faults(path)
    name, is_full, lines = _open(path, faults)
    if is_full:
        return full.read_header(lines, faults).tracks
    return sparse.read_rows(name, lines, faults, queries_only=queries_only)[0].tracks


def _read_archive(path: StrPath, faults: Faults, *, similarities: bool) -> FullMatrix:
    if len(read_tracks(path)) > full.MAX_FULL_TRACKS:
        raise FormatError(path, full.TOO_MANY_TRACKS)
    arrays = read_arrays(path, ["names", "distances"], ["name"])
    tracks, distances = names_of(path, arrays["names"]), arrays["distances"]
    if distances.shape != (len(tracks),) * 2:
        cause = f"{len(tracks)} names need a square of as many distances, not {distances.shape}"
        raise FormatError(path, cause)
    title = arrays.get("name", np.array(""))
    is_text = title.size == 1 and title.dtype.kind in "US"
    name = (is_text and os.fsdecode(title.item())) or Path(path).stem
    return FullMatrix(name, tracks, check_square(distances, faults, similarities=similarities))


def _open(path: StrPath, faults: Faults) -> tuple[str, bool, Iterator[tuple[int, str]]]:
    """The system's name, whether the form is the full one, and the lines after the name."""
    lines = _filled_lines(path, faults)
    titles: list[str] = []
    for number, text in islice(lines, _MAX_TITLE_LINES):
        is_sparse = sparse.ends_with_pair(text)
        is_full = not is_sparse and bool(_FIRST_TRACK.match(text))
        is_data = is_full or is_sparse or has_audio_suffix(text.rstrip())
        if is_data and (titles or "\t" in text.strip()):
            if len(titles) != 1:
                faults.against_contract(
                    number, "expected one line above this, with the system's name"
                )
            name = titles[-1] if titles else Path(path).stem
            following = list(islice(lines, 1))
            is_full &= bool(following) or "\t" in text  # else a lone track, such as `1 song.wav`
            return name, is_full, chain([(number, text)], following, lines)
        if not is_utf8(text):
            raise FormatError(path, NOT_UTF8, number)
        titles.append(unquoted(text.strip().rstrip(",;")))
    raise FormatError(
        path,
        "not a MIREX matrix: after the system's name, expected `1<TAB>path` (the full form) "
        "or `name<TAB>name,distance` (the sparse form)",
    )


def _filled_lines(path: StrPath, faults: Faults) -> Iterator[tuple[int, str]]:
    for number, text in read_lines(path):
        is_comment = text.startswith("#") and "\t" not in text.rstrip() and number > 1
        if not text.strip(" \t,;"):
            faults.against_contract(
                number, "a blank line (in a sparse file, it hangs MIREX's evaluator)"
            )
        elif is_comment and not has_audio_suffix(text.rstrip()):
            faults.against_contract(number, "a comment, which the format does not have")
        else:
            yield number, text
