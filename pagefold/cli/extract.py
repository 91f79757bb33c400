from collections.abc import Iterable, Iterator, Sequence

import click

from pagefold.cli import options
from pagefold.cli.output import Progress, print_json_lines
from pagefold.extraction.extractor import Extraction, Extractor
from pagefold.schemas.config import Config
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Arrival, DeadLetter, Page, Stamp
from pagefold.schemas.records import ExtractedPage
from pagefold.stages.decoding import EventDecoder
from pagefold.store import open_store
from pagefold.store.base import Store
from pagefold.streams.inputs import read_batches

# Pages held here only teach templates. They are apart from a pipeline's, and never become entities.
_QUEUE = "preview"


@click.command()
@options.inputs
@options.config
@options.state
@options.batch
@options.strict
def command(inputs: tuple[str, ...], config: Config, state: str | None, batch: int, strict: bool) -> None:
    """Print the records found in pages, one JSON line each, with their text as the page shows it.

    INPUT is a file, a folder or "-". Without [fields] in the config it prints all the data it finds, the
    most useful first. With --state, what it learns about a site serves later runs too.
    """
    with open_store(state, config.prefix) as store, Progress(strict=strict) as progress:
        for pages in final_pages(inputs, config, store, batch, progress):
            print_json_lines(
                {"url": page.url, "source": page.source, "id": record.id, "fields": record.fields}
                for page in pages
                for record in page.records
            )


def final_pages(
    inputs: Sequence[str], config: Config, store: Store, batch: int, progress: Progress
) -> Iterator[list[ExtractedPage]]:
    """Each page of the input that has records, once, when no later page can improve them."""
    decoder = EventDecoder(config)
    extractor = Extractor(config, store, _QUEUE)
    unfinished: dict[tuple[str, Stamp], ExtractedPage | None] = {}

    def finish(extraction: Extraction, fresh: Iterable[Page]) -> list[ExtractedPage]:
        unfinished.update(dict.fromkeys((page.url, page.stamp) for page in fresh))
        for page, reason in extraction.refused:
            if unfinished.pop((page.url, page.stamp), False) is not False:
                progress.refuse([DeadLetter(page.place, reason, "")])
        ours = [page for page in extraction.pages if (page.url, page.stamp) in unfinished]
        unfinished.update({(page.url, page.stamp): page for page in ours})
        return count([unfinished.pop((page.url, page.stamp)) for page in ours if page.final])

    def count(pages: Sequence[ExtractedPage | None]) -> list[ExtractedPage]:
        found = [page for page in pages if page and page.records]
        progress.counts["records"] += sum(len(page.records) for page in found)
        if len(found) < len(pages):
            progress.counts["pages without a record"] += len(pages) - len(found)
        return found

    for arrivals in read_batches(inputs, config, batch):
        pages = _pages(arrivals, decoder, extractor, progress)
        yield finish(extractor.extract(pages), pages)
        extractor.confirm()
        progress.advance(len(arrivals))
        del arrivals, pages  # so that the next batch can use their memory
    yield finish(extractor.settle(), []) + count(list(unfinished.values()))
    extractor.confirm()
    for notice in decoder.notices():
        progress.note(f"note: {notice}")


def _pages(
    arrivals: Sequence[Arrival], decoder: EventDecoder, extractor: Extractor, progress: Progress
) -> list[Page]:
    pages, records = [], []
    for arrival in arrivals:
        try:
            event = decoder.decode(arrival)
        except RefusedError as error:
            progress.refuse([DeadLetter(arrival.place, str(error), "")])
            continue
        if isinstance(event, Page):
            pages.append(event)
        else:
            records.append(event)
    progress.counts["pages"] += len(pages)
    if records:
        progress.counts["ready-made records, not printed"] += len(records)
        extractor.observe(records)
    return pages
