"""A page cut down to what shows, with the measures that region finding needs. Built in one pass."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct
from selectolax.lexbor import LexborNode

from pagefold.web.text import UNREAD_TAGS, text_of, tidy

Attributes = dict[str, str | None]

TEXT = "-text"
CELLS = frozenset({"td", "th"})
BOLD = frozenset({"b", "strong"})
# Some sites serve their whole list to crawlers inside <noscript>.
_SKIPPED = (UNREAD_TAGS - {"noscript"}) | {"input", "br", "link", "meta", "source", ""}
_KEPT_EMPTY = CELLS | {"img"}
_DEEPEST = 200  # below this an element is read as one text, which bounds every recursion over the outline
_CONTROLS = frozenset({"a", "label", "button"})
MENU_ITEM = 30  # the mass up to which a link reads as a menu item
_TALLY = re.compile(r"\([\d.,\s]{1,7}\)")  # as in "Tents (12)"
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
    known_role: str | None = None  # reading attributes is slow, so wrappers get theirs when asked

    @property
    def role(self) -> str:
        if self.known_role is None:
            self.known_role = role_of(self.source.attributes.get("class"))
        return self.known_role

    @property
    def attributes(self) -> Attributes:
        return {} if self.tag == TEXT else self.source.attributes

    def attribute(self, name: str) -> str:
        return self.attributes.get(name) or ""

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
            if child.tag == tag:
                return child
            if child.children and (found := child.first(tag)):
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


def text_node(source: LexborNode, text: str) -> Node:
    return Node(TEXT, source, (), text, 1, len(text) if text.isascii() else mass_of(text), 0, 0, "")


@lru_cache(maxsize=4096)
def role_of(classes: str | None) -> str:
    """The first class says what an element is, and later ones its state. Serial numbers say neither."""
    names = (classes or "").split(maxsplit=1)
    return _SERIAL.sub("", names[0]) if names else ""


def mass_of(text: str) -> int:
    """Length, with a Chinese character counted as two letters."""
    return len(text) if text.isascii() else (len(text) + len(text.encode("utf-8", "replace"))) // 2


class _Kinds(dict[tuple[str, str | None], tuple[int, str]]):
    """The bit and the role for a tag and its classes."""

    def __missing__(self, key: tuple[str, str | None]) -> tuple[int, str]:
        tag, role = key[0], role_of(key[1])
        self[key] = self.setdefault((tag, role), (1 << (_CELL_BITS + len(self) % _KIND_BITS), role))
        return self[key]


class OutlineReader:
    """For one page. The `kinds` of all that it reads can be compared."""

    def __init__(self) -> None:
        self._kinds = _Kinds()
        self._tags: dict[int, str] = {}  # by Lexbor's id, which is quicker to ask for than the name

    def read(self, element: LexborNode) -> Node:
        tag = element.tag or ""
        return self._read(element, tag, 0) or Node(tag, element, (), "", 0, 0)

    def _tag_of(self, source: LexborNode) -> str:
        tag = self._tags[source.tag_id] = sys.intern(source.tag or "")
        return tag

    def _read(self, element: LexborNode, tag: str, depth: int) -> Node | None:
        """One function, as it runs for every element of every page."""
        first = element.first_child
        if first is None:
            return _empty(element, tag)
        if depth > _DEEPEST:
            return self._leaf(element, tag, text_of(element))
        if first.next is None and (text := first.text_content) is not None:
            return self._leaf(element, tag, text.strip())
        children: list[Node] = []
        first_text = ""
        texts = mass = own_mass = menu_mass = kinds = 0
        for source in element.iter(True, True):
            if (text := source.text_content) is None:
                child_tag = self._tags.get(source.tag_id) or self._tag_of(source)
                if child_tag in _SKIPPED or (child := self._read(source, child_tag, depth + 1)) is None:
                    continue
                first_text = first_text or child.first_text
                texts += child.texts
                mass += child.mass
                menu_mass += child.menu_mass
                kinds |= child.kinds
                if child_tag in CELLS and child.mass:
                    kinds |= 1 << (len(children) % _CELL_BITS)  # a cell's place is its role
                children.append(child)
            elif text := text.strip():
                children.append(child := text_node(source, text))
                first_text = first_text or text
                texts += 1
                own_mass += child.mass
        if not children or (own_mass and len(children) == 1):
            return self._leaf(element, tag, first_text)
        role = None
        if 0 < own_mass == children[-1].mass and _TALLY.fullmatch(children[-1].first_text):
            menu_mass += own_mass
        elif own_mass:
            kind, role = self._kinds[tag, element.attributes.get("class")]
            kinds |= kind
        mass += own_mass
        menu_mass = mass if mass <= MENU_ITEM and tag in _CONTROLS else menu_mass
        return Node(tag, element, children, first_text, texts, mass, menu_mass, kinds, role)

    def _leaf(self, element: LexborNode, tag: str, text: str) -> Node | None:
        if not text:
            return _empty(element, tag)
        mass = len(text) if text.isascii() else mass_of(text)
        if text[0] == "(" and _TALLY.fullmatch(text):
            return Node(tag, element, (), text, 1, mass, mass)
        kind, role = self._kinds[tag, element.attributes.get("class")]
        menu_mass = mass if mass <= MENU_ITEM and tag in _CONTROLS else 0
        return Node(tag, element, (), text, 1, mass, menu_mass, kind, role)


def _empty(element: LexborNode, tag: str) -> Node | None:
    return Node(tag, element, (), "", 0, 0) if tag in _KEPT_EMPTY else None


def read_outline(body: LexborNode) -> Node:
    return OutlineReader().read(body)
