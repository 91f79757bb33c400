"""Who may talk to the console, and what a browser may do with its answers."""

import hmac
import re
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address

from aiohttp import web
from aiohttp.typedefs import Handler

from pagefold.schemas.errors import PagefoldError

TOKEN_VARIABLE = "PAGEFOLD_CONSOLE_TOKEN"
PUBLIC_ROUTES = ("page", "static", "healthz")  # by name; they hold no data
_TOKEN = re.compile(r"[!-~]{16,}")  # what a header can carry, and too long to guess
_HOST_HEADER = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")
_READING = ("GET", "HEAD")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",  # showing a crawled link must not tell its owner
}


class Guard:
    """Raises PagefoldError for a set-up that would show the data to the network without a token."""

    def __init__(self, host: str = "127.0.0.1", names: Iterable[str] = (), token: str | None = None) -> None:
        names = {name.lower() for name in names}
        if token is None and (names or not _is_loopback(host.lower())):
            raise PagefoldError(
                f"{'--allow-host' if names else f'--host {host}'} lets other machines in, so the console "
                f"needs a token: set {TOKEN_VARIABLE} or {TOKEN_VARIABLE}_FILE"
                " (`openssl rand -hex 16` makes one)"
            )
        if token is not None and not _TOKEN.fullmatch(token):
            raise PagefoldError(f"{TOKEN_VARIABLE} must be 16 or more ASCII characters, without spaces")
        self._names = {host.lower(), *names}
        self._token = token

    @web.middleware
    async def admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._is_own_host(request.headers.get("Host", "")):
            raise web.HTTPForbidden(text="the console does not go by this host name: see --allow-host")
        # Judged by the route that will answer, so that no spelling of a path gets around it.
        if request.match_info.route.name not in PUBLIC_ROUTES:
            if _is_cross_site(request):
                raise web.HTTPForbidden(text="requests from other sites are refused")
            if not self._has_token(request):
                raise web.HTTPUnauthorized(
                    text="the token is missing or wrong", headers={"WWW-Authenticate": "Bearer"}
                )
            # No form can send this type, and no other site's script may without asking first.
            if request.method not in _READING and request.content_type != "application/json":
                raise web.HTTPUnsupportedMediaType(text="send the body as Content-Type: application/json")
        return await handler(request)

    def _is_own_host(self, header: str) -> bool:
        """A foreign name that leads here is DNS rebinding. An address can't be rebound."""
        parts = _HOST_HEADER.fullmatch(header.lower())
        if not parts:
            return False
        host = parts[1] or parts[2]
        return _is_loopback(host) or host in self._names or bool(self._token and _address(host))

    def _has_token(self, request: web.Request) -> bool:
        if self._token is None:
            return True
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        return scheme.lower() == "bearer" and given.isascii() and hmac.compare_digest(given, self._token)


async def add_security_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-cache")  # an upgrade must not mix old scripts with new


def _is_cross_site(request: web.Request) -> bool:
    """Browsers send Sec-Fetch-Site only to loopback and over HTTPS. Programs send neither header."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2].lower() != request.host.lower()


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"
