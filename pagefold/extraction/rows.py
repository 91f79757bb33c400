"""A page's records from its rows. Their ids survive a recrawl that reorders them or changes their prices."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

from xxhash import xxh3_64_hexdigest

from pagefold.extraction.shapes import shape_fit
from pagefold.schemas.field_types import FieldType
from pagefold.schemas.records import RawRecord, Texts
from pagefold.web.urls import canonical_url

T = TypeVar("T")

_CHANGEABLE: tuple[FieldType, ...] = ("number", "date", "price", "availability")  # the quickest test first
_LONGEST_CHANGEABLE = 50
_COULD_BE = 0.5  # a fit


def texts_in(value: Texts) -> list[str]:
    return [value] if isinstance(value, str) else value


def one_or_many(texts: list[str]) -> Texts:
    """The distinct texts, in order: a field is a list only where it repeats."""
    distinct = list(dict.fromkeys(texts))
    return distinct[0] if len(distinct) == 1 else distinct


def spread(rows: Sequence[T], most: int) -> Sequence[T]:
    """A sample from all over the rows."""
    return rows[:: 1 + len(rows) // most]


def own_record(page_url: str, fields: dict[str, Texts], step: str) -> RawRecord:
    """The record that a detail page is about."""
    return RawRecord(page_url, fields, dict.fromkeys(fields, step), canonical_url(page_url))


def row_records(
    page_url: str, rows: Sequence[dict[str, Texts]], links: Sequence[str | None], step: str
) -> list[RawRecord]:
    """`links` has the absolute URL of each row's detail page, or None."""
    listings = _listings(page_url, links)
    return [
        RawRecord(row_id, fields, dict.fromkeys(fields, step), listing)
        for row_id, fields, listing in zip(_ids(page_url, rows, listings), rows, listings, strict=True)
    ]


def _listings(page_url: str, links: Sequence[str | None]) -> list[str | None]:
    """A link that rows share, or that leads back to the page, is no row's own."""
    targets = [canonical_url(link) if link else None for link in links]
    uses = Counter([*targets, canonical_url(page_url)])
    return [target if uses[target] == 1 else None for target in targets]


def _ids(page_url: str, rows: Sequence[Mapping[str, Texts]], listings: Sequence[str | None]) -> list[str]:
    """A row is known by its link, else by its lasting texts, else by all its texts, else by its turn."""
    # Search results put their rank in each link's query, so the path alone is the key where it is enough.
    paths = [listing.partition("?")[0] if listing else "" for listing in listings]
    path_uses = Counter(paths)
    keys = [
        (path if path_uses[path] == 1 else listing) or _content(row, lasting=True)
        for row, listing, path in zip(rows, listings, paths, strict=True)
    ]
    uses = Counter(keys)
    turns: Counter[str] = Counter()
    ids = []
    for row, key in zip(rows, keys, strict=True):
        if uses[key] > 1:
            key = _content(row, lasting=False)
        turns[key] += 1
        digest = xxh3_64_hexdigest(f"{key}\0{turns[key]}".encode(errors="replace"))
        ids.append(f"{page_url}#{digest}")
    return ids


def _content(row: Mapping[str, Texts], *, lasting: bool) -> str:
    texts = [text for value in row.values() for text in texts_in(value)]
    if lasting:
        texts = [text for text in texts if not _may_change(text)]
    return "\0".join(sorted(texts))


def _may_change(text: str) -> bool:
    if len(text) > _LONGEST_CHANGEABLE:
        return False
    return any(shape_fit(text, kind) >= _COULD_BE for kind in _CHANGEABLE)
