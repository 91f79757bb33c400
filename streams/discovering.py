"""The discover stage on Kafka: pages in, sources out."""

import logging
from collections.abc import Sequence

import msgspec
from aiokafka import ConsumerRecord

from pagefold.stages.discover import DiscoverStage
from pagefold.streams.entry import place_of, to_arrival
from pagefold.streams.publishing import Message
from pagefold.streams.runtime.batch import Batch
from pagefold.streams.runtime.outlet import Outlet
from pagefold.streams.runtime.quarantine import Quarantine, position_of_message
from pagefold.streams.runtime.worker import Worker

_log = logging.getLogger(__name__)


class Discovering:
    """Bad input is only logged: the extract stage reads the same topics, and makes the dead letters."""

    def __init__(self, worker: Worker) -> None:
        self._cluster = worker.cluster
        self._stage = DiscoverStage(worker.cluster.config, worker.stores[0])
        self._quarantine = Quarantine(worker.stores[0], "discover", position_of_message)
        self._outlet = Outlet(worker.cluster, "discover")

    async def handle(self, batch: Batch) -> None:
        if batch.records:
            await self._quarantine.handle(batch, batch.records, self._take, self._pass_over)

    async def close(self) -> None:
        await self._outlet.close()

    async def _take(self, records: Sequence[ConsumerRecord]) -> None:
        with self._quarantine.watching(records):
            found = self._stage.take(list(map(to_arrival, records)))
        topic = self._cluster.topics.sources
        messages = [Message(topic, each.id.encode(), msgspec.json.encode(each)) for each in found.sources]
        await self._outlet.publish(messages)
        self._stage.confirm()
        if found.refused:
            first = found.refused[0]
            _log.warning(
                "discover: passed over %d, first %s: %s", len(found.refused), first.place, first.reason
            )

    async def _pass_over(self, record: ConsumerRecord, reason: str) -> None:
        _log.warning("discover: passed over %s: %s", place_of(record), reason)
