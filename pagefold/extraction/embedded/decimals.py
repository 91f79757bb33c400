"""Numbers for machines have a decimal point, but cleaning may read "49.000" as forty-nine thousand."""

import re

from pagefold.extraction.labels import Fields
from pagefold.schemas.records import Texts
from pagefold.web.document import Document, per_document
from pagefold.web.text import text_of

_TWO_WAY = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?!\d|\.\d)")
_NUMERIC_TYPES = ("price", "number")
_UNDECLARED_NUMERIC = ("price", "list_price")
# Nothing costs a few units of these, and their shops often mark up a price as they show it.
_SMALL_UNIT = re.compile(r"\b(?:CLP|COP|HUF|IDR|ISK|KRW|PYG|VND)\b")


def with_plain_decimals(found: dict[str, Texts], document: Document, fields: Fields) -> dict[str, Texts]:
    """With two or four decimals in place of three, unless the page shows the number in just that form."""

    def plain(number: re.Match[str]) -> str:
        if number[0] in _shown_numbers(document) or _SMALL_UNIT.search(number.string):
            return number[0]
        return number[0][:-1] if number[0].endswith("0") else f"{number[0]}0"

    def is_numeric(name: str) -> bool:
        return fields[name].type in _NUMERIC_TYPES if fields else name in _UNDECLARED_NUMERIC

    return {
        name: _TWO_WAY.sub(plain, value) if isinstance(value, str) and is_numeric(name) else value
        for name, value in found.items()
    }


@per_document
def _shown_numbers(document: Document) -> set[str]:
    body = document.tree.body
    return set(_TWO_WAY.findall(text_of(body))) if body else set()
