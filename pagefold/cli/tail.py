import asyncio
import json
from contextlib import suppress

import click
from aiokafka import ConsumerRecord
from msgspec import Raw

from pagefold.cli import options
from pagefold.cli.output import print_json_lines
from pagefold.schemas.config import Config
from pagefold.streams.cluster import Cluster
from pagefold.streams.reading import Reader

_TABLES = ("entities", "memberships", "reviews", "decisions", "sources")


@click.command()
@click.argument("output", type=click.Choice([*_TABLES, "events"]), default="entities")
@options.config
@options.broker
@click.option("--snapshot", is_flag=True, help="Print what is live now, and end.")
@click.option("--from-now", is_flag=True, help="Leave out what is already there.")
def command(output: str, config: Config, broker: str | None, snapshot: bool, from_now: bool) -> None:
    """Print an output topic as JSON lines: what is live now, then each change as it comes.

    The default is the entities. A key that is gone shows as {"key": …, "deleted": true}.
    """
    if snapshot and from_now:
        raise click.UsageError("--snapshot and --from-now together would print nothing")
    with suppress(KeyboardInterrupt):
        asyncio.run(_tail(Cluster(config, broker), output, snapshot, from_now))


async def _tail(cluster: Cluster, output: str, snapshot: bool, from_now: bool) -> None:
    async with Reader.open(cluster, getattr(cluster.topics, output)) as reader:
        if from_now:
            reader.seek(await reader.ends())
        elif output in _TABLES:
            print_json_lines(map(Raw, (await reader.table()).values()))
        else:
            async for record in reader.until(await reader.ends()):
                print_json_lines([_line(record)])
        while not snapshot:
            print_json_lines(map(_line, await reader.poll()))


def _line(record: ConsumerRecord) -> object:
    if record.value is not None:
        return Raw(record.value)
    key = record.key.decode()
    return {"key": json.loads(key) if key.startswith(("{", "[")) else key, "deleted": True}
