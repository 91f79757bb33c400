"""Reads a topic outside any consumer group. Sees only committed transactions."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Self

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from pagefold.schemas.errors import PagefoldError
from pagefold.streams.cluster import Cluster
from pagefold.streams.consuming import new_consumer

Offsets = Mapping[TopicPartition, int]
_POLL_MILLISECONDS = 100
_MOST_RECORDS = 10_000
_LOOK_BACK = 8  # offsets, and then so many times more at each try


class Reader:
    def __init__(
        self, cluster: Cluster, consumer: AIOKafkaConsumer, partitions: list[TopicPartition]
    ) -> None:
        self._cluster = cluster
        self._consumer = consumer
        self.partitions = partitions

    @classmethod
    @asynccontextmanager
    async def open(cls, cluster: Cluster, *topics: str, partition: int | None = None) -> AsyncIterator[Self]:
        """Starts at the beginning of the topics, or of one partition."""
        async with cluster.admin() as admin:
            # Asking for a topic by name could create it.
            found = {each["topic"]: len(each["partitions"]) for each in await admin.describe_topics()}
        if missing := [topic for topic in topics if topic not in found]:
            raise PagefoldError(
                f"{cluster.name} has no topic {missing[0]}. `pagefold worker` creates it; "
                "check the config's prefix."
            )
        partitions = [
            TopicPartition(topic, number)
            for topic in topics
            for number in range(found[topic])
            if partition in (None, number)
        ]
        consumer = new_consumer(cluster)
        try:
            with cluster.explaining_errors():
                await consumer.start()
                consumer.assign(partitions)
                yield cls(cluster, consumer, partitions)
        finally:
            await consumer.stop()

    async def beginnings(self) -> Offsets:
        offsets: Offsets = await self._consumer.beginning_offsets(self.partitions)
        return offsets

    async def ends(self) -> Offsets:
        offsets: Offsets = await self._consumer.end_offsets(self.partitions)
        return offsets

    def seek(self, offsets: Offsets) -> None:
        for partition, offset in offsets.items():
            self._consumer.seek(partition, offset)

    async def poll(self, *only: TopicPartition) -> list[ConsumerRecord]:
        """What comes next, or nothing after a short wait."""
        fetched = await self._consumer.getmany(
            *only, timeout_ms=_POLL_MILLISECONDS, max_records=_MOST_RECORDS
        )
        return [record for records in fetched.values() for record in records]

    async def until(self, ends: Offsets) -> AsyncIterator[ConsumerRecord]:
        """Each record before `ends`, where it leaves the reader."""
        while records := await self._next_before(ends):
            for record in records:
                yield record
        self.seek(ends)

    async def _next_before(self, ends: Offsets) -> list[ConsumerRecord]:
        async with self._cluster.answering():
            while unread := [each for each, end in ends.items() if await self._consumer.position(each) < end]:
                polled = await self.poll(*unread)
                if records := [each for each in polled if each.offset < ends[each.topic, each.partition]]:
                    return records
        return []

    async def table(self) -> dict[bytes, bytes]:
        """The live rows of a compacted topic, in the order of their last change."""
        rows: dict[bytes, bytes] = {}
        async for record in self.until(await self.ends()):
            rows.pop(record.key, None)
            if record.value is not None:
                rows[record.key] = record.value
        return rows

    async def last(self) -> ConsumerRecord | None:
        """The last record of a reader's one partition. Markers and aborted records may follow it."""
        [partition] = self.partitions
        beginning, end = (await self.beginnings())[partition], (await self.ends())[partition]
        step = _LOOK_BACK
        while end > beginning:
            start = max(beginning, end - step)
            self.seek({partition: start})
            if records := [record async for record in self.until({partition: end})]:
                return records[-1]
            end, step = start, step * _LOOK_BACK
        return None


async def read_table(cluster: Cluster, topic: str, partition: int | None = None) -> dict[bytes, bytes]:
    async with Reader.open(cluster, topic, partition=partition) as reader:
        return await reader.table()
