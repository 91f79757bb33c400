"""A page cut down to what shows, with the measures that region finding needs. Built in one pass."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct
from selectolax.lexbor import LexborNode

from pagefold.web.text import UNREAD_TAGS, text_of, tidy

TEXT = "-text"
CELLS = frozenset({"td", "th"})
BOLD = frozenset({"b", "strong"})
# Some sites serve their whole list to crawlers inside <noscript>.
_SKIPPED = (UNREAD_TAGS - {"noscript"}) | {"input", "br", "link", "meta", "source", None}
_KEPT_EMPTY = CELLS | {"img"}
_DEEPEST = 200  # below this an element is read as one text, which bounds every recursion over the outline
_CONTROLS = frozenset({"a", "label", "button"})
MENU_ITEM = 30  # the mass up to which a link reads as a menu item
_TALLY = re.compile(r"\([\d.,\s]+\)")  # as in "Tents (12)"
_LONGEST_TALLY = 10
_SERIAL = re.compile(r"\d{2,}")
_CELL_BITS = 16  # the lowest bits of `kinds` stand for the cells of a table row
_KIND_BITS = 512
CELL_KINDS = (1 << _CELL_BITS) - 1


class Node(Struct, eq=False, gc=False):
    """An element that holds text or an image, an empty table cell, or a text between elements."""

    tag: str
    source: LexborNode
    children: Sequence[Node]  # none where the element holds one text and nothing else
    first_text: str
    texts: int  # how many there are inside
    mass: int  # how long they are
    menu_mass: int = 0  # the part of that which is in short links
    kinds: int = 0  # a bit for each kind of element (tag and role) that holds text here
    shape: int = -1  # set by `TreeMatcher`

    @property
    def role(self) -> str:
        return "" if self.tag == TEXT else _role(self.source.attributes.get("class"))

    def attribute(self, name: str) -> str:
        return "" if self.tag == TEXT else self.source.attributes.get(name) or ""

    def whole_text(self) -> str:
        return text_of(self.source) if self.texts > 1 else tidy(self.first_text)

    def descendants(self) -> Iterator[Node]:
        """This node and all inside it, in page order."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += node.children[::-1]

    def first(self, tag: str) -> Node | None:
        if self.tag == tag:
            return self
        for child in self.children:
            if found := child.first(tag):
                return found
        return None

    def begins_with_link(self) -> bool:
        link = self.first("a")
        return link is not None and link.first_text is self.first_text

    def unwrapped(self) -> Node:
        """The innermost element that holds all that this one does. A link is no mere wrapper."""
        node = self
        while len(node.children) == 1 and node.tag != "a":
            node = node.children[0]
        return node


@lru_cache(maxsize=4096)
def _role(classes: str | None) -> str:
    """The first class says what an element is, and later ones its state. Serial numbers say neither."""
    names = (classes or "").split(maxsplit=1)
    return _SERIAL.sub("", names[0]) if names else ""


def mass_of(text: str) -> int:
    """Length, with a Chinese character counted as two letters."""
    return len(text) if text.isascii() else (len(text) + len(text.encode("utf-8", "replace"))) // 2


class _Kinds(dict[tuple[str, str | None], int]):
    """The bit for a tag and its classes."""

    def __missing__(self, key: tuple[str, str | None]) -> int:
        kind = key[0], _role(key[1])
        self[key] = self.setdefault(kind, 1 << (_CELL_BITS + len(self) % _KIND_BITS))
        return self[key]


def read_outline(body: LexborNode) -> Node:
    return _read(body, "body", 0, _Kinds()) or Node("body", body, (), "", 0, 0)


def _read(element: LexborNode, tag: str, depth: int, bits: _Kinds) -> Node | None:
    """One function, as it runs for every element of every page."""
    children: list[Node] = []
    first_text = ""
    texts = mass = own_mass = menu_mass = kinds = 0
    for source in element.iter(True, True):
        text = source.text_content
        if text is None:
            child_tag: str = source.tag  # type: ignore[assignment]
            if child_tag in _SKIPPED:
                continue
            if depth > _DEEPEST:
                text = text_of(source)
            elif child := _read(source, child_tag, depth + 1, bits):
                first_text = first_text or child.first_text
                texts += child.texts
                mass += child.mass
                menu_mass += child.menu_mass
                kinds |= child.kinds
                if child_tag in CELLS and child.mass:
                    kinds |= 1 << (len(children) % _CELL_BITS)  # a cell's place is its role
                children.append(child)
        if text and (text := text.strip()):
            text_mass = len(text) if text.isascii() else mass_of(text)
            children.append(Node(TEXT, source, (), text, 1, text_mass))
            first_text = first_text or text
            texts += 1
            own_mass += text_mass
    if not children and tag not in _KEPT_EMPTY:
        return None
    if own_mass:
        mass += own_mass
        if children[-1].mass == own_mass < _LONGEST_TALLY and _TALLY.fullmatch(children[-1].first_text):
            menu_mass += own_mass
        else:
            kinds |= bits[tag, element.attributes.get("class")]
    if mass <= MENU_ITEM and tag in _CONTROLS:
        menu_mass = mass
    is_leaf = own_mass and len(children) == 1
    return Node(tag, element, () if is_leaf else children, first_text, texts, mass, menu_mass, kinds)
