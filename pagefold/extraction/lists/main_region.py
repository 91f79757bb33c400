"""Chooses a page's main region over its menus, footers and side boxes."""

import re
from dataclasses import dataclass
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count

from pagefold.extraction.asides import is_aside
from pagefold.extraction.lists.outline import TEXT, Node
from pagefold.extraction.lists.regions import RegionFinder
from pagefold.extraction.lists.scoring import Region, most_a_region_scores
from pagefold.web.text import ancestors_of, is_hidden

_ASIDE_TAGS = frozenset({"nav", "footer", "aside", "dialog", "menu"})
# The landmarks of HTML and ARIA, and the words that pages commonly use for them in classes and ids.
_OVERLAY_WORDS = r"cookies?|consent|modal|popup|dialog|dropdown|mega[a-z]*"
_ASIDE_WORDS = (
    rf"{_OVERLAY_WORDS}|nav(?:igation|bar)?|[a-z]*menu|foot(?:er)?|header|banner|contentinfo|complementary|side(?:bar)?"
    r"|aside|carousel|[a-z]*slider|breadcrumbs?|facets?|filters?"
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ASIDE_WEIGHT = 0.25
_WRAPPER_SHARE = 0.7  # an element with this much of the page's text is no side box
_NAMED_WRAPPER_SHARE = 0.45  # nor one with this much that is only named like one: "with-sidebar"


@dataclass(slots=True)
class Placed:
    """A region, and where it is."""

    region: Region
    path: tuple[Node, ...]  # from the body to the element that holds the rows
    weight: float  # below 1 in a menu, footer or side box

    @property
    def score(self) -> float:
        return self.region.score * self.weight


def stands_aside(node: Node, page: Node) -> bool:
    """Whether the element is a menu, a footer, a side box or an overlay."""
    if node.tag == TEXT or node is page:
        return False
    attributes = node.source.attributes
    names = f"{attributes.get('class', '')} {attributes.get('id', '')} {attributes.get('role', '')}"
    share = (node.mass - node.menu_mass) / (page.mass - page.menu_mass + 1)
    if share < _NAMED_WRAPPER_SHARE and _mention(_ASIDE_WORDS, names):
        return True
    if share < _WRAPPER_SHARE and (node.tag == "header" or is_hidden(node.source) or is_aside(names)):
        return True
    is_marked = node.tag in _ASIDE_TAGS or _mention(_OVERLAY_WORDS, names)
    return is_marked and (share < _NAMED_WRAPPER_SHARE or node.source.css_first("h1, main") is None)


@lru_cache(maxsize=4096)
def _mention(words: str, names: str) -> bool:
    spaced = _WORD_START.sub(" ", names).lower()
    return re.search(rf"(?<![a-z])(?:{words})(?![a-z])", spaced) is not None


def best_regions(page: Node, within: float = 1.0) -> list[Placed]:
    """The regions that score at least `within` times the best one, best first.

    Elements are opened by falling weight of text, until none is left that could hold such a region.
    """
    finder = RegionFinder(lambda node: stands_aside(node, page))
    found: list[Placed] = []
    bar = 0.0
    order = count()
    waiting: list[tuple[float, int, tuple[Node, ...], float]] = [(-page.mass, next(order), (page,), 1.0)]
    while waiting and -waiting[0][0] > bar:
        _, _, path, weight = heappop(waiting)
        parent = path[-1]
        if weight == 1 and stands_aside(parent, page):
            heappush(
                waiting,
                (-most_a_region_scores(parent.mass) * _ASIDE_WEIGHT, next(order), path, _ASIDE_WEIGHT),
            )
            continue
        for region in finder.regions_under(parent):
            found.append(Placed(region, path, weight))
            bar = max(bar, within * found[-1].score)
        for child in parent.children:
            if child.children and (promise := most_a_region_scores(child.mass) * weight) > bar:
                heappush(waiting, (-promise, next(order), (*path, child), weight))
    return sorted((placed for placed in found if placed.score >= bar), key=lambda placed: -placed.score)


def around(placed: Placed) -> tuple[list[Node], list[Node]]:
    """The rest of the page, as the largest elements before the first row and after it, in page order."""
    members = {node for row in placed.region.rows for node in row}
    # Rows of a grid, and strays, are inside elements that are not on the region's path.
    holders: set[int] = set()
    for row in placed.region.rows:
        for ancestor in ancestors_of(row[0].source):
            if ancestor.mem_id in holders:
                break
            holders.add(ancestor.mem_id)
    before: list[Node] = []
    after: list[Node] = []
    side = before
    waiting = [placed.path[0]]
    while waiting:
        node = waiting.pop()
        if node in members:
            side = after
        elif node.source.mem_id in holders:
            waiting += node.children[::-1]
        elif node.mass:
            side.append(node)
    return before, after
