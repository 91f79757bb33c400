"""Each row's own link. Records with the same one always merge, so no link is better than a wrong one."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from pagefold.extraction.lists.columns import Reading
from pagefold.extraction.lists.outline import Node
from pagefold.extraction.lists.regions import Row
from pagefold.extraction.lists.traits import (
    DISTINCT,
    PROSE_MASS,
    TITLE_MASS,
    Traits,
    is_about_another,
    names_title,
)
from pagefold.web.urls import absolute_url, site_of

_ACTION = re.compile(
    r"cart|basket|reply|quote|log-?in|sign-?in|share|report|compare|wish|like|vote|follow|favou?rite",
    re.IGNORECASE,
)
_WEBSITE = re.compile(r"(?i)web ?site|home ?page|visit|www\.|https?://|官网|网站|网址|主页")
_NAME_LIKE = 0.3

Links = list[str | None]
Hrefs = dict[int, str]  # by row


def own_links(title: Reading | None, kept: dict[Reading, Traits], rows: list[Row], base_url: str) -> Links:
    """The link on the title; else one on an image, or on a text that every row has, such as "Details".

    Never the link of a value, such as an author or a company: rows of other pages may share that.
    """
    hrefs = _hrefs(title) if title else {}
    if title and _are_distinct(hrefs, len(rows)) and not _is_a_value(title, hrefs, kept):
        return _absolute(hrefs, len(rows), base_url)
    values = (reading for reading, traits in kept.items() if traits.distinct and not reading.attribute)
    of_values = {href for reading in values for href in _hrefs(reading).values()}
    for names, found in _links_by_text(rows).items():
        hrefs = {row: href for row, href in found.items() if href not in of_values}
        is_action = _ACTION.search(names) or all(map(_ACTION.search, hrefs.values()))
        if _are_distinct(hrefs, len(rows)) and not is_action and not _lead_to_another(names, hrefs):
            urls = _absolute(hrefs, len(rows), base_url)
            if site_of(next(filter(None, urls), "")) == site_of(base_url):
                return urls
    return [None] * len(rows)


def _is_a_value(title: Reading, hrefs: Hrefs, kept: dict[Reading, Traits]) -> bool:
    """Whether what looks like the title links to something that the row only mentions."""
    place, is_another = title.place, _lead_to_another(title.place.names, hrefs)
    plain = [reading for reading in kept if not (reading.is_joined or reading.attribute)]
    has_prose = any(kept[reading].mass > PROSE_MASS / 2 and not reading.place.anchors for reading in plain)
    is_byline = has_prose and kept[title].mass < TITLE_MASS / 2
    if is_another:
        # A company is the subject of a directory, but not of a job that is named before it, nor of a review.
        earlier = takewhile(lambda reading: reading is not title, plain if title in plain else ())
        return is_byline or any(kept[reading].title_likeness > _NAME_LIKE for reading in earlier)
    if place.in_heading or names_title(place.names):
        return False
    images = [found for each in kept if each.attribute == "src" and len(found := _hrefs(each)) >= len(hrefs)]
    images = [found for found in images if not _lead_to_another("", found)]
    if images:
        return hrefs not in images and (is_byline or _are_distinct(images[0], len(hrefs)))
    return is_byline or all(map(_ACTION.search, hrefs.values()))


def websites(rows: list[Row], own: Links, base_url: str) -> Links:
    """Where a directory's rows link to their own sites: by a word such as "Website", or by the address."""
    urls: Links = [None] * len(rows)
    if any(_outside_link(row, base_url) for row in rows[:: 1 + len(rows) // 3]):
        urls = [_outside_link(row, base_url) for row in rows]
    return urls if urls != own and sum(map(bool, urls)) * 3 >= len(rows) else []


def _outside_link(row: Row, base_url: str) -> str | None:
    named = (anchor for anchor in _anchors(row) if _WEBSITE.search(anchor.first_text))
    urls = (absolute_url(base_url, anchor.attribute("href")) for anchor in named)
    return next((url for url in urls if url and site_of(url) != site_of(base_url)), None)


def _anchors(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.tag == "a":
            yield node
        elif node.children:
            yield from _anchors(node.children)


def _links_by_text(rows: list[Row]) -> dict[str, Hrefs]:
    """Under their text and role. Those on images have no text."""
    links: dict[str, Hrefs] = {}
    for number, row in enumerate(rows):
        for anchor in _anchors(row):
            if href := _href(anchor):
                links.setdefault(f"{anchor.first_text} {anchor.role}", {}).setdefault(number, href)
    return links


def _href(anchor: Node) -> str:
    href = anchor.attribute("href")
    return "" if href.startswith("#") else href


def _hrefs(reading: Reading) -> Hrefs:
    return {row: href for row, anchor in (reading.place.anchors or {}).items() if (href := _href(anchor))}


def _are_distinct(hrefs: Hrefs, rows: int) -> bool:
    return len(set(hrefs.values())) >= DISTINCT * rows


def _lead_to_another(names: str, hrefs: Hrefs) -> bool:
    return is_about_another(names) or all(map(is_about_another, hrefs.values()))


def _absolute(hrefs: Hrefs, rows: int, base_url: str) -> Links:
    return [absolute_url(base_url, hrefs[row]) if row in hrefs else None for row in range(rows)]
