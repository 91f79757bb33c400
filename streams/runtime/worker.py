"""What the stages of one worker process share."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field

from pagefold.store.base import Store
from pagefold.streams.cluster import Cluster

_TURN_SECONDS = 0.05  # a stage that is held up must not hold up the others


@dataclass
class Worker:
    cluster: Cluster
    stores: Sequence[Store]  # the first also holds what the extract stage shares
    batch: int
    failure: BaseException | None = None
    stop_wanted: asyncio.Event = field(default_factory=asyncio.Event)
    _turns: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def stopping(self) -> bool:
        return self.stop_wanted.is_set()

    def fail(self, error: BaseException) -> None:
        """Stops every stage. Nothing that was not handled has been committed."""
        if not self.stopping:
            self.failure = error
        self.stop_wanted.set()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[bool]:
        """Yields whether it had to wait.

        Stages share one event loop. Without turns, one would start a batch in each of another's short waits
        for Kafka, and stretch it.
        """
        async with AsyncExitStack() as held:
            has_waited = self._turns.locked()
            with suppress(TimeoutError):
                async with asyncio.timeout(_TURN_SECONDS):
                    await held.enter_async_context(self._turns)
            yield has_waited

    def store_of(self, shard: int) -> Store:
        return self.stores[shard % len(self.stores)]
