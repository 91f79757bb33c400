"""From an item's properties to the user's fields."""

import re
from collections.abc import Iterator
from functools import cache

from pagefold.extraction.embedded.items import (
    Item,
    as_text,
    each,
    first_text,
    items_in,
    name_of,
    texts_at,
    types_of,
)
from pagefold.extraction.labels import (
    EXACT,
    SYNONYM,
    Concept,
    Fields,
    concept_of,
    concepts,
    label_fit,
    name_for_label,
    shares_concept,
)
from pagefold.extraction.rows import one_or_many
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.records import Texts

# A record has one of these, however many offers or variants its item lists.
_SINGLE_TYPES = ("title", "price", "availability", "identifier", "number", "date", "year", "address")
_ON_SALE = re.compile(r"in_? ?stock|limited|onlineonly|instoreonly", re.IGNORECASE)
_MACHINE_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_YEAR = re.compile(r"\b\d{4}\b")
# For a field whose name says nothing known, its type alone picks among these.
_CONCEPTS_OF_TYPE = {
    "organization": ("company", "publisher", "studio", "brand"),
    "person": ("author", "director", "artist"),
    "identifier": ("sku", "id"),
    "date": ("date",),
}
_ORGANIZATION = re.compile(
    "(organi[sz]ation|corporation|business|store|shop|restaurant|hotel|university|school|agency|dealer|team"
    "|clinic|hospital|brand|place|ngo|bakery|brewery|winery|pub|dentist|pharmacy|salon|library|museum|bank"
    "|creditunion|club|gym|contractor|plumber|electrician|autorepair|motel|hostel|resort|office)$"
)
_UNNAMED = frozenset(
    ("type", "review", "reviews", "potentialaction", "mainentityofpage", "ispartof", "sameas")
)


def fields_of(item: Item, fields: Fields) -> dict[str, Texts]:
    """The declared fields that the item has, or all it has if none are declared."""
    if not fields:
        return _everything(item)
    found = {}
    for name, spec in fields.items():
        if texts := _texts_for(item, name, spec, fields):
            is_single = spec.type in _SINGLE_TYPES or concept_of(name, spec) == "name"
            found[name] = texts[0] if is_single else one_or_many(texts)
    return found


def _texts_for(item: Item, name: str, spec: FieldSpec, fields: Fields) -> list[str]:
    if shares_concept(name, fields):
        return _labelled(item, name, spec, EXACT)
    meaning = concept_of(name, spec)
    concept = concepts()[meaning] if meaning else None
    texts = _labelled(item, name, spec) if spec.labels or not concept else []
    if concept:
        texts = texts or _concept_texts(item, concept) or _labelled(item, name, spec)
    elif not texts and sum(other.type == spec.type for other in fields.values()) == 1:
        texts = _by_type(item, spec)
    if spec.type == "year":
        return [year[0] for text in texts if (year := _YEAR.search(text))]
    return texts


def _by_type(item: Item, spec: FieldSpec) -> list[str]:
    if spec.type == kind_of(item):
        return _concept_texts(item, concepts()["name"])
    options = (_concept_texts(item, concepts()[name]) for name in _CONCEPTS_OF_TYPE.get(spec.type, ()))
    return next(filter(None, options), [])


def kind_of(item: Item) -> str:
    """The field type that the item's name has: "person", "organization" or "title"."""
    types = types_of(item)
    if "person" in types:
        return "person"
    is_located = any(key in item for key in ("address", "telephone", "openinghours", "contactpoint"))
    return "organization" if is_located or any(map(_ORGANIZATION.search, types)) else "title"


def _concept_texts(item: Item, concept: Concept) -> list[str]:
    if concept.name == "name" or (concept.name == "company" and kind_of(item) == "organization"):
        return [name] if (name := name_of(item)) else []
    for path in concept.properties:
        texts = texts_at(item, path.lower())
        if concept.name in ("price", "list_price"):
            currency = first_text(item, *(path.lower() for path in concepts()["currency"].properties))
            texts = [_price(text, currency) for text in texts if re.search("[1-9]", text)]
        elif concept.name == "availability":  # a product is in stock if any of its variants is
            texts.sort(key=lambda text: not _ON_SALE.match(text))
        elif concept.name in ("isbn_13", "isbn_10"):
            texts = [text for text in texts if re.fullmatch(concept.pattern or "", text)]
        if texts:
            return texts
    return []


def _price(text: str, currency: str) -> str:
    if not _MACHINE_NUMBER.fullmatch(text.replace(",", "")):
        return text
    # Shops' databases often keep four decimals.
    amount = re.sub(r"(?<=\.\d\d)00+$", "", text)
    return f"{amount} {currency}".strip()


def _labelled(item: Item, name: str, spec: FieldSpec, least_fit: float = SYNONYM) -> list[str]:
    fits = ((label_fit(label, name, spec), value) for label, value in _properties(item))
    for fit, value in sorted(fits, key=lambda pair: -pair[0]):
        if fit >= least_fit and (texts := _texts(value)):
            return texts
    return []


def _properties(item: Item) -> Iterator[tuple[str, object]]:
    """Its own, and those listed as name and value."""
    yield from ((key, value) for key, value in item.items() if key[:1] != "@" and key not in _UNNAMED)
    for pair in items_in([item.get("additionalproperty"), item.get("identifier")]):
        yield first_text(pair, "propertyid", "name"), pair.get("value")


def _texts(value: object) -> list[str]:
    return [text for inner in each(value) if (text := as_text(inner))]


def _everything(item: Item) -> dict[str, Texts]:
    """Known concepts first, each value once, and then the remaining properties."""
    found: dict[str, Texts] = {}
    used = {"offers", "additionalproperty", "aggregaterating"}
    for concept in concepts().values():
        paths = [path.lower() for path in concept.properties]
        path = next((path for path in paths if texts_at(item, path)), None)
        if path is None or path in used or _owner_of(path) != concept.name:
            continue
        if texts := _concept_texts(item, concept):
            found[concept.name] = texts[0] if concept.types[0] in _SINGLE_TYPES else one_or_many(texts)
            used.add(path)
    for label, value in _properties(item):
        name = name_for_label(label)
        if name and label not in used and (texts := _texts(value)):
            found.setdefault(name, one_or_many(texts))
    return found


@cache
def _owner_of(path: str) -> str:
    """Of the concepts that list a property, the one that ranks it highest."""
    ranks = {
        concept.name: rank
        for concept in concepts().values()
        for rank, listed in enumerate(concept.properties)
        if listed.lower() == path
    }
    return min(ranks, key=ranks.__getitem__)
