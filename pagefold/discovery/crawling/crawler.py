"""Breadth first through each site, and many sites at once."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any, NamedTuple

from ada_url import URL
from aiohttp.abc import AbstractResolver

from pagefold.discovery.crawling.fetcher import MOST_REDIRECTS, Fetcher, Response, is_html, is_success
from pagefold.discovery.crawling.guard import AddressGuard
from pagefold.discovery.crawling.links import links_of
from pagefold.discovery.crawling.robots import Robots
from pagefold.discovery.crawling.settings import CrawlSettings
from pagefold.discovery.forms.interface import identity_of
from pagefold.discovery.forms.reading import read_forms
from pagefold.schemas.config.limits import Limits
from pagefold.schemas.errors import PagefoldError, RefusedError
from pagefold.schemas.events import Page, Stamp
from pagefold.web.document import parse_page
from pagefold.web.urls import canonical_url, site_of

PageEvent = dict[str, Any]
Emit = Callable[[PageEvent], Awaitable[None]]

_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_LINKS_PER_PAGE = 10  # queued for each page that a site may give, as robots.txt will rule some out
_MOST_URL_CHARACTERS = 4096


class _Visit(NamedTuple):
    url: str
    depth: int = 0
    anchor_text: str = ""
    redirects: int = 0


@dataclass
class _Site:
    queue: deque[_Visit] = field(default_factory=deque)
    seen: set[str] = field(default_factory=set)
    forms: set[tuple[str, str]] = field(default_factory=set)
    pages: int = 0
    being_crawled: bool = False


def seed_url(text: str) -> str:
    """Raises PagefoldError unless this is an address to start from."""
    try:
        url = URL(text)
    except ValueError:
        url = None
    if url is None or url.protocol not in ("http:", "https:"):
        raise PagefoldError(f"{text}: not a web address. A seed starts with http:// or https://")
    if url.username or url.password:
        raise PagefoldError(f"{url.host}: a seed can't hold a password, as every page event would show it")
    return url.href


class Crawler:
    """`emit` takes each page event; `report`, a URL and why it gave none."""

    def __init__(
        self,
        settings: CrawlSettings,
        limits: Limits,
        guard: AddressGuard,
        emit: Emit,
        report: Callable[[str, str], None],
    ) -> None:
        self.counts: Counter[str] = Counter(pages=0)
        self._settings = settings
        self._limits = limits
        self._guard = guard
        self._emit = emit
        self._report = report
        self._sites: dict[str, _Site] = {}
        self._spare_sites = settings.other_sites
        self._tasks = asyncio.TaskGroup()

    async def crawl(self, seeds: Sequence[str], resolver: AbstractResolver | None = None) -> None:
        self._sites = {site_of(seed): _Site() for seed in seeds}
        async with Fetcher(self._settings, self._guard, resolver) as self._fetcher:
            self._robots = Robots(self._fetcher, self._guard)
            try:
                async with self._tasks:
                    for seed in seeds:
                        self._enqueue(_Visit(seed), source=seed)
            except ExceptionGroup as failures:  # the output broke, which ends every site's task
                raise failures.exceptions[0] from None
        self.counts["forms"] = sum(len(site.forms) for site in self._sites.values())

    def _enqueue(self, visit: _Visit, source: str) -> bool:
        """False if the crawl may not go there."""
        url = URL(visit.url)
        if url.username or url.password or len(visit.url) > _MOST_URL_CHARACTERS:
            return False
        site = self._site_for(visit.url) if self._guard.lets_follow(source, visit.url) else None
        if site is None:
            return False
        url.hash = ""
        visit, key = visit._replace(url=url.href), canonical_url(url.href)
        if visit.redirects:
            # From http to https, say, a redirect leads to what counts as the same page.
            if key in site.seen and key != canonical_url(source):
                return True
            site.queue.appendleft(visit)
        elif key in site.seen or len(site.queue) >= _LINKS_PER_PAGE * self._settings.max_pages:
            return True
        else:
            site.queue.append(visit)
        site.seen.add(key)
        if not site.being_crawled:
            site.being_crawled = True
            self._tasks.create_task(self._crawl_site(site))
        return True

    def _site_for(self, url: str) -> _Site | None:
        name = site_of(url)
        if name not in self._sites and self._spare_sites:
            self._spare_sites -= 1
            self._sites[name] = _Site()
        return self._sites.get(name)

    async def _crawl_site(self, site: _Site) -> None:
        settings = self._settings
        while site.queue and site.pages < settings.max_pages and len(site.forms) < settings.max_forms:
            visit = site.queue.popleft()
            try:
                if event := await self._visit(visit, site):
                    await self._emit(event)
            except RefusedError as error:
                self._report(visit.url, str(error))
        site.being_crawled = False

    async def _visit(self, visit: _Visit, site: _Site) -> PageEvent | None:
        if not await self._robots.allow(visit.url):
            if not visit.depth:
                raise RefusedError("robots.txt does not allow it")
            self.counts["barred by robots.txt"] += 1
            return None
        site.pages += 1
        response = await self._fetcher.get(visit.url, self._limits.page_bytes, html_only=True)
        if response.redirect is not None:
            self._follow(visit, response.redirect, site)
        elif response.status in _GONE and visit.depth:
            # The event withdraws the records that an earlier crawl found on the page.
            self.counts["gone"] += 1
            return None if self._settings.forms_only else _event(visit, response, "")
        elif not is_success(response.status):
            raise RefusedError(f"status {response.status}")
        elif is_html(response.headers):
            return self._read(visit, response, site)
        else:
            self.counts["not HTML"] += 1
        return None

    def _follow(self, visit: _Visit, target: str, site: _Site) -> None:
        if visit.redirects == MOST_REDIRECTS:
            raise RefusedError(f"over {MOST_REDIRECTS} redirects")
        if not self._enqueue(visit._replace(url=target, redirects=visit.redirects + 1), source=visit.url):
            raise RefusedError(f"it redirects out of the crawl, to {URL(target).host}")
        site.pages -= 1  # the target counts in its place

    def _read(self, visit: _Visit, response: Response, site: _Site) -> PageEvent | None:
        if len(response.body) > self._limits.page_bytes:
            raise RefusedError(f"the page has over {self._limits.page_bytes:,} bytes (limits.page_bytes)")
        document = parse_page(
            Page(visit.url, response.body, Stamp(0, 0), headers=response.headers), self._limits
        )
        forms = read_forms(document.html, self._limits)
        for form in forms:
            identity = identity_of(form, document)
            site.forms.add((identity.shape, "" if identity.sends_to_own_page else identity.path))
        if visit.depth < self._settings.max_depth:
            for link in links_of(document, response.headers.get("x-robots-tag", "")):
                self._enqueue(_Visit(link.url, visit.depth + 1, link.text), source=visit.url)
        self.counts["pages"] += 1
        return _event(visit, response, document.html) if forms or not self._settings.forms_only else None


def _event(visit: _Visit, response: Response, html: str) -> PageEvent:
    return {
        "url": visit.url,
        "status": response.status,
        "headers": response.headers,
        "fetched_at": datetime.now(UTC).isoformat(),
        "anchor_text": visit.anchor_text,
        "html": html,
    }
