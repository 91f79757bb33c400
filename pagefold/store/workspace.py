"""A sole writer's view of a store: typed, cached tables whose changes are committed together."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from pagefold.store.base import Expect, Key, Store, Writes

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Codec(NamedTuple, Generic[V]):
    encode: Callable[[V], Any]
    decode: Callable[[bytes], V]


NUMBER: Codec[int] = Codec(int, int)
TEXT: Codec[str] = Codec(str.encode, bytes.decode)
BYTES: Codec[bytes] = Codec(bytes.__bytes__, bytes.__bytes__)


def packed(kind: Any) -> Codec[Any]:
    """MessagePack, for any type that msgspec knows."""
    return Codec(msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(kind).decode)


class Table(Generic[K, V]):
    """Reads see earlier writes at once. Between commits the cache holds all that was touched."""

    def __init__(self, store: Store, name: str, keys: Codec[K], values: Codec[V], capacity: int) -> None:
        self.name = name
        self._store = store
        self._keys = keys
        self._values = values
        self._capacity = capacity
        self._cache: dict[K, V | None] = {}
        self.changed: dict[K, V | None] = {}

    def get_many(self, keys: Sequence[K]) -> list[V | None]:
        """One trip to the store at most."""
        cache = self._cache
        missing = [key for key in keys if key not in cache]
        if missing:
            missing = list(dict.fromkeys(missing))
            decode = self._values.decode
            rows = self._store.read(self.name, list(map(self._keys.encode, missing)))
            cache.update(zip(missing, [None if row is None else decode(row) for row in rows], strict=True))
        return list(map(cache.__getitem__, keys))

    def get(self, key: K) -> V | None:
        return self._cache[key] if key in self._cache else self.get_many([key])[0]

    def __getitem__(self, key: K) -> V:
        """`get`, for a row that is known to exist."""
        return self._cache.get(key) or self.need([key])[0]

    def need(self, keys: Sequence[K]) -> list[V]:
        """`get_many`, for rows that are known to exist."""
        return self.get_many(keys)  # type: ignore[return-value]

    def put(self, key: K, value: V | None) -> None:
        """None deletes. The value is encoded at the commit, so it may be changed in place until then."""
        self._cache[key] = self.changed[key] = value

    def update(self, rows: Mapping[K, V | None]) -> None:
        self._cache.update(rows)
        self.changed.update(rows)

    def scan(self) -> Iterator[tuple[K, V]]:
        """The committed rows, past the cache."""
        for key, value in self._store.scan(self.name):
            yield self._keys.decode(key), self._values.decode(value)

    def staged(self) -> dict[Key, bytes | None]:
        key_of, encode = self._keys.encode, self._values.encode
        return {key_of(key): None if value is None else encode(value) for key, value in self.changed.items()}

    def committed(self) -> None:
        self.changed.clear()
        if len(self._cache) > self._capacity:
            # Oldest first: tracking use would cost more on each read than a rare reload does.
            self._cache = dict(islice(self._cache.items(), len(self._cache) - self._capacity * 3 // 4, None))


class Workspace:
    """The tables under one name. After a failed commit, drop it and all that was built on it."""

    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.name = name
        self._tables: list[Table[Any, Any]] = []

    def table(self, name: str, keys: Codec[K], values: Codec[V], capacity: int = 100_000) -> Table[K, V]:
        table = Table(self.store, f"{self.name}.{name}", keys, values, capacity)
        self._tables.append(table)
        return table

    def part(self, name: str) -> "Workspace":
        """Tables under a longer name, committed along with these."""
        part = Workspace(self.store, f"{self.name}.{name}")
        part._tables = self._tables
        return part

    def commit(
        self, also: Writes | None = None, expect: Sequence[Expect] = (), drop: Iterable[str] = ()
    ) -> None:
        writes = {table.name: table.staged() for table in self._tables if table.changed}
        self.store.write({**writes, **(also or {})}, expect=expect, drop=list(drop))
        for table in self._tables:
            table.committed()
