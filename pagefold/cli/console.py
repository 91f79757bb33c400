import asyncio

import click

from pagefold.cli import options
from pagefold.cli.output import say
from pagefold.console.guards import TOKEN_VARIABLE, Guard
from pagefold.console.server import build_app, serve
from pagefold.entities.catalog import Catalog
from pagefold.matching.methods import prepare_method
from pagefold.oversight.deployment import open_deployment
from pagefold.schemas.config import Config
from pagefold.schemas.secrets import read_secret

_LARGE_STORE = 1000  # records


@click.command()
@options.config
@options.stored_state
@options.broker
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=8080,
    show_default=True,
    envvar="PAGEFOLD_PORT",
    show_envvar=True,
    help="0 takes any free one.",
)
@click.option(
    "--host",
    metavar="ADDRESS",
    default="127.0.0.1",
    show_default=True,
    envvar="PAGEFOLD_HOST",
    show_envvar=True,
    help=f"Where to listen. Any address but loopback needs {TOKEN_VARIABLE}.",
)
@click.option(
    "--allow-host",
    "names",
    metavar="NAME",
    multiple=True,
    envvar="PAGEFOLD_ALLOW_HOST",
    show_envvar=True,
    help="A host name that browsers reach the console by. May be repeated.",
)
def command(
    config: Config, state: str, broker: str | None, port: int, host: str, names: tuple[str, ...]
) -> None:
    """Serve the web console: search entities, see why they merged, review pairs and correct sites."""
    guard = Guard(host, names, read_secret(TOKEN_VARIABLE))
    with open_deployment(config, state, broker) as deployment:
        _prepare_matching(deployment.catalog())
        app = build_app(deployment, guard)
        asyncio.run(serve(app, host, port, lambda url: say(f"The console is at {url}", err=True)))


def _prepare_matching(catalog: Catalog) -> None:
    """Or else some page would wait for the matcher's compiled code. A small store does well without it."""
    if sum(totals.records for totals in catalog.totals()) >= _LARGE_STORE:
        prepare_method(catalog.config)
