"""The messages of the output topics."""

from collections.abc import Iterator, Mapping

import msgspec
from msgspec.json import encode

from pagefold.schemas.entities import MOST_MEMBERS_ON_TOPIC, Entity, Membership
from pagefold.schemas.flat import FlatForm
from pagefold.schemas.records import Decision, RecordKey
from pagefold.stages.outcome import Outcome, Outputs
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Message
from pagefold.streams.refusing import letter_for_change


def outcome_messages(cluster: Cluster, shard: int, outcome: Outcome, outputs: Outputs) -> Iterator[Message]:
    topics = cluster.topics
    yield from entity_messages(cluster, outputs.entities)
    yield from membership_messages(cluster, outputs.memberships)
    for event in outcome.events:
        yield Message(topics.events, event.entity.encode(), encode(event))
    for pair, review in outputs.reviews.items():
        yield Message(topics.reviews, pair_key(*pair), encode(review) if review else None)

    if shard == 0:  # every shard gets every decision, and judges it alike
        yield from (
            decision_message(cluster, each) for each in outcome.accepted if isinstance(each, Decision)
        )
        for letter in outcome.refused:
            yield letter_for_change(cluster, msgspec.structs.replace(letter, truncated=True), shard)


def entity_messages(cluster: Cluster, entities: Mapping[str, Entity | None]) -> Iterator[Message]:
    """Tombstones come last, so that a reader is never without the records of a merged entity."""
    flat = FlatForm(cluster.config.fields) if cluster.config.kafka.flat else None
    for entity_id, entity in sorted(entities.items(), key=lambda row: row[1] is None):
        if entity and len(entity.members) > MOST_MEMBERS_ON_TOPIC:
            entity = msgspec.structs.replace(entity, members=entity.members[:MOST_MEMBERS_ON_TOPIC])
        yield Message(cluster.topics.entities, entity_id.encode(), encode(entity) if entity else None)
        if flat:
            yield Message(
                cluster.topics.entities_flat, entity_id.encode(), flat.message(entity) if entity else None
            )


def membership_messages(cluster: Cluster, memberships: Mapping[RecordKey, str | None]) -> Iterator[Message]:
    for key, entity in memberships.items():
        value = encode(Membership(key.source, key.id, entity)) if entity else None
        yield Message(cluster.topics.memberships, encode(key), value)


def decision_message(cluster: Cluster, decision: Decision) -> Message:
    value = None if decision.verdict == "undo" else encode(msgspec.structs.asdict(decision))
    return Message(cluster.topics.decisions, pair_key(decision.left, decision.right), value)


def pair_key(left: RecordKey, right: RecordKey) -> bytes:
    return encode(sorted((left, right)))
