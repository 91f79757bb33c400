from collections.abc import Sequence

import click

from pagefold.cli import options
from pagefold.cli.output import Progress, print_json_lines
from pagefold.entities.catalog import Catalog
from pagefold.schemas.config import Config
from pagefold.stages.runner import Runner
from pagefold.store import open_store
from pagefold.store.base import Store
from pagefold.streams.inputs import read_batches


@click.command()
@options.inputs
@options.config
@options.state
@options.batch
@options.strict
@click.option("--events", is_flag=True, help="Print each change as it happens, instead of the entities.")
def command(
    inputs: tuple[str, ...], config: Config, state: str | None, batch: int, strict: bool, events: bool
) -> None:
    """Turn pages and records into entities, without a broker, and print each as a JSON line.

    INPUT is a file, a folder or "-". With --state, a later run carries on where this one stopped.
    """
    with open_store(state, config.prefix) as store, Progress(strict=strict) as progress:
        fold_inputs(inputs, config, store, batch, progress, print_events=events)
        if not events:
            print_json_lines(Catalog(config, store).entities())


def fold_inputs(
    inputs: Sequence[str],
    config: Config,
    store: Store,
    batch: int,
    progress: Progress,
    *,
    print_events: bool = False,
) -> None:
    batches = read_batches(inputs, config, batch)
    with store.sole_writer():
        runner = Runner(config, store)
        for step in runner.steps(batches):
            progress.counts.update(step.taken.counts)
            progress.refuse(step.taken.refused)
            progress.advance(step.taken.arrivals)
            if print_events:
                print_json_lines(step.events)
    for notice in runner.intake.notices():
        progress.note(f"note: {notice}")
    totals = runner.match.ledger.head.totals
    progress.counts.update({"live records": totals.records, "entities": totals.entities})
    if totals.reviews:
        progress.counts["doubtful pairs"] = totals.reviews
