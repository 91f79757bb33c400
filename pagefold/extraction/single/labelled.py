"""Values that a page names: "Label: value" texts, table rows, definition lists, and telling classes."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagefold.extraction.labels import is_known_label, split_label
from pagefold.extraction.single.layout import Layout, Line, layout_of
from pagefold.web.document import Document, per_document
from pagefold.web.text import text_of

_LONGEST_LABEL = 40
_LONGEST_LINE = 2000
_MOST_PIECES = 60
_COLONS = (":", "：", "#")
_SEPARATOR = re.compile(r"\s*[|｜•]\s*")
_CODE_AFTER_WORDS = re.compile(r"[(\[]?([^\d:：]{2,30}?)[\s.#-]+([A-Z\d][\w./-]*\d[\w./-]*|\d+)[)\]]?")


class Labelled(NamedTuple):
    label: str
    value: str
    line: Line


@per_document
def labelled_values(document: Document) -> list[Labelled]:
    layout = layout_of(document)
    found: list[Labelled] = []
    for line in layout.lines:
        if len(line.text) > _LONGEST_LINE:
            continue
        pairs = [pair for part in _parts(line) for pair in _pairs_in(part)]
        if layout.is_heading(line):  # "Dune: Part Two" is no label, but a heading may end in "SKU: 7"
            pairs = [pair for pair in pairs if is_known_label(pair[0]) and not line.text.startswith(pair[0])]
        elif not pairs and _is_label(line) and (value := _text_under(line, layout)):
            pairs = [(line.text, value)]
        found += (Labelled(label.strip(" :：(（[【〈"), _trimmed(value), line) for label, value in pairs)
    return [each for each in found if each.value]


def _trimmed(value: str) -> str:
    value = value.strip(" :：,;/|-#】〉")
    return value.rstrip(")") if "(" not in value else value


def _parts(line: Line) -> Iterator[str]:
    """A line cut wherever another label begins."""
    starts = [0]
    pieces = line.pieces[:_MOST_PIECES]
    for previous, piece, following in zip(pieces, pieces[1:], [*pieces[2:], None], strict=False):
        ends_label = piece.text.endswith(_COLONS) or (following and following.text.startswith(_COLONS))
        label = (split_label(piece.text) or (piece.text if ends_label else "",))[0]
        has_value = split_label(line.text[starts[-1] : piece.start]) is not None
        if (
            label.strip(" :：#")
            and (has_value or is_known_label(label))
            and not previous.text.endswith(_COLONS)
        ):
            starts.append(piece.start)
    for start, stop in zip(starts, [*starts[1:], len(line.text)], strict=True):
        part = line.text[start:stop]
        first = next(piece for piece in line.pieces if piece.start == start)
        if is_known_label(first.text) and not split_label(part):  # <b>Brand</b> Acme
            rest = part[len(first.text) :].strip()
            part = f"{first.text}: {rest}" if rest and not rest[0].islower() else part
        yield from _SEPARATOR.split(part)


def _pairs_in(text: str) -> Iterator[tuple[str, str]]:
    pair = split_label(text)
    if not pair and (code := _CODE_AFTER_WORDS.fullmatch(text)) and is_known_label(code[1]):
        pair = code[1], code[2]
    while pair:
        label, value = pair
        cut = _next_label(value)
        yield label, value[:cut]
        pair = split_label(value[cut:])


def _next_label(value: str) -> int:
    """Where a known label begins inside a value, as in "A7 Brand: Acme", or else its end."""
    colon = re.search("[:：]", value)
    if colon:
        for gap in re.finditer(r"[\s,;，；]+", value[: colon.start()]):
            if is_known_label(value[gap.end() : colon.start()]):
                return gap.end()
    return len(value)


def _is_label(line: Line) -> bool:
    if len(line.text) > _LONGEST_LABEL or line.context.link:
        return False
    return line.text.endswith(_COLONS) or line.context.node.tag in ("th", "dt") or is_known_label(line.text)


def _text_under(label: Line, layout: Layout) -> str | None:
    """A column header names the cell below it. Any other label names the next line."""
    header = label.context.node
    row = header.parent
    headers = _children(row) if header.tag == "th" else []
    if len(headers) < 2 or any(cell.tag != "th" for cell in headers) or row is None or row.parent is None:
        return _next_text(label, layout)
    rows = [
        each for section in _children(row.parent.parent) for each in _children(section) if each.tag == "tr"
    ]
    if len(rows) != 2:  # a longer table lists other things
        return None
    below = zip(headers, _children(rows[1]), strict=False)
    return next((text_of(cell) for above, cell in below if above.mem_id == header.mem_id), None)


def _children(node: LexborNode | None) -> list[LexborNode]:
    return (
        [] if node is None else [each for each in islice(node.iter(), _MOST_PIECES) if each.is_element_node]
    )


def _next_text(label: Line, layout: Layout) -> str | None:
    value = layout.after(label)
    if value and value.text in _COLONS:
        value = layout.after(value)
    if value is None or value.context.node.tag in ("th", "dt"):
        return None
    is_label_too = value.text.endswith(_COLONS) or is_known_label(
        (split_label(value.text) or (value.text,))[0]
    )
    return None if is_label_too and value.context.node.tag not in ("td", "dd") else value.text
