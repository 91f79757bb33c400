"""Where rows and their values lead.

Records with the same own link always merge, so no link is better than a wrong one.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from pagefold.extraction.lists.columns import Reading
from pagefold.extraction.lists.outline import Node
from pagefold.extraction.lists.scoring import Row
from pagefold.extraction.lists.traits import (
    DISTINCT,
    NAME_LIKE,
    PROSE_MASS,
    TITLE_MASS,
    Traits,
    is_about_another,
    names_title,
)
from pagefold.extraction.rows import spread
from pagefold.web.urls import absolute_url, site_of

_ACTION = re.compile(
    r"cart|basket|reply|quote|log-?in|sign-?in|share|report|compare|wish|like|vote|follow|favou?rite",
    re.IGNORECASE,
)
_FURTHER = re.compile(
    r"d[eé]ta[il]l|more|view|read|perma|info|mehr|voir|ver más|подробн|详[情细]|查看|更多|阅读|全文|詳細",
    re.IGNORECASE,
)
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp)\b", re.IGNORECASE)
_WEBSITE = re.compile(r"(?i)web ?site|home ?page|visit|www\.|https?://|官网|网站|网址|主页")
_SAMPLE = 3
_WITH_WEBSITE = 1 / 3  # the share of rows, in a directory
_FOLDER = re.compile(r"/([A-Za-z_-]+)(?=/.)")

Links = list[str | None]
Hrefs = dict[int, str]  # by row


def own_links(title: Reading | None, kept: dict[Reading, Traits], rows: list[Row], base_url: str) -> Links:
    """The link on the title; else one on an image, or on a text such as "Details".

    Never the link of a value, such as an author or a company: rows of other pages may share that.
    """
    hrefs = hrefs_of(title) if title else {}
    if title and _are_distinct(hrefs, len(rows)) and not _is_a_value(title, hrefs, kept):
        return _absolute(hrefs, len(rows), base_url)
    values = (reading for reading, traits in kept.items() if traits.distinct and not reading.attribute)
    of_values = {href for reading in values for href in hrefs_of(reading).values()}
    are_posts = _has_prose(kept) and not (title and _is_marked(title))  # their images are of their authors
    for (text, role), found in _links_by_text(rows).items():
        hrefs, names = {row: href for row, href in found.items() if href not in of_values}, f"{text} {role}"
        leads_further = _FURTHER.search(text) if text else not are_posts
        if not leads_further or not _are_distinct(hrefs, len(rows)) or _lead_to_another(names, hrefs):
            continue
        is_action = _ACTION.search(names) or all(map(_ACTION.search, hrefs.values()))
        if not (is_action or any(map(_PICTURE.search, hrefs.values())) or _joins_unlike_rows(hrefs, kept)):
            urls = _absolute(hrefs, len(rows), base_url)
            if site_of(next(filter(None, urls), "")) == site_of(base_url):
                return urls
    return [None] * len(rows)


def _is_a_value(title: Reading, hrefs: Hrefs, kept: dict[Reading, Traits]) -> bool:
    """Whether what looks like the title links to something that the row only mentions."""
    plain = _plain(kept)
    is_byline = _has_prose(kept) and kept[title].mass < TITLE_MASS / 2
    earlier = takewhile(lambda reading: reading is not title, plain if title in plain else ())
    follows_name = any(kept[reading].title_likeness > NAME_LIKE for reading in earlier)
    # A company is the subject of a directory, but not of a job that is named before it, nor of a review.
    if is_of_another(title):
        return is_byline or follows_name
    if follows_name and kept[title].are_organizations():
        return True
    if _is_marked(title):
        return False
    if _joins_unlike_rows(hrefs, kept):
        return True
    images = [hrefs_of(reading) for reading in kept if reading.attribute == "src"]
    images = [found for found in images if len(found) >= len(hrefs) and not _lead_to_another("", found)]
    if images:
        return hrefs not in images and (is_byline or _are_distinct(images[0], len(hrefs)))
    has_rival = any(each.place.in_heading and kept[each].title_likeness > NAME_LIKE / 2 for each in plain)
    return is_byline or has_rival or all(map(_ACTION.search, hrefs.values()))


def _plain(kept: dict[Reading, Traits]) -> list[Reading]:
    return [reading for reading in kept if not (reading.is_joined or reading.attribute)]


def _has_prose(kept: dict[Reading, Traits]) -> bool:
    return any(kept[reading].mass > PROSE_MASS / 2 and not reading.place.anchors for reading in _plain(kept))


def _is_marked(title: Reading) -> bool:
    return title.place.in_heading or names_title(title.place.names)


def _joins_unlike_rows(hrefs: Hrefs, kept: dict[Reading, Traits]) -> bool:
    """Whether two rows with other names share a link. An item that is only listed twice reads the same."""
    first_with: dict[str, int] = {}
    pairs = [
        (first, row) for row, href in hrefs.items() if (first := first_with.setdefault(href, row)) != row
    ]
    return any(
        reading.values[first] != reading.values[row] and kept[reading].title_likeness > NAME_LIKE
        for first, row in pairs
        for reading in _plain(kept)
        if first in reading.values and row in reading.values
    )


def websites(rows: list[Row], own: Links, base_url: str) -> Links:
    """Where a directory's rows link to their own sites: by a word such as "Website", or by the address."""
    urls: Links = [None] * len(rows)
    if any(_outside_link(row, base_url) for row in spread(rows, _SAMPLE)):
        urls = [_outside_link(row, base_url) for row in rows]
    return urls if urls != own and sum(map(bool, urls)) >= _WITH_WEBSITE * len(rows) else []


def _outside_link(row: Row, base_url: str) -> str | None:
    named = (anchor for anchor in anchors_in(row) if _WEBSITE.search(anchor.first_text))
    urls = (absolute_url(base_url, anchor.attribute("href")) for anchor in named)
    return next((url for url in urls if url and site_of(url) != site_of(base_url)), None)


def anchors_in(nodes: Sequence[Node]) -> Iterator[Node]:
    waiting = [*reversed(nodes)]
    while waiting:
        node = waiting.pop()
        if node.tag == "a":
            yield node
        elif node.children:
            waiting += reversed(node.children)


def _links_by_text(rows: list[Row]) -> dict[tuple[str, str], Hrefs]:
    """Under their text and role. Those on images have no text."""
    links: dict[tuple[str, str], Hrefs] = {}
    for number, row in enumerate(rows):
        for anchor in anchors_in(row):
            if href := _href(anchor):
                links.setdefault((anchor.first_text, anchor.role), {}).setdefault(number, href)
    return links


def _href(anchor: Node) -> str:
    href = anchor.attribute("href")
    return "" if href.startswith("#") else href


def hrefs_of(reading: Reading) -> Hrefs:
    return {row: href for row, anchor in (reading.place.anchors or {}).items() if (href := _href(anchor))}


def _are_distinct(hrefs: Hrefs, rows: int) -> bool:
    return len(set(hrefs.values())) >= DISTINCT * rows


def _lead_to_another(names: str, hrefs: Hrefs) -> bool:
    return is_about_another(names) or all(map(is_about_another, hrefs.values()))


def is_of_another(reading: Reading) -> bool:
    """Whether its label, classes or links say that it is an author, a company or the like."""
    hrefs = hrefs_of(reading)
    return bool(hrefs) and _lead_to_another(reading.place.names, hrefs)


def named_folder(reading: Reading, own: Links) -> str | None:
    """What a value's links call it: "company" for /company/7. The row's own link says nothing of it."""
    if not reading.place.anchors:
        return None
    row, anchor = next(iter(reading.place.anchors.items()))
    href = _href(anchor)
    if (own[row] or "").endswith(href):
        return None
    return next(filter(is_about_another, reversed(_FOLDER.findall(href))), None)


def _absolute(hrefs: Hrefs, rows: int, base_url: str) -> Links:
    return [absolute_url(base_url, hrefs[row]) if row in hrefs else None for row in range(rows)]
