"""Tells a file's format from its name and its first bytes, and reads it."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Literal

from pagefold.schemas.config import Config
from pagefold.schemas.errors import RefusedError
from pagefold.streams.inputs.compression import open_plain
from pagefold.streams.inputs.files import InputFile
from pagefold.streams.inputs.items import Item, unreadable
from pagefold.streams.inputs.json_events import read_json_lines, read_json_values
from pagefold.streams.inputs.saved_pages import SavedPages
from pagefold.streams.inputs.tables import read_table

Format = Literal["json lines", "json", "table", "html", "warc"]

_BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".jl", ".json"), "json lines"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "table"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    ".warc": "warc",
}
# An array, an indented object, or lines that end in a bare carriage return.
_NOT_ONE_A_LINE = re.compile(rb'\[\s*(?:\{|\]\s*$|$)|\[[ \t]*\r?\n|\{[ \t]*\r?\n\s+"|\{[^\r\n]*\}\r\{')
_OBJECT_LINE = re.compile(rb'^\s*\{\s*"', re.MULTILINE)
_HTML = re.compile(rb"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_NOT_READ = {
    b"PK\x03\x04": "a zip archive or a workbook: unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook: save the sheet as CSV",
    b"PAR1": "a Parquet file: convert it to JSON lines or CSV",
    b"%PDF": "a PDF file, not JSON, CSV, HTML or WARC",
}


def read_items(file: InputFile, config: Config, saved_pages: SavedPages) -> Iterator[Item]:
    limit = config.limits.event_bytes
    try:
        with file.open() as opened:
            head, stream = open_plain(opened)
            kind = _format_of(file, head)
            if head.startswith(BOM_UTF8) and kind != "html":  # in a page, it overrules the stated charset
                stream.read(len(BOM_UTF8))
            if kind == "json lines":
                yield from read_json_lines(stream, limit)
            elif kind == "json":
                yield from read_json_values(stream, limit)
            elif kind == "table":
                yield from read_table(stream, config, file.source)
            elif kind == "html":
                yield saved_pages.read(stream, file, limit)
            elif kind == "warc":
                from pagefold.streams.inputs.warc import read_warc

                yield from read_warc(stream, limit)
    except OSError as error:
        yield unreadable(f"can't be read: {error.strerror}")
    except RefusedError as error:
        yield unreadable(str(error))


def _format_of(file: InputFile, head: bytes) -> Format | None:
    """None for the style sheets, images and notes that lie among a folder's pages."""
    start = head.removeprefix(BOM_UTF8).lstrip()
    kind = _BY_SUFFIX.get(file.suffix)
    if start.startswith(b"WARC/"):
        return "warc"
    if kind is None and start.startswith(b"<") and (file.named or _HTML.search(start)):
        return "html"
    if kind is None and not file.named:
        return None
    for magic, what in _NOT_READ.items():
        if head.startswith(magic):
            raise RefusedError(f"this is {what}")
    if kind in (None, "json lines") and _NOT_ONE_A_LINE.match(start):
        return "json"
    return kind or ("json lines" if start.startswith(b"{") or _OBJECT_LINE.search(start) else "table")
