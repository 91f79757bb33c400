"""Which site a URL belongs to, and which URLs are the same page."""

import re
from functools import cache, lru_cache
from typing import Any

from ada_url import URL, join_url

# Parameters that say who came, or from where, and not what the page is.
_INCIDENTAL = re.compile(
    r"(utm_\w+|_ga|_gl|_hs(enc|mi)|(g|d|fb|ms|tw|tt|y)clid|msclkid|[gw]braid|gad_\w+|srsltid|igshid"
    r"|mc_[ce]id|mkt_tok|spm|scm|ref_|ref_src|(pk|mtm)_\w+"
    r"|phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid)(=.*)?",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)


def host_of(url: str) -> str:
    """In lower case and punycode; "" for a URL without one."""
    try:
        return URL(url).hostname.rstrip(".")
    except ValueError:
        return ""


def site_of(url: str) -> str:
    """The registered domain: "shop.example.co.uk" belongs to "example.co.uk"."""
    return _registered_domain(host_of(url))


@lru_cache(maxsize=10_000)
def _registered_domain(host: str) -> str:
    if host.count(".") < 2 or host.rpartition(".")[2].isdigit():
        return host
    return str(_public_suffixes("xn--" in host).privatesuffix(host) or host)


@cache
def _public_suffixes(with_punycode: bool) -> Any:
    """Encoding the list takes most of the time to load it, and few hosts need that."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_encoded_idn=with_punycode)


def absolute_url(base: str, link: str) -> str | None:
    """Where a link on the page at `base` leads, or None if that is not a web page."""
    try:
        url = join_url(base, link.strip())
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) else None


def untracked(url: str) -> str:
    """As it came, but for the parameters that don't say what the page is."""
    address, hash_sign, fragment = url.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(_telling_pairs(query))
    return f"{_SESSION_IN_PATH.sub('', path)}{'?' if kept else ''}{kept}{hash_sign}{fragment}"


def canonical_url(url: str) -> str:
    """Equal for URLs of the same page. For comparing only: output shows a URL as it came."""
    try:
        parsed = URL(url)
    except ValueError:
        return url
    query = "&".join(sorted(_telling_pairs(parsed.search[1:])))
    route = parsed.hash if parsed.hash.startswith(("#!", "#/")) else ""
    return f"{parsed.host}{_SESSION_IN_PATH.sub('', parsed.pathname)}{'?' if query else ''}{query}{route}"


def _telling_pairs(query: str) -> list[str]:
    return [pair for pair in query.split("&") if pair and not _INCIDENTAL.fullmatch(pair)]
