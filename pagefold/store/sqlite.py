"""The embedded store: one SQLite file."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

from pagefold.store.base import (
    LOCK_PATIENCE_SECONDS,
    ConflictError,
    Expect,
    Store,
    StoreError,
    StoreUnavailableError,
    Writes,
)

_APPLICATION_ID = 0x70674664
_KEYS_PER_QUERY = 500
# Not WITHOUT ROWID: there, each comparison on the way to a key reads the whole of a large value.
_SET_UP = f"""
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE IF NOT EXISTS cells (
    name TEXT NOT NULL, key BLOB NOT NULL, value BLOB NOT NULL, PRIMARY KEY (name, key)
);
PRAGMA journal_mode = WAL;
"""
# In WAL mode NORMAL survives a killed process; a power cut can lose the last batches, but only whole.
_TUNING = """
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -131072;
PRAGMA wal_autocheckpoint = 8000;
"""
_PUT = "INSERT INTO cells VALUES (?, ?, ?) ON CONFLICT (name, key) DO UPDATE SET value = excluded.value"
_PASSING_TROUBLE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class SqliteStore(Store):
    """Without a path, the data lives in memory and a temporary file, and ends with the store."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self.name = str(path or "the temporary store")
        self._lock = RLock()
        with self._guarded():
            self._db = sqlite3.connect(path or "", timeout=30, isolation_level=None, check_same_thread=False)
            if not self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                self._db.executescript(_SET_UP)
            elif self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                self._db.close()
                raise StoreError(f"{self.name}: this database is not a pagefold store")
            self._db.executescript(_TUNING)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            passing = getattr(error, "sqlite_errorcode", 0) & 0xFF in _PASSING_TROUBLE
            raise (StoreUnavailableError if passing else StoreError)(f"{self.name}: {error}") from error

    def read(self, table: str, keys: Sequence[bytes]) -> list[bytes | None]:
        found: dict[bytes, bytes] = {}
        with self._guarded():
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                part = keys[start : start + _KEYS_PER_QUERY]
                query = f"SELECT key, value FROM cells WHERE name = ? AND key IN (?{',?' * (len(part) - 1)})"
                found.update(self._db.execute(query, (table, *part)))
        return list(map(found.get, keys))

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        query = "SELECT key, value FROM cells WHERE name = ? AND key >= ? ORDER BY key LIMIT ?"
        start = b""
        while True:
            with self._guarded():
                rows = self._db.execute(query, (table, start, _KEYS_PER_QUERY)).fetchall()
            yield from rows
            if len(rows) < _KEYS_PER_QUERY:
                return
            start = rows[-1][0] + b"\0"

    def count(self, table: str) -> int:
        with self._guarded():
            return int(self._db.execute("SELECT count(*) FROM cells WHERE name = ?", (table,)).fetchone()[0])

    def tables(self, prefix: str = "") -> list[str]:
        names: list[str] = []
        query = "SELECT min(name) FROM cells WHERE name >= ?"
        with self._guarded():
            name = self._db.execute(query, (prefix,)).fetchone()[0]
            while name is not None and name.startswith(prefix):
                names.append(name)
                name = self._db.execute(query, (f"{name}\1",)).fetchone()[0]
        return names

    def write(self, writes: Writes, *, expect: Sequence[Expect] = (), drop: Sequence[str] = ()) -> None:
        with self._guarded(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for table, key, value in expect:
                if self.get(table, key) != value:
                    raise ConflictError(f"{self.name}: another process has written to it meanwhile")
            self._db.executemany("DELETE FROM cells WHERE name = ?", [(table,) for table in drop])
            puts = [(t, k, v) for t, rows in writes.items() for k, v in rows.items() if v is not None]
            self._db.executemany(_PUT, puts)
            deletes = [(t, k) for t, rows in writes.items() for k, v in rows.items() if v is None]
            self._db.executemany("DELETE FROM cells WHERE name = ? AND key = ?", deletes)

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
