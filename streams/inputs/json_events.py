"""Cuts JSON into events, without parsing them: one a line, or the items of an array."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain

from pagefold.schemas.errors import RefusedError
from pagefold.streams.inputs.items import Item, too_large, unreadable

_BLOCK_BYTES = 2**18
_MOST_DEPTH = 10_000  # less deep items are refused one by one, when they are decoded
_UP_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+[\[\]{}]', re.DOTALL)
# An array, an indented object, or lines that end in a bare carriage return.
_NOT_ONE_A_LINE = re.compile(
    rb"(?:(?:#|//|```)[^\n]*\n\s*)*+"  # after any comments, or the fence of a Markdown block
    rb'(?:\[\s*(?:\{|\]\s*$|$)|\[[ \t]*\r?\n|\{[ \t]*\r?\n\s+"|\{[^\r\n]*\}\r\{)'
)
_OBJECT_LINE = re.compile(rb'^\s*\{\s*"', re.MULTILINE)
_BETWEEN_ITEMS = b", \t\r\n"
_BLANK = b" \t\r\n\x1a"  # DOS ends a file with 1A
_BLANK_LINES = re.compile(rb"[ \t\r\n]*\n")


def looks_like_json(start: bytes) -> bool:
    return bool(start.startswith(b"{") or _NOT_ONE_A_LINE.match(start) or _OBJECT_LINE.search(start))


def read_json(stream: BufferedReader, start: bytes, limit: int) -> Iterator[Item]:
    """`start` is how the stream begins."""
    return (read_json_values if _NOT_ONE_A_LINE.match(start) else read_json_lines)(stream, limit)


def read_json_lines(stream: BufferedReader, limit: int) -> Iterator[Item]:
    if stream.peek(2).startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise RefusedError("this is UTF-16 text: save JSON as UTF-8")
    number = 1
    begun: list[bytes] = []  # the line so far, from earlier blocks
    size = 0  # of those. Past the limit, the line has been refused and is being skipped.
    for block in chain(iter(lambda: stream.read1(_BLOCK_BYTES), b""), [b"\n"]):
        start = 0
        while (end := block.find(b"\n", start)) >= 0:
            line = b"".join([*begun, block[start:end]]) if begun else block[start:end]
            if size <= limit < len(line):
                yield too_large(limit, number, line)
            elif size <= limit and (line := line.strip(_BLANK)):
                yield Item(line, len(line), number)
            elif blank := _BLANK_LINES.match(block, end):
                number, end = number + block.count(b"\n", end, blank.end()) - 1, blank.end() - 1
            number, begun, size, start = number + 1, [], 0, end + 1
        if size <= limit and start < len(block):
            begun.append(block[start:])
            size += len(block) - start
            if size > limit:
                yield too_large(limit, number, begun[0])
                begun = []


def read_json_values(stream: BufferedReader, limit: int) -> Iterator[Item]:
    """The objects in top-level arrays, and top-level objects that span lines. Holds one at a time."""
    pending = bytearray()  # begins with the current item, or with what lies before the next
    scanned = depth = 0
    line = 1
    in_array = False
    while True:
        found = _UP_TO_BRACKET.match(pending, scanned)
        if found is None:
            if len(pending) > limit or depth > _MOST_DEPTH:
                yield (
                    too_large(limit, line, bytes(pending))
                    if len(pending) > limit
                    else unreadable("JSON nested too deeply", line)
                )
                raise RefusedError("the rest of this JSON file was not read; JSON lines would go on")
            # Doubling keeps the scans of one long string linear.
            more = stream.read(len(pending)) if len(pending) > _BLOCK_BYTES else stream.read1(_BLOCK_BYTES)
            if not more:
                break
            pending += more
            continue
        scanned = found.end()
        bracket = pending[scanned - 1 : scanned]
        if depth:
            depth += 1 if bracket in b"[{" else -1
            if depth:
                continue
            yield Item(bytes(pending[:scanned]), scanned, line)
        else:
            if stray := bytes(pending[: scanned - 1].strip(_BETWEEN_ITEMS)):
                yield unreadable(
                    "not a JSON object", line + pending.count(b"\n", 0, pending.find(stray)), stray
                )
            if bracket == b"{" or (bracket == b"[" and in_array):
                depth, scanned = 1, scanned - 1
            else:
                in_array = bracket == b"["
        line += pending.count(b"\n", 0, scanned)
        del pending[:scanned]
        scanned = depth
    if in_array or pending.strip(_BLANK):
        yield unreadable("the JSON is cut short, or a quote or bracket is missing", line, bytes(pending))
