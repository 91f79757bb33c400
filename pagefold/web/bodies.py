"""A page's body as UTF-8, whole or in pieces. All raise RefusedError."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from contextlib import suppress
from mmap import mmap
from typing import Any, NamedTuple

import cramjam
import msgspec

from pagefold.schemas.config.limits import Limits
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Page

# Only these are read, so only these are kept. Others may hold cookies.
READ_HEADERS = ("content-type", "content-language", "content-encoding")

_PACKING_BY_MAGIC = {b"\x1f\x8b": cramjam.gzip, b"\x28\xb5\x2f\xfd": cramjam.zstd}
_PACKING_BY_HEADER = {"br": cramjam.brotli, "deflate": cramjam.zlib}
_decode_json_string = msgspec.json.Decoder(str).decode


class Source(NamedTuple):
    """A body in UTF-8, which may be cut at any "<" or ">"."""

    data: bytes
    is_escaped: bool  # as inside a JSON string. What is cut out then need never be decoded.

    def html_of(self, pieces: Iterable[bytes]) -> bytes:
        """Some pieces of `data`, joined."""
        if self.is_escaped:
            # One by one, as Python converts a piece of plain ASCII by copying it.
            pieces = (_unescaped(b'"%b"' % piece).encode() for piece in pieces)
        return b"".join(pieces)


def source_of(page: Page, limits: Limits) -> Source:
    if isinstance(page.body, msgspec.Raw) and len(page.body) <= limits.page_bytes:
        return Source(bytes(memoryview(page.body)[1:-1]).removeprefix(BOM_UTF8), is_escaped=True)
    return Source(utf8_of(page, limits), is_escaped=False)


def utf8_of(page: Page, limits: Limits) -> bytes:
    """Bytes are unpacked and decoded as a browser would."""
    if not isinstance(page.body, bytes):
        return _within_limit(utf8_of_text(page.body), limits)
    from w3lib.encoding import html_to_unicode

    body = _unpacked(_within_limit(page.body, limits), page.headers.get("content-encoding", ""), limits)
    return utf8_of_text(html_to_unicode(page.headers.get("content-type"), body, url=page.url)[1])


def utf8_of_text(body: str | msgspec.Raw) -> bytes:
    text = body if isinstance(body, str) else _unescaped(body)
    return text.encode(errors="replace").removeprefix(BOM_UTF8)


def _unescaped(json_string: bytes | msgspec.Raw) -> str:
    try:
        return _decode_json_string(json_string)
    except ValueError:  # its escapes were checked when its event was read
        raise RefusedError('its "html" is not UTF-8 text: save JSON as UTF-8') from None


def _within_limit(body: bytes, limits: Limits) -> bytes:
    if len(body) > limits.page_bytes:
        raise RefusedError(
            f"the page has {len(body):,} bytes, over {limits.page_bytes:,} (limits.page_bytes)"
        )
    return body


def _unpacked(body: bytes, content_encoding: str, limits: Limits) -> bytes:
    for magic, packing in _PACKING_BY_MAGIC.items():
        if body.startswith(magic):
            try:
                return _unpack(packing, body, limits.page_bytes)
            except cramjam.DecompressionError as error:
                raise RefusedError(f"the compressed body is damaged: {error}") from None
    if stated := _PACKING_BY_HEADER.get(content_encoding.strip().lower()):
        with suppress(cramjam.DecompressionError):  # most crawlers unpack the body and keep the header
            return _unpack(stated, body, limits.page_bytes) or body
    return body


def _unpack(packing: Any, body: bytes, most: int) -> bytes:
    with mmap(-1, most) as room:  # which takes memory only as it is filled
        try:
            return room[: packing.decompress_into(body, room)]
        except cramjam.DecompressionError as error:
            if "whole buffer" in str(error):
                raise RefusedError(f"the page unpacks to over {most:,} bytes (limits.page_bytes)") from None
            raise
