"""One record from a page that has no template, or none if the page is not about one thing."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from pagefold.extraction.headings import heading_text, name_key, page_names, stated_titles
from pagefold.extraction.labels import (
    HEAD_WORD,
    RELATED,
    SYNONYM,
    concept_of,
    is_known_label,
    label_fit,
    label_key,
    name_for_label,
    split_label,
)
from pagefold.extraction.rows import one_or_many, own_record
from pagefold.extraction.shapes import field_fit, shape_fit, typed_part
from pagefold.extraction.single.codes import codes_in_url, confirmed_code
from pagefold.extraction.single.error_pages import is_error_page
from pagefold.extraction.single.labelled import Labelled, labelled_values
from pagefold.extraction.single.layout import layout_of
from pagefold.extraction.single.prices import asking_price
from pagefold.extraction.single.stock import stock_notice, stock_state
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.records import RawRecord, Texts
from pagefold.web.document import Document

STEP = "page"

_NAME_TYPES = ("title", "organization", "person", "name")
# Values of these types are cut out of the text around them.
_PATTERNED = ("price", "phone", "email", "url", "date", "year")
# A value of these types needs no label: its look is enough.
_TELLING = ("phone", "email", "address", "date", "url")
_UNDECLARED = {name: FieldSpec.model_validate(name) for name in ("price", "availability", "phone", "email")}
_PLAINLY_LABELLED = 2 * SYNONYM + 0.4  # the score of a fitting value under a synonym
_IN_URL = 0.4  # settles which of two labelled codes is the shop's own
_LEAST_SHAPE = 0.2
_PLAIN_SHAPE = 0.75
_INSIDE_SHAPE = 0.45  # as in "Call us on 555-0143 today"
_LEAST_NEARNESS = 0.3  # for a value without a label
_LONGEST_LINE = 200
_MOST_UNDECLARED = 40
_LIST_MARK = re.compile(r" [|/] |; |、")
_CODE = re.compile(r"[^\s,;()]+(?: [A-Z\d][A-Z\d./-]*(?![^\s,;()]))*")


def single_page_record(document: Document, fields: Mapping[str, FieldSpec]) -> RawRecord | None:
    if is_error_page(document):
        return None
    page = _Page(document)
    found = page.declared(fields) if fields else page.everything()
    return own_record(document.url, found, STEP) if found else None


def labelled_value(document: Document, name: str, spec: FieldSpec) -> str | None:
    """The value that the page plainly labels as this field."""
    return _Page(document).labelled_value(name, spec)


class _Page:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._layout = layout_of(document)

    @cached_property
    def _labelled(self) -> list[Labelled]:
        return labelled_values(self._layout)

    @cached_property
    def _stock(self) -> str | None:
        return stock_notice(self._layout)

    def labelled_value(self, name: str, spec: FieldSpec) -> str | None:
        scored = self._by_label(name, spec, {}, least_fit=SYNONYM)
        return max(scored, default=(0.0, None))[1]

    def declared(self, fields: Mapping[str, FieldSpec]) -> dict[str, Texts]:
        """Nothing, if the page has only a heading: so has a page of terms and conditions."""
        subject = _subject_field(fields)
        found: dict[str, Texts] = {}
        for name, spec in fields.items():
            others = {other: fields[other] for other in fields if other != name}
            value = self._name(name, spec) if name == subject else self._value(name, spec, others)
            if value:
                found[name] = value if name == subject else _listed(value, spec)
        return found if len(fields) == 1 or set(found) - {subject} else {}

    def everything(self) -> dict[str, Texts]:
        name = heading_text(self._document)
        found: dict[str, Texts] = {"name": name}
        found |= {key: value for key, spec in _UNDECLARED.items() if (value := self._value(key, spec, {}))}
        labelled = [
            each for each in self._labelled if self._layout.nearness(each.line) >= _LEAST_NEARNESS / 2
        ]
        for each in sorted(labelled, key=lambda each: not is_known_label(each.label))[:_MOST_UNDECLARED]:
            found.setdefault(name_for_label(each.label) or "text", each.value)
        known = {each.label for each in labelled if is_known_label(each.label)}
        return found if name and (found.keys() & {"price", "phone"} or len(known) > 1) else {}

    def _name(self, name: str, spec: FieldSpec) -> str | None:
        """The heading, unless the title repeats a labelled name and not the heading ("Job Overview")."""
        hints = set(map(label_key, spec.labels))
        labelled = [each for each in self._labelled if label_fit(each.label, name, spec) >= SYNONYM]
        if hinted := [each.value for each in labelled if label_key(each.label) in hints]:
            return hinted[0]
        titles = stated_titles(self._document)
        shown = [text for text in (heading_text(self._document), *(each.value for each in labelled)) if text]
        echoed = [text for text in shown if any(name_key(text) in name_key(title) for title in titles)]
        return next(iter([*echoed, *shown, *page_names(self._document)]), None)

    def _value(self, name: str, spec: FieldSpec, others: Mapping[str, FieldSpec]) -> str | None:
        meaning = concept_of(name, spec)
        scored = list(self._by_label(name, spec, others))
        if meaning == "price" and not (spec.labels and scored):
            return asking_price(self._layout, is_sold_out=stock_state(self._stock or "") == "OutOfStock")
        if meaning == "sku":
            return self._sku([*scored, *self._by_mark(name, spec)])
        if not scored and meaning == "availability":
            return self._stock
        scored += self._by_mark(name, spec)
        if not scored and spec.type in _TELLING and all(other.type != spec.type for other in others.values()):
            scored += self._by_look(name, spec)
        return max(scored, key=lambda pair: pair[0])[1] if scored else None

    def _sku(self, scored: list[tuple[float, str]]) -> str | None:
        """One labelled as such, else the code in the page's address, else one under a related label."""
        in_url = codes_in_url(self._document.url)
        score, best = max(
            scored, key=lambda pair: pair[0] + _IN_URL * (pair[1] in in_url), default=(0.0, None)
        )
        if score >= _PLAINLY_LABELLED or best in in_url:
            return best
        is_product = best or self._stock or asking_price(self._layout)
        return (confirmed_code(self._document) if is_product else None) or best

    def _by_label(
        self, name: str, spec: FieldSpec, others: Mapping[str, FieldSpec], least_fit: float = RELATED
    ) -> Iterator[tuple[float, str]]:
        for label, text, line in self._labelled:
            fit = label_fit(label, name, spec)
            if fit < least_fit or any(label_fit(label, *other) > fit for other in others.items()):
                continue
            value = _value_in(text, spec)
            shape = field_fit(value, name, spec) if value else 0.0
            if spec.type == "availability":
                shape = float(stock_state(text) is not None)
            if shape >= (_LEAST_SHAPE if fit >= SYNONYM else 2 * _LEAST_SHAPE):
                yield 2 * fit + shape / 2 + self._layout.nearness(line), value

    def _by_mark(self, name: str, spec: FieldSpec) -> Iterator[tuple[float, str]]:
        """Text in an element whose class or id names the field, as in `<span class="product-sku">`."""
        for line in self._layout.main_lines:
            nearness = self._layout.nearness(line)
            if nearness < _LEAST_NEARNESS or len(line.text) > _LONGEST_LINE:
                continue
            for piece in line.pieces:
                marks = "".join(piece.context.marks[:1]).split()
                fit = max((label_fit(mark, name, spec) for mark in marks), default=0.0)
                if fit < HEAD_WORD or is_known_label(piece.text) or piece.text.endswith((":", "：")):
                    continue
                is_whole = line.context.marks[:1] == piece.context.marks[:1] and spec.type in (
                    "address",
                    "text",
                )
                text = line.text if is_whole else piece.text
                value = _value_in((split_label(text) or ("", text))[1], spec)
                if value and (shape := field_fit(value, name, spec)) >= 2 * _LEAST_SHAPE:
                    yield fit + shape / 2 + nearness, value

    def _by_look(self, name: str, spec: FieldSpec) -> Iterator[tuple[float, str]]:
        for line in self._layout.main_lines:
            nearness = self._layout.nearness(line)
            pair = split_label(line.text)
            is_something_else = pair and is_known_label(pair[0])
            if nearness < _LEAST_NEARNESS or is_something_else or self._layout.is_heading(line):
                continue
            shape = shape_fit(line.text, spec.type)
            if shape >= (_PLAIN_SHAPE if spec.type not in ("phone", "email") else _INSIDE_SHAPE):
                yield shape + nearness, _value_in(line.text, spec)


def _subject_field(fields: Mapping[str, FieldSpec]) -> str | None:
    """The field that the heading fills: the one called a name, or else the first that can hold one."""
    names = [name for name, spec in fields.items() if concept_of(name, spec) == "name"]
    first = [name for name in list(fields)[:1] if fields[name].type in _NAME_TYPES]
    return next(iter(names + first), None)


def _value_in(text: str, spec: FieldSpec) -> str:
    if spec.type == "identifier":
        code = _CODE.match(text.lstrip("#"))
        return code[0].rstrip(".") if code else ""
    return (typed_part(text, spec.type) if spec.type in _PATTERNED else None) or text


def _listed(text: str, spec: FieldSpec) -> Texts:
    """Several people or categories on one line are several values."""
    if spec.type not in ("person", "category"):
        return text
    parts = _LIST_MARK.split(text)
    by_comma = text.split(", ")
    if spec.type == "person" and all(shape_fit(part, "person") >= _PLAIN_SHAPE for part in by_comma):
        parts = max(parts, by_comma, key=len)
    return one_or_many([part for part in parts if part] or [text])
