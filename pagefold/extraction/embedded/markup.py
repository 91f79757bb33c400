"""Items from a page's markup: JSON-LD, microdata, RDFa and Open Graph."""

import re
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from pagefold.extraction.embedded.items import Item, items_in, normalised, term
from pagefold.extraction.embedded.scripts import json_ld
from pagefold.extraction.headings import meta_tags
from pagefold.web.document import Document
from pagefold.web.text import brief_text_of


class _Syntax(NamedTuple):
    """The attributes that open an item, give its type, and name a property."""

    scope: str
    type: str
    property: str


_MICRODATA = _Syntax("itemscope", "itemtype", "itemprop")
_RDFA = _Syntax("typeof", "typeof", "property")
_OFFER_PROPERTIES = frozenset(("price", "pricecurrency", "availability", "sku"))
_DEEPEST_ITEM = 8  # of items and properties inside one another
_MOST_NAMES = 3  # of one property
_MOST_REFERRED = 10_000_000  # characters, if every item were to refer to the same large one
_VALUE_ATTRIBUTE = {"link": "href", "img": "src", "source": "src", "time": "datetime"}
_VALUE_ATTRIBUTE |= dict.fromkeys(("data", "meter", "input"), "value")
_LINK_PROPERTIES = frozenset(("url", "image", "sameas", "logo", "item", "availability", "itemcondition"))

# Open Graph's names, without their prefix, as schema.org properties.
_OPEN_GRAPH = {
    "title": "name",
    "price:amount": "price",
    "price:currency": "pricecurrency",
    "retailer_item_id": "productid",
    "retailer_part_no": "productid",
    "mfr_part_no": "mpn",
    "condition": "itemcondition",
    "published_time": "datepublished",
    "modified_time": "datemodified",
    "release_date": "releasedate",
    "section": "articlesection",
    "first_name": "givenname",
    "last_name": "familyname",
    "phone_number": "telephone",
    "street_address": "streetaddress",
    "locality": "addresslocality",
    "region": "addressregion",
    "postal_code": "postalcode",
    "country_name": "addresscountry",
}
_OPEN_GRAPH_PREFIX = re.compile(
    r"^(?:(?:og|product|books?|article|video|music|profile|business|restaurant|contact_\w+|place|location):)+"
)
_ADDRESS_KEYS = ("streetaddress", "addresslocality", "addressregion", "postalcode", "addresscountry")


def json_ld_items(document: Document) -> list[Item]:
    """The top items, with each reference by `@id` replaced by what it refers to."""
    tops = items_in(normalised(json_ld(document)))
    tops += [item for top in tops for item in items_in(top.get("@graph"))]
    by_id = {item["@id"]: item for item in tops if isinstance(item.get("@id"), str) and len(item) > 2}
    by_id = {key: item for key, item in by_id.items() if len(str(item)) * len(tops) <= _MOST_REFERRED}

    def resolved(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(resolved, value))
        is_reference = isinstance(value, dict) and isinstance(value.get("@id"), str) and len(value) <= 2
        return by_id.get(value["@id"], value) if is_reference else value

    # One level only, into copies, so that items which refer to each other make no cycle.
    return [
        {key: resolved(value) for key, value in top.items()}
        for top in tops
        if "@graph" not in top or "@type" in top
    ]


def attribute_items(document: Document) -> list[Item]:
    """The top items of microdata and RDFa. Each has its element under "@node"."""
    return [*_read(document, _MICRODATA), *_read(document, _RDFA)]


def _read(document: Document, syntax: _Syntax) -> list[Item]:
    if document.tree.css_first(f'[{syntax.type}], [{syntax.property}="price"]') is None:
        return []
    tops: list[Item] = []
    stray_offer: Item = {"@type": "Offer"}  # from properties that broken markup leaves outside any item
    owners: dict[int, tuple[Item, int] | None] = {}  # element: the item it lies in, and that item's depth
    for node in document.tree.css(f":is([{syntax.scope}], [{syntax.type}], [{syntax.property}])"):
        attributes = node.attributes
        names = list(
            {term(name): None for name in (attributes.get(syntax.property) or "").split()[:_MOST_NAMES]}
        )
        owner, depth = _owner(node, owners) or (None, 0)
        value: Any
        if syntax.scope in attributes or syntax.type in attributes:
            value = {"@type": (attributes.get(syntax.type) or "").split(), "@node": node}
            if owner is None or not names or depth >= _DEEPEST_ITEM:
                tops.append(value)
                owner, depth = None, 0
            owners[node.mem_id] = value, depth + 1
        elif depth < _DEEPEST_ITEM and (owner is not None or _OFFER_PROPERTIES.intersection(names)):
            owner = owner or stray_offer
            owner.setdefault("@node", node)
            owners[node.mem_id] = owner, depth + 1
            value = _value(node, attributes, names)
        else:
            continue
        for name in names:
            if owner is not None and not name.startswith("@"):
                owner.setdefault(name, []).append(value)
    return [*tops, stray_offer] if len(stray_offer.get("price", ())) == 1 else tops


def _owner(node: LexborNode, owners: dict[int, tuple[Item, int] | None]) -> tuple[Item, int] | None:
    passed = []
    ancestor = node.parent
    while ancestor is not None and ancestor.mem_id not in owners:
        passed.append(ancestor.mem_id)
        ancestor = ancestor.parent
    owner = None if ancestor is None else owners[ancestor.mem_id]
    owners.update(dict.fromkeys(passed, owner))
    return owner


def _value(node: LexborNode, attributes: dict[str, str | None], names: list[str]) -> str:
    attribute = "href" if _LINK_PROPERTIES.intersection(names) and "href" in attributes else None
    attribute = attribute or _VALUE_ATTRIBUTE.get(node.tag or "", "content")
    return attributes.get("content") or attributes.get(attribute) or brief_text_of(node)


def open_graph_item(document: Document) -> Item:
    item: Item = {}
    for name, content in meta_tags(document).items():
        key = _OPEN_GRAPH_PREFIX.sub("", name)
        if key != name:
            key = key.replace("-", "_")
            item.setdefault(_OPEN_GRAPH.get(key, key), content)
    if sale_price := item.pop("sale_price:amount", None):
        item["price"] = sale_price
    if address := {key: item.pop(key) for key in _ADDRESS_KEYS if key in item}:
        item["address"] = address
    for key in ("site_name", "locale", "url"):  # these describe the site or the page, not its subject
        item.pop(key, None)
    return {key: value for key, value in item.items() if ":" not in key}
