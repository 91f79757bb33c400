"""Pages that wait in the store for a template, where they outlive a crash and any worker finds them."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence

import msgspec
from cramjam import zstd
from msgspec import Struct

from pagefold.schemas.events import Page, Stamp
from pagefold.store.base import ConflictError, Expect, Store
from pagefold.web.bodies import READ_HEADERS, utf8_of_text

MOST_PAGES = 60  # a site
MOST_BYTES = 8 * 2**20  # a site, compressed
MOST_SITES = 2000
_ABANDONED_SECONDS = 24 * 3600  # then a site may lose its place to another
_SWEEP_SECONDS = 600


class Held(Struct, array_like=True, frozen=True):
    stamp: Stamp
    version: int  # of the site, when the page was last extracted
    was_tried: bool  # in a round of learning
    is_near_miss: bool  # it fits a settled template, but lacks a field
    digest: int  # of its text
    size: int = 0
    since: int = 0  # seconds since 1970


class _Stored(Struct, array_like=True):
    url: str
    stamp: Stamp
    headers: dict[str, str]
    place: str
    body: bytes
    is_text: bool


Index = dict[str, Held]  # by URL, oldest first


class Holding:
    """A page is stored at once. It is released, or marked as done again, only by `confirm`."""

    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._pages = f"extract.{name}.pages"
        self._indexes = f"extract.{name}.index"
        self._unconfirmed: dict[str, dict[str, tuple[Stamp, Held | None]]] = {}
        self._next_sweep = time.monotonic()

    def indexes(self, sites: Sequence[str]) -> list[Index]:
        rows = self._store.read(self._indexes, [site.encode() for site in sites])
        return [self._with_unconfirmed(site, _decode(row)) for site, row in zip(sites, rows, strict=True)]

    def sites(self) -> list[str]:
        return [key.decode() for key, _ in self._store.scan(self._indexes)]

    def load(self, site: str, urls: Sequence[str]) -> list[Page]:
        """Those that no other worker has released meanwhile."""
        pages = []
        for row in filter(None, self._store.read(self._pages, [_key(site, url) for url in urls])):
            stored = msgspec.msgpack.decode(row, type=_Stored)
            body = bytes(zstd.decompress(stored.body))
            content = body.decode() if stored.is_text else body
            pages.append(Page(stored.url, content, stored.stamp, headers=stored.headers, place=stored.place))
        return pages

    def hold(self, site: str, pages: Iterable[tuple[Page, Held]]) -> set[Stamp]:
        """The stamps of the pages that were taken: there may be no room, or a newer copy."""
        rows = {
            page.url: (held, _encode(page)) for page, held in sorted(pages, key=lambda pair: pair[0].stamp)
        }
        taken: set[Stamp] = set()

        def add(index: Index) -> dict[str, bytes | None]:
            taken.clear()
            written: dict[str, bytes | None] = {}
            if not index and not self._has_room():
                return written
            sizes = {url: held.size for url, held in self._with_unconfirmed(site, index).items()}
            for url, (held, row) in rows.items():
                after = sizes | {url: len(row)}
                is_newest = url not in index or index[url].stamp <= held.stamp
                if is_newest and len(after) <= MOST_PAGES and sum(after.values()) <= MOST_BYTES:
                    index.pop(url, None)
                    index[url] = msgspec.structs.replace(held, size=len(row), since=int(time.time()))
                    self._unconfirmed.get(site, {}).pop(url, None)
                    sizes, written[url] = after, row
                    taken.add(held.stamp)
            return written

        if rows:
            self._edit(site, add)
        return taken

    def update(self, site: str, url: str, stamp: Stamp, held: Held | None) -> None:
        """None releases this copy of the page."""
        self._unconfirmed.setdefault(site, {})[url] = stamp, held

    def forget_unconfirmed(self) -> None:
        """What was extracted since the last `confirm` may never have been sent."""
        self._unconfirmed.clear()

    def confirm(self) -> None:
        for site in list(self._unconfirmed):

            def apply(index: Index, site: str = site) -> dict[str, bytes | None]:
                before, after = list(index), self._with_unconfirmed(site, index)
                index.clear()
                index.update(after)
                return dict.fromkeys(url for url in before if url not in after)

            self._edit(site, apply)
            del self._unconfirmed[site]

    def _with_unconfirmed(self, site: str, index: Index) -> Index:
        index = dict(index)
        for url, (stamp, held) in self._unconfirmed.get(site, {}).items():
            if url in index and index[url].stamp == stamp:
                if held:
                    index[url] = held
                else:
                    del index[url]
        return index

    def _edit(self, site: str, edit: Callable[[Index], Mapping[str, bytes | None]]) -> None:
        """`edit` changes the index in place, and returns the pages to write or delete with it."""
        key = site.encode()
        while True:
            before = self._store.get(self._indexes, key)
            index = _decode(before)
            pages = {_key(site, url): row for url, row in edit(index).items()}
            after = msgspec.msgpack.encode(index) if index else None
            try:
                if pages or after != before:
                    writes = {self._indexes: {key: after}, self._pages: pages}
                    self._store.write(writes, expect=[Expect(self._indexes, key, before)])
            except ConflictError:
                continue
            return

    def _has_room(self) -> bool:
        if self._store.count(self._indexes) < MOST_SITES:
            return True
        if time.monotonic() < self._next_sweep:
            return False
        self._next_sweep = time.monotonic() + _SWEEP_SECONDS
        for site in self.sites():
            self._edit(site, _drop_if_abandoned)
        return self._store.count(self._indexes) < MOST_SITES


def _drop_if_abandoned(index: Index) -> dict[str, bytes | None]:
    """Nothing is lost: what could be found in these pages has been published."""
    if any(time.time() - held.since < _ABANDONED_SECONDS for held in index.values()):
        return {}
    dropped: dict[str, bytes | None] = dict.fromkeys(index)
    index.clear()
    return dropped


def _key(site: str, url: str) -> bytes:
    return f"{site}\0{url}".encode()


def _decode(row: bytes | None) -> Index:
    return msgspec.msgpack.decode(row, type=Index) if row else {}


def _encode(page: Page) -> bytes:
    body = page.body if isinstance(page.body, bytes) else utf8_of_text(page.body)
    headers = {name: page.headers[name] for name in READ_HEADERS if name in page.headers}
    stored = _Stored(
        page.url,
        page.stamp,
        headers,
        page.place,
        bytes(zstd.compress(body, level=1)),
        not isinstance(page.body, bytes),
    )
    return msgspec.msgpack.encode(stored)
