"""What changes a shard as a whole: a rebuild from Kafka, and a new config."""

import time
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec

from pagefold.entities.ledger import Ledger
from pagefold.entities.settings import differences, with_settings
from pagefold.schemas.entities import Entity, Membership
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.records import RecordKey, key_of
from pagefold.stages.match import MatchStage
from pagefold.stages.rescoring import rescore
from pagefold.stages.restoring import restore
from pagefold.store.base import Store
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Message
from pagefold.streams.reading import read_table
from pagefold.streams.shards import mirror
from pagefold.streams.shards.contents import stored_changes
from pagefold.streams.shards.steps import step_messages
from pagefold.streams.shards.writer import OUTBOXES, OutOfStepError, ShardWriter

_CHANGES_PER_COMMIT = 1000


class Rebuilt(NamedTuple):
    shard: int
    records: int
    entities: int
    changed: int  # events published, where matching again gave another result


async def rebuild(
    cluster: Cluster, stores: Sequence[Store], *, force: bool = False
) -> AsyncIterator[Rebuilt]:
    """Rebuilds each shard whose store is out of step with Kafka, or with `force` each that has published."""
    shards = [(shard, stores[shard % len(stores)]) for shard in range(cluster.config.match.shards)]
    for shard, store in shards:
        # A transaction that a dead writer left open would hide other shards' last outputs.
        async with ShardWriter(cluster, store, shard):
            pass
    for shard, store in shards:
        async with ShardWriter(cluster, store, shard) as writer:
            if writer.published and (force or not await _in_step(cluster, store, writer)):
                yield await _rebuild(cluster, store, writer, writer.published)


def _as_stored(cluster: Cluster, store: Store, shard: int) -> MatchStage:
    config = with_settings(cluster.config, Ledger(store, shard).head.settings)
    return MatchStage(config, store, shard, published=True)


async def _in_step(cluster: Cluster, store: Store, writer: ShardWriter) -> bool:
    try:
        await writer.load(_as_stored(cluster, store, writer.shard))
    except OutOfStepError:
        return False
    return True


async def _rebuild(
    cluster: Cluster, store: Store, writer: ShardWriter, published: mirror.Checkpoint
) -> Rebuilt:
    shard, topics = writer.shard, cluster.topics
    if topics.mirror not in published.whole:
        raise PagefoldError(
            f"Kafka holds only part of shard {shard}: a worker was still publishing its store"
        )
    changes = await mirror.read_changes(cluster, shard)
    entities = (await read_table(cluster, topics.entities)).values()
    memberships = (await read_table(cluster, topics.memberships)).values()
    reviews = await read_table(cluster, topics.reviews)

    # Until the last commit the shard has no outbox, so workers refuse it, and a rebuild can start again.
    old = _as_stored(cluster, store, shard)
    unused_sequence = b"%d" % time.time_ns()
    store.write(
        {OUTBOXES: {b"%d" % shard: None}, old.fence.table: {old.fence.key: unused_sequence}},
        drop=store.tables(f"{old.ledger.workspace.name}."),
    )
    stage = writer.stage = MatchStage(cluster.config, store, shard, published=True)
    while part := list(islice(changes, _CHANGES_PER_COMMIT)):
        mirror.replay(stage, part)
        stage.commit()
    stage.settle()  # as the worker did, or its second thoughts would be undone
    stage.commit()

    outcome = restore(
        stage,
        {each.id: each for each in map(msgspec.json.Decoder(Entity).decode, entities)},
        {key_of(each): each.entity for each in map(msgspec.json.Decoder(Membership).decode, memberships)},
    )
    writer.commit(
        [*_withdrawn_reviews(cluster, stage, reviews), *step_messages(cluster, stage, outcome)], published
    )
    await writer.publish()
    totals = stage.ledger.head.totals
    return Rebuilt(shard, totals.records, totals.entities, len(outcome.events))


def _withdrawn_reviews(cluster: Cluster, stage: MatchStage, reviews: dict[bytes, bytes]) -> Iterator[Message]:
    """Tombstones for the shard's reviews on the topic. Those that are still open are published after them."""
    for key in reviews:
        pair = list(filter(None, stage.ledger.numbers_of(msgspec.json.decode(key, type=list[RecordKey]))))
        if len(pair) == 2 and stage.sharing.asks_about(pair):
            yield Message(cluster.topics.reviews, key, None)


async def apply_config(cluster: Cluster, store: Store, shard: int) -> int | None:
    """Re-scores a shard that was built under another config. Returns how many events that caused."""
    stored = _as_stored(cluster, store, shard).config
    if not differences(stored, cluster.config):
        return None
    async with ShardWriter(cluster, store, shard) as writer:
        await writer.load(_as_stored(cluster, store, shard))
        await writer.catch_up()
        writer.stage, outcome = rescore(cluster.config, store, shard, published=True)
        if stored.fields != cluster.config.fields:  # values were cleaned again
            outcome.accepted += stored_changes(writer.stage)
        writer.commit(step_messages(cluster, writer.stage, outcome), writer.checkpoint)
        await writer.publish()
    return len(outcome.events)
