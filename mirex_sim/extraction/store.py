"""The features kept in the scratch folder: one SQLite file, which several runs may share."""

import io
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import xxhash

from mirex_sim.errors import MirexError
from mirex_sim.formats.files import StrPath

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
FILE_NAME = "mirex-sim.sqlite"

_KEPT_CALIBRATIONS = 16
_LOCK_WAIT_SECONDS = 600
_SCHEMA = f"""
    PRAGMA page_size = 16384;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS files (
        path BLOB PRIMARY KEY, signature TEXT, digest INTEGER, truncated INTEGER);
    CREATE TABLE IF NOT EXISTS features (
        key TEXT, digest INTEGER, dtype TEXT, data BLOB, checksum BLOB, PRIMARY KEY (key, digest));
    CREATE TABLE IF NOT EXISTS calibrations (key TEXT PRIMARY KEY, data BLOB, checksum BLOB);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""
# The results that blame the surroundings. Any other means that the file is not as we wrote it.
_NOT_DAMAGE = (
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_NOLFS, sqlite3.SQLITE_PERM, sqlite3.SQLITE_READONLY),
)


class StoreError(MirexError):
    """The store cannot be read or written here."""


class DamagedStoreError(StoreError):
    pass


class FileRecord(NamedTuple):
    """What a file held while it had this signature."""

    signature: str
    digest: int
    truncated: bool


class Store:
    def __init__(self, scratch: StrPath) -> None:
        self.path = Path(scratch, FILE_NAME)

    def make_folder(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(
                f"{self.path.parent}: cannot be the scratch folder: {error.strerror}"
            ) from error

    def __enter__(self) -> Self:
        self.make_folder()
        with self._explained():
            # The default journal, unlike WAL, also works on network file systems.
            self._database = sqlite3.connect(self.path, timeout=_LOCK_WAIT_SECONDS)
        try:
            self._check_version()
        except StoreError:
            self._database.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    @property
    def writable(self) -> bool:
        return os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)

    def discard(self) -> None:
        try:
            self.path.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"{self.path}: cannot be rebuilt: {error.strerror}") from error

    def files(self) -> dict[bytes, FileRecord]:
        """By encoded path."""
        with self._explained():
            rows = self._database.execute("SELECT path, signature, digest, truncated FROM files")
            return {path: FileRecord(*record) for path, *record in rows}

    def digests(self, keys: Iterable[str]) -> set[int]:
        """The audio that has all of these features stored."""
        query = "SELECT digest FROM features WHERE key = ? AND typeof(digest) = 'integer'"
        with self._explained():
            return set.intersection(
                *({digest for (digest,) in self._database.execute(query, [key])} for key in keys)
            )

    def add(
        self, keys: Sequence[str], files: Iterable[tuple[str, FileRecord, list[np.ndarray]]]
    ) -> None:
        """Record files, with their rows for `keys` where those are new, in one transaction."""
        with self._explained(), self._database as database:
            for path, record, rows in files:
                database.execute(
                    "REPLACE INTO files VALUES (?, ?, ?, ?)", [os.fsencode(path), *record]
                )
                for key, row in zip(keys, rows, strict=False):
                    fields = (key, record.digest, row.dtype.str, row.tobytes())
                    database.execute(
                        "INSERT OR IGNORE INTO features VALUES (?, ?, ?, ?, ?)",
                        [*fields, _checksum(*fields)],
                    )

    def features(self, key: str, digests: Sequence[int]) -> np.ndarray:
        """(tracks, values), in the order of `digests`."""
        query = "SELECT dtype, data, checksum FROM features WHERE key = ? AND digest = ?"
        rows = bytearray()
        with self._explained(), self._database as database:
            database.execute("BEGIN")  # one lock for all the reads
            for digest in digests:
                row = database.execute(query, [key, digest]).fetchone()
                dtype, data = self._verified(row, key, digest)
                rows += data
        return np.frombuffer(rows, dtype).reshape(len(digests), -1)

    def calibration(self, key: str) -> dict[str, np.ndarray] | None:
        query = "SELECT data, checksum FROM calibrations WHERE key = ?"
        with self._explained():
            row = self._database.execute(query, [key]).fetchone()
        return row and dict(np.load(io.BytesIO(*self._verified(row, key))))

    def keep_calibration(self, key: str, arrays: dict[str, np.ndarray]) -> None:
        np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
        fields = (key, buffer.getvalue())
        with self._explained(), self._database as database:
            database.execute(
                "REPLACE INTO calibrations VALUES (?, ?, ?)", [*fields, _checksum(*fields)]
            )
            database.execute(
                "DELETE FROM calibrations WHERE rowid NOT IN "
                "(SELECT rowid FROM calibrations ORDER BY rowid DESC LIMIT ?)",
                [_KEPT_CALIBRATIONS],
            )

    def _check_version(self) -> None:
        with self._explained():
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version < FORMAT_VERSION:
                self._database.executescript(_SCHEMA)
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self.path}: written by a newer mirex-sim (format {version}; this one reads "
                f"{FORMAT_VERSION}). Upgrade, or use another scratch folder."
            )

    def _verified(self, row: tuple | None, *key: object) -> tuple:
        """A row less its checksum. SQLite itself does not notice changed values."""
        if row is None or not isinstance(row[-2], bytes) or row[-1] != _checksum(*key, *row[:-1]):
            raise DamagedStoreError(f"{self.path}: damaged (a record fails its checksum)")
        return row[:-1]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_DAMAGE:
                raise StoreError(
                    f"{self.path}: {error}; is the scratch folder full or read-only?"
                ) from error
            raise DamagedStoreError(f"{self.path}: damaged ({error})") from error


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


def _checksum(*fields: object) -> bytes:
    """Of a record's key and of its data, which comes last."""
    *key, data = fields
    assert isinstance(data, bytes)
    return xxhash.xxh3_64_digest(repr(key).encode() + data)
