"""The Faust app of one stage. Each stage has its own consumer group, so each scales and fails over alone."""

import asyncio
import logging
import time
from typing import Any, Protocol, cast

import faust
from faust.app.base import BootStrategy
from faust.types import TP, TopicT

from pagefold.store.base import ConflictError, StoreUnavailableError
from pagefold.streams.cluster import KafkaUnavailableError
from pagefold.streams.runtime import metrics
from pagefold.streams.runtime.batch import Batch
from pagefold.streams.runtime.consumer import BatchConsumer
from pagefold.streams.runtime.health import Health
from pagefold.streams.runtime.logs import FAUST_LOG
from pagefold.streams.runtime.worker import Worker

_log = logging.getLogger(__name__)

_PASSING_TROUBLE = (ConflictError, KafkaUnavailableError, StoreUnavailableError)
_RETRY_SECONDS = 1.0


class Handler(Protocol):
    async def handle(self, batch: Batch) -> None:
        """Returns once the batch's effects are stored and its outputs confirmed. Safe to repeat."""

    async def close(self) -> None:
        """Drops all that is held in memory. The next `handle` starts from what is stored."""


class _AsFetched(faust.Schema[Any, Any]):
    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class _WithoutProducer(BootStrategy):
    enable_kafka_producer = False  # it would let a commit pass a failed send; stages use `Outlet`


class StageApp(faust.App):
    BootStrategy = _WithoutProducer
    logger = FAUST_LOG

    def __init__(self, worker: Worker, stage: str, handler: Handler) -> None:
        super().__init__(
            worker.cluster.group(stage),
            broker=[f"kafka://{address}" for address in worker.cluster.settings["bootstrap_servers"]],
            env_prefix="PAGEFOLD_FAUST_",  # or a stray BROKER_URL would win over these
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )
        self.transport.Consumer = BatchConsumer  # type: ignore[misc]  # for this app alone
        self.worker = worker
        self.stage = stage
        self.health = Health(stage)
        self._handler = handler

    def batches_of(self, *topics: str) -> TopicT:
        """A topic whose events are `Batch`es, each to be given to `process`."""
        return self.topic(*topics, schema=_AsFetched(), acks=False)

    async def process(self, batch: Batch) -> None:
        """Hands a batch to the handler until that succeeds, or the batch is another worker's."""
        consumer = cast(BatchConsumer, self.consumer)
        if batch.started:
            return
        batch.started = True
        try:
            while consumer.owns(batch):
                if await self._attempt(batch):
                    consumer.mark_handled(batch)
                    break
                await self._handler.close()
                await asyncio.sleep(_RETRY_SECONDS)
        except Exception as error:
            self.worker.fail(error)
        finally:
            batch.ended.set()

    async def _attempt(self, batch: Batch) -> bool:
        self.health.beat()
        began = time.perf_counter()
        try:
            await self._handler.handle(batch)
        except _PASSING_TROUBLE as trouble:
            metrics.RETRIES.labels(self.stage).inc()
            self.health.report("batch", str(trouble))
            return False
        batch.seconds = time.perf_counter() - began
        if batch.records:
            metrics.MESSAGES.labels(self.stage).inc(len(batch.records))
            metrics.BATCH_SECONDS.labels(self.stage).observe(batch.seconds)
        self.health.clear("batch")
        return True

    async def take_up(self, partitions: set[TP]) -> None:
        _log.info("%s: %d partitions", self.stage, len(partitions))
        metrics.PARTITIONS.labels(self.stage).set(len(partitions))
        self.health.clear("group")
        if not partitions:  # a spare gets no batches
            await self._handler.close()
            self.health.clear("batch")

    async def leave(self) -> None:
        """Finishes the batch at hand, commits, and leaves the group, so that others take over at once."""
        await cast(BatchConsumer, self.consumer).finish()
        await self._handler.close()
        await self.stop()

    async def on_first_start(self) -> None:
        """Faust would make a data folder, for tables that we don't have."""

    async def crash(self, reason: BaseException) -> None:
        self.worker.fail(reason)
        await super().crash(reason)
