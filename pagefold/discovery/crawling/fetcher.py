"""Single GET requests: one at a time to each host, spaced out, capped in size and time."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from time import monotonic
from typing import NamedTuple, Self

import aiohttp
from aiohttp.abc import AbstractResolver

from pagefold.discovery.crawling.guard import AddressGuard
from pagefold.discovery.crawling.settings import CrawlSettings
from pagefold.schemas.errors import RefusedError
from pagefold.web.urls import absolute_url, host_of

MOST_REDIRECTS = 5

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_BUSY = frozenset({HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE})
_ATTEMPTS = 3
_KEPT_HEADERS = ("content-type", "content-language", "last-modified", "x-robots-tag")


class Response(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes  # of a success only; longer than was asked for if there is more
    redirect: str | None


@dataclass
class _Host:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    crawl_delay: float = 0.0
    answered_at: float | None = None
    retry_after: float = 0.0


class Fetcher:
    """Follows no redirect, keeps no cookie and uses no proxy."""

    def __init__(
        self, settings: CrawlSettings, guard: AddressGuard, resolver: AbstractResolver | None
    ) -> None:
        self._settings = settings
        self._guard = guard
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._guarded, self._exempt = (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0, use_dns_cache=False, resolver=resolver, socket_factory=open_socket
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": settings.user_agent, "Accept": "text/html,*/*;q=0.5"},
                timeout=aiohttp.ClientTimeout(total=settings.timeout),
            )
            for open_socket in (guard.open_socket, None)
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._guarded.close()
        await self._exempt.close()

    def slow_down(self, url: str, crawl_delay: float) -> None:
        host = self._hosts[host_of(url)]
        host.crawl_delay = max(host.crawl_delay, crawl_delay)

    async def get(self, url: str, most_bytes: int, *, html_only: bool = False) -> Response:
        """Asks again while the host says that it is busy. Raises RefusedError if there is no answer."""
        host = self._hosts[host_of(url)]
        async with host.turn:
            for _ in range(_ATTEMPTS):
                await self._wait_for(host)
                try:
                    async with self._slots:
                        response = await self._request(url, host, most_bytes, html_only)
                except TimeoutError:
                    raise RefusedError(
                        f"no full answer in {self._settings.timeout:g} s (--timeout)"
                    ) from None
                except aiohttp.ClientConnectorError as error:
                    raise RefusedError(f"can't connect: {error.os_error.strerror or error}") from None
                except (aiohttp.ClientError, ValueError) as error:
                    raise RefusedError(f"the request failed: {error}") from None
                finally:
                    host.answered_at = monotonic()
                if response.status not in _BUSY:
                    break
        return response

    async def _wait_for(self, host: _Host) -> None:
        asked = max(host.crawl_delay, host.retry_after)
        if asked > self._settings.max_wait:
            raise RefusedError(f"the host asks for a pause of {asked:,.0f} s (--max-wait)")
        if host.answered_at is not None:
            await asyncio.sleep(host.answered_at + max(asked, self._settings.delay) - monotonic())

    async def _request(self, url: str, host: _Host, most_bytes: int, html_only: bool) -> Response:
        session = self._exempt if self._guard.exempts(url) else self._guarded
        async with session.get(url, allow_redirects=False) as answer:
            backoff = 2 * max(host.retry_after, self._settings.delay) if answer.status in _BUSY else 0.0
            host.retry_after = _seconds_until(answer.headers.get("Retry-After", ""), default=backoff)
            headers = {
                name: _readable(answer.headers[name]) for name in _KEPT_HEADERS if name in answer.headers
            }
            body = bytearray()
            if is_success(answer.status) and (is_html(headers) or not html_only):
                while len(body) <= most_bytes and (chunk := await answer.content.readany()):
                    body += chunk
            location = answer.headers.get("Location") if answer.status in _REDIRECTS else None
            redirect = absolute_url(url, _readable(location)) if location else None
            return Response(answer.status, headers, bytes(body), redirect)


def is_success(status: int) -> bool:
    return HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES


def is_html(headers: dict[str, str]) -> bool:
    return "html" in headers.get("content-type", "html").lower()


def _readable(header: str) -> str:
    """aiohttp keeps bytes that are not UTF-8 as lone surrogates."""
    return header.encode(errors="replace").decode()


def _seconds_until(retry_after: str, default: float) -> float:
    if retry_after.isascii() and retry_after.isdigit():
        return float(retry_after)
    try:
        moment = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return default
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
