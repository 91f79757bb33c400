import click

from pagefold.cli import options
from pagefold.cli.output import Progress, print_json_lines
from pagefold.schemas.config import Config
from pagefold.stages.discover import DiscoverStage
from pagefold.store import open_store
from pagefold.streams.inputs import read_batches


@click.command()
@options.inputs
@options.config
@options.state
@options.batch
@options.strict
@click.option("--sources", is_flag=True, help="Print each new source once, with its controls, instead.")
def command(
    inputs: tuple[str, ...], config: Config, state: str | None, batch: int, strict: bool, sources: bool
) -> None:
    """Say of each form whether it searches a database on your subject, one JSON line a form.

    INPUT is a file, a folder or "-". With --state, sources that an earlier run found are not new.
    """
    with open_store(state, config.prefix) as store, Progress(strict=strict) as progress:
        stage = DiscoverStage(config, store)
        for arrivals in read_batches(inputs, config, batch):
            found = stage.take(arrivals)
            print_json_lines(found.sources if sources else found.verdicts)
            stage.confirm()
            progress.counts.update(found.counts)
            progress.refuse(found.refused)
            progress.advance(len(arrivals))
