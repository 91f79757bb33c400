"""`pagefold init`"""

from itertools import chain
from pathlib import Path

import click

from pagefold.cli import options
from pagefold.cli.output import Progress, say
from pagefold.schemas.config import Config
from pagefold.schemas.errors import PagefoldError

_BATCH = 100
_REFUSALS_SHOWN = 10


@click.command("init")
@options.inputs
@click.option(
    "--config",
    "path",
    type=click.Path(path_type=Path, dir_okay=False, allow_dash=True),
    default=options.DEFAULT_CONFIG,
    show_default=True,
    envvar="PAGEFOLD_CONFIG",
    show_envvar=True,
    help="The file to write, or - to print the config only.",
)
@click.option("--force", is_flag=True, help="Replace the file if there is one.")
def command(inputs: tuple[str, ...], path: Path, force: bool) -> None:
    """Propose a config from a sample of your pages or records, print it, and save it."""
    from pagefold.stages.proposing.config_text import config_text
    from pagefold.stages.proposing.fields import propose_fields
    from pagefold.stages.proposing.sample import take_sample
    from pagefold.streams.inputs import read_batches

    target = None if str(path) == "-" else path
    if target and not force:
        _refuse_to_replace(target)
    with Progress() as progress:
        sample = take_sample(chain.from_iterable(read_batches(inputs, Config(), _BATCH)))
        progress.counts["events sampled"] = len(sample.pages) + len(sample.records)
        progress.refuse(sample.refused[:_REFUSALS_SHOWN])
        progress.counts["refused"] = len(sample.refused)
        proposals, records = propose_fields(sample)
        if all(proposal.doubt for proposal in proposals):
            raise PagefoldError(
                f"found no field in {len(sample.pages):,} pages and {len(sample.records):,} records, so no "
                "config was written. Try ten or more pages of one site, or write [fields] yourself."
            )
        text = config_text(proposals, records, sample.pages[0].url if sample.pages else None)
        if target:
            _save(text, target, force)
            option = "" if target == options.DEFAULT_CONFIG else f" --config {target}"
            progress.note(f"Wrote {target}. Check it, then try: pagefold run{option} INPUT…")
        say(text.rstrip())


def _refuse_to_replace(path: Path) -> None:
    """An empty file has nothing to lose, and `pagefold init … > pagefold.toml` makes one."""
    if path.is_file() and path.stat().st_size:
        raise PagefoldError(f"{path} exists. Add --force to replace it, or --config FILE to write another.")


def _save(text: str, path: Path, force: bool) -> None:
    if not force:
        _refuse_to_replace(path)  # again: reading the sample took a while
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise PagefoldError(f"{path}: {error.strerror}") from None
