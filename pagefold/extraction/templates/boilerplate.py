"""Stretches that a site's pages share byte for byte, such as menus and styles, and that no template reads.

A known page is parsed with a gap in place of each. A stretch is a run of whole siblings, so the rest of
the tree is as it would have been, provided that the gap turns up inside the same elements.
"""

import re
from collections.abc import Collection, Sequence
from heapq import nlargest
from itertools import accumulate
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode
from xxhash import xxh3_64_intdigest

from pagefold.schemas.config.limits import Limits
from pagefold.web.bodies import Source
from pagefold.web.parsing import parse_html
from pagefold.web.text import ancestors_of

# A <template> may stand anywhere, even in a table or the head, and leaves the parser as it found it.
_GAP_NAME = "data-pagefold-gap"
_GAPS = f"template[{_GAP_NAME}]"
_GAP = f"<template {_GAP_NAME}=%d></template>".encode()  # with no quotes to escape in JSON
_BEFORE_OPENING_TAG = re.compile(rb"(?=<[a-zA-Z])")
_SPEAKS_FOR_THE_PAGE = re.compile(rb"<(?:html|head|body|meta)\b", re.IGNORECASE)
_SHORTEST = 1500  # bytes; a shorter one costs as much to find and check as to parse
_BEGINNING = 200  # bytes, by which it is searched for
_MOST_TRIED = 50  # each costs a search of the page

Place = tuple[str | None, ...]  # the tags around a node


class Stretch(NamedTuple):
    beginning: bytes
    size: int
    digest: int
    place: Place


def shared_stretches(sources: Sequence[Source], selectors: Collection[str], limits: Limits) -> list[Stretch]:
    """In page order. None holds what a selector matches. Raises RefusedError."""
    page, *others = sources
    if _GAP_NAME.encode() in page.data.lower():
        return []
    parts = _BEFORE_OPENING_TAG.split(page.data)
    shared = set(parts).intersection(*(_BEFORE_OPENING_TAG.split(other.data) for other in others))
    can_go = [part in shared and not _SPEAKS_FOR_THE_PAGE.match(part) for part in parts]
    marked = page.html_of([b"".join(part + _GAP % at for at, part in enumerate(parts, 1))])
    offsets = [0, *accumulate(map(len, parts))]
    runs = _sibling_runs(parse_html(marked, limits), can_go, selectors)
    longest = nlargest(_MOST_TRIED, runs, key=lambda first: offsets[runs[first][0]] - offsets[first])
    stretches, taken_to = [], 0
    for first in sorted(longest):
        last, gap = runs[first]
        text = page.data[offsets[first] : offsets[last]]
        if first >= taken_to and len(text) >= _SHORTEST and all(text in other.data for other in others):
            stretches.append(Stretch(text[:_BEGINNING], len(text), xxh3_64_intdigest(text), _place_of(gap)))
            taken_to = last
    return stretches if stretches and _leave_the_rest_alone(stretches, page, limits) else []


def with_gaps(page: Source, stretches: Sequence[Stretch]) -> tuple[bytes, list[Place]]:
    """The page's HTML with a gap for each stretch that it has, and where those gaps belong."""
    data, view = page.data, memoryview(page.data)
    kept, places, start = [], [], 0
    for stretch in stretches:
        at = data.find(stretch.beginning, start)
        end = at + stretch.size
        # A text that went on after it would lose its first words.
        if at >= 0 and data.startswith(b"<", end) and xxh3_64_intdigest(view[at:end]) == stretch.digest:
            kept += [data[start:at], _GAP % 0]
            places.append(stretch.place)
            start = end
    return page.html_of([*kept, data[start:]]), places


def gaps_in(tree: LexborHTMLParser, places: list[Place]) -> list[LexborNode] | None:
    """None if one is not where it belongs: on this page, its stretch may have been in a comment, say."""
    gaps = tree.css(_GAPS) if places else []
    return gaps if list(map(_place_of, gaps)) == places else None


def _sibling_runs(
    marked: LexborHTMLParser, can_go: list[bool], selectors: Collection[str]
) -> dict[int, tuple[int, LexborNode]]:
    """The tree has a numbered gap before each part. Two gaps with one parent enclose whole siblings."""
    runs = {}
    firsts: dict[int, int] = {}  # by parent: its first gap since the last part that must stay
    matched, previous = set(), 0
    for node in marked.css(", ".join([_GAPS, *selectors])):
        if node.tag != "template" or node.parent is None:
            matched.add(node.mem_id)
            firsts.clear()
            continue
        number = int(node.attrs.sget(_GAP_NAME))
        if number < previous or not all(can_go[previous:number]):
            firsts.clear()
        if node.parent.mem_id not in matched:
            runs[firsts.setdefault(node.parent.mem_id, number)] = number, node
        previous = number
    return runs


def _leave_the_rest_alone(stretches: list[Stretch], page: Source, limits: Limits) -> bool:
    """Not so if one leaves a formatting tag open, which the parser then reopens further on."""
    html, places = with_gaps(page, stretches)
    tree = parse_html(html, limits)
    if not (gaps := gaps_in(tree, places)):
        return False
    whole = parse_html(page.html_of([page.data]), limits).html or ""
    first, *rest = (tree.html or "").split(gaps[0].html)
    at = len(first)
    for piece in rest:
        if (at := whole.find(piece, at)) < 0:
            return False
        at += len(piece)
    return whole.startswith(first)


def _place_of(node: LexborNode) -> Place:
    return tuple(above.tag for above in ancestors_of(node))
