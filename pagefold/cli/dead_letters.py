import asyncio

import click

from pagefold.cli import options
from pagefold.cli.output import print_json_lines, say
from pagefold.schemas.config import Config
from pagefold.streams.cluster import Cluster
from pagefold.streams.dead_letters import Letters, replay


@click.command()
@click.argument("action", type=click.Choice(["list", "replay", "dismiss"]), default="list")
@options.config
@options.broker
@click.option("--all", "everything", is_flag=True, help="Include letters that were replayed or dismissed.")
def command(action: str, config: Config, broker: str | None, everything: bool) -> None:
    """List the input that workers have refused, send it again, or dismiss it.

    Replay once the cause is fixed: an event that is refused again becomes a new letter.
    """
    cluster = Cluster(config, broker)
    if action == "replay":
        count, partial = asyncio.run(replay(cluster, waiting_only=not everything))
        for letter in partial:
            say(f"can't replay {letter.place}: the letter does not hold an event to send", err=True)
        say(f"sent again: {count:,}", err=True)
    else:
        asyncio.run(_go_through(Letters(cluster, waiting_only=not everything), dismiss=action == "dismiss"))


async def _go_through(letters: Letters, *, dismiss: bool) -> None:
    count = 0
    async for letter, _ in letters.read():
        count += 1
        if not dismiss:
            print_json_lines([letter])
    if dismiss:
        await letters.mark_done()
    say(f"{'dismissed' if dismiss else 'dead letters'}: {count:,}", err=True)
