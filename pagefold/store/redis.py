"""The shared store: each table is a Redis hash."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import hiredis
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from pagefold.schemas.secrets import read_secret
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

# Redis has no rollback, so every check comes before the first write. The shebang makes a full
# Redis refuse the script before it starts. ARGV is a run of (command, count, arguments), one a key.
_WRITE = b"""#!lua
local at = 1
for _, key in ipairs(KEYS) do
  local command, count = ARGV[at], tonumber(ARGV[at + 1])
  if command == 'EXPECT' then
    if redis.call('HGET', key, ARGV[at + 2]) ~= (count == 2 and ARGV[at + 3]) then return 0 end
  else
    redis.call(command, key, unpack(ARGV, at + 2, at + 1 + count))
  end
  at = at + 2 + count
end
return 1
"""
_MOST_ARGUMENTS = 2000  # Lua's unpack fails at 8,000
_PASSING_TROUBLE = ("OOM", "READONLY", "BUSY", "MISCONF", "MASTERDOWN", "NOREPLICAS")


class RedisStore(Store):
    def __init__(self, url: str, prefix: str) -> None:
        self._prefix = f"{prefix}:"
        try:
            parts = urlsplit(url)
            self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
            # redis-py would repeat a write that timed out, and report success.
            no_retry = Retry(NoBackoff(), 0)
            password = read_secret("PAGEFOLD_REDIS_PASSWORD")  # one in the address wins
            self._redis: Any = redis.Redis.from_url(
                url, password=password, retry=no_retry, socket_timeout=60, protocol=2
            )
        except ValueError:
            raise StoreError("not a Redis address: write it as redis://HOST:PORT/DATABASE") from None
        with self._guarded():
            policy = self._redis.info("memory").get("maxmemory_policy", "noeviction")
        if policy != "noeviction":
            raise StoreError(
                f"{self.name} may evict keys (maxmemory-policy is {policy}), which would lose records. "
                "Set maxmemory-policy to noeviction."
            )

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except redis.AuthenticationError as error:
            raise StoreError(f"{self.name} wants another user name or password") from error
        except (
            redis.ConnectionError,
            redis.TimeoutError,
            redis.OutOfMemoryError,
            redis.ReadOnlyError,
        ) as error:
            raise StoreUnavailableError(f"{self.name}: {error}") from error
        except redis.RedisError as error:
            passing = str(error).startswith(_PASSING_TROUBLE)
            raise (StoreUnavailableError if passing else StoreError)(f"{self.name}: {error}") from error

    def _call(self, arguments: Any) -> Any:
        """Past the client's own packing, which costs more for each argument than Redis does."""
        pool = self._redis.connection_pool
        with self._guarded():
            connection = pool.get_connection()
            try:
                connection.send_packed_command([hiredis.pack_command(arguments)])
                return connection.read_response()
            finally:
                pool.release(connection)

    def read(self, table: str, keys: Sequence[Key]) -> list[bytes | None]:
        return self._call((b"HMGET", self._prefix + table, *keys)) if keys else []

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        seen = set()  # HSCAN may repeat a row
        with self._guarded():
            for key, value in self._redis.hscan_iter(self._prefix + table, count=500):
                if key not in seen:
                    seen.add(key)
                    yield key, value

    def count(self, table: str) -> int:
        with self._guarded():
            return int(self._redis.hlen(self._prefix + table))

    def tables(self, prefix: str = "") -> list[str]:
        with self._guarded():
            keys = set(self._redis.scan_iter(f"{self._prefix}*", count=1000))
        names = (key.decode().removeprefix(self._prefix) for key in keys)
        return sorted(name for name in names if name.startswith(prefix))

    def write(self, writes: Writes, *, expect: Sequence[Expect] = (), drop: Sequence[str] = ()) -> None:
        keys: list[str] = []
        arguments: list[Key] = []

        def add(command: bytes, table: str, values: Sequence[Key]) -> None:
            keys.append(self._prefix + table)
            arguments.extend((command, len(values)))
            arguments.extend(values)

        for table, key, value in expect:
            add(b"EXPECT", table, [key] if value is None else [key, value])
        for table in drop:
            add(b"UNLINK", table, [])
        for table, rows in writes.items():
            puts = [part for key, value in rows.items() if value is not None for part in (key, value)]
            deletes = [key for key, value in rows.items() if value is None]
            for command, values in (b"HSET", puts), (b"HDEL", deletes):
                for start in range(0, len(values), _MOST_ARGUMENTS):
                    add(command, table, values[start : start + _MOST_ARGUMENTS])
        if not self._call((b"EVAL", _WRITE, len(keys), *keys, *arguments)):
            raise ConflictError(f"{self.name}: another process has written to it meanwhile")

    @contextmanager
    def sole_writer(self) -> Iterator[None]:
        """A subscription serves as the lock, because it ends with its process and needs no renewing."""
        channel = f"{self._prefix}writer:{self._redis.get_connection_kwargs().get('db', 0)}"
        with self._redis.pubsub() as subscription:
            with self._guarded():
                subscription.subscribe(channel)
                subscription.get_message(timeout=None)
                deadline = time.monotonic() + LOCK_PATIENCE_SECONDS
                while self._redis.pubsub_numsub(channel)[0][1] > 1:
                    if time.monotonic() > deadline:
                        raise self._taken()
                    time.sleep(0.02)
            yield

    def close(self) -> None:
        self._redis.close()
