"""Texts that could be a field's value: by their label, by their element's class, or by their look."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from pagefold.extraction.labels import (
    HEAD_WORD,
    RELATED,
    SYNONYM,
    Fields,
    is_known_label,
    label_fit,
    split_label,
)
from pagefold.extraction.shapes import field_fit, shape_fit, typed_part
from pagefold.extraction.single.labelled import labelled_values
from pagefold.extraction.single.layout import layout_of
from pagefold.extraction.single.stock import stock_state
from pagefold.schemas.config.fields import FieldSpec
from pagefold.web.document import Document

PLAIN_SHAPE = 0.75
_INSIDE_SHAPE = 0.45  # as in "Call us on 555-0143 today"
_FAIR_SHAPE = 0.4
_LEAST_SHAPE = 0.2
_LEAST_NEARNESS = 0.3  # for a value without a label
_LONGEST_LINE = 200
_LINES_UNDER_HEADING = 4
_SCHEMES = {"phone": "tel", "email": "mailto"}
# Values of these types are cut out of the text around them.
_PATTERNED = ("price", "phone", "email", "url", "date", "year")
_CODE = re.compile(r"[^\s,;()]+(?: [A-Z\d][A-Z\d./-]*(?![^\s,;()]))*")


class Candidate(NamedTuple):
    value: str
    label_fit: float  # of its label or class; 0 without one
    score: float


def best(candidates: Iterable[Candidate]) -> str | None:
    found = max(candidates, key=lambda candidate: candidate.score, default=None)
    return found.value if found else None


def by_label(
    document: Document, name: str, fields: Fields, least_fit: float = RELATED
) -> Iterator[Candidate]:
    """Under labels that fit no other field better. A label counts for more than shape and place together."""
    spec, layout = fields[name], layout_of(document)
    for label, text, line in labelled_values(document):
        fit = label_fit(label, name, spec)
        if fit < least_fit or any(label_fit(label, *other) > fit for other in fields.items()):
            continue
        value = _value_in(text, spec)
        shape = bool(stock_state(text)) if spec.type == "availability" else field_fit(value, name, spec)
        if shape >= (_LEAST_SHAPE if fit >= SYNONYM else _FAIR_SHAPE):
            yield Candidate(value, fit, 2 * fit + shape / 2 + layout.nearness(line))


def by_mark(document: Document, name: str, spec: FieldSpec) -> Iterator[Candidate]:
    """In an element whose class or id names the field, as in `<span class="product-sku">`."""
    layout = layout_of(document)
    spans_line = spec.type in ("address", "text")
    for line in layout.lines:
        nearness = layout.nearness(line)
        if nearness < _LEAST_NEARNESS or len(line.text) > _LONGEST_LINE:
            continue
        for piece in line.pieces:
            marks = piece.context.marks[:1]
            fit = max((label_fit(mark, name, spec) for mark in "".join(marks).split()), default=0.0)
            if fit < HEAD_WORD or is_known_label(piece.text) or piece.text.endswith((":", "：")):
                continue
            text = line.text if spans_line and line.context.marks[:1] == marks else piece.text
            value = _value_in((split_label(text) or ("", text))[1], spec)
            if (shape := field_fit(value, name, spec)) >= _FAIR_SHAPE:
                yield Candidate(value, fit, fit + shape / 2 + nearness)


def by_look(document: Document, spec: FieldSpec) -> Iterator[Candidate]:
    layout = layout_of(document)
    least_shape = _INSIDE_SHAPE if spec.type in ("phone", "email") else PLAIN_SHAPE
    for line in layout.lines:
        nearness = layout.nearness(line)
        if nearness < _LEAST_NEARNESS or layout.is_heading(line):
            continue
        pair = split_label(line.text)
        is_something_else = pair and is_known_label(pair[0])
        if not is_something_else and (shape := shape_fit(line.text, spec.type)) >= least_shape:
            yield Candidate(_value_in(line.text, spec), 0.0, shape + nearness)


def by_link(document: Document, spec: FieldSpec) -> Iterator[Candidate]:
    """Behind a link that says only "Call us" or "Email"."""
    layout, scheme = layout_of(document), _SCHEMES.get(spec.type)
    for line in layout.lines if scheme else []:
        nearness = layout.nearness(line)
        for piece in line.pieces if nearness >= _LEAST_NEARNESS else []:
            given, _, target = (piece.context.link or "").partition(":")
            if given.lower() == scheme and (value := unquote(target.partition("?")[0]).strip("/ ")):
                yield Candidate(value, 0.0, nearness)


def by_pattern(document: Document, name: str, spec: FieldSpec) -> Iterator[Candidate]:
    """Just under the heading, with the look that the vocabulary knows for this field: "15-25K"."""
    layout = layout_of(document)
    for line in layout.lines[layout.heading_line + 1 : layout.heading_line + 1 + _LINES_UNDER_HEADING]:
        for piece in line.pieces:
            if not split_label(line.text) and field_fit(piece.text, name, spec) == 1:
                yield Candidate(piece.text, 0.0, layout.nearness(line))


def _value_in(text: str, spec: FieldSpec) -> str:
    if spec.type == "identifier":
        code = _CODE.match(text.lstrip("#"))
        return code[0].rstrip(".") if code else ""
    return (typed_part(text, spec.type) if spec.type in _PATTERNED else None) or text
