"""Sends messages a batch at a time, and returns only once the broker has confirmed them all."""

import asyncio
import itertools
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Self

from aiokafka import AIOKafkaProducer
from aiokafka.codec import zstd_encode
from aiokafka.partitioner import murmur2
from msgspec import Struct

from pagefold.streams.cluster import Cluster
from pagefold.streams.topics import Layout, ensure_topics

_BATCH_BYTES = 256 * 2**10
_FRAMING_BYTES = 1024  # more than Kafka adds to one message with our headers' names
_CLOSING_SECONDS = 2
_RETRY_MILLISECONDS = 20  # a transaction that closely follows another is often told to try again


class Message(Struct, array_like=True, omit_defaults=True, gc=False):
    topic: str
    key: bytes | None
    value: bytes | None  # None is a tombstone
    partition: int | None = None  # None: by the key, as Java's client does, or else in turn
    headers: Sequence[tuple[str, bytes]] = ()


class Publisher:
    """After an error, close it and open another.

    With a `transactional_id`, each `publish` is all or nothing, and opening fences the id's last holder.
    """

    def __init__(self, cluster: Cluster, transactional_id: str | None = None) -> None:
        self.cluster = cluster
        self._transactional = transactional_id is not None
        self._producer = AIOKafkaProducer(
            **cluster.settings,
            enable_idempotence=True,
            transactional_id=transactional_id,
            compression_type="zstd",
            retry_backoff_ms=_RETRY_MILLISECONDS,
            max_batch_size=_BATCH_BYTES,
        )
        self._layout: Layout = {}
        self._turns = itertools.count(random.randrange(2**16))

    async def open(self) -> Self:
        try:
            async with self.cluster.answering():
                self._layout = await ensure_topics(self.cluster)
                await self._producer.start()
        except BaseException:
            await self.close()
            raise
        return self

    async def close(self) -> None:
        # A producer that has failed, or whose broker is away, raises or waits for ever as it stops.
        stopping = asyncio.ensure_future(self._producer.stop())
        stopping.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.wait([stopping], timeout=_CLOSING_SECONDS)
        with suppress(Exception):
            await self._producer.client.close()

    __aenter__ = open

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def most_bytes(self, topic: str) -> int:
        return self._layout[topic].most_bytes - _FRAMING_BYTES

    def fits(self, message: Message) -> bool:
        """Whether the topic takes a message of this size. Brokers judge it compressed."""
        value = message.value or b""
        room = self.most_bytes(message.topic) - len(message.key or b"")
        room -= sum(len(header) for _, header in message.headers) if message.headers else 0
        return len(value) <= room or len(zstd_encode(value)) <= room

    async def publish(self, messages: Sequence[Message]) -> None:
        if not messages:
            return
        async with self.cluster.answering():
            if self._transactional:
                await self._producer.begin_transaction()
            await asyncio.gather(*(self._send(*place, part) for place, part in self._by_partition(messages)))
            if self._transactional:
                await self._producer.commit_transaction()

    def _by_partition(self, messages: Iterable[Message]) -> Iterable[tuple[tuple[str, int], list[Message]]]:
        parts = defaultdict(list)
        for message in messages:
            partition = message.partition
            if partition is None:
                count = self._layout[message.topic].partitions
                by_key = count > 1 and message.key is not None
                partition = (murmur2(message.key) & 0x7FFFFFFF if by_key else next(self._turns)) % count
            parts[message.topic, partition].append(message)
        return parts.items()

    async def _send(self, topic: str, partition: int, messages: list[Message]) -> None:
        for batch in self._batches(messages, min(_BATCH_BYTES, self.most_bytes(topic))):
            await (await self._producer.send_batch(batch, topic, partition=partition))

    def _batches(self, messages: list[Message], most_bytes: int) -> Iterator[Any]:
        """A message larger than `most_bytes` goes alone."""
        batch = self._producer.create_batch()
        for message in messages:
            key, value, headers = message.key, message.value, list(message.headers)
            size = len(key or b"") + len(value or b"") + _FRAMING_BYTES
            if batch.record_count() and batch.size() + size > most_bytes:
                yield batch
                batch = self._producer.create_batch()
            if batch.append(timestamp=None, key=key, value=value, headers=headers) is None:
                yield batch
                batch = self._producer.create_batch()
                batch.append(timestamp=None, key=key, value=value, headers=headers)
        yield batch
