import click

from pagefold.cli import options
from pagefold.cli.output import Progress, print_json_lines
from pagefold.entities.catalog import Catalog
from pagefold.schemas.config import Config
from pagefold.stages.runner import Runner, Step
from pagefold.store import open_store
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
    with open_store(state, config.prefix) as store, store.sole_writer(), Progress(strict=strict) as progress:
        runner = Runner(config, store)

        def report(step: Step) -> None:
            progress.counts.update(step.taken.counts)
            progress.refuse(step.taken.refused)
            if events:
                print_json_lines(step.events)

        for arrivals in read_batches(inputs, config, batch):
            report(runner.feed(arrivals))
            progress.advance(len(arrivals))
        report(runner.settle())
        if not events:
            print_json_lines(Catalog(config, store).entities())
        for notice in runner.intake.notices():
            progress.note(f"note: {notice}")
        totals = runner.match.ledger.head.totals
        progress.counts.update({"live records": totals.records, "entities": totals.entities})
        if totals.reviews:
            progress.counts["doubtful pairs"] = totals.reviews
