"""Times a page whose site's template is known, beside Lexbor's parse of all of it, and then many sites.

python -m benchmarks.known_pages [DATA] [--sites N]

DATA holds pages/detail/*/pages.jsonl.xz. Without it, only generated pages are timed. Times are CPU times,
and leave out reading the input.
"""

import argparse
import resource
from collections.abc import Sequence
from pathlib import Path
from time import process_time

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from pagefold.extraction.extractor import Extractor
from pagefold.extraction.templates.schedule import MOST_SAMPLE
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Page
from pagefold.stages.decoding import EventDecoder
from pagefold.store import open_store
from pagefold.streams.inputs import read_batches
from tests.support import shop

CONFIG = parse_config({"fields": {"name": "title", "price": "price", "brand": "category"}})
COPIES = 10
PAGES_A_SITE = 22
BATCH = 1000


def seconds_to_extract(extractor: Extractor, pages: Sequence[Page]) -> float:
    start = process_time()
    for at in range(0, len(pages), BATCH):
        extractor.extract(pages[at : at + BATCH])
        extractor.confirm()
    extractor.settle()
    extractor.confirm()
    return process_time() - start


def time_site(name: str, pages: list[Page]) -> None:
    known = [replace(page, url=f"{page.url}?{n}") for n in range(COPIES) for page in pages[MOST_SAMPLE:]]
    with open_store(None) as store:
        extractor = Extractor(CONFIG, store)
        learning = seconds_to_extract(extractor, pages[:MOST_SAMPLE])
        ours = seconds_to_extract(extractor, known)
    start = process_time()
    for page in known:
        LexborHTMLParser(page.body)
    parse = process_time() - start
    each = 1000 / len(known)
    print(f"{name:26} learning {learning:4.1f} s   page {ours * each:5.2f} ms   parse {parse * each:5.2f} ms")


def time_many_sites(count: int) -> None:
    """The sites take turns, so all of them hold pages at once."""
    pages = [
        page
        for n in range(PAGES_A_SITE)
        for site in range(count)
        for page in shop.pages([n], site=f"s{site}.example")
    ]
    with open_store(None) as store:
        used = seconds_to_extract(Extractor(CONFIG, store), pages)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{count:,} sites of {PAGES_A_SITE} pages: {1000 * used / count:.0f} ms each, {megabytes} MB")


def read_pages(path: Path) -> list[Page]:
    decoder = EventDecoder(CONFIG)
    events = [
        decoder.decode(arrival) for batch in read_batches([str(path)], CONFIG, BATCH) for arrival in batch
    ]
    return [event for event in events if isinstance(event, Page)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--sites", type=int, default=1000)
    arguments = parser.parse_args()
    time_many_sites(arguments.sites)  # first, so that the memory is its own
    time_site("generated", shop.pages(range(100)))
    for path in sorted(arguments.data.glob("pages/detail/*/pages.jsonl.xz")) if arguments.data else []:
        if len(pages := read_pages(path)) > MOST_SAMPLE:
            time_site(path.parent.name, pages)


if __name__ == "__main__":
    main()
