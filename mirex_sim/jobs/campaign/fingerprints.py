"""Digests of what a run depends on. They tell of a change, and say nothing of where a file lies."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import xxhash

_BLOCK_BYTES = 1 << 20


def digest(*values: object) -> str:
    """A digest of plain values, the same in every process."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]


def stamp(path: str | Path) -> tuple[int, int] | None:
    """A file's size and time of last change: for audio, which would take long to read."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


class Snapshot:
    """The state of the files and folders that a submission names, at one moment.

    A file counts by its content, and a folder by the `stamp` of each file in it but for those
    under `ignored`. `digests` has a digest for each, by a digest of the word that names it.
    """

    def __init__(self, paths: Mapping[str, Path], ignored: Path) -> None:
        self._paths = {digest(word): path for word, path in paths.items()}
        self._ignored = os.path.realpath(ignored)
        self._stamps = {key: stamp(path) for key, path in self._paths.items()}
        self.digests = {key: self._digest(path) for key, path in self._paths.items()}

    def written_since(self, *, but: Iterable[str]) -> set[str]:
        """The keys of what a program has written to: what is new, has grown, or is a folder.

        A file that was rewritten is not among them, for someone may have edited it meanwhile.
        Nor is what the words in `but` name.
        """
        written = set()
        for key, path in self._paths.items():
            before = self._stamps[key]
            if os.path.isdir(path) or before is None:
                is_written = self._digest(path) != self.digests[key]
            else:
                has_grown = (stamp(path) or before)[0] > before[0]
                is_written = has_grown and _content(path, before[0]) == self.digests[key]
            if is_written:
                written.add(key)
        return written - set(map(digest, but))

    def _digest(self, path: Path) -> str:
        return digest(*self._listing(path)) if os.path.isdir(path) else _content(path)

    def _listing(self, folder: Path) -> Iterator[object]:
        for parent, folders, files in os.walk(os.path.realpath(folder)):
            folders[:] = sorted(
                name
                for name in folders
                if not name.startswith((".", "__pycache__"))
                and os.path.join(parent, name) != self._ignored
            )
            yield from ((name, stamp(os.path.join(parent, name))) for name in sorted(files))


def _content(path: Path, length: int | None = None) -> str:
    """A digest of a regular file, or of its first `length` bytes; "" for anything else."""
    try:
        if not stat.S_ISREG((status := os.stat(path)).st_mode):
            return ""
        hashed, length = xxhash.xxh3_128(), status.st_size if length is None else length
        with open(path, "rb") as file:
            for start in range(0, length, _BLOCK_BYTES):
                hashed.update(file.read(min(_BLOCK_BYTES, length - start)))
    except OSError:
        return ""
    return hashed.hexdigest()
