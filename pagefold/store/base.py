"""What a store is: named tables of bytes, written atomically. It knows nothing of matching."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Self

from pagefold.schemas.errors import PagefoldError

LOCK_PATIENCE_SECONDS = 1.0

# A table's keys are all bytes or all numbers, which are quicker. A scan gives a number as its digits.
Key = bytes | int
Writes = Mapping[str, Mapping[Any, bytes | None]]  # table: key: new value, or None to delete


class Expect(NamedTuple):
    """A condition on a write: this key still has this value, or is still absent."""

    table: str
    key: bytes
    value: bytes | None


class StoreError(PagefoldError):
    pass


class StoreUnavailableError(StoreError):
    """The store is away, full or read-only for now. A write that raised this may have been applied."""


class ConflictError(StoreError):
    """An `Expect` did not hold, so nothing was written."""


class Store(ABC):
    """Safe to share between threads."""

    name: str  # for messages; holds no password

    @abstractmethod
    def read(self, table: str, keys: Sequence[Key]) -> list[bytes | None]: ...

    @abstractmethod
    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        """Each row once, in no set order, fetched a part at a time."""

    @abstractmethod
    def count(self, table: str) -> int: ...

    @abstractmethod
    def tables(self, prefix: str = "") -> list[str]:
        """The tables that have rows."""

    @abstractmethod
    def write(self, writes: Writes, *, expect: Sequence[Expect] = (), drop: Sequence[str] = ()) -> None:
        """Checks `expect`, empties the tables in `drop`, then applies `writes`: all of it, or none."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def sole_writer(self) -> AbstractContextManager[None]:
        """Turns a second writing process away up front. `Expect` would stop one of the two only later."""

    def get(self, table: str, key: bytes) -> bytes | None:
        return self.read(table, [key])[0]

    def _taken(self) -> StoreError:
        return StoreError(f"{self.name}: another pagefold process is writing to it")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
