"""Faust's consumer, made to deliver whole batches and to commit only what was handled.

As it comes, Faust spends some 115 µs on each message, acknowledges those it skips during a rebalance,
and reads aborted transactions. Here one Faust event is one fetch, and the next fetch waits for it. Within
an assignment nothing is dropped or sought; after a rebalance, aiokafka starts from the committed offsets.
"""

import asyncio
import math
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from aiokafka import TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError, KafkaError
from faust.transport.drivers.aiokafka import Consumer
from faust.types import TP, Message

from pagefold.streams.cluster import SETTLED
from pagefold.streams.runtime.batch import Batch
from pagefold.streams.runtime.fetching import FetchingThread
from pagefold.streams.runtime.logs import FAUST_LOG

if TYPE_CHECKING:
    from pagefold.streams.runtime.app import StageApp

# Batches are sized to take about this long. One that outlasted a rebalance would be done in vain.
_BATCH_SECONDS = 3.0
_FIRST_BATCH = 100
_COMMIT_SECONDS = 1.0
_REDELIVERY_SECONDS = 1.0
_ASSIGNMENT_POLL_SECONDS = 0.01


class BatchConsumer(Consumer):
    app: "StageApp"
    logger = FAUST_LOG
    _thread: FetchingThread

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._handled: dict[TopicPartition, int] = {}
        self._settled = False
        self._batch: Batch | None = None
        self._assigned_epoch = -1
        self._surveyed_epoch = -1
        self._first_ends: dict[tuple[str, int], int] = {}  # of the partitions, when they were taken up
        self._commit_due = 0.0

    def _new_consumer_thread(self) -> FetchingThread:
        return FetchingThread(self, loop=self.loop, beacon=self.beacon)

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
        worker, thread = self.app.worker, self._thread
        most = min(_FIRST_BATCH, worker.batch)
        try:
            while not worker.stopping:
                batch = await thread.call_thread(thread.fetch, most)
                self.app.health.beat()
                async with worker.turn() as has_waited:
                    if has_waited and batch.records:
                        batch = await thread.call_thread(thread.top_up, batch, most)
                    if batch.partitions and self.owns(batch):
                        batch.inherited = await self._is_inherited(batch)
                        await self._deliver(batch)
                if batch.records and batch.seconds:
                    most = min(math.ceil(len(batch.records) * _BATCH_SECONDS / batch.seconds), worker.batch)
                if time.monotonic() >= self._commit_due and self.owns(batch):
                    await self._commit_handled()
        except Exception as error:
            worker.fail(error)

    async def _is_inherited(self, batch: Batch) -> bool:
        if batch.epoch != self._surveyed_epoch:
            self._first_ends = await self._thread.call_thread(self._thread.survey)
            self._surveyed_epoch = batch.epoch
        ends = self._first_ends
        return any(each.offset < ends.get((each.topic, each.partition), math.inf) for each in batch.records)

    async def _deliver(self, batch: Batch) -> None:
        """Faust discards what it is given while it sorts out a rebalance, so this insists."""
        self._batch = batch
        while self.owns(batch) and not batch.started:
            if self._assigned_epoch != batch.epoch:
                await asyncio.sleep(_ASSIGNMENT_POLL_SECONDS)
                continue
            await self.callback(self._as_message(batch))
            with suppress(TimeoutError):
                async with asyncio.timeout(_REDELIVERY_SECONDS):
                    await batch.ended.wait()
        if batch.started:
            await batch.ended.wait()

    def _as_message(self, batch: Batch) -> Message:
        """Faust routes it by its topic, and passes its value on untouched."""
        topic, partition = min(batch.partitions)
        return Message(
            topic,
            partition,
            offset=0,
            timestamp=0,
            timestamp_type=0,
            headers=None,
            key=None,
            value=cast(bytes, batch),
            checksum=None,
            serialized_value_size=0,
            generation_id=self.app.consumer_generation_id,
        )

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
