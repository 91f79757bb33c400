import asyncio

import click

from pagefold.cli import options
from pagefold.cli.output import Progress
from pagefold.schemas.config import Config
from pagefold.streams.cluster import Cluster
from pagefold.streams.inputs import read_batches
from pagefold.streams.report import wait_until_settled
from pagefold.streams.sending import Sender


@click.command()
@options.inputs
@options.config
@options.broker
@options.batch
@options.strict
@click.option("--wait", is_flag=True, help="End only when the workers have handled all that is waiting.")
def command(
    inputs: tuple[str, ...], config: Config, broker: str | None, batch: int, strict: bool, wait: bool
) -> None:
    """Put pages and ready-made records on the input topics.

    INPUT is a file, a folder or "-". What can't be sent is reported, and becomes a dead letter.
    """
    cluster = Cluster(config, broker)
    batches = read_batches(inputs, config, batch)
    with Progress(strict=strict) as progress, Sender(cluster) as sender:
        for arrivals in batches:
            counts, refused = sender.send(arrivals)
            progress.counts.update(counts)
            progress.refuse(refused)
            progress.advance(len(arrivals))
        if wait:
            asyncio.run(wait_until_settled(cluster, progress.note))
