"""Lexbor's parse of a page, stopped as soon as the page passes a limit.

The HTML standard's algorithm is quadratic on deep nesting, on unclosed formatting tags and on huge tags,
and selectolax offers no way to stop it. So we feed Lexbor's own chunk interface, and look between chunks.
"""

import ctypes
import re
from itertools import islice
from time import perf_counter, thread_time

from selectolax import lexbor
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from pagefold.schemas.config.limits import Limits
from pagefold.schemas.errors import RefusedError

_CHUNK = 4096
# Each tag of a deep page can reopen every unclosed one, so such a page is fed in smaller chunks.
_DEEP, _DEEP_CHUNK = 200, 256
_SHORTEST_TAG = len("<b>")
_LONG_TOKEN = 4 * _CHUNK  # input that adds nothing to the tree for this long may be one huge tag
_ORDINARY_SECONDS = 0.02  # a faster parse can't have made very many elements
_ATTRIBUTE = rb"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_RAW_TEXT_TAGS = ("iframe", "textarea", "script", "title", "style", "noembed", "noframes")
_RAW_TEXT_END = re.compile(rb"</(?:script|style)", re.IGNORECASE)
_SELF_CLOSED = re.compile(rb"<(?i:(%b))\b([^<>]*+)(?<=/)>" % "|".join(_RAW_TEXT_TAGS).encode())

_library = ctypes.PyDLL(lexbor.__file__)
_begin = _library.lxb_html_document_parse_chunk_begin
_feed = _library.lxb_html_document_parse_chunk
_end = _library.lxb_html_document_parse_chunk_end
_begin.argtypes = _end.argtypes = [ctypes.c_void_p]
_feed.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t]


def parse_html(html: bytes, limits: Limits) -> LexborHTMLParser:
    """The tree that a browser builds from this UTF-8 text. Raises RefusedError past a limit."""
    started = thread_time()
    if len(html) > _SHORTEST_TAG * limits.elements_per_page:
        _check_elements(html.count(b"<") - html.count(b"</"), limits)
    parse = _Parse(html, limits, started)
    # Pages saved as XML have <iframe/> and the like, which in HTML swallow the rest of the page.
    if parse.ends_in_raw_text():
        reopened, count = _SELF_CLOSED.subn(rb"<\1\2></\1>", html)
        if count:
            parse = _Parse(reopened, limits, started)
    return parse.tree


class _Parse:
    def __init__(self, html: bytes, limits: Limits, started: float) -> None:
        self.tree = LexborHTMLParser(b"", options=LexborDocumentOptions.WO_EVENTS)
        assert self.tree.root is not None and self.tree.root.parent is not None
        self._document = self.tree.root.parent
        self._html, self._limits, self._started = html, limits, started
        self._deepest_seen = 0
        self._unseen_tags = min(len(html), _CHUNK) // _SHORTEST_TAG  # that the looks between chunks can miss
        self._is_slow = False
        _expect_success(_begin(self._document.mem_id))
        try:
            self._feed_chunks()
        finally:
            status = _end(self._document.mem_id)
        _expect_success(status)
        may_be_too_deep = self._deepest_seen + self._unseen_tags > limits.nesting
        may_be_too_large = self._is_slow or len(html) > _SHORTEST_TAG * limits.elements_per_page
        if may_be_too_deep or (may_be_too_large and self._has_more_nodes_than(limits.elements_per_page)):
            self._measure_whole()

    def ends_in_raw_text(self) -> bool:
        parent = self._growing_tip()[0].parent
        return parent is not None and parent.tag in _RAW_TEXT_TAGS

    def _feed_chunks(self) -> None:
        html, address = self._html, self._document.mem_id
        # Until then the cheaper wall clock will do.
        ordinary_until = perf_counter() + min(_ORDINARY_SECONDS, self._limits.parse_seconds)
        start = quiet_since = last_tip = 0
        while start < len(html):
            stop = start + (_CHUNK if self._deepest_seen < _DEEP else _DEEP_CHUNK)
            chunk = html[start:stop]
            _expect_success(_feed(address, chunk, len(chunk)))
            tip, depth = self._growing_tip()
            if depth > self._deepest_seen:
                self._deepest_seen = depth
                _check_depth(depth - 1, self._limits)  # the tip may be a text
            if perf_counter() > ordinary_until:
                self._check_time()
            if tip.mem_id != last_tip:
                last_tip, quiet_since = tip.mem_id, start
            elif tip.tag in ("script", "style") and not _RAW_TEXT_END.search(html, quiet_since, stop):
                quiet_since = start
            else:
                # The tree may be growing out of sight: what is misplaced in a table goes before it.
                self._unseen_tags += chunk.count(b"<")
                if start - quiet_since >= _LONG_TOKEN:
                    self._check_tags(quiet_since, stop)
                    quiet_since = start
            start = stop

    def _growing_tip(self) -> tuple[LexborNode, int]:
        """The last node so far, and its depth."""
        node, depth = self._document, 0
        while (child := node.last_child) is not None:
            node, depth = child, depth + 1
        return node, depth

    def _check_time(self) -> None:
        most, spent = self._limits.parse_seconds, thread_time() - self._started
        self._is_slow = spent > _ORDINARY_SECONDS
        if spent > most:
            raise RefusedError(f"the page takes over {most:g} s to parse (limits.parse_seconds)")

    def _check_tags(self, start: int, stop: int) -> None:
        """Counts the attributes of the tags that begin in this stretch of the input."""
        most = self._limits.attributes_per_element
        tag = re.compile(rb"<[A-Za-z][^\s/>]*+(?:%b){0,%d}+(%b)?" % (_ATTRIBUTE, most, _ATTRIBUTE))
        while (start := self._html.find(b"<", start, stop)) >= 0:
            match = tag.match(self._html, start)
            if match and match[1]:
                raise RefusedError(f"a tag has over {most:,} attributes (limits.attributes_per_element)")
            start = match.end() if match else start + 1

    def _has_more_nodes_than(self, count: int) -> bool:
        return next(islice(self._document.traverse(), count, None), None) is not None

    def _measure_whole(self) -> None:
        level, depth, count = [self._document], 0, 0
        while level:
            _check_depth(depth, self._limits)
            below: list[LexborNode] = []
            for node in level:
                below += (child for child in node.iter() if child.is_element_node)
                _check_elements(count + len(below), self._limits)
            level, depth, count = below, depth + 1, count + len(below)


def _check_depth(depth: int, limits: Limits) -> None:
    if depth > limits.nesting:
        raise RefusedError(f"the page nests elements over {limits.nesting:,} deep (limits.nesting)")


def _check_elements(count: int, limits: Limits) -> None:
    if count > limits.elements_per_page:
        raise RefusedError(
            f"the page has over {limits.elements_per_page:,} elements (limits.elements_per_page)"
        )


def _expect_success(status: int) -> None:
    if status:
        raise RefusedError(f"the HTML parser could not read the page (Lexbor status {status})")
