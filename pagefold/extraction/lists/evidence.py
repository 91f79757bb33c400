"""What speaks for and against a page being about its main region."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice, pairwise
from math import log, log1p
from typing import NamedTuple

from pagefold.extraction.asides import is_aside
from pagefold.extraction.embedded.scripts import json_ld_scripts
from pagefold.extraction.labels import is_known_label, split_label
from pagefold.extraction.lists.main_region import Placed, around, stands_aside
from pagefold.extraction.lists.outline import Node
from pagefold.extraction.lists.scoring import Region, Row
from pagefold.extraction.rows import spread
from pagefold.extraction.shapes import PLAIN_FIT, shape_fit
from pagefold.web.document import Document

# Headings over what belongs to one thing. `is_aside` knows those over recommendations.
_PART_HEADING = re.compile(
    r"specification|review|comment|more (?:from|like|by)|评论|评价|参数", re.IGNORECASE
)
_NEXT_PAGE = re.compile(
    r"next\b|older|prev(?:ious)?\b|(?:load|show) more|weiter|nächste|suivant|siguiente|далее|следующая"
    r"|下一?[页頁]|上一?[页頁]|次へ",
    re.IGNORECASE,
)
_NOT_ZERO = re.compile(r"[1-9]")  # an empty basket shows a price too
_ITEM_TYPES = r"Product|Book|Movie|JobPosting|Recipe|Restaurant|Hotel|Vehicle|Car|SoftwareApplication"
_ITEM_JSON = re.compile(rf'"@type"\s*:\s*"(?:{_ITEM_TYPES})"')
_ITEM_SCOPE = re.compile(rf"/(?:{_ITEM_TYPES})$")
_ITEM_GRAPH = re.compile(r"(?:og:)?(?:product(?:\.item)?|book|movie|video\.\w+|restaurant\S*)")
_SMALL = 0.02  # of a page's text: smaller elements are not searched for side boxes
_TINY = 0.005  # and these are not asked whether they are one
_HEADING_MASS = 80
_PAGER_MASS = 400
_NEAR = 4  # elements on each side of the region, in which its pager is sought
_SAMPLE = 6
_LEAD_TEXTS = 60
_LABELLED_ROWS = 60  # in which labels are looked for
_CONTACT_TEXTS = 10  # of a row, in which a phone or an address is looked for
_CONTACT_LENGTHS = range(9, 80)
_MANY_ROWS = 10
_MANY_FIELDS = 6
_PAIR_FIELDS = 3  # a label and a value have no more
_SHORT = 25  # a label, a price or a pager's link is shorter
_TERSE = 6  # characters a text
_MENU_SHARE = 0.7
_LINKS_A_FIELD = 3  # more make a row a menu of its own
_FLOOR = 100  # of text, so that a few words tip no ratio
_WIDEST_RATIO = 20  # between the region's text and the rest, that still says more


class Evidence(NamedTuple):
    fields: float  # log
    share: float  # log of the region's text against the rest of the page's content
    fills_page: float  # whether many rows of several fields are most of the content
    largest_row: float  # its share of the region: high for the boxes of a layout
    lead: float  # log of the content between the page's headline and the region, against the region's
    menu: float  # the share of the region's text that is in short links
    terse: float  # whether its texts are a few characters each, as in a table of figures
    linked: float  # the share of rows that have a link or, as in a directory, a phone number or an address
    is_specification: float
    is_menu: float  # whether each row is a run of short links, or one alone with no pager
    is_alone: float  # whether the page has hardly any other content
    in_aside: float
    side_heading: float
    has_pager: float
    declares_item: float
    price_in_lead: float
    labels_in_lead: float  # log

    @property
    def is_beside_item(self) -> bool:
        """Whether anything marks the rows as one thing's reviews or recommendations."""
        return any((self.in_aside, self.side_heading, self.declares_item, self.price_in_lead))


def gather_evidence(placed: Placed, is_declared_item: bool) -> Evidence:
    page, region = placed.path[0], placed.region
    before, after = around(placed)
    lead = _after_headline(before)
    lead_mass = sum(content_mass(node, page) for node in lead)
    rest = sum(content_mass(node, page) for node in (*before, *after))
    sample = spread(region.rows, _SAMPLE)
    nodes = [node for row in region.rows for node in row]
    menu = sum(node.menu_mass for node in nodes)
    texts = sum(node.texts for node in nodes)
    own = region.mass - menu / 2
    is_most = own > 2 * rest and region.mass > 2 * menu
    has_many_texts = texts > _LINKS_A_FIELD * region.fields * len(region.rows)
    is_run_of_links = has_many_texts and menu > _MENU_SHARE * region.mass
    are_records = region.fields > 1 or all(row[0].begins_with_link() for row in sample)
    has_pager = any(map(_has_pager, (*before[-_NEAR:], *after[:_NEAR])))
    lead_texts = [text for text in islice(_content_texts(lead, page), _LEAD_TEXTS) if len(text) < _SHORT]
    return Evidence(
        fields=log1p(min(region.fields, _MANY_FIELDS)),
        share=log((own + _FLOOR) / (rest + own / _WIDEST_RATIO + _FLOOR)),
        fills_page=len(region.rows) >= _MANY_ROWS and region.fields > 2 and is_most,
        largest_row=max(sum(node.mass for node in row) for row in region.rows) / region.mass,
        lead=log1p(_WIDEST_RATIO / 2 * lead_mass / (own + _FLOOR)),
        menu=menu / region.mass,
        terse=region.mass < _TERSE * texts,
        linked=sum(map(_leads_somewhere, sample)) / len(sample),
        is_specification=_is_specification(region),
        is_menu=is_run_of_links or (menu == region.mass and region.fields == 1 and not has_pager),
        is_alone=are_records and page.mass - page.menu_mass - region.mass + menu < _FLOOR,
        in_aside=placed.weight < 1,
        side_heading=any(map(_is_side_heading, before[-2:])),
        has_pager=has_pager,
        declares_item=is_declared_item,
        price_in_lead=any(
            shape_fit(text, "price") > PLAIN_FIT and _NOT_ZERO.search(text) for text in lead_texts
        ),
        labels_in_lead=log1p(sum(map(_reads_as_label, lead_texts))),
    )


def _leads_somewhere(row: Row) -> bool:
    if any(node.first("a") for node in row):
        return True
    texts = (inner.first_text for node in row for inner in node.descendants() if not inner.children)
    short = (text for text in islice(texts, _CONTACT_TEXTS) if len(text) in _CONTACT_LENGTHS)
    return any(shape_fit(text, kind) > PLAIN_FIT for text in short for kind in ("phone", "email", "address"))


def _is_specification(region: Region) -> bool:
    """Whether each row is a label and its value, all of one thing."""
    if region.fields > _PAIR_FIELDS:
        return False
    rows = region.rows[:_LABELLED_ROWS]
    labels = {row[0].first_text for row in rows if _begins_with_label(row)}
    return len(labels) > 1 and len(labels) * 2 >= len(rows)


def _begins_with_label(row: Row) -> bool:
    text = row[0].first_text
    if len(text) > 2 * _SHORT or row[0].begins_with_link():
        return False
    is_pair = sum(node.texts for node in row) <= 2
    return _reads_as_label(text) or (is_pair and split_label(text) is not None)


def _reads_as_label(text: str) -> bool:
    return text.endswith((":", "：")) or is_known_label(text)


def _after_headline(before: list[Node]) -> list[Node]:
    """From the first element that holds an `h1` on. All of them, if there is none."""
    return list(dropwhile(lambda node: not node.first("h1"), before)) or before


def content_mass(node: Node, page: Node) -> int:
    """The text that is in no menu, footer or side box."""
    mass = node.mass - node.menu_mass
    if mass < _TINY * page.mass or not node.children:
        return mass
    if stands_aside(node, page):
        return 0
    return mass if mass < _SMALL * page.mass else sum(content_mass(child, page) for child in node.children)


def _is_side_heading(node: Node) -> bool:
    text = node.first_text
    return (
        node.mass < _HEADING_MASS
        and node.tag != "h1"
        and (is_aside(text) or bool(_PART_HEADING.search(text)))
    )


def _has_pager(node: Node) -> bool:
    """Whether the element is, begins with or ends with links to pages by number, or to the next one."""
    while node.mass > _PAGER_MASS and node.children:
        node = min(node.children[0], node.children[-1], key=lambda child: child.mass or node.mass)
    if not node.menu_mass:
        return False
    texts = [inner.first_text.strip("«‹<←[], ") for inner in node.descendants() if not inner.children]
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) < _SHORT]
    return any(left + 1 == right and left for left, right in pairwise(numbers)) or any(
        len(text) < _SHORT and _NEXT_PAGE.match(text) for text in texts
    )


def declares_item(document: Document) -> bool:
    """Whether the page's metadata says that it is about one thing."""
    items = sum(len(_ITEM_JSON.findall(script.text)) for script in json_ld_scripts(document))
    for node in document.tree.css('meta[property="og:type"], [itemtype]'):
        if node.tag != "meta":
            items += bool(_ITEM_SCOPE.search(node.attrs.sget("itemtype")))
        elif _ITEM_GRAPH.fullmatch(node.attrs.sget("content").lower()):
            return True
    return items == 1


def _content_texts(nodes: Sequence[Node], page: Node) -> Iterator[str]:
    for node in nodes:
        if node.mass > node.menu_mass and node.tag != "a":
            if node.texts == 1:
                yield node.first_text
            elif not stands_aside(node, page):
                yield from _content_texts(node.children, page)
