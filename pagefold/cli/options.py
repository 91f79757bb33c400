"""The options that commands share."""

from functools import partial
from pathlib import Path

import click

from pagefold.schemas.config import Config
from pagefold.schemas.config.loading import load_config, parse_config

DEFAULT_CONFIG = Path("pagefold.toml")


def _read_config(_context: click.Context, _option: click.Parameter, path: Path | None) -> Config:
    if path is None and not DEFAULT_CONFIG.exists():
        return parse_config({})
    return load_config(path or DEFAULT_CONFIG)


config = click.option(
    "--config",
    type=click.Path(path_type=Path),
    envvar="PAGEFOLD_CONFIG",
    show_envvar=True,
    callback=_read_config,
    help=f"The config file. Default: {DEFAULT_CONFIG}, if there is one.",
)
_state = partial(
    click.option,
    "--state",
    metavar="PATH|redis://…",
    envvar="PAGEFOLD_STATE",
    show_envvar=True,
    help="The store: a file for the embedded one, or a Redis address.",
)
state = _state()
stored_state = _state(required=True)  # for commands that work on what is already stored
broker = click.option(
    "--broker", metavar="HOST:PORT", envvar="PAGEFOLD_BROKER", show_envvar=True, help="The Kafka cluster."
)
batch = click.option(
    "--batch",
    type=click.IntRange(min=1),
    metavar="N",
    default=1000,
    show_default=True,
    envvar="PAGEFOLD_BATCH",
    show_envvar=True,
    help="Most events handled, and committed, together.",
)
strict = click.option(
    "--strict",
    is_flag=True,
    envvar="PAGEFOLD_STRICT",
    show_envvar=True,
    help="Exit 1 if any event was refused.",
)
inputs = click.argument("inputs", metavar="INPUT…", nargs=-1, required=True)
