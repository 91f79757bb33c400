"""The match stage on Kafka: the changes topic in; the output topics out."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import msgspec
from aiokafka import ConsumerRecord

from pagefold.schemas.events import DeadLetter
from pagefold.stages.match import MatchStage
from pagefold.stages.outcome import Outcome
from pagefold.streams.changes import Entry, apply_entries, decode_entries
from pagefold.streams.entry import place_of
from pagefold.streams.publishing import Message
from pagefold.streams.refusing import letter_for_change
from pagefold.streams.runtime import metrics
from pagefold.streams.runtime.batch import Batch
from pagefold.streams.runtime.lull import Lull
from pagefold.streams.runtime.quarantine import Quarantine
from pagefold.streams.runtime.worker import Worker
from pagefold.streams.shards.mirror import Checkpoint
from pagefold.streams.shards.steps import step_messages
from pagefold.streams.shards.writer import ShardWriter

_log = logging.getLogger(__name__)


class _Item(NamedTuple):
    record: ConsumerRecord
    number: int  # within the message
    entry: Entry | None  # None if the message can't be read


class Matching:
    def __init__(self, worker: Worker, on_progress: Callable[[], None]) -> None:
        self._worker = worker
        self._cluster = worker.cluster
        self._on_progress = on_progress
        self._writers: dict[int, ShardWriter] = {}
        self._quarantines: dict[int, Quarantine[_Item]] = {}
        self._lull = Lull()

    async def handle(self, batch: Batch) -> None:
        shards = sorted(each.partition for each in batch.partitions)
        for shard, writer in list(self._writers.items()):
            if shard not in shards or not writer.is_current():
                await self._close(shard)
        for shard in shards:
            taken = (await self._open(shard)).checkpoint
            records = (record for record in batch.records if record.partition == shard)
            items = [
                item
                for record in records
                for item in _items(record)
                if not taken.includes((record.offset, item.number), record.timestamp)
            ]
            for start in range(0, len(items), self._worker.batch):
                part = items[start : start + self._worker.batch]
                await self._quarantines[shard].handle(batch, part, partial(self._fold, shard), self._refuse)
        if self._lull.is_due(batch):
            for shard in shards:
                await self._quarantines[shard].chore(batch, partial(self._fold, shard, []))
            self._lull.end()

    async def close(self) -> None:
        for shard in list(self._writers):
            await self._close(shard)

    async def _open(self, shard: int) -> ShardWriter:
        if shard not in self._writers:
            store = self._worker.store_of(shard)
            self._quarantines.setdefault(shard, Quarantine(store, f"match{shard}", _position))
            writer = self._writers[shard] = ShardWriter(self._cluster, store, shard)
            await writer.take_over()
            await writer.load(MatchStage(self._cluster.config, store, shard, published=True))
            await writer.catch_up(self._on_progress)
            _log.info("match: shard %d goes on from commit %d", shard, writer.checkpoint.number)
            _report(writer.stage, Outcome())
        return self._writers[shard]

    async def _close(self, shard: int) -> None:
        metrics.STORED.remove_by_labels({"shard": str(shard)})
        await self._writers.pop(shard).close()

    async def _fold(self, shard: int, items: Sequence[_Item]) -> None:
        """One step of a shard. Without items, it settles."""
        writer = await self._open(shard)
        entries = [item.entry for item in items if item.entry]
        try:
            with self._quarantines[shard].watching(items):
                outcome = apply_entries(writer.stage, entries) if items else writer.stage.settle()
                messages = step_messages(self._cluster, writer.stage, outcome, entries)
                messages += (self._letter(item, "not a list of changes") for item in items if not item.entry)
                if not messages:  # all of it was stale
                    return
                writer.commit(messages, _after(writer.checkpoint, items) if items else writer.checkpoint)
        except Exception:
            await self._close(shard)
            raise
        await writer.publish()
        _report(writer.stage, outcome)

    async def _refuse(self, item: _Item, reason: str) -> None:
        writer = await self._open(item.record.partition)
        writer.commit([self._letter(item, reason)], _after(writer.checkpoint, [item]))
        await writer.publish()

    def _letter(self, item: _Item, reason: str) -> Message:
        text = msgspec.json.encode([item.entry]) if item.entry else item.record.value or b""
        letter = DeadLetter(place_of(item.record), reason, text.decode(errors="replace"))
        return letter_for_change(self._cluster, letter, item.record.partition)


def _items(record: ConsumerRecord) -> list[_Item]:
    try:
        return [
            _Item(record, number, entry) for number, entry in enumerate(decode_entries(record.value or b""))
        ]
    except (ValueError, msgspec.MsgspecError, RecursionError):
        return [_Item(record, 0, None)]


def _position(item: _Item) -> tuple[str, int, int, int]:
    return item.record.topic, item.record.partition, item.record.offset, item.number


def _after(checkpoint: Checkpoint, items: Sequence[_Item]) -> Checkpoint:
    latest = max(checkpoint.latest, *(item.record.timestamp for item in items))
    return Checkpoint(checkpoint.number, (items[-1].record.offset, items[-1].number), latest)


def _report(stage: MatchStage, outcome: Outcome) -> None:
    for kind, count in Counter(event.type for event in outcome.events).items():
        metrics.ENTITY_EVENTS.labels(kind).inc(count)
    totals = stage.ledger.head.totals
    for name, count in (
        ("records", totals.records),
        ("entities", totals.entities),
        ("reviews", totals.reviews),
    ):
        metrics.STORED.labels(stage.ledger.shard, name).set(count)
