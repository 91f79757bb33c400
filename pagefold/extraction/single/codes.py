"""A shop's own code for a product, where no label says "SKU": in the page's address, or in its form."""

import re
from urllib.parse import parse_qsl, urlsplit

from pagefold.extraction.asides import lies_aside
from pagefold.web.document import Document

_CODE = re.compile(r"(?<![^\W_])(?:[A-Z\d]*[A-Z][A-Z\d]*\d[A-Z\d]*|\d+[A-Z][A-Z\d]*)(?![^\W_])|\d{5,}")
_ID_PARAMETER = re.compile(
    r"(?:p|prod|products?|item|goods|\w*sku|art|article)[_-]?(?:id|no|code)?|id", re.IGNORECASE
)
_DATE = re.compile(r"20\d\d[01]\d[0-3]\d")
_SKU_ATTRIBUTES = ("data-product-sku", "data-sku")
_SHORTEST = 5
_LAST_SEGMENTS = 2


def codes_in_url(url: str) -> list[str]:
    """The likeliest first: parameters that name a product, then the path from its end."""
    parts = urlsplit(url)
    values = [value for key, value in parse_qsl(parts.query) if _ID_PARAMETER.fullmatch(key)]
    path = re.sub(r"%[\dA-Fa-f]{2}", "-", parts.path)
    values += path.strip("/").split("/")[::-1][:_LAST_SEGMENTS]
    codes = (code for value in values for code in _CODE.findall(value)[::-1])
    return [code for code in codes if len(code) >= _SHORTEST and not _DATE.fullmatch(code)]


def confirmed_code(document: Document) -> str | None:
    """A code in the address that the page also holds by itself: in a form, a script or a text."""
    for code in codes_in_url(document.url)[:_LAST_SEGMENTS]:
        if re.search(rf"""{code}(?<=["'\s>:：#=(]{code})["'\s<,;)〉}}]""", document.html):
            return code
    return None


def code_in_attributes(document: Document) -> str | None:
    """Only where the page has one: several belong to variants or to other products."""
    places = [("input[name='sku' i]", "value"), *((f"[{name}]", name) for name in _SKU_ATTRIBUTES)]
    for selector, attribute in places:
        nodes = (node for node in document.tree.css(selector) if not lies_aside(node))
        codes = {node.attrs.sget(attribute).strip() for node in nodes} - {""}
        if len(codes) == 1:
            return codes.pop()
    return None
