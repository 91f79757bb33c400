"""The input formats. To add one, write its reader and give it a row in `FORMATS`."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import NamedTuple

from pagefold.schemas.config import Config
from pagefold.schemas.errors import RefusedError
from pagefold.streams.inputs.compression import open_plain
from pagefold.streams.inputs.files import InputFile
from pagefold.streams.inputs.items import Item, unreadable
from pagefold.streams.inputs.json_events import looks_like_json, read_json
from pagefold.streams.inputs.saved_pages import PAGE_SUFFIXES, SavedPages
from pagefold.streams.inputs.tables import read_table


class Opened(NamedTuple):
    """All that a reader may need."""

    file: InputFile
    stream: BufferedReader  # unpacked
    start: bytes  # its first line or more, without a byte order mark or white space before it
    config: Config
    saved_pages: SavedPages

    @property
    def limit(self) -> int:
        return self.config.limits.event_bytes


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    fits: Callable[[Opened], bool]  # asked in turn, where no suffix is known
    read: Callable[[Opened], Iterator[Item]]


def _read_warc(opened: Opened) -> Iterator[Item]:
    from pagefold.streams.inputs.warc import read_warc  # slow to import

    return read_warc(opened.stream, opened.limit)


def _looks_like_html(opened: Opened) -> bool:
    """A folder may hold other markup, such as SVG."""
    return opened.start.startswith(b"<") and (opened.file.named or bool(_HTML.search(opened.start)))


def _without_bom(stream: BufferedReader) -> BufferedReader:
    if stream.peek(len(BOM_UTF8)).startswith(BOM_UTF8):
        stream.read(len(BOM_UTF8))
    return stream


FORMATS = (
    Format((".warc",), lambda opened: opened.start.startswith(b"WARC/"), _read_warc),
    Format(
        PAGE_SUFFIXES,
        _looks_like_html,
        lambda opened: opened.saved_pages.read(opened.stream, opened.file, opened.limit),
    ),
    Format(
        (".jsonl", ".ndjson", ".jl", ".json"),
        lambda opened: opened.file.named and looks_like_json(opened.start),
        lambda opened: read_json(_without_bom(opened.stream), opened.start, opened.limit),
    ),
    Format(
        (".csv", ".tsv", ".tab"),
        lambda opened: opened.file.named,
        lambda opened: read_table(_without_bom(opened.stream), opened.config, opened.file.source),
    ),
)
_HTML = re.compile(rb"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_NOT_READ = {
    b"PK\x03\x04": "a zip archive or a workbook: unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook: save the sheet as CSV",
    b"PAR1": "a Parquet file: convert it to JSON lines or CSV",
    b"%PDF": "a PDF file, not JSON, CSV, HTML or WARC",
}


def read_items(file: InputFile, config: Config, saved_pages: SavedPages) -> Iterator[Item]:
    """Nothing for the style sheets, images and notes that lie among a folder's pages."""
    try:
        with file.open() as packed:
            head, stream = open_plain(packed)
            opened = Opened(file, stream, head.removeprefix(BOM_UTF8).lstrip(), config, saved_pages)
            if chosen := _format_of(opened):
                _refuse_other_formats(head)
                yield from chosen.read(opened)
    except OSError as error:
        yield unreadable(f"can't be read: {error.strerror}")
    except RefusedError as error:
        yield unreadable(str(error))


def _format_of(opened: Opened) -> Format | None:
    by_suffix = next((each for each in FORMATS if opened.file.suffix in each.suffixes), None)
    return by_suffix or next((each for each in FORMATS if each.fits(opened)), None)


def _refuse_other_formats(head: bytes) -> None:
    for magic, what in _NOT_READ.items():
        if head.startswith(magic):
            raise RefusedError(f"this is {what}")
