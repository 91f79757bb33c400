from collections.abc import Iterator

import click

from pagefold.cli import options
from pagefold.cli.output import Progress, print_json_lines, say
from pagefold.cli.run import fold_inputs
from pagefold.entities.catalog import Catalog
from pagefold.entities.evaluation import Evaluation, Labelled, Mistake, evaluate
from pagefold.entities.wording import value_text
from pagefold.schemas.config import Config
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.errors import PagefoldError, RefusedError
from pagefold.schemas.events import Page
from pagefold.schemas.records import key_of
from pagefold.stages.decoding import EventDecoder
from pagefold.store import open_stores
from pagefold.streams.inputs import read_batches

_MOST_PARTS_SHOWN = 4
_MOST_VALUES_SHOWN = 3


@click.command()
@click.argument("inputs", metavar="[INPUT…]", nargs=-1)
@click.option(
    "--truth", metavar="FILE", required=True, help="Labels: the columns id and entity, and perhaps source."
)
@options.config
@options.state
@options.batch
@click.option(
    "--mistakes", type=click.IntRange(min=0), default=5, show_default=True, help="How many to list."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    inputs: tuple[str, ...],
    truth: str,
    config: Config,
    state: str | None,
    batch: int,
    mistakes: int,
    as_json: bool,
) -> None:
    """Measure the entities in --state, or those that INPUT gives, against your own labels.

    Records without a label are left out, so a labelled sample is enough.
    """
    if not inputs and not state:
        raise click.UsageError("Give --state, or the INPUT to run first.")
    labels = _read_truth(truth)
    with open_stores(state, config.prefix, create=bool(inputs)) as stores:
        if inputs:
            with Progress() as progress:
                fold_inputs(inputs, config, stores[0], batch, progress)
        catalog = Catalog(config, *stores)
        evaluation = evaluate(catalog.entities(), labels, mistakes)
        if as_json:
            print_json_lines([evaluation])
        else:
            say("\n".join(_report(evaluation, catalog)))


def _read_truth(path: str) -> dict[Labelled, str]:
    layout = parse_config({"fields": {"entity": "text"}, "input": {"id": ["id", "url"]}})
    decoder = EventDecoder(layout)
    labels: dict[Labelled, str] = {}
    for arrival in (arrival for batch in read_batches([path], layout, 1000) for arrival in batch):
        try:
            row = decoder.decode(arrival)
        except RefusedError as error:
            raise PagefoldError(f"{arrival.place}: {error}") from None
        if isinstance(row, Page) or "entity" not in row.fields:
            raise PagefoldError(f'{arrival.place}: the truth needs the columns "id" and "entity"')
        name = Labelled(None if row.source == arrival.source else row.source, row.id)
        label = "" if row.fields["entity"] is None else str(row.fields["entity"]).strip()
        if label and labels.setdefault(name, label) != label:
            raise PagefoldError(f'{arrival.place}: "{row.id}" already has the label "{labels[name]}"')
    return labels


def _report(evaluation: Evaluation, catalog: Catalog) -> Iterator[str]:
    yield f"precision {evaluation.precision:.3f}  recall {evaluation.recall:.3f}  F1 {evaluation.f1:.3f}"
    yield f"{evaluation.labelled:,} labelled records, {evaluation.not_found:,} of them not found"
    for mistake in evaluation.wrong_merges:
        yield f"\nwrongly merged: {mistake.name} mixes {len(mistake.parts)} labels, pairs: {mistake.pairs:,}"
        yield from _parts(mistake, catalog)
    for mistake in evaluation.missed_merges:
        yield f"\nmissed: label {mistake.name} is in {len(mistake.parts)} entities, pairs: {mistake.pairs:,}"
        yield from _parts(mistake, catalog)


def _parts(mistake: Mistake, catalog: Catalog) -> Iterator[str]:
    for part, members in list(mistake.parts.items())[:_MOST_PARTS_SHOWN]:
        key = key_of(members[0])
        placed = catalog.record(key)
        values = list(placed.record.values.values())[:_MOST_VALUES_SHOWN] if placed else []
        yield f"  {part}  {key}  {' | '.join(map(value_text, values))}"
