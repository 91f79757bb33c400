"""robots.txt, as RFC 9309 has it."""

from http import HTTPStatus

from ada_url import URL
from protego import Protego

from pagefold.discovery.crawling.fetcher import MOST_REDIRECTS, Fetcher
from pagefold.discovery.crawling.guard import AddressGuard
from pagefold.discovery.crawling.settings import ROBOT_NAME
from pagefold.schemas.errors import RefusedError

_MOST_BYTES = 500 * 1024


class Robots:
    """A server without the file allows everything. One that can't serve it allows nothing."""

    def __init__(self, fetcher: Fetcher, guard: AddressGuard) -> None:
        self._fetcher = fetcher
        self._guard = guard
        self._rules: dict[str, Protego | None] = {}

    async def allow(self, url: str) -> bool:
        """Raises RefusedError the first time that a server's rules can't be had."""
        origin = URL(url).origin
        if origin not in self._rules:
            self._rules[origin] = None
            try:
                rules = self._rules[origin] = Protego.parse(await self._read(f"{origin}/robots.txt"))
            except RefusedError as error:
                raise RefusedError(f"robots.txt can't be read: {error}") from None
            self._fetcher.slow_down(url, rules.crawl_delay(ROBOT_NAME) or 0)
        known = self._rules[origin]
        return known is not None and known.can_fetch(url, ROBOT_NAME)

    async def _read(self, url: str) -> str:
        for _ in range(MOST_REDIRECTS + 1):
            response = await self._fetcher.get(url, _MOST_BYTES)
            status = response.status
            if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS:
                raise RefusedError(f"status {status}")
            if response.redirect is None:
                return response.body[:_MOST_BYTES].decode("utf-8-sig", errors="replace")
            if not self._guard.lets_follow(url, response.redirect):
                raise RefusedError("it redirects to a private address")
            url = response.redirect
        raise RefusedError(f"over {MOST_REDIRECTS} redirects")
