"""Which of a page's items it is about: not the site's owner, its breadcrumbs or its recommendations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from pagefold.extraction.asides import is_aside, lies_aside
from pagefold.extraction.embedded.items import Item, first_text, items_in, name_of, types_of
from pagefold.extraction.embedded.mapping import kind_of
from pagefold.extraction.embedded.markup import attribute_items, json_ld_items
from pagefold.extraction.headings import (
    SAME_NAME,
    heading_text,
    is_site_name,
    likeness,
    meta_tags,
    name_key,
    names_page,
)
from pagefold.extraction.labels import Fields, concept_of
from pagefold.schemas.errors import RefusedError
from pagefold.web.document import Document, per_document
from pagefold.web.urls import absolute_url, canonical_url

_FURNITURE = re.compile(
    r"(website|page|breadcrumb|list|listitem|element|action|imageobject|wp\w+|rating|address|coordinates"
    r"|contactpoint|specification|offer|catalog|blog|brand|question|answer|comment|policy|propertyvalue)$"
)
# Pages attach these to their real subject, so they count only where there is nothing else.
_SECONDARY = re.compile(r"(article|blogposting|review|videoobject|creativework|thing|howto)$")
_RELATED_NAME = 0.5  # below this likeness, two names are plainly of different things


@dataclass
class Subjects:
    own: list[Item] = field(default_factory=list)  # descriptions of the page's one subject, best first
    rows: list[Item] = field(default_factory=list)


def find_subjects(document: Document, fields: Fields) -> Subjects:
    items = _all_items(document)
    if not items:
        return Subjects()
    wanted = _wanted_kind(fields)
    things = [item for item in items if _is_candidate(item, wanted, document)]
    things = [item for item in things if not _is_secondary(item)] or things
    if wanted is None:
        things = [item for item in things if kind_of(item) == "title"] or things
    listed = [
        entry for item in items for entry in _entries(item) if wanted in (None, "title", kind_of(entry))
    ]
    own = _own(things, document, is_list=len(listed) > 1)
    offers = [item for item in items if _is_loose_offer(item)]
    if own or (len(offers) == 1 and not listed):
        return Subjects(own=[*own, *({"offers": offer, "@node": offer.get("@node")} for offer in offers[:1])])
    if is_product_page(document):
        return Subjects()  # the items are its recommendations
    # People marked up outside a list are mostly the authors of what the page is about.
    rows = listed or [item for item in things if name_of(item) and (wanted or kind_of(item) != "person")]
    return Subjects(rows=[row for row in rows if not _lies_aside(row)])


def is_product_page(document: Document) -> bool:
    """By Open Graph. Shops put its product type on list pages too, but never a price."""
    return any(name.endswith("price:amount") for name in meta_tags(document))


def link_of(item: Item, document: Document) -> str | None:
    link = first_text(item, "url", "offers.url", "mainentityofpage.@id")
    link = link or first_text(item, "@id").partition("#")[0]
    is_link = link.startswith(("http", "/")) or (link and "url" in item)
    return absolute_url(document.base_url, link) if is_link else None


@per_document
def _all_items(document: Document) -> list[Item]:
    tops = [*json_ld_items(document), *attribute_items(document)]
    items = [item for top in tops for item in _unwrapped(top)]
    count = max([len(items), *(len(items_in(item.get("itemlistelement"))) for item in items)])
    if count > (most := document.limits.records_per_page):
        raise RefusedError(f"the page marks up {count:,} items, over {most:,} (limits.records_per_page)")
    return items


def _wanted_kind(fields: Fields) -> str | None:
    """The type of the field that names the user's records."""
    types = [spec.type for name, spec in fields.items() if concept_of(name, spec) == "name"]
    types = types or [spec.type for spec in fields.values() if spec.type == "price"]
    kind = {"price": "title"}.get(types[0], types[0]) if types else None
    return kind if kind in ("title", "organization", "person") else None


def _unwrapped(item: Item) -> Iterator[Item]:
    yield item
    for inner in items_in([item.get("mainentity"), item.get("itemreviewed")]):
        yield inner | ({"aggregaterating": item} if "aggregaterating" in types_of(item) else {})
    for inner in items_in(item.get("itemoffered")):
        yield {"offers": item} | inner
    if "offer" in types_of(item) and "name" in item and "itemoffered" not in item:
        yield item | {"@type": "thing"}
    if any(kind.endswith("page") for kind in types_of(item)):  # microdata nests all in the page's item
        for key in ("about", "maincontentofpage", "product"):
            yield from items_in(item.get(key))


def _entries(item: Item) -> Iterator[Item]:
    """The named members of an ItemList."""
    types = types_of(item)
    if "breadcrumblist" in types or is_aside(name_of(item)) or _lies_aside(item):
        return
    for element in items_in(item.get("itemlistelement")):
        inner = items_in([element.get("item"), element.get("itemoffered")])
        entry = {"url": element.get("url")} | inner[0] if inner else element
        if name_of(entry) and "sitenavigationelement" not in types_of(entry):
            yield {"url": element["item"]} | entry if isinstance(element.get("item"), str) else entry


def _is_candidate(item: Item, wanted: str | None, document: Document) -> bool:
    types = types_of(item)
    if all(map(_FURNITURE.search, types)) and (types or "offers" not in item):
        return False
    kind = kind_of(item)
    if kind == "title":
        return wanted in (None, "title") or names_page(name_of(item), document) >= SAME_NAME
    if _is_site_owner(item, document):
        return wanted == kind and _is_about_owner(item, document)
    return wanted in (None, kind) or names_page(name_of(item), document) >= SAME_NAME


def _is_site_owner(item: Item, document: Document) -> bool:
    link = link_of(item, document)
    home = absolute_url(document.url, "/")
    is_home = link and home and _address(link) == _address(home)
    return bool(is_home) or is_site_name(name_of(item), document)


def _is_about_owner(item: Item, document: Document) -> bool:
    """A firm's own site is about the firm on its home and contact pages, and where it is the heading."""
    if not any(key in item for key in ("address", "telephone", "email", "contactpoint", "jobtitle")):
        return False
    path = canonical_url(document.url).partition("/")[2]
    heading = heading_text(document)
    is_front = re.fullmatch(r"(index|home|about|contact|kontakt|impressum)[\w.-]*/?|", path, re.IGNORECASE)
    return bool(is_front) or not heading or likeness(heading, name_of(item)) >= SAME_NAME


def _is_secondary(item: Item) -> bool:
    return all(map(_SECONDARY.search, types_of(item))) and "offers" not in item


def _is_loose_offer(item: Item) -> bool:
    """An offer that broken markup has left outside its product."""
    return bool(types_of(item) & {"offer", "aggregateoffer"}) and not _lies_aside(item)


def _lies_aside(item: Item) -> bool:
    node = item.get("@node")
    return isinstance(node, LexborNode) and lies_aside(node)


def _own(things: list[Item], document: Document, *, is_list: bool) -> list[Item]:
    """The items that describe the page's subject. Several syntaxes often describe it at once."""
    named = [item for item in things if name_of(item)]
    if not named:
        return things if len(things) == 1 and not is_list else []
    scores = [_ownness(item, document) for item in named]
    best = named[scores.index(max(scores))]
    is_alone = len({name_key(name_of(item)) for item in named}) == 1 and not is_list
    if max(scores) < SAME_NAME and not (is_alone and _may_be_own(best, document)):
        return []
    same = [
        item
        for item, score in zip(named, scores, strict=True)
        if item is not best and not _leads_away(item, document)
        if score >= SAME_NAME or name_key(name_of(item)) == name_key(name_of(best))
    ]
    unnamed = [item for item in things if not name_of(item) and not _lies_aside(item)]
    return [best, *same, *(unnamed if len(unnamed) == 1 else ())]


def _ownness(item: Item, document: Document) -> float:
    score = names_page(name_of(item), document)
    link = link_of(item, document)
    if link is None:
        return score
    return score - 0.1 if _leads_away(item, document) else max(score, SAME_NAME)


def _may_be_own(item: Item, document: Document) -> bool:
    """The only item on a page is its subject, unless it is plainly about something else."""
    name, heading = name_key(name_of(item)), name_key(heading_text(document))
    if (
        not heading
        or name in heading
        or heading in name
        or names_page(name_of(item), document) >= _RELATED_NAME
    ):
        return True
    return kind_of(item) == "title" and not _leads_away(item, document) and not _lies_aside(item)


def _leads_away(item: Item, document: Document) -> bool:
    link = link_of(item, document)
    if link is None:
        return False
    here = (document.url, meta_tags(document).get("og:url", ""))
    return _address(link) not in map(_address, here)


def _address(url: str) -> str:
    return canonical_url(url).removeprefix("www.").rstrip("/")
