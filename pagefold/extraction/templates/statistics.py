"""How extraction has gone on each site lately."""

import time
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from pagefold.store.base import ConflictError, Expect, Store

STATISTICS_TABLE = "extract.statistics"
_RECENT_PAGES = 50
_SAVE_SECONDS = 2.0


class PageOutcome(Struct, array_like=True):
    records: int
    filled: dict[str, int]  # field: the records that have it
    fits: bool | None  # whether a template read it in full; None where no template is wanted


class SiteStatistics(Struct, array_like=True):
    pages: int = 0
    empty_pages: int = 0  # on their first extraction
    last_seen: int = 0  # seconds since 1970
    has_fitted: bool = False  # whether a template has ever read one of its pages
    recent: dict[int, PageOutcome] = {}  # by a hash of the URL, oldest first

    def add(self, later: "SiteStatistics") -> None:
        self.pages += later.pages
        self.empty_pages += later.empty_pages
        self.last_seen = max(self.last_seen, later.last_seen)
        self.has_fitted |= later.has_fitted
        earlier = [(url, outcome) for url, outcome in self.recent.items() if url not in later.recent]
        self.recent = dict([*earlier, *later.recent.items()][-_RECENT_PAGES:])


class Statistics:
    """Gathers counts in memory, and adds them to the store's now and then. A crash loses the last few."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._unsaved: dict[str, SiteStatistics] = {}
        self._saved_at = time.monotonic()

    def count(self, site: str, url_hash: int, outcome: PageOutcome, is_new: bool) -> None:
        counts = self._unsaved.get(site) or self._unsaved.setdefault(site, SiteStatistics())
        counts.pages += is_new
        counts.empty_pages += is_new and not outcome.records
        counts.last_seen = int(time.time())
        counts.has_fitted |= bool(outcome.fits)
        counts.recent.pop(url_hash, None)
        counts.recent[url_hash] = outcome
        if len(counts.recent) > _RECENT_PAGES:
            del counts.recent[next(iter(counts.recent))]

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        while self._unsaved:
            keys = [site.encode() for site in self._unsaved]
            rows = self._store.read(STATISTICS_TABLE, keys)
            totals = [_decode(row) for row in rows]
            for total, counts in zip(totals, self._unsaved.values(), strict=True):
                total.add(counts)
            writes = {STATISTICS_TABLE: dict(zip(keys, map(msgspec.msgpack.encode, totals), strict=True))}
            try:
                self._store.write(
                    writes, expect=[Expect(STATISTICS_TABLE, *pair) for pair in zip(keys, rows, strict=True)]
                )
            except ConflictError:
                continue
            self._unsaved = {}
        self._saved_at = time.monotonic()


def stored_statistics(store: Store) -> Iterator[tuple[str, SiteStatistics]]:
    for key, row in store.scan(STATISTICS_TABLE):
        yield key.decode(), _decode(row)


def statistics_of(store: Store, site: str) -> SiteStatistics:
    return _decode(store.get(STATISTICS_TABLE, site.encode(errors="replace")))


def _decode(row: bytes | None) -> SiteStatistics:
    return msgspec.msgpack.decode(row, type=SiteStatistics) if row else SiteStatistics()
