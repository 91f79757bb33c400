"""A page, decoded and parsed once as a browser would, and its text as a browser would show it."""

import re
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagefold.schemas.config.limits import Limits
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Page
from pagefold.web.parsing import parse_html
from pagefold.web.urls import absolute_url, site_of


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


UNSHOWN_TAGS = _tags("script style template noscript head title iframe svg object datalist -comment")
# A browser sets these apart from the text around them. All other tags run on, as in "<b>$</b>49".
BLOCK_TAGS = _tags(
    "address article aside blockquote br button caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol option p pre "
    "section select summary table tbody td textarea tfoot th thead tr ul"
)

_SNIFFED = 1024
# The "binary data bytes" of the MIME Sniffing standard, and signatures of formats that begin as text.
_BINARY = re.compile(r"\A(?:%PDF-|%!PS|\{\\rtf)|[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_STARTS_AS_MARKUP = re.compile(r"[\s\ufeff\x00]*<[!?a-zA-Z]")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_LANGUAGE_TAG = re.compile(r"\s*([A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*)\s*(?:[,;]|$)")


class Document:
    """Everything but the tree is worked out on first use."""

    def __init__(self, url: str, html: str, tree: LexborHTMLParser, headers: dict[str, str]) -> None:
        self.url = url
        self.html = html
        self.tree = tree
        self._headers = headers

    @cached_property
    def site(self) -> str:
        return site_of(self.url)

    @cached_property
    def base_url(self) -> str:
        """What the page's links are relative to."""
        base = self.tree.css_first("base[href]")
        return (base and absolute_url(self.url, base.attrs.sget("href"))) or self.url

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


def parse_page(page: Page, limits: Limits) -> Document:
    """Raises RefusedError for a body that is not HTML, or is past a limit."""
    content_type = page.headers.get("content-type")
    if isinstance(page.body, str):
        html = page.body.removeprefix("\ufeff")
        encoded = html.encode(errors="replace")
        _check_size(encoded, limits)
    else:
        from w3lib.encoding import html_to_unicode

        _check_size(page.body, limits)
        html = html_to_unicode(content_type, page.body, url=page.url)[1]
        encoded = html.encode(errors="replace")
    _check_is_html(html, content_type)
    return Document(page.url, html, parse_html(encoded, limits), page.headers)


def _check_size(body: bytes, limits: Limits) -> None:
    if len(body) > limits.page_bytes:
        raise RefusedError(
            f"the page has {len(body):,} bytes, over {limits.page_bytes:,} (limits.page_bytes)"
        )


def _check_is_html(html: str, content_type: str | None) -> None:
    """Servers mislabel pages, so a body that begins as markup passes under any type but an image's."""
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if _STARTS_AS_MARKUP.match(html) and not media_type.startswith("image/"):
        return
    if "/" in media_type and "html" not in media_type and media_type != "text/plain":
        raise RefusedError(f"the body is {media_type[:100]}, not HTML")
    if _BINARY.search(html, 0, _SNIFFED):
        raise RefusedError("the body is binary data, not HTML")


def tidy(text: str) -> str:
    """With each run of white space as one space, and none at the ends."""
    return " ".join(text.split())


def is_hidden(node: LexborNode) -> bool:
    """Whether the element's own attributes hide it. Style sheets are not read."""
    attributes = node.attrs
    return "hidden" in attributes or ("style" in attributes and hides(attributes.sget("style")))


def hides(style: str) -> bool:
    return _HIDING_STYLE.search(style) is not None


def text_of(node: LexborNode) -> str:
    """The node's text on one line, without the scripts and hidden elements inside it."""
    child = node.first_child
    if child is None:
        return tidy(node.text_content or "")
    pieces: list[str] = []
    resume: list[tuple[LexborNode | None, str]] = []  # for each open element: what follows, and the gap
    while child is not None or resume:
        if child is None:
            child, gap = resume.pop()
            pieces.append(gap)
        elif (text := child.text_content) is not None:
            pieces.append(text)
            child = child.next
        elif (tag := child.tag) in UNSHOWN_TAGS or not child.is_element_node or is_hidden(child):
            child = child.next
        else:
            gap = " " if tag in BLOCK_TAGS else ""
            pieces.append(gap)
            resume.append((child.next, gap))
            child = child.first_child
    return tidy("".join(pieces))
