"""The one writer of a shard.

A step has two halves: one atomic write to the store holds the new state, the position in the input and
the outputs (the outbox); then one Kafka transaction publishes that outbox with a checkpoint. Whoever opens
the shard next compares the two sides, and finishes a step that was cut short.
"""

import logging
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Self

import msgspec

from pagefold.schemas.errors import PagefoldError
from pagefold.stages.match import MatchStage
from pagefold.store.base import Store
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Message
from pagefold.streams.runtime.outlet import Outlet
from pagefold.streams.shards import mirror
from pagefold.streams.shards.contents import all_messages
from pagefold.streams.shards.mirror import Checkpoint

_log = logging.getLogger(__name__)

OUTBOXES = "outboxes"
_MESSAGES_PER_TRANSACTION = 5000


class OutOfStepError(PagefoldError):
    """The store is not the one whose outputs are on Kafka."""


class Outbox(msgspec.Struct, array_like=True):
    checkpoint: Checkpoint = Checkpoint()
    messages: list[Message] = []


class ShardWriter:
    """After any error, close it and open another."""

    stage: MatchStage

    def __init__(self, cluster: Cluster, store: Store, shard: int) -> None:
        self.shard = shard
        self._cluster = cluster
        self._store = store
        self._outlet = Outlet(cluster, "match", transactional_id=f"{cluster.group('match')}.{shard}")
        self._outbox = Outbox()
        self.published: Checkpoint | None = None
        topics = cluster.topics
        self._wanted = (topics.mirror, topics.entities, *[topics.entities_flat] * cluster.config.kafka.flat)
        self._whole: tuple[str, ...] = ()

    @property
    def checkpoint(self) -> Checkpoint:
        return self._outbox.checkpoint

    async def take_over(self) -> Self:
        """Fences the last writer off Kafka, and only then looks at how far it got."""
        await self._outlet.open()
        self.published = await mirror.read_checkpoint(self._cluster, self.shard)
        self._whole = tuple(each for each in self._wanted if self.published and each in self.published.whole)
        return self

    async def close(self) -> None:
        await self._outlet.close()

    __aenter__ = take_over

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def load(self, stage: MatchStage) -> None:
        """Takes a stage that was opened after `take_over`. May raise OutOfStepError."""
        self.stage = stage
        row = self._store.get(OUTBOXES, b"%d" % self.shard)
        self._outbox = msgspec.msgpack.decode(row, type=Outbox) if row else Outbox()
        if self.published and not 0 <= self.checkpoint.number - self.published.number <= 1:
            # A rival may just have moved on since we looked. If so, we are fenced, and this fails.
            await self._outlet.publish([mirror.checkpoint_message(self._cluster, self.shard, self.published)])
            found = f"is at commit {self.checkpoint.number:,} of" if row else "holds nothing of"
            raise OutOfStepError(
                f"{self._store.name} {found} shard {self.shard}, but Kafka is at its commit "
                f"{self.published.number:,}. Check --state. If that is right, `pagefold rebuild` restores "
                "the shard from Kafka and keeps its entity ids."
            )

    async def catch_up(self, on_progress: Callable[[], None] = lambda: None) -> None:
        """Publishes what the store has and Kafka lacks."""
        if self.stage.fence.value is None:  # nothing was ever stored
            self._whole = self._wanted
        elif self.published is None and self.checkpoint.number == 1:  # the outbox may hold all there is
            self._whole = self.checkpoint.whole
        if self.checkpoint.number > (self.published.number if self.published else 0):
            await self.publish()
        if self._whole != self._wanted:
            _log.info("shard %d: Kafka lacks what was stored before, so all of that is published", self.shard)
            self.commit([], self.checkpoint)  # from here on, only workers may change the store
            everything = all_messages(self._cluster, self.stage)
            while part := list(islice(everything, _MESSAGES_PER_TRANSACTION)):
                await self._transact(part)
                on_progress()
            self._whole = self._wanted
            await self._transact([])

    def is_current(self) -> bool:
        """False if another writer has committed since, or the store has lost a commit."""
        fence = self.stage.fence
        return self._store.get(fence.table, fence.key) == fence.value

    def commit(self, messages: Iterable[Message], reached: Checkpoint) -> None:
        """The first half of a step. `reached` has the number of the step before."""
        outbox = Outbox(
            msgspec.structs.replace(reached, number=reached.number + 1, whole=self._whole), list(messages)
        )
        self.stage.commit({OUTBOXES: {b"%d" % self.shard: msgspec.msgpack.encode(outbox)}})
        self._outbox = outbox

    async def publish(self) -> None:
        """The second half."""
        await self._transact(self._outbox.messages)

    async def _transact(self, messages: list[Message]) -> None:
        checkpoint = msgspec.structs.replace(self.checkpoint, whole=self._whole)
        last = mirror.checkpoint_message(self._cluster, self.shard, checkpoint)
        await self._outlet.publish([*messages, last])
        self.published = checkpoint
