"""The consumer's thread. It talks to Kafka, and keeps up the heartbeats while a batch has the main one."""

import asyncio
import logging
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import IllegalStateError, KafkaError
from faust.transport.drivers.aiokafka import AIOKafkaConsumerThread

from pagefold.streams.consuming import NEVER, fetch_all_partitions_together, new_consumer
from pagefold.streams.runtime.batch import Batch
from pagefold.streams.runtime.logs import FAUST_LOG

if TYPE_CHECKING:
    from pagefold.streams.runtime.app import StageApp

_log = logging.getLogger(__name__)

_IDLE_MILLISECONDS = 500  # without input, a stage gets an empty batch this often
_TOP_UP_MILLISECONDS = 3  # about one trip to the broker
_ANSWER_SECONDS = 10.0
_FETCH_BYTES = 512 * 2**10  # for each partition; a larger message still gets through
_REBALANCE_SECONDS = 25  # to finish a batch; below the request timeout, since a join waits this long
_HEARTBEATS_PER_SESSION = 10


class FetchingThread(AIOKafkaConsumerThread):
    app: "StageApp"
    logger = FAUST_LOG

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        cluster = self.app.worker.cluster
        session_ms = cluster.config.kafka.session_seconds * 1000
        return new_consumer(
            cluster,
            group_id=self.app.conf.id,
            max_partition_fetch_bytes=_FETCH_BYTES,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=session_ms // _HEARTBEATS_PER_SESSION,
            rebalance_timeout_ms=_REBALANCE_SECONDS * 1000,
            max_poll_interval_ms=NEVER,  # a stage may wait out a long outage of its store
        )

    async def on_start(self) -> None:
        await super().on_start()
        fetch_all_partitions_together(self._ensure_consumer())

    async def fetch(self, most: int) -> Batch:
        """What aiokafka has fetched ahead is as old as the last batch, so what has come since is added."""
        ahead = await self._poll(most, 0)
        batch = await self.top_up(ahead, most, _TOP_UP_MILLISECONDS if ahead.records else _IDLE_MILLISECONDS)
        if not batch.records:  # the markers of transactions take up offsets too
            batch.positions = await self._positions(batch.partitions)
        return batch

    async def top_up(self, earlier: Batch, most: int, milliseconds: int = 0) -> Batch:
        if len(earlier.records) == most:
            return earlier
        batch = await self._poll(most - len(earlier.records), milliseconds)
        if batch.epoch == earlier.epoch:  # else aiokafka has gone back to the committed offsets
            batch.records[:0] = earlier.records
            batch.positions = earlier.positions | batch.positions
        return batch

    async def survey(self) -> dict[TopicPartition, int]:
        """Returns where the held partitions end, or nothing if Kafka does not say. Logs what they have lost.

        Kafka deletes old messages, read or not, and aiokafka steps over the gap in silence.
        """
        consumer = self._ensure_consumer()
        held = list(consumer.assignment())
        with suppress(TimeoutError, KafkaError):
            async with asyncio.timeout(_ANSWER_SECONDS):
                for each, first in (await consumer.beginning_offsets(held)).items():
                    if (committed := await consumer.committed(each)) is not None and committed < first:
                        _log.error("%s[%d]: Kafka deleted %d unread messages", *each, first - committed)
                return dict(await consumer.end_offsets(held))
        return {}

    async def check_in(self, offsets: dict[TopicPartition, int], remark: str) -> int:
        """Commits, or with nothing to commit only makes sure that Kafka answers. Returns the lag."""
        consumer = self._ensure_consumer()
        async with asyncio.timeout(_ANSWER_SECONDS):
            if offsets:
                await consumer.commit({each: (offset, remark) for each, offset in offsets.items()})
            else:
                await consumer.end_offsets([TopicPartition(topic, 0) for topic in consumer.subscription()])
        held = consumer.assignment()
        return sum(
            max(0, (consumer.highwater(each) or 0) - at) for each, at in offsets.items() if each in held
        )

    async def _poll(self, most: int, milliseconds: int) -> Batch:
        consumer = self._ensure_consumer()
        epoch = self.app.rebalancing_count
        fetched = await consumer.getmany(timeout_ms=milliseconds, max_records=most)
        partitions = set(consumer.assignment())
        if not fetched:  # the wait can end amid a rebalance; the earlier epoch then voids these partitions
            return Batch(epoch, partitions)
        # Records come only from the current assignment, even if that began during the wait.
        records = [record for part in fetched.values() for record in part]
        positions = {partition: part[-1].offset + 1 for partition, part in fetched.items()}
        return Batch(self.app.rebalancing_count, partitions, records, positions)

    async def _positions(self, partitions: set[TopicPartition]) -> dict[TopicPartition, int]:
        with suppress(TimeoutError, IllegalStateError):
            async with asyncio.timeout(_IDLE_MILLISECONDS / 1000):
                return {each: await self._ensure_consumer().position(each) for each in partitions}
        return {}
