"""Markup is not always what a visitor sees. Where the two plainly differ, the page as shown is right."""

import re

from pagefold.extraction.labels import SYNONYM, Fields, concept_of, shares_concept
from pagefold.extraction.single.candidates import best, by_label
from pagefold.extraction.single.layout import layout_of
from pagefold.extraction.single.prices import amount_of, asking_price
from pagefold.extraction.single.record import STEP
from pagefold.schemas.records import RawRecord
from pagefold.web.document import Document
from pagefold.web.text import brief_text_of

_STRUCK = 'del, s, strike, [class*="old" i][class*="price" i], [class*="was" i][class*="price" i]'
_OFTEN_INTERNAL = ("sku", "duration")  # marked up as a database key, or as "PT1H57M"
_MOST_LOOKS = 30
_DEEPEST_CUT = 0.25  # a price below this share of the old one is of something else


def correct_by_page(record: RawRecord, document: Document, fields: Fields) -> None:
    """Replaces a value meant for machines by the labelled one, and a price that the page has struck out."""
    for name, spec in fields.items():
        marked, meaning, shown = record.fields.get(name), concept_of(name, spec), None
        if not isinstance(marked, str) or shares_concept(name, fields):
            continue
        if meaning in _OFTEN_INTERNAL and not _is_shown(marked, document.html):
            shown = best(by_label(document, name, {name: spec}, SYNONYM))
        elif meaning == "price":
            shown = _reduced_price(marked, document)
        if shown:
            record.fields[name], record.found_by[name] = shown, STEP


def _is_shown(text: str, html: str) -> bool:
    """Told from the source, which costs far less than laying the page out."""
    for _, found in zip(range(_MOST_LOOKS), re.finditer(re.escape(text), html), strict=False):
        tag = html[html.rfind("<", 0, found.start()) : found.start()]
        if ">" in tag and not tag.lower().startswith(("<script", "<title")) and '":' not in tag:
            return True
    return False


def _reduced_price(marked: str, document: Document) -> str | None:
    old = amount_of(marked)
    if not old or old not in (
        amount_of(brief_text_of(node)) for node in document.tree.css(_STRUCK)[:_MOST_LOOKS]
    ):
        return None
    price = asking_price(layout_of(document))
    return price if price and _DEEPEST_CUT * old < amount_of(price) < old else None
