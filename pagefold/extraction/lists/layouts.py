"""How a site lays a list out, which finds that list again where too few rows are left to show it."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from os.path import commonprefix

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagefold.extraction.lists.main_region import Placed, around
from pagefold.extraction.lists.outline import Node, OutlineReader, read_outline, role_of
from pagefold.extraction.lists.scoring import Row, common_bits, kinds_in, measure
from pagefold.extraction.lists.tables import split_header
from pagefold.web.text import ancestors_of, shown_texts

Step = tuple[str, str | None]  # a tag, and the role and id that it must have

_SAMPLES = 4
_FEWEST_SAMPLES = 3
_LONGEST_SAMPLE = 20_000  # characters of HTML
_MARKED_LEVELS = 2  # the elements further out often carry the name of a category
_USUAL = 0.6  # of their kinds of text, a row and the samples share
_WRAPPERS = {"tr": ("table", "tbody"), "td": ("table", "tbody", "tr"), "th": ("table", "tbody", "tr")}
_LAST_PART = re.compile(r"[^/=]*$")


class Layout(Struct):
    key: str  # that of the list it was seen in
    way: list[Step]  # from the body down to the box that holds the list
    inner: list[str]  # the tags between that box and a row: a grid's lines, say
    wrappers: tuple[str, ...]  # the tags in which a sample parses as it did on its page
    samples: list[str]  # rows, as HTML
    link_start: str  # what the rows' links all begin with; "" if they have none
    link_depth: int
    texts_in_box: int  # beside the rows
    other_texts: set[tuple[str, str]]  # the tag and role of each kind, on the rest of the page
    is_sure: bool = False  # that such pages are lists

    def is_like_rows_link(self, url: str) -> bool:
        """Such a page is about one row, whatever else it shows."""
        return bool(self.link_start) and url.startswith(self.link_start) and _depth(url) == self.link_depth


def way_to(placed: Placed) -> list[Step]:
    boxes = placed.path[1:]
    return [
        (box.tag, _mark(box.source) if at >= len(boxes) - _MARKED_LEVELS else None)
        for at, box in enumerate(boxes)
    ]


def layout_of(placed: Placed, key: str, links: Sequence[str | None], page_url: str) -> Layout | None:
    """None if the rows are too few, or too large to keep."""
    box, rows = placed.path[-1], split_header(placed.region.rows, placed.path)[1]
    spread = rows[:: max(len(rows) // _SAMPLES, 1)][:_SAMPLES]
    samples = ["".join(node.source.html or "" for node in row) for row in spread]
    samples = [sample for sample in samples if len(sample) <= _LONGEST_SAMPLE]
    model = rows[len(rows) // 2][0]
    outer = list(ancestors_of(model.source))
    ids = [element.mem_id for element in outer]
    if len(samples) < _FEWEST_SAMPLES or box.source.mem_id not in ids:
        return None
    urls = [link for link in links if link]
    others = (inner for side in around(placed) for node in side for inner in node.descendants())
    layout = Layout(
        key,
        way_to(placed),
        [element.tag or "" for element in reversed(outer[: ids.index(box.source.mem_id)])],
        _WRAPPERS.get(model.tag, ("div",)),
        samples,
        _LAST_PART.sub("", commonprefix(urls)),  # noqa: RUF071 - these are no file paths
        _depth(urls[0]) if urls else 0,
        max(box.texts - sum(node.texts for row in rows for node in row), 0),
        {(node.tag, node.role) for node in others if not node.children},
    )
    if layout.is_like_rows_link(page_url):
        layout.link_start = ""  # this site's URLs do not tell its lists from what they lead to
    return layout


def _mark(element: LexborNode) -> str:
    attributes = element.attributes
    return f"{role_of(attributes.get('class'))}#{role_of(attributes.get('id'))}"


def _depth(url: str) -> int:
    return url.partition("?")[0].rstrip("/").count("/")


def _is_step(element: LexborNode, step: Step) -> bool:
    tag, mark = step
    return element.tag == tag and (mark is None or mark == _mark(element))


def _boxes_by(way: Sequence[Step], body: LexborNode) -> list[LexborNode]:
    level = [body]
    for step in way:
        level = [child for element in level for child in element.iter() if _is_step(child, step)]
    return level


def is_emptied(layout: Layout, body: LexborNode) -> bool:
    """Whether the list's box stands empty, and nothing new has come in its place."""
    ends_in_tbody = any(tag == "tbody" for tag, _ in layout.way[-1:])  # which only a row may have implied
    if len(_boxes_by(layout.way[:-1] if ends_in_tbody else layout.way, body)) != 1:
        return False
    if any(len(shown_texts(box)) > layout.texts_in_box for box in _boxes_by(layout.way, body)):
        return False
    page = read_outline(body)
    kinds = {(node.tag, node.role) for node in page.descendants() if node.mass and not node.children}
    return bool(kinds) and kinds <= layout.other_texts  # a blank page may be one that failed


def rows_by(layout: Layout, body: LexborNode) -> tuple[Placed, list[Row]] | None:
    """The page's rows, and the samples as rows. None if it has none."""
    if not _boxes_by(layout.way, body):
        return None
    reader = OutlineReader()
    samples = [row for html in layout.samples if (row := _sample_row(html, layout.wrappers, reader))]
    for path in _paths(reader.read(body), layout.way) if samples else ():
        lines = [path[-1]]
        for tag in layout.inner:
            lines = [child for line in lines for child in line.children if child.tag == tag]
        if rows := [row for line in lines for row in _rows_like(samples, line.children)]:
            return Placed(measure(rows), path, 1.0), samples
    return None


def _sample_row(html: str, wrappers: tuple[str, ...], reader: OutlineReader) -> Row:
    tree = LexborHTMLParser("".join(f"<{tag}>" for tag in wrappers) + html)
    holder = tree.css_first(">".join(("body", *wrappers)))
    return list(reader.read(holder).children) if holder else []


def _paths(page: Node, way: Sequence[Step]) -> list[tuple[Node, ...]]:
    paths: list[tuple[Node, ...]] = [(page,)]
    for step in way:
        paths = [
            (*path, child) for path in paths for child in path[-1].children if _is_step(child.source, step)
        ]
    return paths


def _rows_like(samples: list[Row], siblings: Sequence[Node]) -> Iterator[Row]:
    openings = [sample[:1] for sample in samples]
    later_tags = {node.tag for sample in samples for node in sample[1:]}
    longest = max(map(len, samples))
    runs: list[Row] = []
    is_open = False
    for node in siblings:
        if any(node.tag == opening[0].tag for opening in openings) and _is_like([node], openings):
            runs.append([node])
            is_open = True
        elif is_open := is_open and node.tag in later_tags and len(runs[-1]) < longest:
            runs[-1].append(node)
    return (run for run in runs if any(node.mass for node in run) and _is_like(run, samples))


def _is_like(row: Row, samples: list[Row]) -> bool:
    """Whether it has most of the kinds of text that they all have, and few that none has."""
    kinds, masks = kinds_in(row), list(map(kinds_in, samples))
    usual, possible = common_bits(masks), reduce(or_, masks)
    has_enough = (kinds & usual).bit_count() >= _USUAL * usual.bit_count()
    return has_enough and (kinds & possible).bit_count() >= _USUAL * kinds.bit_count()
