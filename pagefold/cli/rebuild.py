import asyncio
from collections.abc import Sequence

import click

from pagefold.cli import options
from pagefold.cli.output import say
from pagefold.schemas.config import Config
from pagefold.schemas.errors import PagefoldError
from pagefold.store import is_redis, open_stores
from pagefold.store.base import Store
from pagefold.streams.cluster import Cluster
from pagefold.streams.shards.repairing import rebuild


@click.command()
@options.config
@options.stored_state
@options.broker
@click.option("--force", is_flag=True, help="Also rebuild shards that are in step with Kafka.")
def command(config: Config, state: str, broker: str | None, force: bool) -> None:
    """Restore a lost or outdated Redis from Kafka, keeping entity ids, versions and decisions.

    Whatever the Redis holds of a shard that is out of step is replaced. Start the workers afterwards.
    """
    cluster = Cluster(config, broker)
    if not is_redis(state):
        raise PagefoldError("rebuild restores the workers' Redis: give --state redis://HOST:PORT")
    with open_stores(state, config.prefix) as stores:
        asyncio.run(_rebuild(cluster, stores, force))


async def _rebuild(cluster: Cluster, stores: Sequence[Store], force: bool) -> None:
    any_rebuilt = False
    async for shard, records, entities, changed in rebuild(cluster, stores, force=force):
        say(f"shard {shard}: records: {records:,}, entities: {entities:,}, changes: {changed:,}", err=True)
        any_rebuilt = True
    if not any_rebuilt:
        say("nothing to rebuild: Kafka holds nothing that the store lacks", err=True)
