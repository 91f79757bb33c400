"""How much a run of rows looks like a page's records."""

from dataclasses import dataclass
from functools import reduce
from math import sqrt
from operator import or_

from pagefold.extraction.lists.outline import CELL_KINDS, MENU_ITEM, Node
from pagefold.extraction.rows import spread

Row = list[Node]  # the siblings that make one record

_SAMPLE = 12  # rows that stand for a region
_MOST_FIELDS = 10
_FIRST_FIELD = 0.7  # counts this much less: menus and paragraphs have one field too
_LONGEST_ROW = 600  # more text than this makes a row no more of a record
_MANY_ROWS = 30  # further rows count less and less, or a list of all brands would beat the products
_MENU_WEIGHT = 0.15  # of text in short links
_LONGEST_COUNT = 3  # beside a filter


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
    sample = list(map(kinds_in, spread(rows, _SAMPLE)))
    common = common_bits(sample)
    fields = _count_fields(common)
    shares = [(kinds & common).bit_count() / (kinds.bit_count() or 1) for kinds in sample]
    regularity = sum(shares) / len(shares)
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
    if menu * 2 > text and texts > 2 * fields:  # a menu of menus
        return _without_menus(text, menu) * (2 * fields / texts) ** 2
    if text - menu > _LONGEST_COUNT:
        menu = max(menu - MENU_ITEM, 0)  # beside a price or a date, one short link is a name
    return _without_menus(text, menu)


def _without_menus(text: int, menu: int) -> float:
    return min(text - (1 - _MENU_WEIGHT) * menu, _LONGEST_ROW)


def common_bits(masks: list[int]) -> int:
    """The bits that are set in more than half of the masks."""
    at_least = [-1] + [0] * (len(masks) // 2 + 1)
    for mask in masks:
        for count in range(len(at_least) - 1, 0, -1):
            at_least[count] |= at_least[count - 1] & mask
    return at_least[-1]
