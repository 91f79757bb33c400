"""Stores: SQLite for one process, Redis for many."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pagefold.store.base import ConflictError, Expect, Store, StoreError

FORMAT_VERSION = 2


def is_redis(state: str) -> bool:
    return state.startswith(("redis://", "rediss://", "unix://"))


def open_store(state: str | None, prefix: str = "pagefold", *, create: bool = True) -> Store:
    """Opens a Redis URL, the path of an embedded store, or a temporary store for None."""
    store = _connect(state, prefix, create)
    try:
        _check_format(store, create)
    except StoreError:
        store.close()
        raise
    return store


@contextmanager
def open_stores(state: str | None, prefix: str, *, create: bool = True) -> Iterator[list[Store]]:
    """Several Redis addresses may be joined by commas. Shard n lives on store n modulo their number."""
    states = re.split(r",(?=(?:rediss?|unix)://)", state) if state and is_redis(state) else [state]
    with ExitStack() as opened:
        yield [opened.enter_context(open_store(each, prefix, create=create)) for each in states]


def _connect(state: str | None, prefix: str, create: bool) -> Store:
    if state and is_redis(state):
        from pagefold.store.redis import RedisStore

        return RedisStore(state, prefix)
    from pagefold.store.sqlite import SqliteStore

    if not state:
        return SqliteStore()
    if "://" in state:
        raise StoreError("the state must be a file's path, or start with redis:// or rediss://")
    path = Path(state)
    if path.is_dir():
        path /= "pagefold.db"
    if not create and not path.exists():
        raise StoreError(f"{path}: no such store. `pagefold run --state {state} INPUT` makes one.")
    if not path.parent.is_dir():
        raise StoreError(f"{path}: the folder {path.parent} does not exist")
    return SqliteStore(path)


def _check_format(store: Store, create: bool) -> None:
    stored = store.get("meta", b"format")
    if stored is None and not create:
        raise StoreError(f"{store.name} holds no pagefold data. Check the address and the config's prefix.")
    if stored is None:
        with suppress(ConflictError):  # another worker was first
            store.write(
                {"meta": {b"format": b"%d" % FORMAT_VERSION}}, expect=[Expect("meta", b"format", None)]
            )
        stored = store.get("meta", b"format")
    found = int(stored or FORMAT_VERSION)
    if found != FORMAT_VERSION:
        remedy = "Upgrade pagefold." if found > FORMAT_VERSION else "Feed the input to a new store."
        raise StoreError(
            f"{store.name} has format {found}, and this pagefold reads {FORMAT_VERSION}. {remedy}"
        )
