"""The embedded store: one SQLite file, with an SQL table for each table."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from pagefold.store.base import (
    LOCK_PATIENCE_SECONDS,
    ConflictError,
    Expect,
    Key,
    Store,
    StoreError,
    StoreUnavailableError,
    Writes,
)

_APPLICATION_ID = 0x70674665
_KEYS_PER_QUERY = 512
_SET_UP = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA journal_mode = WAL;"
# In WAL mode NORMAL survives a killed process; a power cut can lose the last batches, but only whole.
_TUNING = """
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -131072;
PRAGMA mmap_size = 268435456;
PRAGMA wal_autocheckpoint = 8000;
"""
_PASSING_TROUBLE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class SqliteStore(Store):
    """Without a path, the data lives in memory and a temporary file, and ends with the store."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self.name = str(path or "the temporary store")
        self._lock = RLock()
        with self._guarded():
            self._db = sqlite3.connect(
                path or "", timeout=30, isolation_level=None, check_same_thread=False, cached_statements=512
            )
            if not self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                self._db.executescript(_SET_UP)
            elif self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                self._db.close()
                raise StoreError(
                    f"{self.name} is not a store that this pagefold reads. Feed the input to a new store."
                )
            self._db.executescript(_TUNING)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            passing = getattr(error, "sqlite_errorcode", 0) & 0xFF in _PASSING_TROUBLE
            raise (StoreUnavailableError if passing else StoreError)(f"{self.name}: {error}") from error

    def read(self, table: str, keys: Sequence[Key]) -> list[bytes | None]:
        found: dict[Key, bytes] = {}
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            part = list(keys[start : start + _KEYS_PER_QUERY])
            # Up to a power of two, so that a few prepared statements serve all reads.
            part += part[-1:] * ((1 << (len(part) - 1).bit_length()) - len(part))
            found.update(self._select("key, value", table, f"WHERE key IN (?{',?' * (len(part) - 1)})", part))
        return list(map(found.get, keys))

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        columns, order = "key, CAST(key AS BLOB), value", f"ORDER BY key LIMIT {_KEYS_PER_QUERY}"
        rows = self._select(columns, table, order)
        while rows:
            yield from (row[1:] for row in rows)
            rows = self._select(columns, table, f"WHERE key > ? {order}", rows[-1][:1])

    def count(self, table: str) -> int:
        return sum(count for (count,) in self._select("count(*)", table))

    def tables(self, prefix: str = "") -> list[str]:
        names = [name for (name,) in self._select("name", "sqlite_master", "WHERE type = 'table'")]
        return sorted(
            name for name in names if name.startswith(prefix) and self._select("1", name, "LIMIT 1")
        )

    def write(self, writes: Writes, *, expect: Sequence[Expect] = (), drop: Sequence[str] = ()) -> None:
        with self._guarded(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for table, key, value in expect:
                if self.get(table, key) != value:
                    raise ConflictError(f"{self.name}: another process has written to it meanwhile")
            for table in drop:
                self._db.execute(f"DROP TABLE IF EXISTS {_quoted(table)}")
            for table, rows in writes.items():
                try:
                    self._change(_quoted(table), rows)
                except sqlite3.OperationalError as error:
                    _raise_unless_missing(error)
                    # Not WITHOUT ROWID: there, each step on the way to a key reads all of a large value.
                    kind = "INTEGER" if isinstance(next(iter(rows)), int) else "BLOB"
                    self._db.execute(f"CREATE TABLE {_quoted(table)} (key {kind} PRIMARY KEY, value BLOB)")
                    self._change(_quoted(table), rows)

    def _change(self, table: str, rows: Mapping[Key, bytes | None]) -> None:
        if deleted := [(key,) for key, value in rows.items() if value is None]:
            self._db.executemany(f"DELETE FROM {table} WHERE key = ?", deleted)
        if len(deleted) < len(rows):
            self._db.executemany(
                f"INSERT INTO {table} VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
                # sqlite3 looks for an adapter for bytes, but not for a bytearray.
                [(key, bytearray(value)) for key, value in rows.items() if value is not None],
            )

    def _select(self, columns: str, table: str, clauses: str = "", values: Sequence[Key] = ()) -> list[Any]:
        """A table is made by the first write to it, and has no rows until then."""
        with self._guarded():
            try:
                return self._db.execute(
                    f"SELECT {columns} FROM {_quoted(table)} {clauses}", values
                ).fetchall()
            except sqlite3.OperationalError as error:
                _raise_unless_missing(error)
                return []

    @contextmanager
    def sole_writer(self) -> Iterator[None]:
        if self._path is None:
            yield
            return
        from filelock import FileLock, Timeout

        try:
            held = FileLock(f"{self._path.resolve()}.lock").acquire(timeout=LOCK_PATIENCE_SECONDS)
        except Timeout:
            raise self._taken() from None
        with held:
            yield

    def close(self) -> None:
        with self._lock:
            self._db.close()


def _quoted(table: str) -> str:
    return '"' + table.replace('"', '""') + '"'


def _raise_unless_missing(error: sqlite3.OperationalError) -> None:
    if not str(error).startswith("no such table"):
        raise error
