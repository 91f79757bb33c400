"""Hands people's decisions to the workers."""

from collections.abc import Sequence

from pagefold.schemas.records import Decision
from pagefold.streams.changes import route
from pagefold.streams.cluster import Cluster
from pagefold.streams.publishing import Publisher


async def send_decisions(cluster: Cluster, decisions: Sequence[Decision]) -> None:
    """Returns once Kafka has them.

    The match stage puts each that it accepts on the decisions topic, together with its effects.
    One that contradicts another becomes a dead letter.
    """
    async with Publisher(cluster) as publisher:
        await publisher.publish(route(cluster, decisions))
