import click

from pagefold.cli import options
from pagefold.schemas.config import Config


@click.command()
@click.argument("stages", nargs=-1, type=click.Choice(["extract", "match", "discover"]))
@options.config
@options.state
@options.broker
@options.batch
@click.option("--rescore", is_flag=True, help="First apply a changed config to the stored records.")
@click.option(
    "--metrics-port",
    type=click.IntRange(1, 65535),
    metavar="N",
    envvar="PAGEFOLD_METRICS_PORT",
    show_envvar=True,
    help="Serve /metrics, /live and /ready on this port.",
)
@click.option(
    "--metrics-host",
    default="127.0.0.1",
    show_default=True,
    envvar="PAGEFOLD_METRICS_HOST",
    show_envvar=True,
    help="The address to serve them on.",
)
@click.option(
    "--log-format",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    envvar="PAGEFOLD_LOG_FORMAT",
    show_envvar=True,
)
@click.option("--verbose", is_flag=True, help="Also log what Faust and the Kafka client do.")
def command(
    stages: tuple[str, ...],
    config: Config,
    state: str | None,
    broker: str | None,
    batch: int,
    rescore: bool,
    metrics_port: int | None,
    metrics_host: str,
    log_format: str,
    verbose: bool,
) -> None:
    """Run the main job on Kafka and Redis: extract and match, or the stages named.

    Start more workers to go faster. SIGTERM or Ctrl-C finishes the batch at hand and stops.
    """
    from pagefold.agents.pipeline import MAIN_JOB
    from pagefold.agents.process import run_worker
    from pagefold.streams.runtime.logs import set_up_logging

    set_up_logging(as_json=log_format == "json", verbose=verbose)
    probes = (metrics_host, metrics_port) if metrics_port else None
    chosen = list(dict.fromkeys(stages or MAIN_JOB))
    run_worker(config, broker, state, chosen, batch=batch, rescore=rescore, probes=probes)
