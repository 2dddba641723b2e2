"""What a file is, told from its content: to name a wrong input, and to spare it as an output."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Literal

OutputKind = Literal[
    "matrix", "html", "csv", "latex", "system", "features", "labels", "provenance", "failures",
    "scores",
]  # fmt: skip

OUTPUTS: dict[OutputKind, str] = {
    "matrix": "a distance matrix",
    "html": "an HTML report",
    "csv": "a CSV report",
    "latex": "a LaTeX report",
    "system": "a tuned system file",
    "features": "a file of exported features",
    "labels": "a table of path, genre, artist and album",
    "provenance": "a run's provenance",
    "failures": "a list of failed tracks",
    "scores": "a table of candidates' scores",
}
EMPTY = "empty"
NPZ = "an .npz archive of NumPy arrays"
FEATURES_COMMENT = b"mirex-sim features"  # of the zip archive: any .npz may have an array `names`
HEAD_BYTES = 65_536

# How each format starts, by its own specification, and what to do instead of reading it as text.
_SAVE_AS_CSV = "save it as CSV in UTF-8"
_NAME_THE_ROWS = "for a matrix, save an .npz with the arrays `names` and `distances`"
_SIGNATURES = (
    (rb"PK\x03\x04.{26}[^\0]{1,200}\.npy", NPZ, ""),
    (rb"PK\x03\x04.*(xl/|opendocument\.spreadsheet|\.iwa)", "a workbook", _SAVE_AS_CSV),
    (rb"PK\x03\x04", "a zip archive, such as a workbook", f"unpack it, or {_SAVE_AS_CSV}"),
    (rb"\xd0\xcf\x11\xe0", "a workbook or another old Office file", _SAVE_AS_CSV),
    (rb"\x93NUMPY", "an .npy array, which names no tracks", _NAME_THE_ROWS),
    (rb"MATLAB \d\.\d MAT-file|\x89HDF", "a MATLAB or HDF5 file", _NAME_THE_ROWS),
    (rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", "a compressed file", "unpack it"),
    (rb"SQLite format 3\0", "a database, such as a feature store", ""),
    (rb"%PDF-", "a PDF document", ""),
    (rb"\xff\xfe|\xfe\xff", "UTF-16 text, not UTF-8", "save it as UTF-8"),
    (
        rb"(RIFF|RF64|FORM).{4}(WAVE|AIF)|fLaC[\0\x80]|OggS\0|ID3[\2-\4]|\.snd\0|\0...ftyp"
        rb"|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb].*\0",
        "audio",
        "",
    ),
)
# Every page of ours starts so, and has its ink's colour in its styles.
_OUR_PAGE = r'<!doctype html>.*href="data:,">\n<title>[^<]*</title>\n<style>.*--ink:'
# The first that fits decides.
_TEXTS = (
    (r"table,row,column,value\n", OUTPUTS["csv"]),
    (r"% Needs \\usepackage\{booktabs\}", OUTPUTS["latex"]),
    (r"path[,\t]genre[,\t]artist[,\t]album\n", OUTPUTS["labels"]),
    (r"candidate,collection,", OUTPUTS["scores"]),
    (r'\{\s*"finished":.*"mirex-sim":', OUTPUTS["provenance"]),
    (rf"(?={_OUR_PAGE}).*<title>Listening test</title>", "a listening test"),
    (r'<!doctype html>.*content="mirex-sim explore"', "a page for exploring a collection"),
    (_OUR_PAGE, OUTPUTS["html"]),
    (r"\s*<(?i:!doctype html|html)", "a page from elsewhere"),
    (r"# (Held-out gain: |With one component ).*\ncomponents:", OUTPUTS["system"]),
    (r"(?-s:(([# -]|\w+:).*\n|\n)*)components:", "a system file of your own"),
)
_TITLE_LINES = 20
_NUMBERED = re.compile(r'\s*"?\d+"?[\t,; ]')
_COLUMNS = re.compile(r'\s*"?Q/R"?[\t,; ]', re.IGNORECASE)
_RESULTS = re.compile(r"[^\t]+(\t[^\t]+,[-+]?[\d.]+([eE][-+]?\d+)?,?)+\s*")


def binary_kind(head: bytes) -> tuple[str, str] | None:
    """What a file that starts so is, and advice or "", if it is a known format other than text."""
    fitting = (named for start, *named in _SIGNATURES if re.match(start, head, re.DOTALL))
    return next(((kind, advice) for kind, advice in fitting), None)


def identify(path: str | os.PathLike[str]) -> str:
    """What a regular file is: `EMPTY`, a value of `OUTPUTS`, or other words that fit "it is"."""
    with open(path, "rb") as file:
        head = file.read(HEAD_BYTES)
    if len(head) < HEAD_BYTES and not head.strip():
        return EMPTY
    if binary := binary_kind(head):
        return _archive_kind(path) if binary[0] == NPZ else binary[0]
    if b"\0" in head:
        return "audio or other binary data"
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        text = file.read(HEAD_BYTES)
        if kind := next((kind for start, kind in _TEXTS if re.match(start, text, re.DOTALL)), ""):
            return kind
        file.seek(0)
        if _is_matrix(filter(str.strip, file)):
            return OUTPUTS["matrix"]
    first = text.partition("\n")[0]
    if os.fspath(path).endswith(".failures.txt") and "\t" in first:
        return OUTPUTS["failures"]
    is_table = any(separator in first for separator in "\t,;")
    return "a table, such as labels or grades" if is_table else "a list or other text"


def _archive_kind(path: str | os.PathLike[str]) -> str:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        if archive.comment == FEATURES_COMMENT:
            return OUTPUTS["features"]
        if {"names.npy", "distances.npy"} <= set(archive.namelist()):
            return OUTPUTS["matrix"]
    return NPZ


def _is_matrix(lines: Iterator[str]) -> bool:
    head = list(islice(lines, _TITLE_LINES))
    if len(head) < 2:
        return False
    if len(head) == 2 and head[0].startswith("mirex-sim "):  # a lone track has no results
        return True
    # One pair a line could be labels with a decimal comma, so a result must also have a row.
    if all(map(_RESULTS.fullmatch, head[1:])):
        nearest = head[1].split("\t")[1].rstrip(",\n").rpartition(",")[0]
        rows = (line.partition("\t")[0] for line in chain(head, lines))
        return os.path.basename(nearest) in map(os.path.basename, rows)
    # Labels may be numbered too, but have no Q/R line.
    ending = next((line for line in lines if not _NUMBERED.match(line)), "")
    return any(map(_COLUMNS.match, [*head, ending]))
