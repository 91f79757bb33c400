"""The lines of text that a page shows about its subject, each placed relative to the main heading."""

import math
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagefold.extraction.asides import is_aside, marks_of
from pagefold.extraction.headings import main_heading
from pagefold.web.document import Document, per_document
from pagefold.web.text import (
    BLOCK_TAGS,
    STRUCK_TAGS,
    UNSHOWN_TAGS,
    ancestors_of,
    brief_text_of,
    is_hidden,
    tidy,
)

_OUTER_TAGS = frozenset(("nav", "footer", "header", "select", "textarea", "dialog"))
_OUTER_MARKS = re.compile(
    r"footer|(?<![a-z])(?:nav|navbar|menu|modal|popup)(?![a-z])|breadcrumb|cookie", re.I
)
_HIDING_CLASSES = frozenset(("hidden", "hide", "d-none", "is-hidden", "ng-hide", "invisible", "aok-hidden"))
_SHOWING_CLASS = re.compile(r"\b(?:d-\w\w-|\w\w:)(?:block|flex|inline)")
_WHOLE_AMOUNT = re.compile(r"(?<![.,\d])\d+(?:,\d+)*$")
_LONGEST_AMOUNT = 12
_SUBHEADINGS = frozenset(("h2", "h3", "h4", "h5", "h6"))
_MARK_LEVELS = 3
_LONGEST_LINE = 5000
_HALF_NEAR_LINES = 25
_BEFORE_FACTOR = 3
_MOST_LINES = 2000  # after the heading


class Context(NamedTuple):
    """What an element passes on to the text inside it."""

    node: LexborNode
    marks: tuple[str, ...]  # the ids and classes of the nearest elements that have any, nearest first
    steps: int  # from the heading, up to the first element that holds this one too
    struck: bool = False
    link: str | None = None


class Piece(NamedTuple):
    start: int  # in its line's text
    text: str
    context: Context


@dataclass
class Line:
    index: int
    text: str = ""
    pieces: list[Piece] = field(default_factory=list)

    @property
    def context(self) -> Context:
        return self.pieces[0].context

    def context_at(self, position: int) -> Context:
        return next(piece.context for piece in reversed(self.pieces) if piece.start <= position)

    def add(self, text: str, context: Context, *, spaced: bool) -> None:
        if self.text:
            is_cents = (
                len(text) == 2 and text.isdigit() and _WHOLE_AMOUNT.search(self.text[-_LONGEST_AMOUNT:])
            )
            self.text += "." if is_cents and _is_raised(context) else " " if spaced else ""
        self.pieces.append(Piece(len(self.text), text, context))
        self.text += text


def _is_raised(context: Context) -> bool:
    """Shops set the cents small and high, and leave the decimal point out."""
    marks = "".join(context.marks[:1])
    return context.node.tag in ("sup", "small") or bool(re.search("cent|decimal|fraction", marks, re.I))


class Layout:
    def __init__(self, document: Document) -> None:
        self.lines: list[Line] = []
        self.heading_line = 0
        self._steps = _steps_from(main_heading(document))
        self._last_line = math.inf if self._steps else _MOST_LINES
        if document.tree.body is not None:
            self._read(document.tree.body)

    def nearness(self, line: Line) -> float:
        """From 1, at the heading, towards 0. What comes before the heading is farther than what follows."""
        distance = line.index - self.heading_line
        return 1 / (1 + (distance if distance >= 0 else -_BEFORE_FACTOR * distance) / _HALF_NEAR_LINES)

    def is_heading(self, line: Line) -> bool:
        return line.index == self.heading_line and bool(self._steps)

    def before(self, line: Line) -> str:
        return self.lines[line.index - 1].text if line.index else ""

    def after(self, line: Line) -> Line | None:
        return self.lines[line.index + 1] if line.index + 1 < len(self.lines) else None

    def _read(self, body: LexborNode) -> None:
        context = Context(body, (), self._steps.get(body.mem_id, 0))
        open_elements: list[tuple[Context, bool]] = []
        node, line, spaced = body.first_child, None, False
        while (node is not None or open_elements) and len(self.lines) < self._last_line:
            if node is None:
                node = context.node.next
                context, is_block = open_elements.pop()
                line = None if is_block else line
            elif (raw := node.text_content) is not None:
                if text := tidy(raw):
                    line = line if line and len(line.text) < _LONGEST_LINE else self._new_line()
                    line.add(text, context, spaced=spaced or raw[0].isspace())
                spaced, node = raw[-1:].isspace(), node.next
            elif (inner := self._enter(node, context)) is None:
                node = node.next
            elif node.tag in _SUBHEADINGS and self._heads_recommendations(node):
                node = self._after_recommendations(node)
            else:
                is_block = node.tag in BLOCK_TAGS or inner.steps == 0 < context.steps
                open_elements.append((context, is_block))
                context, line = inner, None if is_block else line
                if label := _button_label(node):
                    self._new_line().add(label, context, spaced=False)
                    line = None
                node = node.first_child

    def _heads_recommendations(self, heading: LexborNode) -> bool:
        return heading.mem_id not in self._steps and is_aside(brief_text_of(heading))

    def _after_recommendations(self, heading: LexborNode) -> LexborNode | None:
        """Recommendations link to other pages, which the text under "Recommended use" does not."""
        node = heading.next
        while node is not None and node.mem_id not in self._steps:
            is_linked = node.is_element_node and node.css_first("a[href]") is not None
            if node.tag in _SUBHEADINGS or (not is_linked and brief_text_of(node)):
                break
            node = node.next
        return node

    def _new_line(self) -> Line:
        self.lines.append(Line(len(self.lines)))
        return self.lines[-1]

    def _enter(self, node: LexborNode, outer: Context) -> Context | None:
        """None for an element that is hidden, or is not about the page's subject."""
        tag = node.tag
        if not node.is_element_node:
            return None
        marks = marks_of(node)
        all_marks = (marks, *outer.marks[: _MARK_LEVELS - 1]) if marks else outer.marks
        steps = self._steps.get(node.mem_id)
        if steps is not None:  # what holds the heading is shown, and central
            if steps == 0:
                self.heading_line, self._last_line = len(self.lines), len(self.lines) + _MOST_LINES
            return Context(node, all_marks, steps)
        if (
            tag in UNSHOWN_TAGS
            or is_hidden(node)
            or _has_hiding_class(marks)
            or _is_outer(tag, marks, outer.steps)
        ):
            return None
        link = node.attrs.get("href") if tag == "a" else None
        return Context(
            node,
            all_marks,
            outer.steps,
            outer.struck or tag in STRUCK_TAGS or "line-through" in node.attrs.sget("style"),
            link if link and not link.startswith(("#", "javascript")) else outer.link,
        )


def _button_label(node: LexborNode) -> str:
    is_button = node.tag == "input" and node.attrs.get("type") in ("submit", "button")
    return node.attrs.sget("value").strip() if is_button else ""


def _steps_from(heading: LexborNode | None) -> dict[int, int]:
    lineage = [heading, *ancestors_of(heading)] if heading else []
    return {node.mem_id: steps for steps, node in enumerate(lineage)}


@lru_cache(maxsize=20_000)
def _has_hiding_class(marks: str) -> bool:
    return not _HIDING_CLASSES.isdisjoint(marks.split()) and not _SHOWING_CLASS.search(marks)


@lru_cache(maxsize=20_000)
def _is_outer(tag: str, marks: str, steps: int) -> bool:
    is_beside_heading = (
        0 < steps <= _MARK_LEVELS and tag in ("header", "div", "footer") and "product" in marks
    )
    return is_aside(marks) or (
        not is_beside_heading and (tag in _OUTER_TAGS or bool(_OUTER_MARKS.search(marks)))
    )


@per_document
def layout_of(document: Document) -> Layout:
    return Layout(document)
