"""Reads a page event's parts."""

from base64 import b64decode
from contextlib import suppress

from msgspec import Raw, convert

from pagefold.schemas.config import Config
from pagefold.schemas.config.input import BodyEncoding
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import SUCCESS_STATUSES, Page, Stamp
from pagefold.stages.decoding.layouts import PRODUCERS, Event, Layout, single
from pagefold.web.urls import host_of

_LONGEST_URL = 16_384
_STATUSES = range(100, 1000)
_BODY_HINT = 'Send "html" or "body_base64", or set body under [input.page].'


def page_of(event: Event, layout: Layout, config: Config, stamp: Stamp, place: str) -> Page:
    url = single(layout.url, event)
    if not isinstance(url, str):
        raise RefusedError('a page needs a "url". If yours is elsewhere, set url under [input.page].')
    if len(url) > _LONGEST_URL:
        raise RefusedError(f"the url is longer than {_LONGEST_URL:,} characters")
    if not host_of(url):
        raise RefusedError(f'the url "{url[:100]}" is not absolute: it must start like https://shop.example/')
    status = _status(single(layout.status, event))
    body = _body(event, layout, config)
    if not body and status in SUCCESS_STATUSES:
        # Taking it as a page with no records would withdraw the earlier ones.
        hint = "Index with -addBinaryContent -base64." if config.input.preset == "nutch" else _BODY_HINT
        raise RefusedError(f"the page has no body. {hint}")
    headers = _headers(layout.headers(event) if layout.headers else None)
    if isinstance(body, bytes) and (charset := single(layout.charset, event)):
        headers["content-type"] = (
            f"{headers.get('content-type', 'text/html').partition(';')[0]}; charset={charset}"
        )
    anchor_text = event.get("anchor_text")
    return Page(url, body, stamp, status, headers, place, anchor_text if isinstance(anchor_text, str) else "")


def _status(given: object) -> int:
    if given is None:
        return 200
    code = str(given).strip().partition(" ")[0].removesuffix(".0")
    if not (len(code) == 3 and code.isdecimal() and int(code) in _STATUSES):
        raise RefusedError(f'the status "{str(given)[:40]}" is no HTTP status code')
    return int(code)


def _body(event: Event, layout: Layout, config: Config) -> str | bytes | Raw:
    producer = PRODUCERS[config.input.preset]
    stated = config.input.page.body_encoding
    if (given := single(layout.body, event)) is not None:
        body = _decode_body(given, stated or producer.body_encoding)
        cut = producer.cuts_bodies_at
        if cut and len(body.encode() if isinstance(body, str) else body) == cut:
            raise RefusedError(f"the crawler cut the body at {cut:,} bytes: raise its content limit")
        return body
    if (given := single(layout.html, event)) is not None:
        return _decode_body(given, "either" if stated else producer.body_encoding)
    return _decode_body(single(layout.body_base64, event) or b"", "base64")


def _decode_body(given: object, encoding: BodyEncoding) -> str | bytes | Raw:
    if isinstance(given, bytes | Raw):  # bytes are from a reader of files: base64 only once written as JSON
        return given
    if not isinstance(given, str):
        raise RefusedError("the page's body is not a string")
    if encoding == "text" or (encoding == "either" and "<" in given):  # base64 has no "<"
        return given
    try:
        return _from_base64(given)
    except ValueError:
        if encoding == "either":
            return given
        raise RefusedError("the page's body is not base64") from None


def _from_base64(text: str) -> bytes:
    """Also in lines, without padding, or in the alphabet for URLs."""
    with suppress(ValueError):
        return convert(text, bytes)  # five times as fast, for the usual form
    bare = "".join(text.split()).rstrip("=").replace("-", "+").replace("_", "/")
    return b64decode(bare + "=" * (-len(bare) % 4), validate=True)


def _headers(given: object) -> dict[str, str]:
    """From an object, whose values may be lists, or from a list of pairs or of {"name", "value"}."""
    if isinstance(given, list):
        pairs = [list(pair.values()) if isinstance(pair, dict) else pair for pair in given]
        given = {str(pair[0]): pair[1] for pair in pairs if isinstance(pair, list) and len(pair) == 2}
    if not isinstance(given, dict):
        return {}
    return {
        name.lower(): ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in given.items()
    }
