"""The features kept in the scratch folder: one SQLite file, which several runs may share."""

import io
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import numpy as np

from mirex_sim.extraction.store import blocks, schema
from mirex_sim.extraction.store.database import (
    DamagedStoreError,
    Database,
    StoreError,
    checksum,
    is_intact,
    is_writable,
)
from mirex_sim.extraction.store.schema import FORMAT_VERSION
from mirex_sim.formats.files import StrPath

__all__ = [
    "FILE_NAME",
    "FORMAT_VERSION",
    "DamagedStoreError",
    "FileRecord",
    "Store",
    "StoreError",
    "stored_calibration",
    "try_keeping_calibration",
]

log = logging.getLogger(__name__)

T = TypeVar("T")

FILE_NAME = "mirex-sim.sqlite"

_KEPT_CALIBRATIONS = 16
_PATHS_PER_QUERY = 999  # the most parameters that every SQLite takes


class FileRecord(NamedTuple):
    """What a file held while it had this signature."""

    signature: str
    digest: int
    truncated: bool
    source_rate: int


class Store:
    """Feature rows by the digest of their audio, and the digest that each file gave.

    It is open within a `with` block.
    """

    def __init__(self, scratch: StrPath) -> None:
        self.path = Path(scratch, FILE_NAME)

    def make_folder(self) -> None:
        """Make the scratch folder, if it is not there."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(
                f"{self.path.parent}: cannot be the scratch folder: {error.strerror}"
            ) from error

    def __enter__(self) -> Self:
        self.make_folder()
        self._database = Database(self.path)
        self._upgraded = self._temporary = False
        try:
            schema.check(self._database)
        except BaseException:
            self._database.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    @property
    def writable(self) -> bool:
        """Whether `add` works. A read-only store of format 1 keeps additions until it is closed."""
        return self._temporary or is_writable(self.path)

    def discard(self) -> None:
        """Delete the store, which must be closed."""
        try:
            self.path.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"{self.path}: cannot be rebuilt: {error.strerror}") from error

    def files(self, paths: Iterable[str]) -> Iterator[FileRecord | None]:
        """Each path's record, if it has one."""
        for batch in _batches(map(os.fsencode, paths), _PATHS_PER_QUERY):
            query = f"SELECT * FROM tracks WHERE path IN ({','.join('?' * len(batch))})"
            with self._tables() as connection:
                found = {
                    path: FileRecord(signature, digest, bool(truncated), rate)
                    for path, signature, digest, truncated, rate in connection.execute(query, batch)
                    if isinstance(digest, int) and isinstance(rate, int)
                }
            yield from map(found.get, batch)

    def digests(self, keys: Iterable[str]) -> np.ndarray:
        """int64: the audio that has all of these features stored."""
        with self._tables() as connection:
            return reduce(np.intersect1d, (blocks.digests(connection, key) for key in keys))

    def width(self, key: str) -> int | None:
        """How many values the stored rows of a feature have; None if there are none."""
        with self._tables() as connection:
            return blocks.width(connection, key)

    def add(
        self, keys: Sequence[str], files: Iterable[tuple[str, FileRecord, list[np.ndarray]]]
    ) -> None:
        """Record files, with their rows for `keys` where those are new, in one transaction."""
        with self._tables(writing=True) as connection:
            for batch in _batches(files, blocks.BLOCK_ROWS):
                connection.executemany(
                    "REPLACE INTO tracks VALUES (?, ?, ?, ?, ?)",
                    [(os.fsencode(path), *record) for path, record, _ in batch],
                )
                new = {record.digest: rows for _, record, rows in batch if rows}
                by_key = dict(zip(keys, zip(*new.values(), strict=True), strict=False))
                for key, rows in by_key.items():
                    blocks.write(connection, key, list(new), rows)

    def features(self, key: str, digests: Sequence[int] | np.ndarray) -> np.ndarray:
        """(tracks, values), in the order of `digests`."""
        with self._tables() as connection:
            return blocks.read(connection, key, np.asarray(digests, np.int64))

    def calibration(self, key: str) -> dict[str, np.ndarray] | None:
        """The arrays that were kept under `key`, if any."""
        query = "SELECT data, checksum FROM calibrations WHERE key = ?"
        with self._database.transaction() as connection:
            row = connection.execute(query, [key]).fetchone()
        if row is None:
            return None
        if not is_intact(row[1], key, data=row[0]):
            raise self._database.damaged("a record fails its checksum")
        return dict(np.load(io.BytesIO(row[0])))

    def keep_calibration(self, key: str, arrays: dict[str, np.ndarray]) -> None:
        """Keep arrays of numbers under `key`. Only the latest few calibrations stay."""
        np.savez(buffer := io.BytesIO(), **arrays)  # type: ignore[arg-type]
        data = buffer.getvalue()
        with self._database.transaction(writing=True) as connection:
            connection.execute(
                "REPLACE INTO calibrations VALUES (?, ?, ?)", [key, data, checksum(key, data=data)]
            )
            connection.execute(
                "DELETE FROM calibrations WHERE rowid NOT IN "
                "(SELECT rowid FROM calibrations ORDER BY rowid DESC LIMIT ?)",
                [_KEPT_CALIBRATIONS],
            )

    def _tables(self, *, writing: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        """A transaction on the tracks and blocks. Calibrations are the same in every format."""
        if not self._upgraded:
            self._temporary, self._upgraded = schema.upgrade(self._database), True
        return self._database.transaction(writing=writing)


def stored_calibration(scratch: StrPath, key: str) -> dict[str, np.ndarray] | None:
    """None also if it is damaged, since it can be computed again."""
    with suppress(StoreError), Store(scratch) as store:
        return store.calibration(key)
    return None


def try_keeping_calibration(scratch: StrPath, key: str, arrays: dict[str, np.ndarray]) -> None:
    """Keep it if the store can: a read-only or full scratch folder costs later queries time."""
    try:
        with Store(scratch) as store:
            store.keep_calibration(key, arrays)
    except DamagedStoreError as error:
        log.warning("%s; the next run will rebuild it", error)
        with suppress(StoreError):
            Store(scratch).discard()
    except StoreError as error:
        log.info("the calibration is not kept: %s", error)


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])
