"""Headers, and table cells by their column."""

from collections.abc import Mapping, Sequence

from pagefold.extraction.labels import is_known_label
from pagefold.extraction.lists.alignment import Slot
from pagefold.extraction.lists.outline import BOLD, CELLS, Node
from pagefold.extraction.lists.scoring import Row
from pagefold.extraction.shapes import has_digit

_WIDEST = 100  # columns; a span past this is a mistake
_SPAN_DIGITS = 4
_LONGEST_HEADING = 40
_HEADER_LEVELS = 3  # above the rows
_COMPARED = 8  # rows that the first is compared with


def _is_table_row(node: Node) -> bool:
    return node.tag == "tr"


def align_cells(rows: Mapping[int, Sequence[Node]]) -> list[Slot]:
    """A cell that spans several rows is a value of each."""
    slots: dict[int, Slot] = {}
    # By column: a cell from above, and the last row that it reaches.
    hanging: dict[int, tuple[Node, int]] = {}
    for row, cells in rows.items():
        placed = {column: cell for column, (cell, last) in hanging.items() if row <= last}
        column = 0
        for cell in cells:
            while column in placed:
                column += 1
            placed[column] = cell
            attributes = cell.source.attributes
            if "rowspan" in attributes and column < _WIDEST:
                hanging[column] = cell, row + _span(cell, "rowspan") - 1
            column += _span(cell, "colspan") if "colspan" in attributes else 1
        for column, cell in placed.items():
            if column < _WIDEST:
                if column not in slots:
                    slots[column] = Slot(("td", "", ""))
                slots[column].nodes[row] = cell
    return [slots[column] for column in sorted(slots)]


def _span(cell: Node, name: str) -> int:
    given = cell.attribute(name).strip()[:_SPAN_DIGITS]
    return max(int(given), 1) if given.isdecimal() else 1


def split_header(rows: list[Row], path: tuple[Node, ...]) -> tuple[Node | None, list[Row]]:
    """The row that names the columns, and the rows of data. Headers repeated further down are dropped."""
    rows = _without_captions(rows)
    first = rows[0][0]
    before = _just_before(first, path)
    models = [row[0] for row in rows[1 : 1 + _COMPARED]]
    for header in (first, before):
        if header and _is_header(header.unwrapped(), models):
            text = header.whole_text()
            data = [row for row in rows if row[0].mass != header.mass or row[0].whole_text() != text]
            return header.unwrapped(), data or rows
    return None, rows


def _without_captions(rows: list[Row]) -> list[Row]:
    """A table row of one wide cell heads a section, or holds the pager."""
    widths = sorted(len(row[0].children) for row in rows if len(row) == 1 and _is_table_row(row[0]))
    if len(widths) < len(rows) or widths[len(widths) // 2] == 1:
        return rows
    return [row for row in rows if len(row[0].children) > 1]


def _just_before(first: Node, path: tuple[Node, ...]) -> Node | None:
    """The last thing with text before the first row: its sibling, or the end of the table's head."""
    node = first
    for parent in reversed(path[-_HEADER_LEVELS:]):
        shown = [child for child in parent.children if child.mass]
        if node not in shown:
            return None
        if place := shown.index(node):
            before = shown[place - 1]
            return before.children[-1] if before.tag == "thead" and before.children else before
        node = parent
    return None


def _is_header(header: Node, models: list[Node]) -> bool:
    cells = header.children
    if header.texts < 2 or any(cell.mass > _LONGEST_HEADING for cell in cells):
        return False
    if _is_table_row(header) and all(cell.tag == "th" or not cell.mass for cell in cells):
        return True
    rows = [model.unwrapped() for model in models]
    rows = [row for row in rows if len(row.children) == len(cells) or _is_table_row(header)]
    if not rows or len(cells) < 2 or _is_table_row(header) != _is_table_row(rows[0]):
        return False
    if header.source.parent and header.source.parent.tag == "thead":
        return True
    is_menu = header.menu_mass == header.mass
    if not _is_table_row(header) and (header.texts > len(cells) or len(cells) < 3 or is_menu):
        return False
    if sum(cell.first_text[:1].isdecimal() for cell in cells) * 2 >= len(cells):
        return False
    return _differs_as_header(cells, rows)


def _differs_as_header(cells: Sequence[Node], rows: list[Node]) -> bool:
    """Words stand where every row has a number, plain text over links, or bold type over plain."""
    signs = 0
    for cell, *below in zip(cells, *(row.children for row in rows), strict=False):
        if cell.mass and all(node.mass for node in below):
            if all(has_digit(node.first_text) for node in below):
                signs += -len(cells) if has_digit(cell.first_text) else 1
            signs += not cell.first("a") and all(node.first("a") for node in below)
            signs += _is_bold(cell) and not any(map(_is_bold, below))
    return signs >= 2 or (signs == 1 and all(is_known_label(cell.first_text) for cell in cells if cell.mass))


def _is_bold(cell: Node) -> bool:
    return cell.tag == "th" or cell.unwrapped().tag in BOLD


def slot_headings(header: Node, rows: Mapping[int, Sequence[Node]], slots: list[Slot]) -> dict[Slot, str]:
    """The heading over each slot, as seen from a row that has a cell under every heading."""
    slot_of = {node: slot for slot in slots for node in slot.nodes.values()}
    for cells in rows.values():
        if cells[0].tag in CELLS and _is_table_row(header):
            by_column = align_cells({0: header.children, 1: cells})
            pairs = [(slot.nodes[0], slot.nodes[1]) for slot in by_column if len(slot.nodes) == 2]
            if len(cells) < len(slots):
                continue
        elif len(cells) == len(header.children):
            pairs = list(zip(header.children, cells, strict=True))
        else:
            continue
        return {slot_of[cell]: heading.whole_text() for heading, cell in pairs if cell in slot_of}
    return {}
