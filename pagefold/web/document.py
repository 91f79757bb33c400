"""A page, decoded and parsed once as a browser would."""

import re
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeVar

from pagefold.schemas.config.limits import Limits
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Page
from pagefold.web.bodies import utf8_of
from pagefold.web.parsing import parse_html
from pagefold.web.text import tidy
from pagefold.web.urls import absolute_url, site_of

T = TypeVar("T")

_LONGEST_BASE = 4096  # every link on the page pays for its length
_SNIFFED = 1024
# The "binary data bytes" of the MIME Sniffing standard, and signatures of formats that begin as text.
_BINARY = re.compile(rb"\A(?:%PDF-|%!PS|\{\\rtf)|[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_STARTS_AS_MARKUP = re.compile(rb"(?:[\s\x00]++|\xef\xbb\xbf)*+<[!?a-zA-Z]")
_LANGUAGE_TAG = re.compile(r"\s*([A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*)\s*(?:[,;]|$)")


class Document:
    """Everything but the tree is worked out on first use."""

    def __init__(self, page: Page, utf8: bytes, limits: Limits) -> None:
        self.url = page.url
        self.tree = parse_html(utf8, limits)
        self.size = len(utf8)
        self.limits = limits
        self.findings: dict[object, Any] = {}  # kept by `per_document`
        self._utf8 = utf8
        self._headers = page.headers

    @cached_property
    def html(self) -> str:
        return self._utf8.decode()

    @cached_property
    def site(self) -> str:
        return site_of(self.url)

    @cached_property
    def base_url(self) -> str:
        """What the page's links are relative to."""
        base = self.tree.css_first("base[href]")
        link = base.attrs.sget("href") if base else ""
        return (absolute_url(self.url, link) if 0 < len(link) <= _LONGEST_BASE else None) or self.url

    @cached_property
    def language(self) -> str | None:
        """The language tag that the page declares, such as "de-AT"."""
        root, head = self.tree.root, self.tree.head
        declared = root and (root.attrs.get("lang") or root.attrs.get("xml:lang"))
        if not declared and head:
            meta = head.css_first('meta[http-equiv="content-language" i], meta[property="og:locale"]')
            declared = meta and meta.attrs.get("content")
        tag = _LANGUAGE_TAG.match(declared or self._headers.get("content-language", ""))
        return tag[1].replace("_", "-") if tag else None

    @cached_property
    def title(self) -> str:
        """The text of `<title>`, or ""."""
        title = self.tree.css_first("title")
        return tidy(title.text()) if title else ""


def per_document(find: Callable[[Document], T]) -> Callable[[Document], T]:
    """Makes a function of a document run once for each, however many extraction steps ask."""

    @wraps(find)
    def remembered(document: Document) -> T:
        if find not in document.findings:
            document.findings[find] = find(document)
        found: T = document.findings[find]
        return found

    return remembered


def parse_page(page: Page, limits: Limits, abridged: bytes | None = None) -> Document:
    """Or `abridged` in place of its body. Raises RefusedError if that is not HTML, or is past a limit."""
    utf8 = abridged or utf8_of(page, limits)
    _check_is_html(utf8, page.headers.get("content-type"))
    return Document(page, utf8, limits)


def _check_is_html(body: bytes, content_type: str | None) -> None:
    """Servers mislabel pages, so a body that begins as markup passes under any type but an image's."""
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if _STARTS_AS_MARKUP.match(body) and not media_type.startswith("image/"):
        return
    if "/" in media_type and "html" not in media_type and media_type != "text/plain":
        raise RefusedError(f"the body is {media_type[:100]}, not HTML")
    if _BINARY.search(body, 0, _SNIFFED):
        raise RefusedError("the body is binary data, not HTML")
