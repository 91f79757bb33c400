"""How stages publish: no message is too large to end up somewhere, and dead letters are counted."""

import logging
from collections.abc import Iterable

import msgspec

from pagefold.schemas.events import DeadLetter
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Message, Publisher
from pagefold.streams.refusing import fitted
from pagefold.streams.runtime import metrics

_log = logging.getLogger(__name__)


class Outlet:
    """Opens on first use. After an error, close it: the next use starts afresh."""

    def __init__(self, cluster: Cluster, stage: str, transactional_id: str | None = None) -> None:
        self._cluster = cluster
        self._stage = stage
        self._transactional_id = transactional_id
        self._publisher: Publisher | None = None

    async def open(self) -> Publisher:
        self._publisher = self._publisher or await Publisher(self._cluster, self._transactional_id).open()
        return self._publisher

    async def close(self) -> None:
        publisher, self._publisher = self._publisher, None
        if publisher:
            await publisher.close()

    async def publish(self, messages: Iterable[Message]) -> None:
        publisher = await self.open()
        messages = list(fitted(publisher, messages))
        await publisher.publish(messages)
        letters = [each.value or b"" for each in messages if each.topic == self._cluster.topics.dead_letters]
        metrics.DEAD_LETTERS.labels(self._stage).inc(len(letters))
        if letters:
            first = msgspec.json.decode(letters[0], type=DeadLetter)
            more = f" (and {len(letters) - 1:,} more)" if len(letters) > 1 else ""
            _log.warning("refused %s: %s%s", first.place, first.reason, more)
