"""Finds each form of a page, and what its author put in it.

A browser's DOM won't do for that. It drops a form inside another, and leaves a form that opens between
table rows, or that outlives its parent, without its controls. So each form tag is swapped for a hidden
input, which the parser accepts anywhere, and a form is what lies between two such marks.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from pagefold.discovery.captions import MOST_CHARACTERS, as_caption, caption_of
from pagefold.schemas.config.limits import Limits
from pagefold.schemas.sources import Option
from pagefold.web.parsing import parse_html
from pagefold.web.text import tidy

Attributes = dict[str, str | None]

BUTTONS = frozenset({"submit", "image", "button", "reset"})
CHOICES = frozenset({"radio", "checkbox"})

_MARK = "pagefold-form"
_FORM_TAG = re.compile(r"<(/?)(form|template)(?=[\s/>])", re.IGNORECASE)
_MARKS = {"": f"<input type=hidden {_MARK}=start ", "/": f"<input type=hidden {_MARK}=end "}
_CONTROL_TAGS = frozenset({"input", "select", "textarea", "button"})
_NOT_ENTERED = frozenset({"script", "style", "svg", "select", "textarea", "button", "datalist"})
_TABLE_FRAME = frozenset({"table", "tbody", "thead", "tfoot", "tr"})
_INPUT_TYPES = {
    *("hidden", "search", "tel", "url", "email", "password", "number", "range", "color", "file"),
    *("date", "month", "week", "time", "datetime-local", *BUTTONS, *CHOICES),
}
_BUTTON_LINKS = 3  # later links of a form are navigation
_WRAPPERS = 2  # how many elements around a form may say what it is for


@dataclass(slots=True)
class Widget:
    """One input, select, textarea or button."""

    type: str
    attributes: Attributes
    label: str = ""
    lead: str = ""  # the text before it
    icon: str = ""  # the names of the picture that a button or link shows
    options: list[Option] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.attributes.get("name") or ""


@dataclass(slots=True)
class Form:
    index: int  # among the page's form tags, in the order of the source
    attributes: Attributes
    wrappers: str  # ids, classes and roles of the elements around it
    widgets: list[Widget] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # outside links and controls
    links: list[Widget] = field(default_factory=list)  # the first few: scripts make buttons of them

    @property
    def action(self) -> str:
        return (self.attributes.get("action") or "").strip()

    @property
    def inputs(self) -> list[Widget]:
        """The controls that a visitor fills in."""
        return [widget for widget in self.widgets if widget.type != "hidden" and widget.type not in BUTTONS]

    @property
    def posts(self) -> bool:
        return (self.attributes.get("method") or "").strip().lower() == "post"


def read_forms(html: str, limits: Limits) -> list[Form]:
    marked, tags = _FORM_TAG.subn(_mark, html)
    if not tags:
        return []
    tree = parse_html(marked.encode(errors="replace"), limits)
    marks = tree.css(f"input[{_MARK}]")
    labels = {node.attrs.sget("for"): node for node in tree.css("label[for]")}
    readers: list[_Reader] = []
    unclosed: list[_Reader] = []
    # A stretch runs from one mark to the next, and belongs to the innermost form that is open.
    for mark in marks:
        if mark.attrs[_MARK] == "start":
            readers.append(_Reader(Form(len(readers), mark.attributes, _wrappers(mark)), labels))
            unclosed.append(readers[-1])
        elif unclosed:
            unclosed.pop().closed = True
        if unclosed:
            unclosed[-1].stretches.append(mark)
    tables_seen: set[int] = set()
    for reader in readers:
        for node in _fostered_controls(reader.stretches[0], tables_seen):
            reader.add_control(node)
        reader.read()
    by_id = {reader.form.attributes.get("id"): reader for reader in reversed(readers)}
    for node in tree.css(":is(input, select, textarea, button)[form]"):
        if (owner := node.attrs["form"]) and owner in by_id:
            by_id[owner].add_control(node)
    return [reader.form for reader in readers]


def _mark(tag: re.Match[str]) -> str:
    # The parser sets a template's content aside, but scripts do show the forms in it.
    return _MARKS[tag[1]] if tag[2].lower() == "form" else f"<{tag[1]}pagefold-template"


def _wrappers(mark: LexborNode) -> str:
    names: list[str | None] = []
    node = mark.parent
    for _ in range(_WRAPPERS):
        if node is None or node.tag == "body":
            break
        names += map(node.attrs.get, ("id", "class", "role"))
        node = node.parent
    return " ".join(name[:MOST_CHARACTERS] for name in names if name)


class _Reader:
    """Fills one form."""

    def __init__(self, form: Form, labels: dict[str, LexborNode]) -> None:
        self.form = form
        self.closed = False
        self.stretches: list[LexborNode] = []
        self._labels = labels
        self._last_text = ""
        self._open_choice: Widget | None = None

    def read(self) -> None:
        # In a browser, a form that lacks its end tag is ended by the next form's.
        for mark in self.stretches if self.closed else self.stretches[:1]:
            for node, tag in _nodes_after(mark):
                if tag == "-text":
                    self._add_text(node)
                elif tag == "a" and len(self.form.links) < _BUTTON_LINKS:
                    self.form.links.append(
                        Widget("link", node.attributes, caption_of(node), icon=_icon(node))
                    )
                elif tag in _CONTROL_TAGS and not node.attrs.get("form"):
                    self.add_control(node)

    def _add_text(self, node: LexborNode) -> None:
        text = (node.text_content or "").strip()
        if not text or (node.parent is not None and node.parent.tag == "a"):
            return
        self.form.texts.append(text)
        if self._open_choice is None:
            self._last_text = text
        else:
            self._open_choice.label = self._open_choice.label or as_caption(text)
            self._open_choice = None

    def add_control(self, node: LexborNode) -> None:
        attributes = node.attributes
        widget = Widget(_type_of(node.tag or "", attributes), attributes)
        self.form.widgets.append(widget)
        if widget.type == "hidden":
            return
        widget.lead, self._last_text = as_caption(self._last_text), ""
        widget.label = self._label_of(widget, node)
        widget.icon = _icon(node)
        if widget.type == "select":
            widget.options = list(map(_option, node.css("option")))
        # A box to tick is named by the text after it, any other control by the text before.
        self._open_choice = widget if widget.type in CHOICES else None

    def _label_of(self, widget: Widget, node: LexborNode) -> str:
        attributes = widget.attributes
        if widget.type in BUTTONS:
            return caption_of(node) or _first(attributes, "value", "alt", "aria-label", "title")
        if (key := attributes.get("id")) and (label := self._labels.pop(key, None)):
            return caption_of(label)
        lead = "" if widget.type in CHOICES else widget.lead
        return _first(attributes, "aria-label") or lead or _first(attributes, "placeholder", "title")


def _nodes_after(mark: LexborNode) -> Iterator[tuple[LexborNode, str | None]]:
    """In document order, up to the next mark."""
    node: LexborNode | None = mark
    tag = mark.tag
    while node is not None:
        following = None if tag in _NOT_ENTERED else node.first_child
        while following is None and node is not None:
            following = node.next
            if following is None:
                node = node.parent
        node = following
        if node is not None:
            tag = node.tag
            if tag == "input" and _MARK in node.attrs:
                return
            yield node, tag


def _fostered_controls(mark: LexborNode, tables_seen: set[int]) -> list[LexborNode]:
    """Controls in a table but in none of its cells, which the parser moves to just before the table."""
    node: LexborNode | None = mark
    while node is not None and node.tag != "table":
        node = node.parent if node.parent is not None and node.parent.tag in _TABLE_FRAME else None
    if node is None or node.mem_id in tables_seen:  # they go to the table's first form
        return []
    tables_seen.add(node.mem_id)
    controls = []
    while (node := node.prev) is not None:
        if node.tag in _CONTROL_TAGS and _MARK not in node.attrs and not node.attrs.get("form"):
            controls.append(node)
        elif not node.is_text_node:
            break
    return controls[::-1]


def _type_of(tag: str, attributes: Attributes) -> str:
    declared = (attributes.get("type") or "").strip().lower()
    if tag == "input":
        return declared if declared in _INPUT_TYPES else "text"
    if tag == "button":
        return declared if declared in BUTTONS else "submit"
    return tag


def _option(node: LexborNode) -> Option:
    label = tidy(node.text())
    return Option(node.attrs.get("value", label) or "", label)


def _icon(node: LexborNode) -> str:
    child = next((child for child in node.iter() if child.is_element_node), None)
    return "" if child is None else " ".join(filter(None, map(child.attrs.get, ("class", "alt", "src"))))


def _first(attributes: Attributes, *names: str) -> str:
    return as_caption(next(filter(None, map(attributes.get, names)), ""))
