"""The dead-letter topic: writing to it, listing it, and sending its events again.

A letter is waiting until it is replayed or dismissed. A consumer group's offset marks how far that has got.
"""

import logging
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing

import msgspec
from aiokafka import AIOKafkaConsumer, ConsumerRecord

from pagefold.schemas.events import Arrival, DeadLetter
from pagefold.streams.cluster import Cluster, committed_offsets
from pagefold.streams.entry import Headers, entry_headers
from pagefold.streams.publishing import Message, Publisher
from pagefold.streams.reading import Offsets, Reader
from pagefold.streams.runtime import metrics

log = logging.getLogger(__name__)

_GROUP = "dead-letters"
_SHARD = "pagefold-shard"
_KEPT_CHARACTERS = 1000
_MOST_COUNTED = 200
_REPLAY_BYTES = 8 * 2**20


def letter_for_input(cluster: Cluster, letter: DeadLetter, arrival: Arrival | None) -> Message:
    return _message(cluster, letter, entry_headers(arrival) if arrival else [])


def letter_for_change(cluster: Cluster, letter: DeadLetter, shard: int) -> Message:
    """`letter.input` is a message of the changes topic."""
    return _message(cluster, letter, [(_SHARD, b"%d" % shard)])


def _message(cluster: Cluster, letter: DeadLetter, headers: Headers) -> Message:
    return Message(cluster.topics.dead_letters, None, msgspec.json.encode(letter), headers=headers)


async def publish_fitted(publisher: Publisher, messages: Iterable[Message], stage: str) -> None:
    """How stages publish: no message is too large to end up somewhere."""
    messages = list(fitted(publisher, messages))
    await publisher.publish(messages)
    letters = [each.value or b"" for each in messages if each.topic == publisher.cluster.topics.dead_letters]
    metrics.DEAD_LETTERS.labels(stage).inc(len(letters))
    if letters:
        first = msgspec.json.decode(letters[0], type=DeadLetter)
        more = f" (and {len(letters) - 1:,} more)" if len(letters) > 1 else ""
        log.warning("refused %s: %s%s", first.place, first.reason, more)


def fitted(publisher: Publisher, messages: Iterable[Message]) -> Iterator[Message]:
    """Puts a short dead letter in the place of each message that is too large for its topic."""
    for message in messages:
        if publisher.fits(message):
            yield message
            continue
        value = message.value or b""
        if message.topic == publisher.cluster.topics.dead_letters:
            letter = msgspec.json.decode(value, type=DeadLetter)
        else:
            key = (message.key or b"").decode(errors="replace")
            reason = too_large(publisher, message)
            letter = DeadLetter(f"{message.topic} {key}".strip(), reason, value.decode(errors="replace"))
        place, reason, text = (
            each[:_KEPT_CHARACTERS] for each in (letter.place, letter.reason, letter.input)
        )
        yield _message(publisher.cluster, DeadLetter(place, reason, text, truncated=True), [])


def too_large(publisher: Publisher, message: Message) -> str:
    return (
        f"{len(message.value or b''):,} bytes are too many for {message.topic}, which takes "
        f"{publisher.most_bytes(message.topic):,} after compression. Raise its max.message.bytes."
    )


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
                async with self._cluster.admin() as admin:
                    marks = await committed_offsets(admin, self._cluster.group(_GROUP))
                self._skip_to({each: mark.offset for each, mark in marks.items()})
            if self._newest:  # a marker may follow each letter
                self._skip_to({each: end - 2 * self._newest for each, end in self._ends.items()})
            reader.seek(self._starts)
            async for record in reader.until(self._ends):
                if hash(record.value) not in seen:
                    seen.add(hash(record.value))
                    yield msgspec.json.decode(record.value, type=DeadLetter), record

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
        consumer = AIOKafkaConsumer(
            **self._cluster.settings, group_id=self._cluster.group(_GROUP), enable_auto_commit=False
        )
        async with self._cluster.answering(), consumer:
            consumer.assign(list(self._ends))
            await consumer.commit(dict(self._ends))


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
            if shard := dict(record.headers).get(_SHARD):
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
