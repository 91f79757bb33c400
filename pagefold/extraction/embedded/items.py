"""An item is a thing described in schema.org's terms: a dict, whichever syntax it was written in."""

import html
import re
from collections.abc import Iterator
from typing import Any

from pagefold.cleaning.chinese import HAN
from pagefold.web.text import tidy

Item = dict[str, Any]

_DEEPEST = 12  # of items inside items
_SCHEMA_TERM = re.compile(r"https?://(?:www\.)?schema\.org/(\w+)/?")
_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z\d]*(?:\s[^<>]*)?/?>")
_ENTITY = re.compile(r"&#?\w+;")
_LANGUAGE = re.compile(r"(?!id)[a-z]{2}(?:[-_][a-z]{2,4})?")
_NO_VALUE = frozenset(("null", "undefined", "n/a", "nan"))
_ADDRESS_PARTS = ("streetaddress", "addresslocality", "addressregion", "postalcode")
_FORMER_PRICES = ("strikethroughprice", "listprice", "msrp", "srp")
_TEXT_KEYS = ("name", "@value", "text", "url", "contenturl", "value")


def term(name: str) -> str:
    """ "product" for "Product", "schema:Product" and "https://schema.org/Product"."""
    name = name.strip().rstrip("/")
    return (name.replace("#", "/").replace(":", "/").rpartition("/")[2]).lower()


def normalised(value: Any, depth: int = 0) -> Any:
    """With keys as terms, since sites are careless about case and prefixes."""
    if depth > _DEEPEST:
        return None
    if isinstance(value, dict):
        return {term(key): normalised(inner, depth + 1) for key, inner in value.items()}
    return [normalised(inner, depth + 1) for inner in value] if isinstance(value, list) else value


def each(value: Any) -> Iterator[Any]:
    """A property's values, whether it has none, one or a list."""
    if isinstance(value, list):
        for inner in value:
            yield from each(inner)
    elif value is not None:
        yield value


def items_in(value: Any) -> list[Item]:
    return [inner for inner in each(value) if isinstance(inner, dict)]


def types_of(item: Item) -> set[str]:
    return {term(kind) for kind in each(item.get("@type") or item.get("type")) if isinstance(kind, str)}


def values_at(item: Item, path: str) -> list[Any]:
    """For a path such as "offers.price"."""
    values: list[Any] = [item]
    for key in path.split("."):
        values = [value for holder in items_in(values) for value in each(holder.get(key))]
        if key == "pricespecification":
            values = sorted(items_in(values), key=_is_former_price)
    return values


def _is_former_price(specification: Item) -> bool:
    return term(first_text(specification, "pricetype")) in _FORMER_PRICES


def texts_at(item: Item, path: str) -> list[str]:
    return [text for value in values_at(item, path) if (text := as_text(value))]


def first_text(item: Item, *paths: str) -> str:
    return next((text for path in paths for text in texts_at(item, path)), "")


def name_of(item: Item) -> str:
    parts = (first_text(item, "givenname"), first_text(item, "familyname"))
    return first_text(item, "name", "title", "headline", "legalname") or " ".join(filter(None, parts))


def as_text(value: Any) -> str:
    """A value as a page would show it, or ""."""
    if isinstance(value, dict):
        return _item_text(value)
    if isinstance(value, bool):
        return ""
    text = str(value).encode(errors="replace").decode()  # JSON can spell half of a surrogate pair
    for _ in range(2):  # templates often escape twice
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
    text = tidy(_TAG.sub(" ", text) if "</" in text or "<br" in text else text)
    if known := _SCHEMA_TERM.fullmatch(text):
        return known[1]
    return "" if text.lower() in _NO_VALUE or text.startswith(("{{", "${")) else text


def _item_text(item: Item) -> str:
    if any(part in item for part in _ADDRESS_PARTS):
        return _address_text(item)
    if "value" in item or "minvalue" in item or "maxvalue" in item:
        ends = dict.fromkeys(filter(None, (first_text(item, "minvalue"), first_text(item, "maxvalue"))))
        amount = "-".join(ends) or first_text(item, "value")
        units = (first_text(item, "currency"), amount, first_text(item, "unittext", "unitcode"))
        return " ".join(filter(None, units)) if amount else ""
    if "imageobject" in types_of(item):
        return first_text(item, "url", "contenturl")
    if item and all(map(_LANGUAGE.fullmatch, item)):  # one text in several languages
        return first_text(item, *item)
    return name_of(item) or first_text(item, "address", *_TEXT_KEYS)


def _address_text(address: Item) -> str:
    street, city, region, postcode = (first_text(address, part) for part in _ADDRESS_PARTS)
    if re.search(f"[{HAN}]", street or city):  # written from large to small
        return "".join(part for part in dict.fromkeys((region, city)) if part not in street) + street
    return ", ".join(filter(None, (street, city, f"{region} {postcode}".strip())))
