"""One record from a page that has no template, or none if the page is not about one thing."""

import re

from pagefold.extraction.headings import heading_text, name_key, page_names, stated_titles
from pagefold.extraction.labels import (
    EXACT,
    SYNONYM,
    Fields,
    concept_of,
    is_known_label,
    label_fit,
    label_key,
    name_for_label,
    shares_concept,
)
from pagefold.extraction.rows import one_or_many, own_record
from pagefold.extraction.shapes import shape_fit
from pagefold.extraction.single.addresses import whole_address
from pagefold.extraction.single.candidates import (
    PLAIN_SHAPE,
    Candidate,
    best,
    by_label,
    by_link,
    by_look,
    by_mark,
    by_pattern,
)
from pagefold.extraction.single.codes import code_in_attributes, codes_in_url, confirmed_code
from pagefold.extraction.single.error_pages import is_error_page
from pagefold.extraction.single.labelled import labelled_values
from pagefold.extraction.single.layout import layout_of
from pagefold.extraction.single.prices import asking_price
from pagefold.extraction.single.stock import stock_notice, stock_state
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.records import RawRecord, Texts
from pagefold.web.document import Document

STEP = "page"

_TELLING_TYPES = ("phone", "email", "address", "date", "url")  # their look is enough, without a label
_UNDECLARED = {name: FieldSpec.model_validate(name) for name in ("price", "availability", "phone", "email")}
_MOST_UNDECLARED = 40
_LEAST_NEARNESS = 0.15  # for a labelled value that no field asks for
_LIST_MARK = re.compile(r" [|/] |; |、")


def single_page_record(document: Document, fields: Fields) -> RawRecord | None:
    if is_error_page(document):
        return None
    found = _declared(document, fields) if fields else _everything(document)
    return own_record(document.url, found, STEP) if found else None


def _declared(document: Document, fields: Fields) -> dict[str, Texts]:
    """Nothing, if the page has only a heading: so has a page of terms and conditions."""
    subject = _subject_field(fields)
    found: dict[str, Texts] = {}
    for name, spec in fields.items():
        if value := _name(document, name, spec) if name == subject else _value(document, name, fields):
            if spec.type == "address":
                value = whole_address(value, layout_of(document))
            found[name] = value if name == subject else _listed(value, spec)
    return found if len(fields) == 1 or set(found) - {subject} else {}


def _everything(document: Document) -> dict[str, Texts]:
    heading, layout = heading_text(document), layout_of(document)
    found: dict[str, Texts] = {"name": heading}
    found |= {name: value for name in _UNDECLARED if (value := _value(document, name, _UNDECLARED))}
    labelled = [each for each in labelled_values(document) if layout.nearness(each.line) >= _LEAST_NEARNESS]
    for each in sorted(labelled, key=lambda each: not is_known_label(each.label))[:_MOST_UNDECLARED]:
        found.setdefault(name_for_label(each.label) or "text", each.value)
    known = {each.label for each in labelled if is_known_label(each.label)}
    return found if heading and (found.keys() & {"price", "phone"} or len(known) > 1) else {}


def _subject_field(fields: Fields) -> str | None:
    """The field that the heading fills: the one called a name, or else the first if it can hold one."""
    names = [name for name, spec in fields.items() if concept_of(name, spec) == "name"]
    first = [name for name in list(fields)[:1] if fields[name].traits.is_name]
    return next((name for name in names + first if not shares_concept(name, fields)), None)


def _name(document: Document, name: str, spec: FieldSpec) -> str | None:
    """The heading, unless the title repeats a labelled name and not the heading ("Job Overview")."""
    hints = set(map(label_key, spec.labels))
    labelled = [each for each in labelled_values(document) if label_fit(each.label, name, spec) >= SYNONYM]
    hinted = [each.value for each in labelled if label_key(each.label) in hints]
    titles = list(map(name_key, stated_titles(document)))
    shown = [text for text in (heading_text(document), *(each.value for each in labelled)) if text]
    echoed = [text for text in shown if any(name_key(text) in title for title in titles)]
    return next(iter([*hinted, *echoed, *shown, *page_names(document)]), None)


def _value(document: Document, name: str, fields: Fields) -> str | None:
    if shares_concept(name, fields):
        return best(by_label(document, name, fields, EXACT))
    spec = fields[name]
    meaning = concept_of(name, spec)
    labelled = list(by_label(document, name, fields))
    if meaning == "price":
        has_own_label = spec.labels or name != meaning
        return best(each for each in labelled if has_own_label and each.label_fit == EXACT) or _price(
            document
        )
    if meaning == "availability" and not labelled:
        return stock_notice(layout_of(document))
    candidates = [*labelled, *by_mark(document, name, spec)]
    if meaning == "sku":
        return _sku(document, candidates)
    is_only_one = sum(other.type == spec.type for other in fields.values()) == 1
    if not candidates and spec.type in _TELLING_TYPES and (is_only_one or meaning == spec.type):
        return best(by_look(document, spec)) or best(by_link(document, spec))
    if not candidates and meaning == "salary":
        return best(by_pattern(document, name, spec))
    return best(candidates)


def _price(document: Document) -> str | None:
    layout = layout_of(document)
    return asking_price(layout, is_sold_out=stock_state(stock_notice(layout) or "") == "OutOfStock")


def _sku(document: Document, candidates: list[Candidate]) -> str | None:
    """One labelled as such, else the shop's own code, else one under a related label."""
    codes = codes_in_url(document.url)
    in_url = [each for each in candidates if each.value in codes]
    plain = [each for each in candidates if each.label_fit >= SYNONYM]
    if found := best(each for each in plain if each in in_url) or best(plain) or best(in_url):
        return found
    if not (candidates or stock_notice(layout_of(document)) or _price(document)):
        return None  # not a product's page
    return confirmed_code(document) or code_in_attributes(document) or best(candidates)


def _listed(text: str, spec: FieldSpec) -> Texts:
    """Several people or categories on one line are several values."""
    if spec.type not in ("person", "category"):
        return text
    parts = _LIST_MARK.split(text)
    by_comma = text.split(", ")
    if spec.type == "person" and all(shape_fit(part, "person") >= PLAIN_SHAPE for part in by_comma):
        parts = max(parts, by_comma, key=len)
    return one_or_many([part for part in parts if part] or [text])
