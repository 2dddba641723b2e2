"""Feature rows, kept in blocks so that a million of them load at the speed of the disk."""

import sqlite3
from collections.abc import Sequence

import numpy as np

from mirex_sim.extraction.store.database import checksum, is_intact

# Few enough that one track is read quickly, and enough that the cost of a query is spread thin.
BLOCK_ROWS = 256
# The data come last, so that the digests are read without them.
COLUMNS = "key TEXT, dtype TEXT, digests BLOB, checksum BLOB, data BLOB"

_DIGEST = np.dtype("<i8")


def write(
    connection: sqlite3.Connection, key: str, digests: Sequence[int], rows: Sequence[np.ndarray]
) -> None:
    """Add one block: a row of one feature for each digest."""
    table = np.stack(rows)
    fields, data = (key, table.dtype.str, np.array(digests, _DIGEST).tobytes()), table.tobytes()
    connection.execute(
        "INSERT INTO blocks VALUES (?, ?, ?, ?, ?)", [*fields, checksum(*fields, data=data), data]
    )


def digests(connection: sqlite3.Connection, key: str) -> np.ndarray:
    """The digest of each row of a feature. Runs that share a store may have written one twice."""
    return _contents(connection, key)[0]


def width(connection: sqlite3.Connection, key: str) -> int | None:
    """How many values each row of a feature has; None if it has no rows."""
    first = connection.execute("SELECT rowid FROM blocks WHERE key = ? LIMIT 1", [key]).fetchone()
    return first and _block(connection, key, *first).shape[1]


def read(connection: sqlite3.Connection, key: str, wanted: np.ndarray) -> np.ndarray:
    """(len(wanted), values), from only the blocks that hold them."""
    held, block_ids, starts = _contents(connection, key)
    distinct, first_places = np.unique(held, return_index=True)
    if not len(wanted):
        return np.empty((0, 0))
    found = np.searchsorted(distinct, wanted)
    if found.max() == len(distinct) or (distinct[found] != wanted).any():
        raise sqlite3.DataError("a record is missing")
    places = first_places[found]
    order = np.argsort(places)
    table = None
    groups = np.split(order, np.searchsorted(places[order], starts[1:-1]))
    for block_id, start, targets in zip(block_ids, starts, groups, strict=False):
        if len(targets):
            rows = _block(connection, key, block_id)
            if table is None:
                table = np.empty((len(wanted), rows.shape[1]), rows.dtype)
            if rows.shape[1] != table.shape[1]:
                raise sqlite3.DataError("the rows of one feature differ in size")
            table = table.astype(np.result_type(table, rows), copy=False)
            table[targets] = rows[places[targets] - start]
    assert table is not None
    return table


def _contents(connection: sqlite3.Connection, key: str) -> tuple[np.ndarray, list[int], np.ndarray]:
    """Every row's digest, the blocks' ids, and the row at which each block starts."""
    query = "SELECT rowid, digests FROM blocks WHERE key = ? ORDER BY rowid"
    found = dict(connection.execute(query, [key]))
    if any(not isinstance(each, bytes) or len(each) % _DIGEST.itemsize for each in found.values()):
        raise sqlite3.DataError("a record is malformed")
    starts = np.cumsum([0, *map(len, found.values())]) // _DIGEST.itemsize
    return np.frombuffer(b"".join(found.values()), _DIGEST), list(found), starts


def _block(connection: sqlite3.Connection, key: str, block_id: int) -> np.ndarray:
    query = "SELECT dtype, digests, checksum, data FROM blocks WHERE rowid = ?"
    row = connection.execute(query, [block_id]).fetchone()
    if row is None or not is_intact(row[2], key, *row[:2], data=row[3]):
        raise sqlite3.DataError("a record fails its checksum")
    dtype, listed, _, data = row
    return np.frombuffer(data, dtype).reshape(len(listed) // _DIGEST.itemsize, -1)
