"""What the stages of one worker process share."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from pagefold.store.base import Store
from pagefold.streams.cluster import Cluster


@dataclass
class Worker:
    cluster: Cluster
    stores: Sequence[Store]  # the first also holds what the extract stage shares
    batch: int
    failure: BaseException | None = None
    stop_wanted: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def stopping(self) -> bool:
        return self.stop_wanted.is_set()

    def fail(self, error: BaseException) -> None:
        """Stops every stage. Nothing that was not handled has been committed."""
        if not self.stopping:
            self.failure = error
        self.stop_wanted.set()

    def store_of(self, shard: int) -> Store:
        return self.stores[shard % len(self.stores)]
