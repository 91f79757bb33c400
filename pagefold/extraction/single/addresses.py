"""An address that a page breaks over several lines of one element."""

import re
from collections.abc import Iterable
from itertools import takewhile

from pagefold.extraction.labels import split_label
from pagefold.extraction.shapes import PLAIN_FIT, shape_fit, typed_part
from pagefold.extraction.single.layout import Layout, Line

_MOST_MORE_LINES = 2  # on each side
_LONGEST_LINE = 60
_NUMBERED = re.compile(r"(?:(?:suite|unit|floor|flat|apt\.?) \d|\d+[a-z]?,? (?-i:[A-Z])[a-z])", re.IGNORECASE)


def whole_address(part: str, layout: Layout) -> str:
    """With the lines around it that go on with it."""
    holders = (line for line in layout.lines if line.text.endswith(part))
    line = max(holders, key=layout.nearness, default=None)
    if line is None:
        return part
    above = layout.lines[max(line.index - _MOST_MORE_LINES, 0) : line.index] if line.text == part else []
    below = layout.lines[line.index + 1 : line.index + 1 + _MOST_MORE_LINES]
    return ", ".join([*_going_on(line, reversed(above))[::-1], part, *_going_on(line, below)])


def _going_on(line: Line, neighbours: Iterable[Line]) -> list[str]:
    element = line.pieces[-1].context.node.mem_id

    def goes_on(other: Line) -> bool:
        return other.context.node.mem_id == element and _is_address_line(other.text)

    return [other.text for other in takewhile(goes_on, neighbours)]


def _is_address_line(text: str) -> bool:
    if (
        len(text) > _LONGEST_LINE
        or split_label(text)
        or typed_part(text, "phone")
        or typed_part(text, "date")
    ):
        return False
    return shape_fit(text, "address") >= PLAIN_FIT or _NUMBERED.match(text) is not None
