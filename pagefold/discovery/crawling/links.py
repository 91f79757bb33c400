"""The links that a crawl may follow from a page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ada_url import URL

from pagefold.discovery.captions import as_caption, caption_of
from pagefold.web.document import Document
from pagefold.web.urls import absolute_url

# Not the "none" of "max-image-preview:none".
_NO_FOLLOW = re.compile(r"\b(nofollow|none)\b(?<!:none)(?<!: none)", re.IGNORECASE)
_NOT_A_PAGE = re.compile(
    r"\.(jpe?g|png|gif|webp|svg|ico|css|js|pdf|docx?|xlsx?|pptx?|zip|rar|gz|exe|apk|mp[34])$",
    re.IGNORECASE,
)


class Link(NamedTuple):
    url: str
    text: str


def links_of(document: Document, robots_header: str) -> Iterator[Link]:
    """Of anchors and frames. A form's address is no link."""
    tags = document.tree.css('meta[name="robots" i], meta[name="pagefold" i]')
    if any(map(_NO_FOLLOW.search, [robots_header, *(tag.attrs.sget("content") for tag in tags)])):
        return
    for node in document.tree.css('a[href]:not([rel~="nofollow" i]), area[href], frame[src], iframe[src]'):
        url = absolute_url(document.base_url, node.attrs.get("href") or node.attrs.sget("src"))
        if url and not _NOT_A_PAGE.search(URL(url).pathname):
            yield Link(url, caption_of(node) or as_caption(node.attrs.sget("title")))
