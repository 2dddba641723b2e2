"""The store's tables, and how those of format 1 become them."""

import logging
import sqlite3
from collections import defaultdict
from contextlib import suppress

import numpy as np

from mirex_sim.extraction.store import blocks
from mirex_sim.extraction.store.database import Database, StoreError, is_intact, is_writable

log = logging.getLogger(__name__)

FORMAT_VERSION = 2


def check(database: Database) -> None:
    """Refuse a store that is too new, and give an empty one its tables."""
    with database.transaction() as connection:
        version = _version(connection)
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{database.path}: written by a newer mirex-sim (format {version}; this one reads "
            f"{FORMAT_VERSION}). Upgrade, or use another scratch folder."
        )
    if version < 1:
        with database.transaction(writing=True) as connection:
            connection.execute(
                "CREATE TABLE IF NOT EXISTS calibrations "
                "(key TEXT PRIMARY KEY, data BLOB, checksum BLOB)"
            )
            _create_tables(connection, "main")


def upgrade(database: Database) -> bool:
    """Bring the tables of format 1 up to date. True if the store is read-only, so that the new
    tables are temporary.

    Every feature row is kept, since its key is the digest of the samples that it was made from.
    The records of which file gave which samples are not, since some files were misread.
    """
    with database.transaction() as connection:
        if _version(connection) == FORMAT_VERSION:
            return False
    in_place = is_writable(database.path)
    with database.transaction(writing=True) as connection:
        if _version(connection) == FORMAT_VERSION:  # another run has just done it
            return False
        log.info("%s is of format 1, so its files are decoded again to check them", database.path)
        _create_tables(connection, "main" if in_place else "temp")
        if lost := _copy_rows(connection):
            log.warning("%s: %d damaged records will be analysed again", database.path, lost)
        if in_place:
            connection.execute("PRAGMA secure_delete = OFF")  # or all is written twice more
            connection.execute("DROP TABLE files")
            connection.execute("DROP TABLE features")
    if in_place:
        with suppress(StoreError):  # the free pages will then be filled by later runs
            database.compact()
    return not in_place


def _version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def _create_tables(connection: sqlite3.Connection, schema: str) -> None:
    for statement in (
        f"CREATE TABLE IF NOT EXISTS {schema}.tracks (path BLOB PRIMARY KEY, signature TEXT, "
        "digest INTEGER, truncated INTEGER, source_rate INTEGER) WITHOUT ROWID",
        f"CREATE TABLE IF NOT EXISTS {schema}.blocks ({blocks.COLUMNS})",
        f"CREATE INDEX IF NOT EXISTS {schema}.blocks_by_key ON blocks (key)",
        f"PRAGMA {schema}.user_version = {FORMAT_VERSION}",
    ):
        connection.execute(statement)


def _copy_rows(connection: sqlite3.Connection) -> int:
    """Format 1 had a record for each row. Returns how many fail their checksums."""
    waiting: dict[str, dict[int, np.ndarray]] = defaultdict(dict)
    lost = 0

    def write(key: str) -> None:
        rows = waiting.pop(key)
        blocks.write(connection, key, list(rows), list(rows.values()))

    query = "SELECT key, digest, dtype, data, checksum FROM features"
    for key, digest, dtype, data, stored_checksum in connection.execute(query):
        if not is_intact(stored_checksum, key, digest, dtype, data=data):
            lost += 1
            continue
        waiting[key][digest] = np.frombuffer(data, dtype)
        if len(waiting[key]) == blocks.BLOCK_ROWS:
            write(key)
    for key in list(waiting):
        write(key)
    return lost
