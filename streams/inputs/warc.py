"""Pages from a web archive: its response, resource and revisit records."""

from collections.abc import Iterator
from io import BufferedReader
from math import inf
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from pagefold.schemas.events import GONE_STATUSES
from pagefold.streams.inputs.items import Item, too_large, unreadable
from pagefold.web.bodies import READ_HEADERS

_MOST_HEADER_BYTES = 2**20
_NOT_MODIFIED = "304"


class _Metered:
    """warcio would hold a header of any length."""

    def __init__(self, stream: BufferedReader) -> None:
        self._stream = stream
        self.allowance: float = _MOST_HEADER_BYTES

    def read(self, size: int) -> bytes:
        self.allowance -= size
        if self.allowance < 0:
            raise ArchiveLoadFailed("a header has no end")
        return self._stream.read(size)


def read_warc(stream: BufferedReader, limit: int) -> Iterator[Item]:
    number = 0
    metered = _Metered(stream)
    try:
        for number, record in enumerate(WARCIterator(metered), 1):
            metered.allowance = inf
            if item := _read_record(record, number, limit):
                yield item
            while record.raw_stream.read(_MOST_HEADER_BYTES):
                pass
            metered.allowance = _MOST_HEADER_BYTES
    except (ArchiveLoadFailed, StatusAndHeadersParserException, EOFError, AttributeError):
        # warcio raises AttributeError for a record without its target.
        yield unreadable("the rest of this WARC file is damaged; what came before was read", number + 1)


def _read_record(record: Any, number: int, limit: int) -> Item | None:
    about, http = record.rec_headers, record.http_headers
    url = (about.get_header("WARC-Target-URI") or "").strip("<>")
    if record.rec_type not in ("response", "resource", "revisit") or not url.startswith(("http:", "https:")):
        return None
    status = http.get_statuscode() if http else "200"
    headers = {name: value for name in READ_HEADERS if (value := (http or about).get_header(name))}
    event = {"url": url, "fetched_at": about.get_header("WARC-Date"), "status": status}
    if status in map(str, GONE_STATUSES):
        return Item(event, len(url), number)
    if record.rec_type == "revisit":
        return (
            Item(event | {"status": _NOT_MODIFIED}, len(url), number)
            if status in ("200", _NOT_MODIFIED)
            else None
        )
    if "html" not in headers.get("content-type", "html").lower():
        return None
    if (record.length or 0) > limit or len(body := record.content_stream().read(limit + 1)) > limit:
        return too_large(limit, number, url.encode())
    record.raw_stream.read(limit)
    if about.get_header("WARC-Truncated") or getattr(record.raw_stream, "limit", 0):
        return unreadable(f"{url}: the archive holds only a part of this page", number)
    return Item(event | {"headers": headers, "body_base64": body}, len(body), number)
