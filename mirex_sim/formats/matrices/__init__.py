"""Reading MIREX distance matrices, full and sparse, as any system writes them."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import StrPath, read_lines
from mirex_sim.formats.matrices import full, sparse
from mirex_sim.formats.matrices.faults import Faults
from mirex_sim.formats.matrices.fields import unquoted
from mirex_sim.formats.matrices.full import FullMatrix
from mirex_sim.formats.matrices.sparse import SparseMatrix
from mirex_sim.formats.names import has_audio_suffix

__all__ = ["FullMatrix", "Matrix", "SparseMatrix", "read_matrix", "read_tracks"]

Matrix = FullMatrix | SparseMatrix

_MAX_TITLE_LINES = 20
_FIRST_TRACK = re.compile(r'\s*"?[01]"?[\t,; ]')


def read_matrix(path: StrPath, *, faults: Faults | None = None) -> Matrix:
    """Read either form. Departures from the contract that leave the meaning clear are let pass.

    `faults` hears of each of them, for a caller that wants to know.
    """
    faults = faults or Faults(path)
    name, is_full, lines = _open(faults)
    try:
        return full.read(name, lines, faults) if is_full else sparse.read(name, lines, faults)
    except MemoryError:
        cause = "does not fit in the memory at hand; a sparse file of the top 100 needs far less"
        raise FormatError(path, cause) from None


def read_tracks(path: StrPath) -> list[str]:
    """A matrix's tracks, without the cost of reading a full one's distances."""
    faults = Faults(path)
    _, is_full, lines = _open(faults)
    return full.read_header(lines, faults).tracks if is_full else read_matrix(path).tracks


def _open(faults: Faults) -> tuple[str, bool, Iterator[tuple[int, str]]]:
    """The system's name, whether the form is the full one, and the lines after the name."""
    lines = _filled_lines(faults)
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
            name = titles[-1] if titles else Path(faults.path).stem
            following = list(islice(lines, 1))
            is_full &= bool(following) or "\t" in text  # else a lone track, such as `1 song.wav`
            return name, is_full, chain([(number, text)], following, lines)
        titles.append(unquoted(text.strip().rstrip(",;")))
    raise FormatError(
        faults.path,
        "not a MIREX matrix: after the system's name, expected `1<TAB>path` (the full form) "
        "or `name<TAB>name,distance` (the sparse form)",
    )


def _filled_lines(faults: Faults) -> Iterator[tuple[int, str]]:
    for number, text in read_lines(faults.path):
        is_comment = text.startswith("#") and "\t" not in text.rstrip() and number > 1
        if not text.strip(" \t,;"):
            faults.against_contract(
                number, "a blank line (in a sparse file, it hangs MIREX's evaluator)"
            )
        elif is_comment and not has_audio_suffix(text.rstrip()):
            faults.against_contract(number, "a comment, which the format does not have")
        else:
            yield number, text
