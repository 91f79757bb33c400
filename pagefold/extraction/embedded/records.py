"""A page's records from all its embedded data, the most reliable kind first."""

import re

from pagefold.extraction.embedded.decimals import with_plain_decimals
from pagefold.extraction.embedded.items import Item, name_of
from pagefold.extraction.embedded.mapping import fields_of
from pagefold.extraction.embedded.markup import open_graph_item
from pagefold.extraction.embedded.state import state_fields
from pagefold.extraction.embedded.subjects import find_subjects, is_product_page, link_of
from pagefold.extraction.headings import heading_text, name_key, without_site_name
from pagefold.extraction.labels import Fields
from pagefold.extraction.rows import own_record, row_records
from pagefold.extraction.single.corrections import correct_by_page
from pagefold.schemas.records import RawRecord, Texts
from pagefold.web.document import Document
from pagefold.web.text import text_of

# Nearly every page calls itself a website or an article, so those Open Graph types say nothing.
_THING_TYPE = re.compile(
    r"(og:)?(product(\.item)?|books?(\.book)?|video\.\w+|music\.\w+|profile|place|business.*|restaurant.*)"
)
_SHELL_TEXT = 200  # characters: a page that shows fewer is filled in by its scripts


def embedded_records(document: Document, fields: Fields) -> list[RawRecord]:
    """One record whose id is the page's URL for a detail page, or the rows of a list, or none."""
    subjects = find_subjects(document, fields)
    if subjects.rows:
        return _rows(document, subjects.rows, fields)
    record = own_record(document.url, {}, "")
    for item in subjects.own:
        _fill(record, fields_of(item, fields), _step(item))
    graph = open_graph_item(document)
    if record.fields or is_product_page(document) or _THING_TYPE.fullmatch(graph.get("type", "").lower()):
        if "name" in graph:
            graph["name"] = _name_from_title(graph["name"], document)
        _fill(record, fields_of(graph, fields), "open-graph")
    if len(record.fields) < len(fields) or not record.fields:
        name = name_of(subjects.own[0]) if subjects.own else ""
        _fill(record, _with_shown_prices(state_fields(document, fields, name), document, fields), "script")
    record.fields = with_plain_decimals(record.fields, document, fields)
    correct_by_page(record, document, fields)
    if fields:
        record.fields = {name: record.fields[name] for name in fields if name in record.fields}
    return [record] if record.fields else []


def embedded_rows(document: Document, fields: Fields) -> list[RawRecord]:
    """As `embedded_records`, but without the work of reading a detail page's record."""
    items = find_subjects(document, fields).rows
    return _rows(document, items, fields) if items else []


def _step(item: Item) -> str:
    return "microdata" if item.get("@node") else "json-ld"


def _fill(record: RawRecord, found: dict[str, Texts], step: str) -> None:
    for name, value in found.items():
        if name not in record.fields:
            record.fields[name], record.found_by[name] = value, step


def _rows(document: Document, items: list[Item], fields: Fields) -> list[RawRecord]:
    """Each row once, though a page may mark it up in two syntaxes."""
    step = _step(items[0])
    found = [(fields_of(item, fields), link_of(item, document)) for item in items if _step(item) == step]
    rows = {(str(row), link): (row, link) for row, link in found if row}.values()
    plain = [with_plain_decimals(row, document, fields) for row, _ in rows]
    return row_records(document.url, plain, [link for _, link in rows], step)


def _name_from_title(title: str, document: Document) -> str:
    heading = heading_text(document)
    if heading and name_key(heading) in name_key(title):
        return heading
    return without_site_name(title, document) if "|" in title or title == document.title else title


def _with_shown_prices(found: dict[str, Texts], document: Document, fields: Fields) -> dict[str, Texts]:
    """State often counts in cents, so a whole number is kept only in the form that the page shows."""
    checked = {}
    for name, value in found.items():
        is_price = (fields[name].type if fields else name) == "price"
        if is_price and isinstance(value, str) and value.isdigit():
            value = _as_shown(value, text_of(document.tree.body) if document.tree.body else "")
        if value:
            checked[name] = value
    return checked


def _as_shown(digits: str, page_text: str) -> str:
    ungrouped = re.sub(r"[,. ](?=\d{3}\b)", "", page_text).replace(",", ".")
    shown = {amount.removesuffix(".00") for amount in re.findall(r"\d+(?:\.\d\d)?", ungrouped)}
    from_cents = f"{digits[:-2] or 0}.{digits[-2:].zfill(2)}"
    if digits not in shown and from_cents.removesuffix(".00") in shown:
        return from_cents
    return digits if digits in shown or len(page_text) < _SHELL_TEXT else ""
