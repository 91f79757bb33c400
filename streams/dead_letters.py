"""Lists dead letters, and sends their events again.

A letter is waiting until it is replayed or dismissed. A compacted topic marks how far that has got: Kafka
would forget a consumer group's offset after a week, long before the letters.
"""

from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing

import msgspec
from aiokafka import ConsumerRecord

from pagefold.schemas.events import DeadLetter
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Message, Publisher
from pagefold.streams.reading import Offsets, Reader, read_table
from pagefold.streams.refusing import SHARD_HEADER

_MOST_COUNTED = 200
_REPLAY_BYTES = 8 * 2**20


class Letters:
    """The letters on the topic when it was opened. A replayed batch may write one twice; it is read once."""

    def __init__(self, cluster: Cluster, *, waiting_only: bool = True, newest: int | None = None) -> None:
        self._newest = newest
        self._cluster = cluster
        self._waiting_only = waiting_only
        self._starts: Offsets = {}
        self._ends: Offsets = {}

    async def read(self) -> AsyncGenerator[tuple[DeadLetter, ConsumerRecord], None]:
        seen = set()
        async with Reader.open(self._cluster, self._cluster.topics.dead_letters) as reader:
            self._starts, self._ends = dict(await reader.beginnings()), await reader.ends()
            if self._waiting_only:
                self._skip_to(await self._marks())
            if self._newest:  # a marker may follow each letter
                self._skip_to({each: end - 2 * self._newest for each, end in self._ends.items()})
            reader.seek(self._starts)
            async for record in reader.until(self._ends):
                if hash(record.value) not in seen:
                    seen.add(hash(record.value))
                    yield msgspec.json.decode(record.value, type=DeadLetter), record

    async def _marks(self) -> Offsets:
        """A mark beyond the end belongs to a topic that was deleted since."""
        rows = await read_table(self._cluster, self._cluster.topics.dead_letters_done)
        marks = {each: int(rows.get(b"%d" % each.partition, 0)) for each in self._ends}
        return {each: mark for each, mark in marks.items() if mark <= self._ends[each]}

    def _skip_to(self, offsets: Offsets) -> None:
        self._starts = {each: max(start, offsets.get(each, 0)) for each, start in self._starts.items()}

    async def count(self) -> int:
        """Reads only so many. Past those it counts offsets, which include repeats and Kafka's markers."""
        count = 0
        async with aclosing(self.read()) as letters:
            async for _ in letters:
                count += 1
                if count == _MOST_COUNTED:
                    return sum(end - self._starts[each] for each, end in self._ends.items())
        return count

    async def mark_done(self) -> None:
        """Those that `read` has given are no longer waiting."""
        topic = self._cluster.topics.dead_letters_done
        marks = [Message(topic, b"%d" % each.partition, b"%d" % end) for each, end in self._ends.items()]
        async with Publisher(self._cluster) as publisher:
            await publisher.publish(marks)


async def read_dead_letters(cluster: Cluster, newest: int = 100) -> list[DeadLetter]:
    """The latest waiting letters, newest first."""
    letters: deque[DeadLetter] = deque(maxlen=newest)
    async for letter, _ in Letters(cluster, newest=newest).read():
        letters.appendleft(letter)
    return list(letters)


async def replay(cluster: Cluster, *, waiting_only: bool = True) -> tuple[int, list[DeadLetter]]:
    """Returns how many events were sent again, and the letters that don't hold all of theirs.

    An event keeps its first time of arrival, so it can't displace a copy that came after it.
    """
    letters = Letters(cluster, waiting_only=waiting_only)
    count, size, partial, messages = 0, 0, [], []
    async with Publisher(cluster) as publisher:
        async for letter, record in letters.read():
            message = Message(cluster.topics.pages, None, letter.input.encode(), headers=record.headers)
            if shard := dict(record.headers).get(SHARD_HEADER):
                message = Message(cluster.topics.changes, None, message.value, int(shard))
            if letter.truncated or not publisher.fits(message):
                partial.append(letter)
                continue
            messages.append(message)
            count, size = count + 1, size + len(letter.input)
            if size > _REPLAY_BYTES:
                await publisher.publish(messages)
                size, messages = 0, []
        await publisher.publish(messages)
    await letters.mark_done()
    return count, partial
