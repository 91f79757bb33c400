"""Aligns the children of like elements across rows: a missing value leaves a hole, and shifts nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec import Struct

from pagefold.extraction.lists.outline import Node
from pagefold.extraction.lists.siblings import Key, add_labels, fold_repeats, form_of
from pagefold.extraction.shapes import has_digit

Keys = tuple[Key, ...]

_SAME_KEY = 10  # outweighs any likeness of values
_DESCRIBED = 12  # nodes that say what the values of a slot are like
_LIKE_VALUES = 2  # traits that two slots' values share, on average, for them to be one field
_MOST_SLOTS = 100  # rows so unlike that they need more have no fields to align
_FIGURE_START = 4  # characters, in which a price has its first digit
_STRUCK = re.compile(r"\b(?:del|s|strike)\b|old|was|list|regular|original|compare", re.IGNORECASE)


class Slot(Struct, eq=False, gc=False):
    """One place in the rows' common tree, and what each row has there."""

    key: Key
    nodes: dict[int, Node] = {}  # by row
    more: dict[int, list[Node]] = {}  # what follows that node, where it repeats
    traits: dict[object, int] = {}
    described: int = 0  # how many nodes `traits` counts


def align(rows: dict[int, Sequence[Node]]) -> list[Slot]:
    keys = {row: [(node.tag, node.role, "") for node in nodes] for row, nodes in rows.items()}
    alike = _by_keys(keys)
    more: dict[Node, list[Node]] = {}
    if doubled := {
        key for each in alike if len(set(each)) < len(each) for key in each if each.count(key) > 1
    }:
        add_labels(rows, keys, doubled)
        if len(set(map(len, alike))) > 1:
            rows = dict(rows)
            more = fold_repeats(rows, keys)
        alike = _by_keys(keys)
    slots = _merge_all(rows, alike)
    if len(alike) > 1:
        _join_alternatives(slots, len(rows))
    for slot in slots if more else ():
        slot.more = {row: more[node] for row, node in slot.nodes.items() if node in more}
    return slots


def _by_keys(keys: dict[int, list[Key]]) -> dict[Keys, list[int]]:
    alike: dict[Keys, list[int]] = {}
    for row, sequence in keys.items():
        alike.setdefault(tuple(sequence), []).append(row)
    return alike


def _merge_all(rows: dict[int, Sequence[Node]], alike: dict[Keys, list[int]]) -> list[Slot]:
    """Starts from the fullest sequence of keys that recurs, and aligns each other one with it."""
    fullest, *others = sorted(alike, key=lambda keys: (len(alike[keys]) > 1, len(keys)), reverse=True)
    slots = [Slot(key, {row: rows[row][at] for row in alike[fullest]}) for at, key in enumerate(fullest)]
    met: dict[Key, set[int]] = {}  # keys that ever stand in one row are different fields
    for number, keys in enumerate(alike if others else ()):
        for key in keys:
            met.setdefault(key, set()).add(number)
    for keys in others:
        # Where only the values can tell which of two like places is meant, each row is asked.
        places = Counter(slot.key for slot in slots)
        is_open = any(places[key] > keys.count(key) for key in keys)
        for batch in [[row] for row in alike[keys]] if is_open else [alike[keys]]:
            for at, slot in enumerate(_merge(slots, keys, rows[batch[0]], met)):
                for row in batch:
                    slot.nodes[row] = rows[row][at]
    return slots


def _merge(slots: list[Slot], keys: Keys, nodes: Sequence[Node], met: dict[Key, set[int]]) -> list[Slot]:
    """The slot for each node, by the best ordered alignment. New slots are inserted into `slots`."""
    fits = [_fits(key, node, slots, met) for key, node in zip(keys, nodes, strict=True)]
    best = [[0.0] * (len(slots) + 1) for _ in range(len(keys) + 1)]  # for nodes[i:] and slots[j:]
    for i in reversed(range(len(keys))):
        line, below, fit = best[i], best[i + 1], fits[i]
        for j in reversed(range(len(slots))):
            line[j] = max(below[j], line[j + 1], below[j + 1] + fit[j])
    placed: list[Slot] = []
    merged: list[Slot] = []
    j = 0
    while (i := len(placed)) < len(keys):
        if j < len(slots) and fits[i][j] and best[i][j] == best[i + 1][j + 1] + fits[i][j]:
            placed.append(slots[j])
        elif j == len(slots) or best[i][j] == best[i + 1][j]:
            placed.append(Slot(keys[i]))
            merged += placed[-1:] if len(slots) < _MOST_SLOTS else ()
            continue
        merged.append(slots[j])
        j += 1
    slots[:] = merged + slots[j:]
    return placed


def _fits(key: Key, node: Node, slots: list[Slot], met: dict[Key, set[int]]) -> list[float]:
    """How well the node stands in each slot; 0 where it can't."""
    tag, _, label = key
    fits: list[float] = [0] * len(slots)
    for at, slot in enumerate(slots):
        if slot.key == key:
            fits[at] = _SAME_KEY
        elif slot.key[0] == tag and not (label or slot.key[2]) and met[key].isdisjoint(met[slot.key]):
            # The class tells a state, such as "odd" or "sold", if the contents are of one kind.
            fits[at] = bool(next(iter(slot.nodes.values())).kinds & node.kinds)
    if len(open_places := [at for at, fit in enumerate(fits) if fit]) > 1:
        traits = _traits(node)
        for at in open_places:
            fits[at] += _likeness(traits, slots[at]) + (node.first_text in slots[at].traits)
    return fits


def _traits(node: Node) -> tuple[object, ...]:
    text = node.first_text
    is_figure = has_digit(text[:_FIGURE_START])
    return text, (node.kinds,), ("form", form_of(text)), node.mass.bit_length(), (is_figure, bool(text))


def _likeness(traits: Iterable[object], slot: Slot) -> float:
    """How many of the traits the slot's nodes have, on average."""
    counts = slot.traits
    if slot.described < min(len(slot.nodes), _DESCRIBED):
        for node in islice(slot.nodes.values(), slot.described, _DESCRIBED):
            slot.described += 1
            for trait in _traits(node):
                counts[trait] = counts.get(trait, 0) + 1
    return sum([counts.get(trait, 0) for trait in traits]) / slot.described


def _join_alternatives(slots: list[Slot], rows: int) -> None:
    """Two slots are one field if every row has exactly one of them, and their values look alike.

    So are a name with a link and one without, or a plain price and the lower one of a reduced item.
    """
    partial = [slot for slot in slots if len(slot.nodes) < rows and not slot.key[2]]
    for slot in sorted(partial, key=lambda slot: -len(slot.nodes)):
        others = [
            (_likeness(_traits(next(iter(other.nodes.values()))), slot), place, other)
            for place, other in enumerate(partial)
            if len(other.nodes) + len(slot.nodes) == rows
            and slot.nodes.keys().isdisjoint(other.nodes)
            and all(each in slots and not _STRUCK.search(" ".join(each.key)) for each in (slot, other))
        ]
        if others and (best := max(others))[0] >= _LIKE_VALUES:
            slot.nodes.update(best[2].nodes)
            slots.remove(best[2])
