"""Times list extraction on sites never seen, parsing included, and shows how it grows with a page.

python -m benchmarks.list_pages [DATA] [--config "three fields"] [--stream]

DATA holds pages/list/*/pages.jsonl.xz. Without it, only generated pages are timed.
"""

import argparse
import gc
import json
import lzma
from base64 import b64decode
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import process_time
from typing import get_args

from pagefold.extraction.extractor import Extractor
from pagefold.extraction.lists import find_list, list_records
from pagefold.extraction.naming.choosing import name_columns
from pagefold.extraction.naming.columns import named_rows
from pagefold.extraction.shapes import shape_fit
from pagefold.schemas.config import Config
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Page, Stamp
from pagefold.schemas.field_types import FieldType
from pagefold.store import open_store
from pagefold.web.document import parse_page

OF_EVERY_TYPE = "Ann, 2026-03-01, $5, ann@a.example, in stock"
CONFIGS = {
    "no fields": parse_config({}),
    "three fields": parse_config({"fields": {"name": "title", "price": "price", "date": "date"}}),
}


def read_pages(path: Path) -> Iterator[Page]:
    with lzma.open(path) as lines:
        for event in map(json.loads, lines):
            body = event["html"] if "html" in event else b64decode(event["body_base64"])
            yield Page(event["url"], body, Stamp(0, 0))


def generated_page(rows: int) -> Page:
    items = "".join(
        f'<li><a href="/p/{n}"><img src="/{n}.jpg"></a><h3><a href="/p/{n}">Oak stool {n}</a></h3>'
        + (f'<span class="price">${n % 90}.50</span>' if n % 7 else "")
        + f"<p>{'A plain seat of oiled oak. ' * (5 + n % 9)}</p><span>{n % 5} in stock</span></li>"
        for n in range(rows)
    )
    return Page("https://www.shop.example/stools", f"<h1>Stools</h1><ul>{items}</ul>", Stamp(0, 0))


def extract(pages: Sequence[Page], config: Config) -> tuple[int, float]:
    """The records found, and the CPU seconds taken."""
    records, start = 0, process_time()
    for page in pages:
        document = parse_page(page, config.limits)
        if (found := find_list(document, config)) and found.is_list_page:
            rows = named_rows(found.columns, name_columns(found.columns, config.fields))
            records += len(list_records(found, document, rows))
    return records, process_time() - start


def extract_in_stream(pages: Sequence[Page], config: Config) -> tuple[int, float]:
    """As `run` does it: with the search for embedded data, and unsure pages held for their site's vote."""
    with open_store(None) as store:
        extractor, start = Extractor(config, store), process_time()
        extracted = extractor.extract(pages).pages + extractor.settle().pages
        seconds = process_time() - start
    return sum({page.url: len(page.records) for page in extracted}.values()), seconds


def warm_up(config: Config) -> None:
    """What a process does once: load the decoder, labels and public suffixes, and compile patterns."""
    first = generated_page(5)
    extract_in_stream([first, Page(f"{first.url}/2", b"<p>Not yet decoded</p>", Stamp(0, 0))], config)
    for kind in get_args(FieldType):
        shape_fit(OF_EVERY_TYPE, kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--config", choices=CONFIGS, default="no fields")
    parser.add_argument("--stream", action="store_true", help="time the whole extractor")
    arguments = parser.parse_args()
    config, run = CONFIGS[arguments.config], extract_in_stream if arguments.stream else extract
    warm_up(config)
    if arguments.data:
        files = sorted(arguments.data.glob("pages/list/*/pages.jsonl.xz"))
        pages = [page for path in files for page in read_pages(path)]
        gc.freeze()
        records, seconds = run(pages, config)  # once only: a second pass would find its texts cached
        print(f"{len(pages)} real pages, {records:,} records: {len(pages) / seconds:.0f} pages a CPU-second")
    for rows in (50, 500, 8000):
        page = generated_page(rows)
        records, seconds = run([page], config)
        print(f"{rows:>5} rows, {len(page.body) / 1e6:.2f} MB: {seconds / records * 1e6:.0f} µs a row")


if __name__ == "__main__":
    main()
