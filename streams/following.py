"""Follows the entities topic, for programs that keep a copy of it."""

import asyncio
from collections.abc import AsyncGenerator, Generator

import msgspec

from pagefold.schemas.entities import Entity
from pagefold.streams.cluster import Cluster
from pagefold.streams.reading import Reader

Changes = dict[str, Entity | None]  # None: the id was merged away, or has no members left


def follow_entities(cluster: Cluster) -> Generator[Changes, None, None]:
    """Yields every live entity in one dict, then each run of changes as it comes, without end."""
    changes = _changes(cluster)
    with asyncio.Runner() as runner:
        try:
            while True:
                yield runner.run(_next(changes))
        finally:
            runner.run(changes.aclose())


async def _next(changes: AsyncGenerator[Changes, None]) -> Changes:
    return await anext(changes)


async def _changes(cluster: Cluster) -> AsyncGenerator[Changes, None]:
    decode = msgspec.json.Decoder(Entity).decode
    async with Reader.open(cluster, cluster.topics.entities) as reader:
        yield {key.decode(): decode(value) for key, value in (await reader.table()).items()}
        while True:
            if records := await reader.poll():
                yield {each.key.decode(): decode(each.value) if each.value else None for each in records}
