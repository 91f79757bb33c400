"""`match.window`: finds what has not been seen for too long."""

import heapq
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from pagefold.entities.copies import forget_copy
from pagefold.entities.ledger import NO_ENTITY, Ledger
from pagefold.schemas.events import Stamp
from pagefold.schemas.records import Replacement, is_page_origin
from pagefold.store.workspace import NUMBER, TEXT, Table, Workspace, packed

_ENTRIES_PER_CHUNK = 128
# A batch is cut wherever the clock has moved by this share of the window, so its size barely matters.
_STEPS_PER_WINDOW = 64


class _Clock:
    """The newest time seen, and a stored queue of the origins to look at again, by their times."""

    def __init__(self, space: Workspace, span: int) -> None:
        self._span = span
        self._times: Table[str, int] = space.table("now", TEXT, packed(int))
        self._chunks: Table[int, list[tuple[int, str]]] = space.table(
            "chunks", NUMBER, packed(list[tuple[int, str]]), capacity=200
        )
        self._earliest: Table[int, int] = space.table("earliest", NUMBER, packed(int), capacity=0)
        self._heap = sorted((time, chunk) for chunk, time in self._earliest.scan())
        self._filling = max((chunk for _, chunk in self._heap), default=0)
        self.now = self._times.get("now") or 0

    @property
    def horizon(self) -> int:
        return self.now - self._span

    def advance(self, time: int) -> None:
        if time > self.now:
            self.now = time
            self._times.put("now", time)

    def remind(self, origin: str, time: int) -> None:
        entries = self._chunks.get(self._filling) or []
        if len(entries) >= _ENTRIES_PER_CHUNK:
            self._filling, entries = self._filling + 1, []
        if not entries or time < entries[0][0]:
            self._schedule(self._filling, time)
        insort(entries, (time, origin))
        self._chunks.put(self._filling, entries)

    def due(self) -> Iterator[str]:
        while self._heap and self._heap[0][0] < self.horizon:
            time, chunk = heapq.heappop(self._heap)
            entries = self._chunks.get(chunk)
            if not entries or entries[0][0] != time:
                continue  # the chunk was scheduled again since
            cut = bisect_left(entries, (self.horizon, ""))
            self._chunks.put(chunk, entries[cut:] or None)
            if cut < len(entries):
                self._schedule(chunk, entries[cut][0])
            else:
                self._earliest.put(chunk, None)
            yield from (origin for _, origin in entries[:cut])

    def _schedule(self, chunk: int, time: int) -> None:
        self._earliest.put(chunk, time)
        heapq.heappush(self._heap, (time, chunk))


@dataclass
class Expiry:
    entities: list[int] = field(default_factory=list)  # have no record inside the window
    guests: list[int] = field(default_factory=list)  # old records whose entity is on another shard
    origins: list[str] = field(default_factory=list)  # pages and deletions whose stamps were dropped


class Window:
    """Stated fetch times and times of arrival run on separate clocks.

    A record whose `fetched_at` is missing or in the future has only its time of arrival. On one clock,
    a single such record would expire a whole archive that is being replayed.
    """

    def __init__(self, ledger: Ledger, seconds: int, space: Workspace) -> None:
        self._ledger = ledger
        self._span = seconds * 1_000_000
        self._stated = _Clock(space.part("window.stated"), self._span)
        self._arrival = _Clock(space.part("window.arrival"), self._span)

    def steps(self, replacements: Sequence[Replacement]) -> Iterator[Sequence[Replacement]]:
        """Cuts a batch into steps, and moves the clocks to the end of each before yielding it."""
        start = 0
        began: dict[_Clock, int] = {}
        for index, replacement in enumerate(replacements):
            clock, time = self._clock(replacement.stamp), replacement.stamp.fetched
            if time - began.setdefault(clock, clock.now or time) > self._span // _STEPS_PER_WINDOW:
                if index > start:
                    yield replacements[start:index]
                start, began = index, {clock: time}
            clock.advance(time)
        yield replacements[start:]

    def watch(self, stamped: Iterable[tuple[str, Stamp, Stamp | None]]) -> None:
        """An origin is queued once. That it was seen again since is found out when it comes due."""
        for origin, stamp, earlier in stamped:
            if earlier is None or self._clock(earlier) is not self._clock(stamp):
                self._clock(stamp).advance(stamp.fetched)
                self._remind(origin, stamp)

    def outside(self, numbers: Sequence[int]) -> list[int]:
        return [n for n, stamp in zip(numbers, self._stamps(numbers), strict=True) if self._is_old(stamp)]

    def expire(self, renewed: set[str]) -> Expiry:
        """`renewed` are the origins of records that are about to be seen again."""
        due = list(dict.fromkeys([*self._stated.due(), *self._arrival.due()]))
        expiry = Expiry()
        self._check_records([origin for origin in due if not is_page_origin(origin)], renewed, expiry)
        self._check_pages([origin for origin in due if is_page_origin(origin)], expiry)
        return expiry

    def _check_records(self, origins: list[str], renewed: set[str], expiry: Expiry) -> None:
        ledger = self._ledger
        old: dict[int, str] = {}
        for origin, row in zip(origins, ledger.keys.get_many(origins), strict=True):
            if row and (origin in renewed or not self._is_old(row.stamp)):
                self._remind(origin, row.stamp)
            elif row and row.number:
                old[row.number] = origin
            elif row:
                ledger.keys.put(origin, None)
                expiry.origins.append(origin)
        by_entity: dict[int, list[str]] = {}
        for (number, origin), record in zip(old.items(), ledger.records.need(list(old)), strict=True):
            if record.entity == NO_ENTITY:
                expiry.guests.append(number)
            else:
                by_entity.setdefault(record.entity, []).append(origin)
        for entity, stored in zip(by_entity, ledger.entities.need(list(by_entity)), strict=True):
            stamps = self._stamps(stored.members)
            inside = [stamp for stamp in stamps if not self._is_old(stamp)]
            if inside or any(row.origin in renewed for row in ledger.records.need(stored.members)):
                for origin in by_entity[entity]:
                    self._remind(origin, max(inside or stamps))
            else:
                expiry.entities.append(entity)

    def _check_pages(self, origins: list[str], expiry: Expiry) -> None:
        """A page's stamp stays while one of its records does, so that a 404 can still withdraw that."""
        ledger = self._ledger
        for origin, row in zip(origins, ledger.pages.get_many(origins), strict=True):
            if row and not self._is_old(row.stamp):
                self._remind(origin, row.stamp)
            elif row and any(ledger.keys.get_many(row.keys)):
                clock = self._clock(row.stamp)
                clock.remind(origin, clock.horizon + self._span // 4)
            elif row:
                ledger.pages.put(origin, None)
                forget_copy(ledger, origin)
                expiry.origins.append(origin)

    def _stamps(self, numbers: Sequence[int]) -> list[Stamp]:
        origins = [row.origin for row in self._ledger.records.need(numbers)]
        return [row.stamp for row in self._ledger.keys.need(origins)]

    def _clock(self, stamp: Stamp) -> _Clock:
        return self._stated if stamp.fetched < stamp.arrived else self._arrival

    def _is_old(self, stamp: Stamp) -> bool:
        return stamp.fetched < self._clock(stamp).horizon

    def _remind(self, origin: str, stamp: Stamp) -> None:
        self._clock(stamp).remind(origin, stamp.fetched)
