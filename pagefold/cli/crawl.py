import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

import click
import msgspec

from pagefold.cli import options
from pagefold.cli.output import Progress
from pagefold.discovery.crawling.crawler import Crawler, Emit, PageEvent, seed_url
from pagefold.discovery.crawling.guard import AddressGuard
from pagefold.discovery.crawling.settings import CrawlSettings
from pagefold.schemas.config import Config
from pagefold.schemas.errors import PagefoldError, RefusedError
from pagefold.schemas.events import DeadLetter

_A_DAY = 24 * 60 * 60
_SECONDS = click.FloatRange(min=0, max=_A_DAY)


def _setting(name: str, kind: click.ParamType, text: str) -> Callable[[Any], Any]:
    default = getattr(CrawlSettings, name.replace("-", "_"))
    metavar = "SECONDS" if isinstance(default, float) else "N"
    return click.option(
        f"--{name}", type=kind, metavar=metavar, default=default, show_default=True, help=text
    )


def _check_contact(_context: click.Context, _option: click.Parameter, contact: str) -> str:
    if not re.fullmatch("[ -~]*", contact):
        raise click.BadParameter("it goes into a header, so it must be printable ASCII")
    return contact


@click.command()
@click.argument("urls", metavar="URL…", nargs=-1, required=True)
@click.option("--output", "-o", metavar="FILE", help='A file to write to, or "-". It wins over --broker.')
@options.broker
@options.config
@options.strict
@_setting("max-forms", click.IntRange(min=1), "Leave a site after this many different forms.")
@_setting("max-pages", click.IntRange(min=1), "Leave a site after this many pages.")
@_setting("max-depth", click.IntRange(min=0), "Follow this many links from a seed.")
@_setting("other-sites", click.IntRange(min=0), "Follow links to this many sites beyond the seeds' own.")
@_setting("delay", _SECONDS, "The pause between requests to one host.")
@_setting("timeout", click.FloatRange(min=0, max=_A_DAY, min_open=True), "The most time for one request.")
@_setting("max-wait", _SECONDS, "Leave a host whose Retry-After or Crawl-delay is longer.")
@_setting("concurrency", click.IntRange(min=1), "The most requests at once, to all hosts.")
@click.option("--forms-only", is_flag=True, help="Emit only the pages that have a form.")
@click.option(
    "--contact", default="", callback=_check_contact, help="Your URL or e-mail, for the User-Agent."
)
@click.option("--allow-private", is_flag=True, help="Connect to private addresses too, as on an intranet.")
def command(
    urls: tuple[str, ...],
    output: str | None,
    broker: str | None,
    config: Config,
    strict: bool,
    allow_private: bool,
    **settings: Any,
) -> None:
    """Crawl the sites of the seed URLs, breadth first, and emit a page event for each page.

    Events go to --output, or else to Kafka if there is a --broker, or else to standard output.
    """
    seeds = list(map(seed_url, urls))
    guard = AddressGuard(seeds, allow_private=allow_private)

    def report(url: str, reason: str) -> None:
        progress.refuse([DeadLetter(url, reason, url)])

    async def crawl(sink: AbstractAsyncContextManager[Emit]) -> None:
        async with sink as emit:
            crawler = Crawler(CrawlSettings(**settings), config.limits, guard, emit, report)
            await crawler.crawl(seeds)
        if not crawler.counts["pages"]:
            raise PagefoldError("no page could be fetched")
        progress.counts.update(crawler.counts)

    with Progress(strict=strict) as progress:
        if broker and output is None:
            asyncio.run(crawl(_to_kafka(config, broker, progress)))
        else:
            asyncio.run(crawl(_to_file(output or "-", progress)))


@asynccontextmanager
async def _to_file(path: str, progress: Progress) -> AsyncIterator[Emit]:
    async def emit(event: PageEvent) -> None:
        file.write(msgspec.json.encode(event) + b"\n")
        file.flush()
        progress.advance(1)

    try:
        # Lazily, so that a crawl that gets no page leaves the last one's file alone.
        with click.open_file(path, "wb", lazy=True) as file:
            yield emit
    except BrokenPipeError:
        raise  # the reader has had enough, and click ends quietly
    except OSError as error:
        raise PagefoldError(f"{path}: {error.strerror}") from None


@asynccontextmanager
async def _to_kafka(config: Config, broker: str, progress: Progress) -> AsyncIterator[Emit]:
    from pagefold.streams.cluster import Cluster
    from pagefold.streams.publishing import Message, Publisher

    cluster = Cluster(config, broker)

    async def emit(event: PageEvent) -> None:
        message = Message(cluster.topics.pages, event["url"].encode(), msgspec.json.encode(event))
        if not publisher.fits(message):
            raise RefusedError(f"the page is too large for the topic {message.topic}")
        await publisher.publish([message])
        progress.advance(1)

    async with Publisher(cluster) as publisher:
        yield emit
