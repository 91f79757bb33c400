"""The page's subject in the JSON state that its scripts start from."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pagefold.extraction.asides import is_aside
from pagefold.extraction.embedded.items import Item, as_text, each, items_in
from pagefold.extraction.embedded.scripts import other_scripts
from pagefold.extraction.headings import heading_text, name_key, page_names
from pagefold.extraction.labels import (
    EXACT,
    HEAD_WORD,
    SYNONYM,
    Fields,
    concept_of,
    is_known_label,
    label_fit,
    label_key,
    name_for_label,
    shares_concept,
    words_of,
)
from pagefold.extraction.rows import one_or_many
from pagefold.extraction.shapes import shape_fit
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.records import Texts
from pagefold.web.document import Document

_NAME = FieldSpec(type="title")
_MOST_OBJECTS = 20_000
_FEWEST_FIELDS = 2  # a name alone is also what a page's SEO settings and breadcrumbs have
_INNER_KEYS = ("name", "formatted", "display", "text", "current", "amount", "value", "title", "label")
_SUBJECT_KEY = re.compile(r"(product|item|goods|job|listing|business|book|movie)(info|data|details?)?")
_CHECKED_TYPES = ("price", "number", "year", "date", "phone", "email", "url", "identifier")


def state_fields(document: Document, fields: Fields, name: str = "") -> dict[str, Texts]:
    """From the object that has the page's name, or that is called "product" on a page that shows none."""
    names = [name, *page_names(document)] if name else page_names(document)
    is_shell = not name and not heading_text(document)
    keys = set(map(name_key, names))
    found: list[dict[str, Texts]] = []
    for script in other_scripts(document):
        if is_shell or _mentions(script.text, names):
            for key, item in _objects(script.values):
                own_name = _name_in(item)
                if own_name and (name_key(own_name) in keys or (is_shell and _SUBJECT_KEY.fullmatch(key))):
                    found.append(_fields_in(item, fields) if fields else _known_fields(item))
    best = max(found, key=len, default={})
    return best if len(best) >= min(_FEWEST_FIELDS, len(fields) or _FEWEST_FIELDS) else {}


def _mentions(code: str, names: list[str]) -> bool:
    """A cheap test before parsing: the longest word of a name is there, plain or escaped."""
    words = {max(re.findall(r"\w+", name) or [name], key=len) for name in names}
    return any(word in code or json.dumps(word)[1:-1] in code for word in words)


def _objects(values: list[Any]) -> Iterator[tuple[str, Item]]:
    """Each object, nearest the top first, with the key it is under."""
    queue = [("", value) for value in values]
    for key, value in queue:
        if len(queue) > _MOST_OBJECTS:
            return
        if isinstance(value, dict):
            yield key.lower(), value
            queue += ((k, v) for k, v in value.items() if isinstance(v, dict | list) and not is_aside(k))
        elif isinstance(value, list):
            queue += ((f"{key}[]", inner) for inner in value if isinstance(inner, dict))


def _name_in(item: Item) -> str:
    names = (value for key, value in item.items() if isinstance(value, str) and _is_name_key(key))
    return as_text(next(names, ""))


def _is_name_key(key: str) -> bool:
    return label_fit(key, "name", _NAME) >= SYNONYM


def _fields_in(item: Item, fields: Fields) -> dict[str, Texts]:
    found = {}
    for name, spec in fields.items():
        least_fit = EXACT if shares_concept(name, fields) else SYNONYM
        if concept_of(name, spec) == "name" and least_fit < EXACT:
            found[name] = one_or_many([_name_in(item)])
            continue
        fits = [(_key_fit(key, name, spec), key) for key in item]
        for fit, key in sorted(fits, key=lambda pair: -pair[0]):
            if fit >= least_fit and (texts := _texts(key, item[key], spec)):
                found[name] = one_or_many(texts)
                break
    return found


def _key_fit(key: str, name: str, spec: FieldSpec) -> float:
    """ "productBrand" is the product's brand, but "shippingPrice" is not its price."""
    fit = label_fit(key, name, spec)
    return SYNONYM if fit == HEAD_WORD and _SUBJECT_KEY.fullmatch(words_of(key)[0]) else fit


def _texts(key: str, value: Any, spec: FieldSpec) -> list[str]:
    if isinstance(value, bool):
        is_stock = spec.type == "availability" and label_key(key) in ("available", "instock")
        return ["InStock" if value else "OutOfStock"] if is_stock else []
    texts = [text for inner in each(value) if (text := _text(inner))]
    if spec.type == "price":
        texts = [text for text in texts if re.search("[1-9]", text)]
    if spec.type == "availability":
        return [text for text in texts if shape_fit(text, "availability")]
    return [text for text in texts if spec.type not in _CHECKED_TYPES or shape_fit(text, spec.type)]


def _text(value: Any) -> str:
    for holder in items_in(value):
        inner = next((holder[key] for key in _INNER_KEYS if key in holder), None)
        return as_text(inner) if isinstance(inner, str | int) else ""
    return as_text(value) if isinstance(value, str | int) else ""


def _known_fields(item: Item) -> dict[str, Texts]:
    found: dict[str, Texts] = {"name": _name_in(item)}
    for key, value in item.items():
        if is_known_label(key) and (texts := [text for inner in each(value) if (text := _text(inner))]):
            found.setdefault(name_for_label(key), one_or_many(texts))
    return found
