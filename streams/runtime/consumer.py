"""Faust's consumer, made to deliver whole batches and to commit only what was handled.

As it comes, Faust spends some 115 µs on each message, acknowledges those it skips during a rebalance,
and reads aborted transactions. Here one Faust event is one fetch, and the next fetch waits for it. Within
an assignment nothing is dropped or sought; after a rebalance, aiokafka starts from the committed offsets.
"""

import asyncio
import logging
import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError, KafkaError
from faust.transport.drivers.aiokafka import AIOKafkaConsumerThread, Consumer
from faust.types import TP, Message

from pagefold.streams.cluster import SETTLED

if TYPE_CHECKING:
    from pagefold.streams.runtime.app import StageApp

log = logging.getLogger(__name__)
FAUST_LOG = logging.getLogger("faust")  # or what our subclasses inherit would be logged as ours

_IDLE_MILLISECONDS = 500  # without input, a stage gets an empty batch this often
# Batches are sized to take about this long. One that outlasted a rebalance would be done in vain.
_BATCH_SECONDS = 3.0
_FIRST_BATCH = 100
_COMMIT_SECONDS = 1.0
_ANSWER_SECONDS = 10.0
_REDELIVERY_SECONDS = 1.0
_FETCH_MILLISECONDS = 10  # a partition that a fetch left out waits this long for the next
_FETCH_BYTES = 512 * 2**10  # for each partition; a larger message still gets through
_REBALANCE_SECONDS = 25  # to finish a batch; below the request timeout, since a join waits this long
_NEVER = 2**31 - 1


@dataclass(eq=False)
class Batch:
    records: list[ConsumerRecord]  # in order within each partition
    partitions: set[TopicPartition]  # all that the worker holds
    positions: dict[TopicPartition, int]  # what to commit once it is handled
    epoch: int  # how many rebalances had begun when it was fetched
    settled: bool = False  # the stage has nothing left to do until more input comes
    seconds: float = 0.0  # that handling it took
    started: bool = False
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class _Thread(AIOKafkaConsumerThread):
    """Keeps up the heartbeats while a batch has the main thread."""

    app: "StageApp"
    logger = FAUST_LOG

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        cluster = self.app.worker.cluster
        session_ms = cluster.config.kafka.session_seconds * 1000
        return AIOKafkaConsumer(
            **cluster.settings,
            group_id=self.app.conf.id,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            fetch_max_wait_ms=_FETCH_MILLISECONDS,
            max_partition_fetch_bytes=_FETCH_BYTES,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=session_ms // 10,
            rebalance_timeout_ms=_REBALANCE_SECONDS * 1000,
            max_poll_interval_ms=_NEVER,  # a stage may wait out a long outage of its store
        )

    async def fetch(self, most: int) -> Batch:
        consumer = self._ensure_consumer()
        epoch = self.app.rebalancing_count
        fetched = await consumer.getmany(timeout_ms=_IDLE_MILLISECONDS, max_records=most)
        partitions = set(consumer.assignment())
        if fetched:  # records come only from the current assignment, even if that began during the wait
            records = [record for part in fetched.values() for record in part]
            positions = {partition: part[-1].offset + 1 for partition, part in fetched.items()}
            return Batch(records, partitions, positions, self.app.rebalancing_count)
        # The wait can end in the midst of a rebalance. The earlier epoch then voids these partitions.
        batch = Batch([], partitions, {}, epoch)
        with suppress(TimeoutError, IllegalStateError):
            async with asyncio.timeout(_IDLE_MILLISECONDS / 1000):
                # The markers of transactions take up offsets too.
                batch.positions = {each: await consumer.position(each) for each in partitions}
        return batch

    async def report_losses(self) -> None:
        """Kafka deletes old messages, read or not, and aiokafka steps over the gap in silence."""
        consumer = self._ensure_consumer()
        with suppress(TimeoutError, KafkaError):
            async with asyncio.timeout(_ANSWER_SECONDS):
                held = list(consumer.assignment())
                for each, first in (await consumer.beginning_offsets(held)).items() if held else ():
                    if (committed := await consumer.committed(each)) is not None and committed < first:
                        log.error("%s[%d]: Kafka deleted %d unread messages", *each, first - committed)

    async def check_in(self, offsets: dict[TopicPartition, int], remark: str) -> int:
        """Commits, or with nothing to commit only makes sure that Kafka answers. Returns the lag."""
        consumer = self._ensure_consumer()
        marks = {partition: (offset, remark) for partition, offset in offsets.items()}
        async with asyncio.timeout(_ANSWER_SECONDS):
            await (consumer.commit(marks) if offsets else consumer.topics())
        held = consumer.assignment()
        return sum(
            max(0, (consumer.highwater(each) or 0) - at) for each, at in offsets.items() if each in held
        )


class BatchConsumer(Consumer):
    app: "StageApp"
    logger = FAUST_LOG
    _thread: _Thread

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._handled: dict[TopicPartition, int] = {}
        self._settled = False
        self._batch: Batch | None = None
        self._assigned_epoch = -1
        self._commit_due = 0.0

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    def owns(self, batch: Batch) -> bool:
        """False once a rebalance or the shutdown has begun: then the batch is its next owner's to handle."""
        return batch.epoch == self.app.rebalancing_count and not self.app.worker.stopping

    def mark_handled(self, batch: Batch) -> None:
        if batch.epoch == self._assigned_epoch:
            self._handled |= batch.positions
            if batch.settled and not self._settled:
                self._commit_due = 0.0  # someone may be waiting to hear it
            self._settled = batch.settled

    async def _drain_messages(self, fetcher: Any) -> None:
        health = self.app.health
        most, epoch = _FIRST_BATCH, -1
        try:
            while not self.app.worker.stopping:
                batch = await self._thread.call_thread(self._thread.fetch, min(most, self.app.worker.batch))
                health.beat()
                if batch.epoch != epoch and self.owns(batch):
                    epoch = batch.epoch
                    await self._thread.call_thread(self._thread.report_losses)
                if batch.partitions:
                    await self._deliver(batch)
                if batch.records and batch.seconds:
                    most = math.ceil(len(batch.records) * _BATCH_SECONDS / batch.seconds)
                if time.monotonic() >= self._commit_due and self.owns(batch):
                    await self._commit_handled()
        except Exception as error:
            self.app.worker.fail(error)

    async def _deliver(self, batch: Batch) -> None:
        """Faust discards what it is given while it sorts out a rebalance, so this insists."""
        self._batch = batch
        topic, partition = min(batch.partitions)
        while self.owns(batch) and not batch.started:
            if self._assigned_epoch != batch.epoch:
                await asyncio.sleep(0.01)
                continue
            message = Message(topic, partition, 0, 0, 0, None, None, cast(bytes, batch), None, 0, 0)
            message.generation_id = self.app.consumer_generation_id
            await self.callback(message)
            with suppress(TimeoutError):
                async with asyncio.timeout(_REDELIVERY_SECONDS):
                    await batch.ended.wait()
        if batch.started:
            await batch.ended.wait()

    async def _commit_handled(self) -> None:
        health = self.app.health
        remark = SETTLED if self._settled else ""
        try:
            health.note_lag(
                await self._thread.call_thread(self._thread.check_in, dict(self._handled), remark)
            )
            health.clear("kafka")
        except (CommitFailedError, IllegalStateError):
            health.report("kafka", "a rebalance overtook a commit", expected=True)
        except TimeoutError:
            health.report("kafka", f"Kafka at {self.app.worker.cluster.name} does not answer")
        except KafkaError as error:
            health.report("kafka", f"can't commit offsets: {error}")
        self._commit_due = time.monotonic() + _COMMIT_SECONDS

    async def finish(self) -> None:
        """Lets the batch at hand end, and commits."""
        if self._batch and self._batch.started:
            await self._batch.ended.wait()
        if self._handled:
            await self._commit_handled()
        self._assigned_epoch = -1
        self._handled = {}

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        self.app.health.report("group", "waiting for partitions", expected=True)
        await self.finish()
        await super().on_partitions_revoked(revoked)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        await super().on_partitions_assigned(assigned, generation_id)
        await self.app.take_up(assigned)
        self._assigned_epoch = self.app.rebalancing_count

    async def perform_seek(self) -> None:
        """Faust would seek behind a fetch that is under way."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust would warn of partitions whose messages it has not seen one by one."""
