"""Rows that belong to a region though they are not its siblings."""

from collections.abc import Iterator

from pagefold.extraction.lists.main_region import Placed, stands_aside
from pagefold.extraction.lists.outline import Node
from pagefold.extraction.lists.scoring import Region, measure

_LEVELS = 3  # how far above the region other rows are looked for
_FEWEST_KINDS = 4  # rows with fewer kinds of text look like too much else
_USUAL = 0.7  # the share of the rows' kinds of text that another must have


def with_strays(placed: Placed) -> Placed:
    """Adds pinned rows, a thread's first post, and replies that stand inside their posts."""
    region = placed.region
    if region.kinds.bit_count() < _FEWEST_KINDS or any(len(row) > 1 for row in region.rows):
        return placed
    finder = _Finder(region)
    rows = [each for row in finder.rows_near(placed.path) for each in finder.with_replies(row)]
    if len(rows) == len(region.rows):
        return placed
    return Placed(measure([[row] for row in rows]), placed.path, placed.weight)


class _Finder:
    def __init__(self, region: Region) -> None:
        self._rows = [row[0] for row in region.rows]
        self._kinds = region.kinds
        self._needed = _USUAL * region.kinds.bit_count()
        model = self._rows[len(self._rows) // 2]
        self._tag, self._role = model.tag, model.role

    def _is_full(self, kinds: int) -> bool:
        return (kinds & self._kinds).bit_count() >= self._needed

    def _is_marked_as_row(self, node: Node) -> bool:
        return node.tag == self._tag and node.role == self._role

    def rows_near(self, path: tuple[Node, ...]) -> list[Node]:
        """The region's rows, and the smallest elements nearby that hold what a row does. In page order."""
        known = set(self._rows)
        most_kinds = 2 * max(row.kinds.bit_count() for row in known)
        rows: list[Node] = []
        waiting = [path[max(0, len(path) - 1 - _LEVELS)]]
        while waiting:
            node = waiting.pop()
            if node in known:
                rows.append(node)
            elif node in path or not stands_aside(node, path[0]):
                full = [child for child in node.children if child in known or self._is_full(child.kinds)]
                is_row = not full or (len(full) == 1 and self._role and self._is_marked_as_row(node))
                if not is_row or node in path or not known.isdisjoint(full):
                    waiting += full[::-1]
                elif node.kinds.bit_count() <= most_kinds:
                    rows.append(node)
        return rows if known.issubset(rows) else self._rows

    def with_replies(self, row: Node) -> Iterator[Node]:
        """Takes the replies out of the row's outline."""
        yield row
        for reply in self._detach_replies(row, 0):
            yield from self.with_replies(reply)

    def _detach_replies(self, node: Node, kinds_before: int) -> list[Node]:
        """A reply is like a row, and comes after all that makes a row."""
        replies = []
        for child in node.children:
            if self._is_full(child.kinds):
                is_reply = self._is_full(kinds_before) and self._is_marked_as_row(child)
                replies += [child] if is_reply else self._detach_replies(child, kinds_before)
            kinds_before |= child.kinds
        if replies:
            detached = set(replies)
            node.children = [child for child in node.children if child not in detached]
            _recount(node)
        return replies


def _recount(node: Node) -> None:
    node.mass = sum(child.mass for child in node.children)
    node.texts = sum(child.texts for child in node.children)
    node.menu_mass = sum(child.menu_mass for child in node.children)
    node.first_text = node.first_text if node.texts else ""
