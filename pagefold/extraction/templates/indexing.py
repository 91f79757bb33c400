"""Lookups for a sample page. Learning tries too many locators on it to walk its tree for each."""

import re
from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagefold.extraction.templates.locators import Anchor, Lookup, Step, longest_word

_CLASS = re.compile(r"[^ \t\n\r\f]+")


class IndexedLookup(Lookup):
    """Finds the same as a plain one."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        super().__init__(tree)
        self._by_attribute: dict[str, dict[tuple[str | None, str], list[LexborNode]]] = {}
        self._own_texts: dict[Anchor, list[str]] = {}

    def _search(self, anchor: Anchor, label: str, first: bool) -> list[LexborNode]:
        if first:
            return self._select(anchor, label, first=False)[:1]
        if label:
            return self._holding(longest_word(label), anchor)
        if len(anchor) == 1 and anchor[0].attribute:
            return self._named(anchor[0])
        if len(anchor) > 1 and len(scopes := self._select(anchor[:-1], "", first=False)) <= 1:
            return [
                node
                for scope in scopes
                for node in scope.css(anchor[-1].css())
                if node.mem_id != scope.mem_id
            ]
        return super()._search(anchor, label, first)

    def _holding(self, word: str, anchor: Anchor) -> list[LexborNode]:
        nodes = self._select(anchor, "", first=False)
        if anchor not in self._own_texts:
            self._own_texts[anchor] = [node.text(deep=False) for node in nodes]
        return [node for node, text in zip(nodes, self._own_texts[anchor], strict=True) if word in text]

    def _named(self, step: Step) -> list[LexborNode]:
        if step.attribute not in self._by_attribute:
            index = self._by_attribute[step.attribute] = defaultdict(list)
            for node in self._tree.css(f"[{step.attribute}]"):
                value = node.attrs.sget(step.attribute)
                for name in set(_CLASS.findall(value)) if step.attribute == "class" else [value]:
                    index[node.tag, name].append(node)
        return self._by_attribute[step.attribute].get((step.tag, step.value), [])
