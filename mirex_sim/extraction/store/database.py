"""The store's SQLite file: its locks, its transactions, and what its errors mean."""

import errno
import fcntl
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import xxhash

from mirex_sim.errors import MirexError

log = logging.getLogger(__name__)

_LOCK_WAIT_SECONDS = 600
_SILENT_WAIT_SECONDS = 2
_ATTEMPT_SECONDS = 0.2  # SQLite hears no Ctrl-C while it waits
# The results that blame the surroundings. Any other means that the file is not as we wrote it.
_NOT_DAMAGE = (
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_NOLFS, sqlite3.SQLITE_PERM, sqlite3.SQLITE_READONLY),
    sqlite3.SQLITE_TOOBIG,
)
_LOCK_FAILURES = (sqlite3.SQLITE_IOERR_LOCK, sqlite3.SQLITE_IOERR_RDLOCK)
_PROBING = threading.Lock()


class StoreError(MirexError):
    """The store cannot be read or written here."""


class DamagedStoreError(StoreError):
    """The store is not as it was written, and must be rebuilt."""


def checksum(*fields: object, data: bytes) -> bytes:
    """Of a record's fields and its data. SQLite itself does not notice changed values."""
    state = xxhash.xxh3_64(repr(list(fields)).encode())
    state.update(data)
    return state.digest()


def is_intact(stored_checksum: object, *fields: object, data: object) -> bool:
    """Whether a record, of whatever types damage has left in it, has its checksum."""
    return isinstance(data, bytes) and stored_checksum == checksum(*fields, data=data)


def is_writable(path: Path) -> bool:
    """SQLite writes to the folder too, for its journal."""
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


class Database:
    """A connection whose errors are `StoreError`s, on file systems with or without locks."""

    def __init__(self, path: Path) -> None:
        self.path = path
        location = path.resolve()
        with _PROBING:
            self._has_locks = _locks_work(location)
        uri = location.as_uri()
        if not self._has_locks:
            # SQLite can make a folder beside the file as its lock, where it may write.
            uri += "?vfs=unix-dotfile" if is_writable(path) else "?vfs=unix-none"
        with self._explained():
            # The default journal, unlike WAL, also works on network file systems.
            self._connection = sqlite3.connect(
                uri, timeout=_ATTEMPT_SECONDS, isolation_level=None, uri=True
            )
            self._connection.execute("PRAGMA page_size = 16384")

    def close(self) -> None:
        """Give up the connection."""
        self._connection.close()

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """The lock is taken first, so that no statement within has to wait for it."""
        with self._explained(), self._connection as connection:
            self._lock("BEGIN EXCLUSIVE" if writing and is_writable(self.path) else "BEGIN")
            yield connection

    def compact(self) -> None:
        """Return the free pages to the file system."""
        with self._explained():
            self._connection.execute("VACUUM")

    def damaged(self, cause: object) -> DamagedStoreError:
        """The error to raise for a record that is not as it was written."""
        return DamagedStoreError(f"{self.path}: damaged ({cause})")

    def _lock(self, begin: str) -> None:
        started, told = time.monotonic(), False
        while True:
            try:
                self._connection.execute(begin)
                self._connection.execute("SELECT 1 FROM sqlite_master").fetchall()
                return
            except sqlite3.OperationalError as error:
                if _code(error) & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
                self._connection.rollback()
            waited = time.monotonic() - started
            if waited > _LOCK_WAIT_SECONDS:
                raise StoreError(f"{self.path}: locked for {waited:.0f} s; {self._remedy()}")
            if waited > _SILENT_WAIT_SECONDS and not told:
                level = logging.INFO if self._has_locks else logging.WARNING
                log.log(level, "%s: waiting for another run's lock; %s", self.path, self._remedy())
                told = True

    def _remedy(self) -> str:
        if self._has_locks:
            return "if no other run is using it, use a scratch folder on a local disk"
        return f"if no other run is using it, remove the folder {self.path}.lock"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if _code(error) in _LOCK_FAILURES:
                advice = "it cannot be locked here, so use a scratch folder on a local disk"
            elif _code(error) & 0xFF in _NOT_DAMAGE:
                advice = "is the scratch folder full or read-only?"
            else:
                raise self.damaged(error) from error
            raise StoreError(f"{self.path}: {error}; {advice}") from error


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0)


@cache  # closing the probe would release the locks of any connection that this process has
def _locks_work(path: Path) -> bool:
    """NFS without its lock daemon answers ENOLCK, which SQLite takes for another run's lock, and
    Lustre without `flock` answers ENOSYS."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NONBLOCK, 0o644)
    except OSError:  # SQLite will say why
        return True
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB, 1)
    except OSError as error:
        return error.errno in (errno.EACCES, errno.EAGAIN)
    finally:
        os.close(descriptor)
    return True
