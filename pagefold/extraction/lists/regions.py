"""Data regions: the runs of like records under one element."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from math import sqrt
from operator import or_

from pagefold.extraction.lists.outline import CELL_KINDS, CELLS, MENU_ITEM, TEXT, Node
from pagefold.extraction.lists.tree_matching import TreeMatcher

Row = list[Node]  # the siblings that make one record

_ALIKE = 0.6  # of tree matching, for two siblings to be rows of one region
_SHARED_KINDS = 0.6  # of two siblings' kinds of text: with this much in common they need no tree matching
_RIVALS = 8  # how many groups of its tag a sibling is compared with
_FEW = 3
_SAMPLE = 12  # rows that stand for a region
_MOST_FIELDS = 10
_FIRST_FIELD = 0.7  # counts this much less: menus and paragraphs have one field too
_LONGEST_ROW = 600  # more text than this makes a row no more of a record
_MANY_ROWS = 15  # further rows count less and less, or a list of all brands would beat the products
_LONGEST_SPAN = 12  # siblings in one record
_ANCHORS = 4  # the commonest groups, that are tried as a record's fixed part
_USUAL_PART = 0.6  # the share of records that another part must be in
_MENU_WEIGHT = 0.15  # of text in short links
_TALLY = 3  # a count beside a filter is no longer than this
_GRID_DEPTH = 4  # levels between a line and its records
_GRID_WIDTH = 1.3  # records a line, on average
_GRID_COVER = 0.7  # the share of the lines' text that their records must hold


@dataclass(slots=True)
class Region:
    rows: list[Row]
    mass: int
    kinds: int  # the kinds of text that most rows have
    score: float

    @property
    def fields(self) -> int:
        return _count_fields(self.kinds)


def _count_fields(kinds: int) -> int:
    """A cell and the element inside it are often one field."""
    cells = (kinds & CELL_KINDS).bit_count()
    return max(cells, kinds.bit_count() - min(cells, 2), 1)


def most_a_region_scores(mass: int) -> float:
    """No region inside an element with this much text scores more, unless its values are a letter or two."""
    return mass / 2


def kinds_in(row: Row) -> int:
    return row[0].kinds if len(row) == 1 else reduce(or_, (node.kinds for node in row))


def measure(rows: list[Row]) -> Region:
    """A row counts by its text and its fields, each with falling returns.

    So a record scores more whole than in parts, and two records score more apart than joined.
    """
    sample = list(map(kinds_in, rows[:: 1 + len(rows) // _SAMPLE]))
    common = common_bits(sample)
    fields = _count_fields(common)
    regularity = sum((kinds & common).bit_count() / (kinds.bit_count() or 1) for kinds in sample) / len(
        sample
    )
    mass, score = 0, 0.0
    for row in rows:
        text = menu = texts = 0
        for node in row:
            text += node.mass
            menu += node.menu_mass
            texts += node.texts
        mass += text
        score += sqrt(_weight(text, menu, texts, fields))
    score *= sqrt(min(fields, _MOST_FIELDS) - _FIRST_FIELD) * sqrt(regularity) * (1 - 1 / len(rows))
    score *= sqrt(min(_MANY_ROWS / len(rows), 1))
    return Region(rows, mass, common, score)


def _weight(text: int, menu: int, texts: int, fields: int) -> float:
    """A row's text, with little for what reads as a menu."""
    if fields == 1 and menu == text:
        return text * _MENU_WEIGHT**2
    if menu * 2 > text and texts > 2 * fields:
        return (
            min(text - (1 - _MENU_WEIGHT) * menu, _LONGEST_ROW) * (2 * fields / texts) ** 2
        )  # a menu of menus
    if text - menu > _TALLY:
        menu = max(menu - MENU_ITEM, 0)  # beside a price or a date, one short link is a name
    return min(text - (1 - _MENU_WEIGHT) * menu, _LONGEST_ROW)


def common_bits(masks: list[int]) -> int:
    """The bits that are set in more than half of the masks."""
    at_least = [-1] + [0] * (len(masks) // 2 + 1)
    for mask in masks:
        for count in range(len(at_least) - 1, 0, -1):
            at_least[count] |= at_least[count - 1] & mask
    return at_least[-1]


class RegionFinder:
    def __init__(self, stands_aside: Callable[[Node], bool]) -> None:
        self._stands_aside = stands_aside
        self._matcher = TreeMatcher()

    def regions_under(self, parent: Node) -> Iterator[Region]:
        siblings = [child for child in parent.children if child.mass or child.children or child.tag == "img"]
        if len(siblings) < 2:
            return
        groups = self._group(siblings)
        for members in _repeated(siblings, groups):
            if len(members) <= _FEW and any(map(self._stands_aside, members[1:])):
                continue  # the boxes of a layout: the list, and its recommendations
            region = measure([[member] for member in members])
            if members[0].tag not in CELLS or region.fields > 1:
                yield self._grid(region) or region
        if len(siblings) >= 4:
            yield from map(measure, _spans(siblings, groups))
            if finer := self._split_alternating(siblings, groups):
                yield from map(measure, _spans(siblings, finer))

    def alike(self, left: Node, right: Node) -> bool:
        if left.tag != right.tag or bool(left.mass) != bool(right.mass):
            return False
        if left.kinds == right.kinds:
            return True
        shared = (left.kinds & right.kinds).bit_count()
        if not shared:
            return False
        most = max(left.kinds.bit_count(), right.kinds.bit_count())
        if shared >= 3 and shared >= _SHARED_KINDS * most:
            return True
        fewest = min(left.kinds.bit_count(), right.kinds.bit_count())
        if shared >= _SHARED_KINDS * fewest and left.role and left.role == right.role:
            return True
        return shared * 4 >= most and self._matcher.similarity(left, right) >= _ALIKE

    def _group(self, siblings: Sequence[Node]) -> list[int]:
        """For each sibling, the place of the first that is like it."""
        groups: list[int] = []
        rivals: dict[str, list[tuple[int, Node]]] = {}  # each group's latest member, the latest group first
        for place, node in enumerate(siblings):
            latest = rivals.setdefault(node.tag, [])
            for rank, (group, member) in enumerate(latest):
                if self.alike(member, node) or (
                    member is not siblings[group] and self.alike(siblings[group], node)
                ):
                    del latest[rank]
                    break
            else:
                group = place
                del latest[_RIVALS:]
            latest.insert(0, (group, node))
            groups.append(group)
        return groups

    def _split_alternating(self, siblings: list[Node], groups: list[int]) -> list[int] | None:
        """Groups again, where rows that seemed alike take turns: a title row, then a row of details."""
        largest = Counter(groups).most_common(1)[0][0]
        members = [node for node, group in zip(siblings, groups, strict=True) if group == largest]
        middle = members[len(members) // 2 - 2 :][:_SAMPLE]
        if len(members) < 6 or any(left.kinds == right.kinds for left, right in pairwise(middle)):
            return None
        for period in (2, 3):
            pairs = list(zip(middle, middle[period:], strict=False))
            near = max(_overlap(*pair) for pair in pairwise(middle))
            if min(_overlap(*pair) for pair in pairs) > near:
                return [
                    -1 - _most_alike(node, middle[:period]) if group == largest else group
                    for node, group in zip(siblings, groups, strict=True)
                ]
        return None

    def _grid(self, lines: Region) -> Region | None:
        """The records of a grid, or of a list in sections: most of each line is like records."""
        level = [row[0] for row in lines.rows]
        fields = (lines.kinds & ~CELL_KINDS).bit_count()
        for _ in range(_GRID_DEPTH):
            inner = [child for node in level for child in node.children if child.texts > 1]
            if sum(node.mass for node in inner) < _GRID_COVER * lines.mass:
                return None
            # A record of the grid has nearly every kind of text that its line has.
            inner = [
                node for node in inner if (node.kinds & lines.kinds & ~CELL_KINDS).bit_count() > fields / 2
            ]
            if len(inner) > len(level):
                groups = _repeated(inner, self._group(inner))
                inner = max(groups, key=lambda nodes: sum(node.mass for node in nodes), default=[])
                if len(inner) >= _GRID_WIDTH * len(lines.rows):
                    region = measure([[node] for node in inner])
                    if region.fields > 1 and region.mass >= _GRID_COVER * lines.mass:
                        return self._grid(region) or _with_sparse(region, level)
            level = inner
        return None


def _with_sparse(grid: Region, lines: list[Node]) -> Region:
    """Adds the cells that have a record's class and only its kinds of text, but too few to look like one."""
    known = {row[0] for row in grid.rows}
    kinds = reduce(or_, (record.kinds for record in known))
    tag, role = grid.rows[0][0].tag, grid.rows[0][0].role

    def is_sparse(cell: Node) -> bool:
        return bool(role and cell.kinds) and not cell.kinds & ~kinds and (cell.tag, cell.role) == (tag, role)

    cells = [cell for line in lines for cell in line.children if cell in known or is_sparse(cell)]
    return Region([[cell] for cell in cells], sum(cell.mass for cell in cells), grid.kinds, grid.score)


def _overlap(left: Node, right: Node) -> float:
    return (left.kinds & right.kinds).bit_count() / ((left.kinds | right.kinds).bit_count() or 1)


def _most_alike(node: Node, models: list[Node]) -> int:
    return max(range(len(models)), key=lambda place: _overlap(models[place], node))


def _repeated(siblings: list[Node], groups: list[int]) -> list[list[Node]]:
    members: dict[int, list[Node]] = {}
    for node, group in zip(siblings, groups, strict=True):
        if node.mass and node.tag != TEXT:
            members.setdefault(group, []).append(node)
    return [nodes for nodes in members.values() if len(nodes) > 1]


def _spans(siblings: list[Node], groups: list[int]) -> Iterator[list[Row]]:
    """Records of several siblings. Each group that comes once a record is tried as their anchor."""
    counts = Counter(groups)
    for anchor, count in counts.most_common(_ANCHORS):
        if count < 2 or count * (1 + _USUAL_PART) > len(groups) + 1:
            continue
        places = [place for place, group in enumerate(groups) if group == anchor]
        gaps = [groups[start + 1 : end] for start, end in pairwise(places)]
        between = Counter(group for gap in gaps for group in set(gap))
        usual = {
            group
            for group, times in between.items()
            if times >= _USUAL_PART * len(gaps) and counts[group] > 1
        }
        if not usual or siblings[places[0]].tag == TEXT:
            continue
        parts = {group for group in between if counts[group] > 1}
        # What comes before the first anchor, and not after the last, opens each record.
        opening = usual.intersection(groups[: places[0]]).difference(groups[places[-1] :])
        starts = [_reach(groups, place, -1, opening) for place in places]
        longest = max(end - start for start, end in pairwise(starts))
        if longest <= _LONGEST_SPAN:
            last = min(_reach(groups, places[-1], 1, parts) + 1, starts[-1] + longest)
            yield [siblings[start:end] for start, end in pairwise([*starts, last])]


def _reach(groups: list[int], place: int, step: int, through: set[int]) -> int:
    while 0 <= place + step < len(groups) and groups[place + step] in through:
        place += step
    return place
