"""What naming works on: columns of values in, and a choice of columns for each field out."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from pagefold.extraction.rows import one_or_many, texts_in
from pagefold.extraction.shapes import typed_part
from pagefold.schemas.field_types import FieldType
from pagefold.schemas.records import Texts

Reason = Literal[
    "person", "example", "overlap", "markup", "earlier layout", "label", "headline", "type", "position"
]


class Column(Struct, omit_defaults=True):
    """A slot of a template over sample pages, or a column of a list over its rows."""

    key: str  # the same on every page of the site
    values: list[Texts | None]
    labels: tuple[str, ...] = ()  # shown beside or above the values
    hints: tuple[str, ...] = ()  # from the markup: classes, ids, JSON keys
    headline: float = 0.0  # from 0 to 1: how much it looks like the record's own name
    usefulness: float = 0.5  # from 0 to 1


class Cut(Struct, frozen=True, omit_defaults=True):
    """Which part of a column's texts is the field. By default, all of them."""

    pattern: str = ""  # its first group
    part: FieldType | None = None  # the first price, date or the like

    def apply(self, texts: list[str]) -> list[str]:
        if self.pattern:
            matches = (re.search(self.pattern, text) for text in texts)
            return [value for match in matches if match and (value := match[1].strip())]
        if self.part:
            return [part for text in texts if (part := typed_part(text, self.part))][:1]
        return texts


WHOLE = Cut()


class Source(Struct, frozen=True, omit_defaults=True):
    column: int
    cut: Cut = WHOLE


class Choice(Struct):
    field: str
    sources: list[Source]  # the first that has a value gives it
    reason: Reason


def first_texts(values: Iterable[Texts | None]) -> list[str]:
    """One text from each row that has any."""
    return [texts_in(value)[0] for value in values if value]


def named_rows(columns: Sequence[Column], choices: Sequence[Choice]) -> list[dict[str, Texts]]:
    rows: list[dict[str, Texts]] = [{} for _ in columns[0].values] if columns else []
    for choice in choices:
        for source in choice.sources:
            is_whole = source.cut == WHOLE
            for row, value in zip(rows, columns[source.column].values, strict=True):
                if not value or choice.field in row:
                    continue
                if is_whole and isinstance(value, str):
                    row[choice.field] = value
                elif texts := source.cut.apply(texts_in(value)):
                    row[choice.field] = one_or_many(texts)
    return rows
