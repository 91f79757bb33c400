"""Lexbor's parse of a page, stopped as soon as the page passes a limit.

The HTML standard's algorithm is quadratic on deep nesting, on unclosed formatting tags and on huge tags,
and selectolax offers no way to stop it. So we feed Lexbor's own chunk interface, and look between chunks.
"""

import ctypes
import re
from time import thread_time

from selectolax import lexbor
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from pagefold.schemas.config.limits import Limits
from pagefold.schemas.errors import RefusedError

_CHUNK = 4096
_SHORTEST_TAG = len("<b>")
_LONG_TOKEN = 4 * _CHUNK  # input that adds nothing to the tree for this long may be one huge tag
_ORDINARY_SECONDS = 0.02  # a faster parse can't have made very many elements
_ATTRIBUTE = rb"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""

_library = ctypes.PyDLL(lexbor.__file__)
_begin = _library.lxb_html_document_parse_chunk_begin
_feed = _library.lxb_html_document_parse_chunk
_end = _library.lxb_html_document_parse_chunk_end
_begin.argtypes = _end.argtypes = [ctypes.c_void_p]
_feed.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t]


def parse_html(html: bytes, limits: Limits) -> LexborHTMLParser:
    """The tree that a browser builds from this UTF-8 text. Raises RefusedError past a limit."""
    tree = LexborHTMLParser(b"", options=LexborDocumentOptions.WO_EVENTS)
    assert tree.root is not None and tree.root.parent is not None
    document = tree.root.parent
    started = thread_time()
    _expect_success(_begin(document.mem_id))
    try:
        deepest_seen = _feed_chunks(document, html, limits, started + limits.parse_seconds)
    except RefusedError:
        _end(document.mem_id)
        raise
    _expect_success(_end(document.mem_id))
    if (
        deepest_seen + min(len(html), _CHUNK) // _SHORTEST_TAG > limits.nesting
        or (
            len(html) // _SHORTEST_TAG > limits.elements_per_page > 0
            and html.count(b"<") > limits.elements_per_page
        )
        or thread_time() - started > _ORDINARY_SECONDS
    ):
        _measure_whole(document, limits)
    return tree


def _feed_chunks(document: LexborNode, html: bytes, limits: Limits, deadline: float) -> int:
    """Returns the greatest depth seen between two chunks."""
    address = document.mem_id
    deepest_seen = quiet_since = last_node = 0
    for start in range(0, len(html), _CHUNK):
        chunk = html[start : start + _CHUNK]
        _expect_success(_feed(address, chunk, len(chunk)))
        node, depth = _growing_tip(document)
        if depth > deepest_seen:
            deepest_seen = depth
            _check_depth(depth - 1, limits)  # the tip may be a text
        if thread_time() > deadline:
            raise RefusedError(
                f"the page takes over {limits.parse_seconds:g} s to parse (limits.parse_seconds)"
            )
        if node.mem_id != last_node:
            last_node, quiet_since = node.mem_id, start
        elif start - quiet_since >= _LONG_TOKEN:
            if node.tag != "script" or b"</script" in html[quiet_since : start + _CHUNK].lower():
                _check_tags(html, quiet_since, start + _CHUNK, limits)
                quiet_since = start
            else:
                quiet_since = start - _CHUNK
    return deepest_seen


def _growing_tip(document: LexborNode) -> tuple[LexborNode, int]:
    """The last node so far, and its depth."""
    node, depth = document, 0
    while (child := node.last_child) is not None:
        node, depth = child, depth + 1
    return node, depth


def _check_tags(html: bytes, start: int, stop: int, limits: Limits) -> None:
    most = limits.attributes_per_element
    tag = re.compile(rb"<[A-Za-z][^\s/>]*+(?:%b){0,%d}+(%b)?" % (_ATTRIBUTE, most, _ATTRIBUTE))
    for match in tag.finditer(html, start):
        if match.start() >= stop:
            return
        if match[1]:
            raise RefusedError(f"a tag has over {most:,} attributes (limits.attributes_per_element)")


def _measure_whole(document: LexborNode, limits: Limits) -> None:
    level, depth, count = [document], 0, 0
    while level:
        _check_depth(depth, limits)
        below: list[LexborNode] = []
        for node in level:
            below += node.iter()
            if count + len(below) > limits.elements_per_page:
                raise RefusedError(
                    f"the page has over {limits.elements_per_page:,} elements (limits.elements_per_page)"
                )
        level, depth, count = below, depth + 1, count + len(below)


def _check_depth(depth: int, limits: Limits) -> None:
    if depth > limits.nesting:
        raise RefusedError(f"the page nests elements over {limits.nesting:,} deep (limits.nesting)")


def _expect_success(status: int) -> None:
    if status:
        raise RefusedError(f"the HTML parser could not read the page (Lexbor status {status})")
