"""Creates a pipeline's topics, and checks those that exist."""

import asyncio
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from pagefold.schemas.errors import PagefoldError, suggest
from pagefold.streams.cluster import Cluster

_MOST_REPLICAS = 3
_FRAMING_BYTES = 2**20  # room for what Kafka, or a dead letter, wraps around an event
_DEAD_LETTER_DAYS = 30
_CREATION_SECONDS = 30
_POLL_SECONDS = 0.05


class Wanted(NamedTuple):
    partitions: int
    compacted: bool = False
    by_shard: bool = False  # the number of partitions is a need, not a default


class TopicFacts(NamedTuple):
    partitions: int
    cleanup_policy: str
    most_bytes: int  # in one message, after compression


Layout = dict[str, TopicFacts]


def _wanted_topics(cluster: Cluster) -> dict[str, Wanted]:
    topics, kafka, shards = cluster.topics, cluster.config.kafka, cluster.config.match.shards
    table = Wanted(kafka.output_partitions, compacted=True)
    return {
        topics.pages: Wanted(kafka.partitions),
        # One worker cleans more records than one shard matches, and one partition keeps them in order.
        topics.records: Wanted(shards),
        topics.changes: Wanted(shards, by_shard=True),
        topics.mirror: Wanted(shards, compacted=True, by_shard=True),
        topics.decisions: Wanted(1, compacted=True),
        topics.entities: table,
        **({topics.entities_flat: table} if kafka.flat else {}),
        topics.memberships: table,
        topics.reviews: table,
        topics.sources: table,
        topics.events: Wanted(kafka.output_partitions),
        topics.dead_letters: Wanted(1),
        topics.dead_letters_done: Wanted(1, compacted=True),
    }


async def ensure_topics(cluster: Cluster) -> Layout:
    """Creates what is missing. An existing topic is never altered: a harmful setting is an error."""
    wanted = _wanted_topics(cluster)
    async with cluster.admin() as admin:
        existing = await admin.list_topics()
        for name in cluster.config.kafka.input_topics:
            if name in wanted and name not in (cluster.topics.pages, cluster.topics.records):
                raise PagefoldError(f"kafka.input_topics: pagefold itself writes to {name}")
            if name not in existing and name not in wanted:
                raise PagefoldError(
                    f"kafka.input_topics: {cluster.name} has no topic {name}.{suggest(name, existing)}"
                )
        if missing := {name: topic for name, topic in wanted.items() if name not in existing}:
            await _create(admin, cluster, missing)
        for _ in range(int(_CREATION_SECONDS / _POLL_SECONDS)):  # brokers learn of new topics a little later
            if layout := await _describe(admin, wanted):
                break
            await asyncio.sleep(_POLL_SECONDS)
        else:
            raise errors.LeaderNotAvailableError(f"some topics of {cluster.config.prefix} have no leader")
    if faults := list(_faults(wanted, layout)):
        raise PagefoldError("\n  ".join(["these topics can't be used as they are:", *faults]))
    return layout


async def _create(admin: AIOKafkaAdminClient, cluster: Cluster, topics: dict[str, Wanted]) -> None:
    brokers = len((await admin.describe_cluster())["brokers"])
    replicas = cluster.config.kafka.replicas or min(brokers, _MOST_REPLICAS)
    requests = []
    for name, topic in topics.items():
        settings = {
            "cleanup.policy": "compact" if topic.compacted else "delete",
            "max.message.bytes": str(min(cluster.config.limits.event_bytes + _FRAMING_BYTES, 2**31 - 1)),
            "min.insync.replicas": str(max(1, replicas - 1)),
        }
        if name == cluster.topics.dead_letters:
            settings["retention.ms"] = str(_DEAD_LETTER_DAYS * 86_400_000)
        requests.append(NewTopic(name, topic.partitions, replicas, topic_configs=settings))
    for name, code, reason in (await admin.create_topics(requests)).topic_errors:
        if code and code != errors.TopicAlreadyExistsError.errno:  # another worker may have been first
            raise PagefoldError(f"can't create the topic {name}: {reason or errors.for_code(code).message}")


async def _describe(admin: AIOKafkaAdminClient, names: Iterable[str]) -> Layout | None:
    partitions = {}
    for topic in await admin.describe_topics(list(names)):
        if topic["error_code"] == errors.TopicAuthorizationFailedError.errno:
            raise errors.TopicAuthorizationFailedError(topic["topic"])
        if topic["error_code"] or any(partition["leader"] < 0 for partition in topic["partitions"]):
            return None
        partitions[topic["topic"]] = len(topic["partitions"])

    keys = dict.fromkeys(("cleanup.policy", "max.message.bytes"))
    [response] = await admin.describe_configs(
        [ConfigResource(ConfigResourceType.TOPIC, name, keys) for name in partitions]
    )
    layout = {}
    for code, _reason, _type, name, entries in response.resources:
        if code:
            raise errors.for_code(code)(name)
        settings = {key: value for key, value, *_ in entries}
        layout[name] = TopicFacts(
            partitions[name], settings["cleanup.policy"], int(settings["max.message.bytes"])
        )
    return layout


def _faults(wanted: dict[str, Wanted], layout: Layout) -> Iterator[str]:
    for name, topic in wanted.items():
        found = layout[name]
        if topic.compacted and found.cleanup_policy != "compact":
            yield f"{name} would lose old rows: set its cleanup.policy to compact"
        if not topic.compacted and "compact" in found.cleanup_policy:
            yield f"{name} would lose messages to compaction: set its cleanup.policy to delete"
        if topic.by_shard and found.partitions != topic.partitions:
            yield (
                f"{name} was made for {found.partitions} shards, and match.shards is {topic.partitions}: "
                "another number of shards needs a new prefix"
            )
