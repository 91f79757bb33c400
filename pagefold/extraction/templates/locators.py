"""A slot, compiled: one Lexbor lookup, then a few steps through the tree."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagefold.web.text import ancestors_of, text_of, tidy

TEXT = "-text"
LINK_TARGET = r"^(?:mailto:|tel:|(?=https?://))((?<=:)[^?]+|.+)"
_LEADING_SEPARATORS = " :：|·•,;›»>"
_TRAILING_SEPARATORS = " |·•,;/›»>-–—(（"
_JOINER = re.compile(r"\W*(?:(?:and|und|et|y|e|和|与)\W*)?")
_WORD = re.compile(r"\w+")


class Step(NamedTuple):
    """Chooses among siblings. The attribute's value is one word of `class`, or the whole of another."""

    tag: str
    attribute: str = ""
    value: str = ""
    nth: int = 0  # from 1, or from the end if negative; 0 takes every match
    of: int = 0  # how many must match, where that is known: a changed count would shift the values

    def matches(self, node: LexborNode) -> bool:
        if node.tag != self.tag:
            return False
        if self.tag == TEXT:
            return not is_blank(node)
        if not self.attribute:
            return True
        found = node.attrs.sget(self.attribute)
        return found == self.value or (self.attribute == "class" and self.value in found.split())

    def css(self) -> str:
        if not self.attribute:
            return self.tag
        return f'{self.tag}[{self.attribute}{"~=" if self.attribute == "class" else "="}"{self.value}"]'


Anchor = tuple[Step, ...]  # each one inside the one before


class Locator(Struct, frozen=True, omit_defaults=True):
    """Starts at an anchor element or at the label inside it, and ends at a slot's texts."""

    anchor: Anchor
    label: str = ""
    up: int = 0  # from the label's text to an ancestor
    hop: int = 0  # then on to a later sibling, which is the first of `steps`; 0: the label leads the value
    run: bool = False  # and on over its like, to the end of the line
    steps: tuple[Step, ...] = ()
    index: int | None = 0  # of the one text to keep; None keeps all
    link: bool = False  # takes where the text leads, instead of the text
    has_wide_spaces: bool = False  # in the label, as with a no-break space; XPath must be told

    @property
    def is_title(self) -> bool:
        return self.anchor[0].tag == "title"

    @property
    def last_selector(self) -> str:
        """Matches wherever it could start, whatever stands around that."""
        return _selector(self.anchor[-1:], self.label)

    @property
    def is_positional(self) -> bool:
        """Whether a new element in the page could move another value into its place."""
        return not self.label and (bool(self.index) or any(step.nth for step in self.steps))


class Lookup:
    """Reads one page. Locators that share an anchor share its lookup."""

    def __init__(self, tree: LexborHTMLParser, gaps: Sequence[LexborNode] | None = None) -> None:
        """With `gaps`, the page is abridged: it lacks what stood at those nodes, and its end."""
        self.needs_the_rest = False  # of the page: something was not found, or may go on where it is missing
        self._tree = tree
        self._found: dict[tuple[Anchor, str, bool], list[LexborNode]] = {}
        self._with_gap = {gap.parent.mem_id for gap in gaps or () if gap.parent}
        self._unfinished = {above.mem_id for gap in gaps or () for above in ancestors_of(gap)}
        node = None if gaps is None else tree.root
        while node is not None:
            self._unfinished.add(node.mem_id)
            node = node.last_child

    def read(self, locator: Locator) -> list[str]:
        texts = self._read(locator, first_anchor=True)
        texts = texts if locator.index is None else texts[locator.index :][:1]
        self.needs_the_rest |= not texts
        return texts

    def count_anchors(self, locator: Locator) -> int:
        return len(self._select(locator.anchor, "", first=False))

    def read_all(self, locator: Locator) -> list[str]:
        return self._read(locator, first_anchor=False)

    def _read(self, locator: Locator, first_anchor: bool) -> list[str]:
        steps = locator.steps
        if locator.label:
            nodes = self._beside_label(locator)
            steps = steps[1:]
        else:
            nodes = self._select(locator.anchor, "", first_anchor)
        for step in steps:
            if step.of or step.nth < 0 or locator.index != 0:
                self._depend_on_all_of(nodes)
            self._depend_on_children_of(nodes)
            nodes = [child for node in nodes for child in _children(node, step)]
        self._depend_on_all_of(nodes)
        if locator.link:
            return list(filter(None, map(link_target, nodes)))
        texts = list(map(text_of, nodes))
        if locator.label and not locator.hop:
            texts = [text.removeprefix(locator.label) for text in texts]
        return [value for text in texts if (value := trimmed(text))]

    def _depend_on_all_of(self, nodes: list[LexborNode]) -> None:
        for node in nodes:
            self.needs_the_rest |= node.mem_id in self._unfinished

    def _depend_on_children_of(self, nodes: list[LexborNode]) -> None:
        for node in nodes if self._with_gap else ():
            self.needs_the_rest |= node.mem_id in self._with_gap

    def _select(self, anchor: Anchor, label: str, first: bool) -> list[LexborNode]:
        """With a label, only the elements whose own text may hold it."""
        found = self._found.get((anchor, label, first))
        if found is None:
            found = self._found[anchor, label, first] = self._search(anchor, label, first)
        return found

    def _search(self, anchor: Anchor, label: str, first: bool) -> list[LexborNode]:
        if not first:
            return self._tree.css(_selector(anchor, label))
        node = self._tree.css_first(_selector(anchor, label))
        return [] if node is None else [node]

    def _beside_label(self, locator: Locator) -> list[LexborNode]:
        node = self._label(locator)
        for _ in range(locator.up):
            node = node and node.parent
        if node is None or not locator.hop:
            return [] if node is None else [node]
        step, siblings_parent = locator.steps[0], [node.parent] if node.parent else []
        self._depend_on_children_of(siblings_parent)
        for _ in range(locator.hop):
            node = node and _next_shown(node)
        if node is None or not step.matches(node):
            return []
        nodes = [node]
        if locator.run:
            self._depend_on_all_of(siblings_parent)
        while locator.run and (node := _next_shown(node)) is not None:
            if step.matches(node):
                nodes.append(node)
            elif node.tag in ("br", "hr") or not _JOINER.fullmatch(text_of(node)):
                break
        return nodes

    def _label(self, locator: Locator) -> LexborNode | None:
        leads_its_value = not locator.hop
        # The first element with the label's longest word is nearly always the one.
        for first in (True, False):
            for element in self._select(locator.anchor, locator.label, first):
                for child in element.iter(include_text=True):
                    text = tidy(child.text_content or "")
                    if text == locator.label or (leads_its_value and text.startswith(locator.label)):
                        return child
        return None


def trimmed(text: str) -> str:
    """Without the separators that stand between values; "" if nothing else is there."""
    return text.lstrip(_LEADING_SEPARATORS).rstrip(_TRAILING_SEPARATORS) if _WORD.search(text) else ""


def link_target(node: LexborNode) -> str:
    """The web address, email address or phone number of the link around a node; "" for any other link."""
    link = next((each for each in (node, *ancestors_of(node)) if each.tag == "a"), None)
    target = re.match(LINK_TARGET, link.attrs.sget("href").strip()) if link else None
    return target[1] if target else ""


@lru_cache(maxsize=20_000)
def longest_word(label: str) -> str:
    return max(_WORD.findall(label), key=len, default="")


def is_blank(node: LexborNode) -> bool:
    """Whether it is a comment or mere white space, which no position counts."""
    return not node.is_element_node and not (node.text_content or "").strip()


def _next_shown(node: LexborNode) -> LexborNode | None:
    following = node.next
    while following is not None and is_blank(following):
        following = following.next
    return following


def _children(node: LexborNode, step: Step) -> list[LexborNode]:
    tag = step.tag
    found = [
        child for child in node.iter(include_text=tag == TEXT) if child.tag == tag and step.matches(child)
    ]
    if not step.nth:
        return found
    if abs(step.nth) > len(found) or step.of not in (0, len(found)):
        return []
    return [found[step.nth - (step.nth > 0)]]


@lru_cache(maxsize=20_000)
def _selector(anchor: Anchor, label: str) -> str:
    selector = " ".join(step.css() for step in anchor)
    word = longest_word(label)
    return f'{selector}:lexbor-contains("{word}")' if word else selector
