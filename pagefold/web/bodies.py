"""A page's body as text, whole or in pieces."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Page

_decode_json_string = msgspec.json.Decoder(str).decode


class Source(NamedTuple):
    """A body in UTF-8, which may be cut at any "<" or ">"."""

    data: bytes
    is_escaped: bool  # as inside a JSON string. What is cut out then need never be decoded.

    def html_of(self, pieces: Iterable[bytes]) -> bytes:
        """Some pieces of `data` as HTML in UTF-8. Raises RefusedError."""
        if self.is_escaped:
            # One by one, as Python converts a piece of plain ASCII by copying it.
            pieces = (_unescaped(b'"%b"' % piece).encode() for piece in pieces)
        return b"".join(pieces)


def source_of(page: Page) -> Source:
    if isinstance(page.body, msgspec.Raw):
        return Source(bytes(memoryview(page.body)[1:-1]).removeprefix(BOM_UTF8), True)
    return Source(html_of(page).encode(errors="replace"), False)


def html_of(page: Page) -> str:
    """Bytes are decoded as a browser would. Raises RefusedError."""
    body = page.body
    if isinstance(body, bytes):
        from w3lib.encoding import html_to_unicode

        return html_to_unicode(page.headers.get("content-type"), body, url=page.url)[1]
    return (body if isinstance(body, str) else _unescaped(body)).removeprefix("\ufeff")


def _unescaped(json_string: bytes | msgspec.Raw) -> str:
    try:
        return _decode_json_string(json_string)
    except ValueError:  # its escapes were checked when its event was read
        raise RefusedError('its "html" is not UTF-8 text: save JSON as UTF-8') from None
