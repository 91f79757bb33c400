"""Walks down the rows together, and reads a column of values at each place that they share."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pagefold.extraction.labels import is_known_label
from pagefold.extraction.lists.alignment import Slot, align
from pagefold.extraction.lists.outline import BOLD, CELLS, TEXT, Attributes, Node, text_node
from pagefold.extraction.lists.scoring import Row
from pagefold.extraction.lists.tables import align_cells, slot_headings
from pagefold.extraction.lists.traits import is_about_another
from pagefold.extraction.rows import spread
from pagefold.schemas.records import Texts
from pagefold.web.text import BLOCK_TAGS, tidy

Nodes = dict[int, Node]  # by row
Children = dict[int, Sequence[Node]]

WHOLE_ROW = "whole"  # the path of a row that reads as one line
LIST_PRICE = "list price"  # the hint of what is struck out
CUT_OFF = ("...", "…")
_STRUCK = frozenset({"del", "s", "strike"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "dt"})
_EMPHASIS = frozenset({TEXT, "b", "strong", "em", "mark", "font", "i", "u", "span", "sup", "sub"})
_PARAGRAPHS = frozenset({"p", "blockquote", "pre"})
_SPLIT_NUMBER = re.compile(r"\D{0,4}\d[\d.,]*\D{0,4}")
_ATTRIBUTES = {"img": ("alt", "src"), "time": ("datetime", "title")}
_IMAGE_SOURCES = ("data-src", "data-original", "data-lazy-src", "src")  # a lazy image's `src` is a stand-in
_SAMPLE = 6
_HINTING_CLASSES = 3
_MOST_CHILDREN = 60  # that are aligned, which keeps the time linear
_MOST_WHOLES = 5  # inside one another, as each is read anew
_MOST_PARTS = 12  # of a line of text
_LABELLED_PARTS = 4  # a label over an element with more parts is about none of them
_PROSE_MASS = 80
_REGULAR = 0.8  # the share of rows that a part of free text must be in, to be a field
_RUNNING = 1 / 3  # the share of rows that must read as one text, for all to be read so
_RAREST = 0.04  # the share of rows that any field must be in
_RAREST_UNMARKED = 0.1  # and one without a class or a label


class Place(Struct, frozen=True, gc=False):
    """Where in the rows a column stands, and what the markup around it says."""

    rows: int  # in the whole region
    path: str = ""
    label: str = ""
    hints: tuple[str, ...] = ()  # innermost first
    in_heading: bool = False
    in_bold: bool = False
    anchors: Nodes | None = None  # the links that enclose it
    is_part: bool = False  # of a text that is better read whole
    wholes: int = 0  # how many texts around it are read whole

    @property
    def names(self) -> str:
        """What the page calls it: its label and nearest classes."""
        return " ".join((self.label, *self.hints[:_HINTING_CLASSES]))


class Reading(Struct, eq=False, gc=False):
    place: Place
    values: dict[int, Texts]  # by row
    attribute: str = ""  # set where the values are not shown text
    is_joined: bool = False  # from parts that are better read singly


def read_columns(rows: list[Row], header: Node | None) -> list[Reading]:
    """In page order."""
    top = Place(len(rows))
    if any(len(row) > 1 for row in rows):
        return list(_read_children(dict(enumerate(rows)), top))
    roots = {number: row[0].unwrapped() for number, row in enumerate(rows)}
    if all(root.texts == 1 or root.tag == "a" for root in roots.values()):
        return list(_read(roots, top))
    readings = list(
        _read_children({row: root.children or [root] for row, root in roots.items()}, top, header)
    )
    sample = _sample(roots)
    if any(child.tag == TEXT for root in sample for child in root.children) and _is_running_text(sample):
        readings.append(Reading(Place(len(rows), WHOLE_ROW), _whole_texts(roots), is_joined=True))
    return readings


def _sample(nodes: Nodes) -> Sequence[Node]:
    return spread(list(nodes.values()), _SAMPLE)


def _whole_texts(nodes: Nodes) -> dict[int, Texts]:
    return {row: text for row, node in nodes.items() if (text := node.whole_text())}


def _read_children(children: Children, place: Place, header: Node | None = None) -> Iterator[Reading]:
    in_table = all(nodes[0].tag in CELLS for nodes in children.values())
    if in_table:
        slots = align_cells(children)
    else:
        slots = align({row: nodes[:_MOST_CHILDREN] for row, nodes in children.items()})
    heading_of = slot_headings(header, children, slots) if header else {}
    turns: dict[str, int] = {}
    label = place.label if len(slots) <= _LABELLED_PARTS else ""
    for slot in slots:
        _, role, own_label = slot.key
        step = ".".join(filter(None, slot.key))
        turn = turns[step] = turns.get(step, 0) + 1
        rarest = _RAREST if role or own_label or in_table else _RAREST_UNMARKED
        if len(slot.nodes) < max(rarest * place.rows, 1 + place.is_part):
            continue
        if slot is not slots[-1] and slot not in heading_of and (announced := _label_in(slot)):
            label = announced
            continue
        path = f"{place.path}/{step}{turn if turn > 1 else ''}"
        inner = replace(place, path=path, label=heading_of.get(slot) or own_label or label)
        yield from _read_repeats(slot, inner) if any(slot.more.values()) else _read(slot.nodes, inner)
        if label and any(node.mass > 1 for node in slot.nodes.values()):
            label = ""


def _is_constant(nodes: Nodes) -> bool:
    first = next(iter(nodes.values()))
    text, mass = first.first_text, first.mass
    return len(nodes) > 1 and all(node.mass == mass and node.first_text == text for node in nodes.values())


def _label_in(slot: Slot) -> str:
    """The slot's text, if it is the same in every row and announces the value after it."""
    first = next(iter(slot.nodes.values()))
    if first.texts != 1 or not _is_constant(slot.nodes):
        return ""
    text = first.first_text
    is_label = text.endswith((":", "：")) or first.tag in ("dt", "th", "label")
    is_word = is_known_label(text) or first.role.lower() == "label"
    return tidy(text).strip(":：()| ") if is_label or (is_word and not first.first("a")) else ""


def _entered(place: Place, nodes: Nodes, model: Node) -> Place:
    attributes = model.attributes
    classes = (attributes.get("class") or "").split()[:_HINTING_CLASSES]
    names = (*(attributes.get("itemprop") or "").split(), *classes)
    return replace(
        place,
        hints=(LIST_PRICE,) * (model.tag in _STRUCK) + names + place.hints,
        in_heading=place.in_heading or model.tag in _HEADINGS,
        in_bold=place.in_bold or model.tag in BOLD,
        anchors=nodes if model.tag == "a" else place.anchors,
    )


def _read_repeats(slot: Slot, place: Place) -> Iterator[Reading]:
    values: dict[int, Texts] = {}
    for row, node in slot.nodes.items():
        if texts := [text for each in (node, *slot.more.get(row, ())) if (text := each.whole_text())]:
            values[row] = " ".join(texts) if node.tag in (TEXT, "p") or len(texts) == 1 else texts
    yield Reading(_entered(place, slot.nodes, next(iter(slot.nodes.values()))), values)


def _read(nodes: Nodes, place: Place) -> Iterator[Reading]:
    model = next((node for node in nodes.values() if node.mass), None) or next(iter(nodes.values()))
    place = _entered(place, nodes, model)
    if model.texts <= 1 and all(node.texts <= 1 for node in nodes.values()):
        yield from _read_single_text(nodes, place, model)
    elif model.texts > 1 and _are_buttons(nodes, place, model):
        return
    elif len(model.children) == 1 and all(
        len(node.children) == 1 and node.children[0].tag == model.children[0].tag for node in nodes.values()
    ):
        yield from _read({row: node.children[0] for row, node in nodes.items()}, place)
    else:
        yield from _read_several_texts({row: node for row, node in nodes.items() if node.mass}, place)


def _are_buttons(nodes: Nodes, place: Place, model: Node) -> bool:
    """Short links that every row has. A label, a heading or a class such as "brand" says they are data."""
    if model.menu_mass * 2 <= model.mass or place.label or place.in_heading:
        return False
    return _is_constant(nodes) and not is_about_another(place.names) and not model.first("img")


def _read_several_texts(nodes: Nodes, place: Place) -> Iterator[Reading]:
    sample = _sample(nodes)
    children: Children = {
        row: node.children or [text_node(node.source, node.first_text)] for row, node in nodes.items()
    }
    if not _is_running_text(sample):
        yield from _read_children(children, place)
        return
    whole = Reading(place, _whole_texts(nodes))
    if all(whole.values.get(row) == node.first_text * 2 for row, node in nodes.items()):
        # Written once for the eye and once for screen readers.
        yield Reading(place, {row: node.first_text for row, node in nodes.items()})
        return
    yield whole
    is_one_number = all(map(_SPLIT_NUMBER.fullmatch, map(str, whole.values.values())))
    if place.wholes < _MOST_WHOLES and not is_one_number:
        is_long = sum(node.mass for node in sample) > _PROSE_MASS * len(sample)
        yield from _read_parts(whole, children, is_long)


def _read_parts(whole: Reading, children: Children, is_long: bool) -> Iterator[Reading]:
    """Marks the whole as joined, if its parts turn out to be fields."""
    place = replace(whole.place, wholes=whole.place.wholes + 1)
    shapes = Counter(tuple([child.tag for child in each]) for each in children.values())
    usual, count = shapes.most_common(1)[0]
    is_regular = count >= _REGULAR * len(children) and len(usual) > 1 and set(usual) != {"p"}
    is_prose = is_long or usual == ("p",)
    is_highlighted = (place.anchors or place.in_heading) and all(map(_EMPHASIS.issuperset, shapes))
    if is_regular or not (is_prose or is_highlighted or max(map(len, shapes)) > _MOST_PARTS):
        tags = {tag for shape in shapes for tag in shape}
        is_fields = is_regular or TEXT not in tags or not tags.isdisjoint(_STRUCK)
        whole.is_joined = is_fields and not (is_prose and set(usual) <= {TEXT, "p"})
        yield from _read_children(children, replace(place, is_part=not whole.is_joined))
    elif children := _regular_children(children):
        yield from _read_children(children, place)


def _is_running_text(sample: Sequence[Node]) -> bool:
    """Whether the elements read as a line or as paragraphs, rather than as boxes of fields."""

    def runs_on(node: Node) -> bool:
        blocks = (child for child in node.children if child.tag in BLOCK_TAGS)
        return 2 * sum(box.mass for box in blocks if box.tag not in _PARAGRAPHS or box.role) < node.mass

    return sum(map(runs_on, sample)) >= _RUNNING * len(sample)


def _regular_children(children: Children) -> Children:
    """Free text can hold a field all the same, such as a date before each review."""
    marked = {
        row: [((node.tag, role), node) for node in nodes if (role := node.role) or node.tag in _HEADINGS]
        for row, nodes in children.items()
    }
    counts = Counter(key for pairs in marked.values() for key in dict(pairs))
    regular = {key for key, count in counts.items() if count >= _REGULAR * len(children)}
    kept = {row: [node for key, node in pairs if key in regular] for row, pairs in marked.items()}
    return {row: nodes for row, nodes in kept.items() if nodes}


def _read_single_text(nodes: Nodes, place: Place, model: Node) -> Iterator[Reading]:
    """The text, and the attributes that say more than it: of its elements, and of an image beside it."""
    model = next((node for node in nodes.values() if node.first_text.endswith(CUT_OFF)), model)
    holder = model
    while holder.children:
        holder = max(holder.children, key=lambda child: child.mass)
        place = _entered(place, _first_in(nodes, "a") if holder.tag == "a" else nodes, holder)
    if model.mass and not _are_buttons(nodes, place, model):
        yield Reading(place, {row: tidy(node.first_text) for row, node in nodes.items() if node.mass})
    yield from _read_attributes(nodes, place, model)


def _read_attributes(nodes: Nodes, place: Place, model: Node) -> Iterator[Reading]:
    """Those that say more than the text."""
    carriers = {node.tag: node for node in reversed(list(model.descendants()))}
    for tag, carrier in carriers.items():
        attributes = carrier.attributes
        names = [
            name
            for name in _ATTRIBUTES.get(tag, ("title", "content"))
            if _value(attributes, name) not in ("", carrier.first_text)
        ]
        by_row = {row: node.attributes for row, node in _first_in(nodes, tag).items()} if names else {}
        for name in names:
            values: dict[int, Texts] = {row: text for row in by_row if (text := _value(by_row[row], name))}
            yield Reading(replace(place, path=f"{place.path}/{tag}@{name}"), values, name)


def _value(attributes: Attributes, name: str) -> str:
    if name == "src":
        return next(filter(None, map(attributes.get, _IMAGE_SOURCES)), "").strip()
    return tidy(value) if (value := attributes.get(name)) else ""


def _first_in(nodes: Nodes, tag: str) -> Nodes:
    return {row: found for row, node in nodes.items() if (found := node.first(tag))}
