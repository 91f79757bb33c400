"""Data regions: the runs of like records under one element."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from operator import or_

from pagefold.extraction.lists.outline import CELL_KINDS, CELLS, TEXT, Node
from pagefold.extraction.lists.scoring import Region, Row, measure
from pagefold.extraction.lists.tree_matching import TreeMatcher

_ALIKE = 0.6  # of tree matching, for two siblings to be rows of one region
_SHARED_KINDS = 0.6  # of two siblings' kinds of text: with this much in common they need no tree matching
_ENOUGH_KINDS = 3  # fewer are shared by chance
_HOPELESS_KINDS = 0.25  # with less in common, they get no tree matching either
_RIVALS = 8  # how many groups of its tag a sibling is compared with
_FEW_BOXES = 3  # this many like siblings may be a page's layout
_FEWEST_SPANNED = 4  # siblings, for two records of several
_PERIODS = (2, 3)  # in which unlike rows may take turns
_TURNS = 12  # rows in which that is looked for
_LONGEST_SPAN = 12  # siblings in one record
_ANCHORS = 4  # the commonest groups, that are tried as a record's fixed part
_USUAL_PART = 0.6  # the share of records that another part must be in
_GRID_DEPTH = 4  # levels between a line and its records
_GRID_WIDTH = 1.3  # records a line, on average
_GRID_COVER = 0.7  # the share of the lines' text that their records must hold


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
            if len(members) <= _FEW_BOXES and any(map(self._stands_aside, members[1:])):
                continue  # the boxes of a layout: the list, and its recommendations
            region = measure([[member] for member in members])
            if members[0].tag not in CELLS or region.fields > 1:
                yield self._grid(region) or region
        if len(siblings) >= _FEWEST_SPANNED:
            yield from map(measure, _spans(siblings, groups))
            if finer := self._split_alternating(siblings, groups):
                yield from map(measure, _spans(siblings, finer))

    def _alike(self, left: Node, right: Node) -> bool:
        if left.tag != right.tag or bool(left.mass) != bool(right.mass):
            return False
        if left.kinds == right.kinds:
            return True
        shared = (left.kinds & right.kinds).bit_count()
        if not shared:
            return False
        most = max(left.kinds.bit_count(), right.kinds.bit_count())
        if shared >= _ENOUGH_KINDS and shared >= _SHARED_KINDS * most:
            return True
        fewest = min(left.kinds.bit_count(), right.kinds.bit_count())
        if shared >= _SHARED_KINDS * fewest and left.role and left.role == right.role:
            return True
        return shared >= _HOPELESS_KINDS * most and self._matcher.similarity(left, right) >= _ALIKE

    def _group(self, siblings: Sequence[Node]) -> list[int]:
        """For each sibling, the place of the first that is like it."""
        groups: list[int] = []
        rivals: dict[str, list[tuple[int, Node]]] = {}  # each group's latest member, the latest group first
        for place, node in enumerate(siblings):
            latest = rivals.setdefault(node.tag, [])
            for rank, (group, member) in enumerate(latest):
                if self._alike(member, node) or (
                    member is not siblings[group] and self._alike(siblings[group], node)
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
        middle = members[len(members) // 2 - 2 :][:_TURNS]
        is_short = len(members) < 2 * max(_PERIODS)
        if is_short or any(left.kinds == right.kinds for left, right in pairwise(middle)):
            return None
        near = max(_overlap(*pair) for pair in pairwise(middle))
        for period in _PERIODS:
            pairs = list(zip(middle, middle[period:], strict=False))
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
