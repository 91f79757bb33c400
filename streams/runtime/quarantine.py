"""Finds the event that breaks a stage, so that it becomes a dead letter instead of a crash loop.

An exception is narrowed down by halving the batch. An event that ends the whole process, by a fault in
a native library, a hang or a lack of memory, is found by the note that an attempt leaves in the store.
Such an event comes back to the next worker, so only input that a worker inherits needs these notes.
"""

import logging
import time
import uuid
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from itertools import groupby
from typing import Generic, TypeVar

import msgspec
from aiokafka import ConsumerRecord

from pagefold.schemas.errors import PagefoldError, RefusedError
from pagefold.store.base import Store, StoreUnavailableError
from pagefold.streams.runtime.batch import Batch

_log = logging.getLogger(__name__)

Item = TypeVar("Item")
Position = tuple[str, int, int, int]  # topic, partition, offset, and index within the message

# One death may be anything. After two notes an event goes alone, and after two more it is refused.
_DEATHS_FOR_PROOF = 2
_NOTE_SECONDS = 86_400
_CHORE: Position = ("", 0, 0, 0)


def position_of_message(record: ConsumerRecord) -> Position:
    return record.topic, record.partition, record.offset, 0


class _Note(msgspec.Struct):
    written: float
    spans: list[tuple[Position, Position]]  # the first and last in each partition
    alone: bool

    def covers(self, position: Position) -> bool:
        return any(first <= position <= last for first, last in self.spans)


class _HandlingError(Exception):
    pass


class Quarantine(Generic[Item]):
    def __init__(self, store: Store, stage: str, position_of: Callable[[Item], Position]) -> None:
        self._store = store
        self._table = f"attempts.{stage}"
        self._position_of = position_of
        self._key = uuid.uuid4().bytes
        self._left_behind: dict[bytes, _Note] = {}
        self._epoch: int | None = None
        self._wary = True

    async def handle(
        self,
        batch: Batch,
        items: Sequence[Item],
        work: Callable[[Sequence[Item]], Awaitable[None]],
        refuse: Callable[[Item, str], Awaitable[None]],
    ) -> None:
        """Gives each item to `work`, in order, or else to `refuse`. `work` does its risky part `watching`."""
        self._read_notes(batch.epoch)
        self._wary = batch.inherited
        runs = groupby(items, self._is_suspect) if self._left_behind else [(False, iter(items))]
        for suspect, run in runs:
            if not suspect:
                await self._narrow_down(list(run), work, refuse)
                continue
            for item in run:
                if sum(note.alone for note in self._notes_on(item)) >= _DEATHS_FOR_PROOF:
                    await refuse(item, "workers crashed or hung each time they handled it")
                else:
                    await self._narrow_down([item], work, refuse)

    async def chore(self, batch: Batch, work: Callable[[], Awaitable[None]]) -> None:
        """Work that no event causes, `watching` no items. If it breaks the stage, it is left undone."""
        self._read_notes(batch.epoch)
        deaths = [key for key, note in self._left_behind.items() if note.covers(_CHORE)]
        if len(deaths) >= 2 * _DEATHS_FOR_PROOF:
            _log.error("workers crashed or hung each time they settled, so for a day they don't")
            return
        try:
            await work()
        except _HandlingError as failure:
            _log.error("settling failed, which is a fault in pagefold", exc_info=failure.__cause__)
        if deaths:  # they had other causes
            self._store.write({self._table: dict.fromkeys(deaths)})
            self._epoch = None

    @contextmanager
    def watching(self, items: Sequence[Item]) -> Iterator[None]:
        with self._noted(items) if self._wary or not items else nullcontext():
            try:
                yield
            except Exception as error:
                if isinstance(error, PagefoldError) and not isinstance(error, RefusedError):
                    raise
                raise _HandlingError from error

    @contextmanager
    def _noted(self, items: Sequence[Item]) -> Iterator[None]:
        partitions = groupby(map(self._position_of, items), key=lambda position: position[:2])
        spans = [(positions[0], positions[-1]) for positions in (list(each) for _, each in partitions)]
        note = _Note(
            time.time(), spans or [(_CHORE, _CHORE)], alone=len(items) == 1 and self._is_suspect(items[0])
        )
        self._store.write({self._table: {self._key: msgspec.msgpack.encode(note)}})
        try:
            yield
        finally:
            with suppress(StoreUnavailableError):  # the next attempt replaces the note
                self._store.write({self._table: {self._key: None}})

    async def _narrow_down(
        self,
        items: Sequence[Item],
        work: Callable[[Sequence[Item]], Awaitable[None]],
        refuse: Callable[[Item, str], Awaitable[None]],
    ) -> None:
        # A lone item gets a second try on fresh state: its first may have met a store that changed hands.
        for _ in range(1 if len(items) > 1 else 2):
            try:
                return await work(items)
            except _HandlingError as failure:
                cause = failure.__cause__
        if len(items) > 1:
            for half in items[: len(items) // 2], items[len(items) // 2 :]:
                await self._narrow_down(half, work, refuse)
            return None
        _log.error("an event can't be handled, which is a fault in pagefold", exc_info=cause)
        return await refuse(items[0], f"pagefold failed on it: {type(cause).__name__}: {cause}")

    def _read_notes(self, epoch: int) -> None:
        """Once after each rebalance: partitions may have come from a worker that died."""
        if epoch == self._epoch:
            return
        notes = {key: msgspec.msgpack.decode(row, type=_Note) for key, row in self._store.scan(self._table)}
        if old := [key for key, note in notes.items() if time.time() - note.written > _NOTE_SECONDS]:
            self._store.write({self._table: dict.fromkeys(old)})
        left = {key: note for key, note in notes.items() if key != self._key and key not in old}
        self._left_behind = left if len(left) >= _DEATHS_FOR_PROOF else {}
        self._epoch = epoch

    def _notes_on(self, item: Item) -> list[_Note]:
        position = self._position_of(item)
        return [note for note in self._left_behind.values() if note.covers(position)]

    def _is_suspect(self, item: Item) -> bool:
        return len(self._notes_on(item)) >= _DEATHS_FOR_PROOF
