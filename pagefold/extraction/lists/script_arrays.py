"""Lists that a page keeps as JSON in a script, for the browser to draw."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from typing import Any

from pagefold.extraction.asides import is_aside
from pagefold.extraction.embedded.scripts import script_values
from pagefold.extraction.labels import words_of
from pagefold.extraction.lists.outline import mass_of
from pagefold.extraction.lists.traits import (
    DISTINCT,
    MOST_COLUMNS,
    PROSE_MASS,
    Table,
    Traits,
    is_about_another,
    names_title,
)
from pagefold.extraction.lists.verdict import probability
from pagefold.extraction.naming.columns import Column
from pagefold.extraction.rows import one_or_many, texts_in
from pagefold.schemas.records import Texts
from pagefold.web.document import Document
from pagefold.web.text import tidy
from pagefold.web.urls import absolute_url

_SMALLEST_SCRIPT = 200
_FEWEST_ROWS = 2
_FEWEST_KEYS = 2
_DEEPEST = 12  # of an array in its script
_DEEPEST_FIELD = 3
_MOST_MEMBERS = 200  # of a list that is no table, to search for one
_SAMPLE = 3
_FEWEST_KEYED_KEYS = 3  # of objects that stand in a mapping, as settings do too
_CODE_USEFULNESS = 0.7
# In log odds. They are set, not fitted: there are too few such pages with labels.
_BIAS, _ALL_TEXT, _NAMED_RESULTS, _PAGED, _DECLARED_ITEM = -4.5, 4.0, 1.5, 2.0, -4.0

_RESULTS = frozenset(
    "result results search list listings items hits products jobs docs records rows posts".split()
)
_SIDE = re.compile(
    r"variant|variation|options|review|comment|image|media|galler|menu|nav"
    r"|footer|header|filter|facet|breadcrumb|categor|countr|currenc|language|locale|banner|promo|config|^ads?$"
)
_PAGING = re.compile(r"(?i)total|pag(?:e|in)|offset|cursor|has_?(?:more|next)|num_?found|nb_?hits")
_OF_AN_ITEM = frozenset({"price", "sku", "offers", "isbn", "gtin"})
_LINK_WORDS = frozenset({"url", "href", "link", "uri", "permalink", "path"})
_IMAGE = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp|avif|svg)\b|\b(?:image|img|pic|photo|logo|thumb|icon)")
_MACHINE_TEXT = re.compile(r"[\w./:#?&=%+~@-]*", re.ASCII)  # ids, flags, times and URLs
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,200}>")


@dataclass(slots=True)
class ScriptArray:
    path: tuple[str, ...]
    items: list[dict[str, Any]]
    mass: float  # of the text that is meant for people
    is_paged: bool  # a total or a page number stands beside it

    def confidence(self, shown_mass: int, declares_item: bool) -> float:
        """That the page is about this array, given how much text the page shows without it."""
        is_results = any(_RESULTS.intersection(words_of(key)) for key in self.path[-3:])
        odds = _BIAS + _ALL_TEXT * self.mass / (self.mass + shown_mass) + _NAMED_RESULTS * is_results
        return probability(odds + _PAGED * self.is_paged + _DECLARED_ITEM * declares_item)


def main_array(document: Document) -> ScriptArray | None:
    """The array of like objects with the most text, leaving out those that their keys mark as side matter."""
    arrays = (
        array for value in script_values(document, _SMALLEST_SCRIPT) for array in _arrays(value, (), False)
    )
    return max(arrays, key=lambda array: array.mass * (1 + array.is_paged), default=None)


def _arrays(value: Any, path: tuple[str, ...], is_paged: bool) -> Iterator[ScriptArray]:
    if len(path) > _DEEPEST:
        return
    members = list(value.values()) if isinstance(value, dict) else value
    if mass := _records_mass(members, is_keyed=isinstance(value, dict)):
        yield ScriptArray(path, [item for item in members if isinstance(item, dict)], mass, is_paged)
    elif isinstance(value, list):
        for member in members[:_MOST_MEMBERS]:
            if isinstance(member, dict | list):
                yield from _arrays(member, (*path, ""), False)
    elif "@context" not in value and _OF_AN_ITEM.isdisjoint(value):  # JSON-LD is read as embedded data
        inner = [(key, member) for key, member in value.items() if isinstance(member, dict | list) and member]
        is_paged = bool(inner) and any(map(_PAGING.match, value))
        for key, member in inner:
            if not is_aside(key) and not any(map(_SIDE.match, words_of(key))):
                yield from _arrays(member, (*path, key), is_paged)


def _records_mass(members: list[Any], *, is_keyed: bool) -> float:
    """0 unless the members are objects with much the same keys, and a text that differs between them."""
    sample = members[:_SAMPLE]
    if len(members) < _FEWEST_ROWS + is_keyed or not all(isinstance(item, dict) for item in sample):
        return 0
    shared = set(sample[0]).intersection(*sample)
    if len(shared) * 2 <= max(map(len, sample)) or (is_keyed and len(shared) < _FEWEST_KEYED_KEYS):
        return 0
    rows = [_flatten(item) for item in sample]
    texts = [
        {value for value in row.values() if isinstance(value, str) and not _MACHINE_TEXT.fullmatch(value)}
        for row in rows
    ]
    if min(map(len, rows)) < _FEWEST_KEYS or not texts[0] - texts[1]:
        return 0
    return len(members) * sum(min(mass_of(text), PROSE_MASS) for row in texts for text in row) / len(sample)


def _flatten(item: dict[str, Any], prefix: tuple[str, ...] = ()) -> dict[tuple[str, ...], Texts]:
    """Nested objects give their values under longer keys. So does a list of objects, as repeats."""
    row: dict[tuple[str, ...], Texts] = {}
    for key, value in item.items():
        path = (*prefix, key)
        if not isinstance(value, dict | list):
            if text := _text(value):
                row[path] = text
        elif len(path) < _DEEPEST_FIELD:
            repeats: dict[tuple[str, ...], list[str]] = {}
            for member in value if isinstance(value, list) else [value]:
                inner = _flatten(member, path) if isinstance(member, dict) else {path: _text(member)}
                for inner_path, texts in inner.items():
                    if texts:
                        repeats.setdefault(inner_path, []).extend(texts_in(texts))
            row.update((inner_path, one_or_many(texts)) for inner_path, texts in repeats.items())
    return row


def _text(value: object) -> str:
    if isinstance(value, str):
        return tidy(unescape(_TAG.sub("", value)) if "<" in value or "&" in value else value)
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else ""


def read_array(array: ScriptArray, base_url: str) -> Table:
    rows = [_flatten(item) for item in array.items]
    columns: dict[tuple[str, ...], Column] = {}  # by their values, as two keys often hold the same
    for path, _ in Counter(path for row in rows for path in row).most_common(MOST_COLUMNS):
        column = _column(path, [row.get(path) for row in rows], base_url)
        columns.setdefault(tuple(map(str, column.values)), column)
    title = max(columns.values(), key=lambda column: column.headline)
    for column in columns.values():
        column.headline, column.usefulness = (1.0, 1.0) if column is title else (0.0, column.usefulness)
    own = min(filter(_holds_own_links, columns.values()), key=lambda column: len(column.key), default=None)
    links = [url if isinstance(url, str) else None for url in (own.values if own else [None] * len(rows))]
    return Table(list(columns.values()), links)


def _column(path: tuple[str, ...], values: list[Texts | None], base_url: str) -> Column:
    traits = Traits.of(filter(None, values), len(values))
    label = " ".join(word for key in path for word in words_of(key))
    is_code = bool(_MACHINE_TEXT.fullmatch(traits.typical))
    if is_code and traits.typical.startswith("/"):
        values = [absolute_url(base_url, value) if isinstance(value, str) else None for value in values]
    doubts = (not names_title(label)) + is_about_another(label) + is_code
    usefulness = traits.usefulness * (_CODE_USEFULNESS if is_code else 1)
    return Column("/".join(path), values, (label,), path[::-1], traits.title_likeness / 3**doubts, usefulness)


def _holds_own_links(column: Column) -> bool:
    label = column.labels[0]
    if _LINK_WORDS.isdisjoint(label.split()) or is_about_another(label) or _IMAGE.search(label):
        return False
    urls = {url for url in column.values if isinstance(url, str) and url.startswith(("http://", "https://"))}
    return len(urls) >= DISTINCT * len(column.values) and not any(map(_IMAGE.search, urls))
