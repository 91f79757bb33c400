"""Pages from a web archive: its response, resource and revisit records."""

from collections.abc import Iterator
from io import BufferedReader
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import BufferedReader as Decompressing
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from pagefold.streams.inputs.items import Item, too_large, unreadable

_NOT_MODIFIED = "304"
_GONE = ("404", "410")
_KEPT_HEADERS = ("content-type", "content-language")  # the rest may hold cookies, and no stage reads them


def read_warc(stream: BufferedReader, limit: int) -> Iterator[Item]:
    number = 0
    try:
        for number, record in enumerate(WARCIterator(stream), 1):
            if item := _read_record(record, number, limit):
                yield item
    except (ArchiveLoadFailed, StatusAndHeadersParserException, EOFError, AttributeError):
        # warcio raises AttributeError for a record without its target.
        yield unreadable("the rest of this WARC file is damaged; what came before was read", number + 1)


def _read_record(record: Any, number: int, limit: int) -> Item | None:
    about, http = record.rec_headers, record.http_headers
    url = (about.get_header("WARC-Target-URI") or "").strip("<>")
    if record.rec_type not in ("response", "resource", "revisit") or not url.startswith(("http:", "https:")):
        return None
    status = http.get_statuscode() if http else "200"
    headers = {name: value for name in _KEPT_HEADERS if (value := (http or about).get_header(name))}
    event = {"url": url, "fetched_at": about.get_header("WARC-Date"), "status": status}
    if status in _GONE:
        return Item(event, len(url), number)
    if record.rec_type == "revisit":
        return (
            Item(event | {"status": _NOT_MODIFIED}, len(url), number)
            if status in ("200", _NOT_MODIFIED)
            else None
        )
    if "html" not in headers.get("content-type", "html").lower():
        return None
    packing = (http.get_header("content-encoding") or "identity").lower() if http else "identity"
    if packing not in ("identity", *Decompressing.get_supported_decompressors()):
        return unreadable(f'{url}: the content encoding "{packing}" is not supported', number)
    body = record.content_stream().read(limit + 1)
    if len(body) > limit:
        return too_large(limit, number, url.encode())
    record.raw_stream.read(limit)
    if about.get_header("WARC-Truncated") or getattr(record.raw_stream, "limit", 0):
        return unreadable(f"{url}: the archive holds only a part of this page", number)
    return Item(event | {"headers": headers, "body_base64": body}, len(body), number)
