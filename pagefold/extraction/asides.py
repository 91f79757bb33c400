"""Tells the parts of a page that are not about its subject: menus, footers, baskets and recommendations."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

_ASIDE_TAGS = frozenset(("nav", "footer"))
_ASIDE = re.compile(
    r"related|recommend|similar|up-?_?sell|cross-?_?sell|also[\W_]?(?:like|bought|viewed)|may (?:also )?like"
    r"|recently|best-?_?sell|suggest|accessories|bought[\W_]?together|mini-?_?(?:cart|basket|bag)|mega-?_?menu"
    r"|推荐|相关|猜你喜欢|看了又看|热销|同类",
    re.IGNORECASE,
)
_MARKING_ATTRIBUTES = ("id", "class", "itemprop", "data-testid")
_LONGEST_MARKS = 300
_NEAREST_ANCESTORS = 12


@lru_cache(maxsize=20_000)
def is_aside(marks: str) -> bool:
    """For a box's class, id or heading."""
    return _ASIDE.search(marks) is not None


def marks_of(node: LexborNode) -> str:
    return " ".join(filter(None, map(node.attrs.get, _MARKING_ATTRIBUTES)))[:_LONGEST_MARKS]


def lies_aside(node: LexborNode) -> bool:
    ancestor: LexborNode | None = node
    for _ in range(_NEAREST_ANCESTORS):
        if ancestor is None or ancestor.tag in ("body", "main", "html"):
            break
        if ancestor.tag in _ASIDE_TAGS or is_aside(marks_of(ancestor)):
            return True
        ancestor = ancestor.parent
    return False
