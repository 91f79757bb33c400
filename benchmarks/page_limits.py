"""Times the refusal of pages past each limit, with the process capped at 4 GiB of address space.

python -m benchmarks.page_limits [DATA]

With DATA, which holds pages/detail/*/pages.jsonl.xz, it also shows what the limits add to Lexbor's parse.
"""

import argparse
import resource
from collections.abc import Callable
from pathlib import Path
from time import perf_counter, process_time

from selectolax.lexbor import LexborHTMLParser

from benchmarks.list_pages import read_pages
from pagefold.extraction.embedded import embedded_records
from pagefold.extraction.rules import SiteRuleSet
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Page, Stamp
from pagefold.web.document import parse_page

ADDRESS_SPACE = 4 * 2**30
SLOW_XSLT = (
    '<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:template match="/">'
    + '<xsl:for-each select="//*">' * 4
    + "<a/>"
    + "</xsl:for-each>" * 4
    + "</xsl:template></xsl:stylesheet>"
)
CONFIG = parse_config(
    {
        "sites": {
            "regex.example": {"fields": {"name": {"regex": r"(a|aa)+\1$"}}},
            "xslt.example": {"xslt": SLOW_XSLT},
        }
    }
)
UNCLOSED = "".join(f"<b id={n}>" for n in range(1900))
PAGES = {
    "size": "a" * 20_000_000,
    "nesting": "<div>" * 250_000,
    "elements": "<p>" * 5_000_000,
    "attributes": "<a " + " ".join(f"a{n}" for n in range(1_000_000)) + ">",
    "reopened-tags": f"<p>{UNCLOSED}</p>" + "<p>x" * 200_000,
    "stray-end-tags": "<span>" * 1900 + "</x>" * 3_000_000,
    "items": '<p itemscope itemtype="Product"><b itemprop="name">a</b></p>' * 50_000,
    "regex": "a" * 80 + "!",
    "xslt": "<p>" * 1000,
}


def time_refusals() -> None:
    rules = SiteRuleSet(CONFIG)
    for name, html in PAGES.items():
        started, outcome = perf_counter(), "NOT REFUSED"
        try:
            document = parse_page(Page(f"https://{name}.example/", html, Stamp(0, 0)), CONFIG.limits)
            rules.extract(document)
            embedded_records(document, {})
        except RefusedError as error:
            outcome = str(error)
        print(f"{name:15} {perf_counter() - started:5.2f} s  {outcome}")


def time_parsing(data: Path) -> None:
    pages = [page for path in sorted(data.glob("pages/detail/*/pages.jsonl.xz")) for page in read_pages(path)]
    parsers: dict[str, Callable[[Page], object]] = {
        "Lexbor alone": lambda page: LexborHTMLParser(page.body),
        "within limits": lambda page: parse_page(page, CONFIG.limits),
    }
    for name, parse in parsers.items():
        started = process_time()
        for page in pages:
            parse(page)
        print(f"{name:15} {len(pages) / (process_time() - started):,.0f} pages a CPU-second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    folder = parser.parse_args().data
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    if folder:
        time_parsing(folder)
    time_refusals()
