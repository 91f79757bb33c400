"""Makes the messages of the dead-letter topic. Their headers keep what a replay needs."""

from collections.abc import Iterable, Iterator

import msgspec

from pagefold.schemas.events import Arrival, DeadLetter
from pagefold.streams.cluster import Cluster
from pagefold.streams.entry import Headers, entry_headers
from pagefold.streams.publishing import Message, Publisher

SHARD_HEADER = "pagefold-shard"
_KEPT_CHARACTERS = 1000


def letter_for_input(cluster: Cluster, letter: DeadLetter, arrival: Arrival | None) -> Message:
    return _message(cluster, letter, entry_headers(arrival) if arrival else [])


def letter_for_change(cluster: Cluster, letter: DeadLetter, shard: int) -> Message:
    """`letter.input` is a message of the changes topic."""
    return _message(cluster, letter, [(SHARD_HEADER, b"%d" % shard)])


def _message(cluster: Cluster, letter: DeadLetter, headers: Headers) -> Message:
    return Message(cluster.topics.dead_letters, None, msgspec.json.encode(letter), headers=headers)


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
