"""Gives each of a row's siblings a key to be aligned by: its tag, its role and, among equals, its label."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby

from pagefold.extraction.labels import is_known_label
from pagefold.extraction.lists.outline import TEXT, Node

Key = tuple[str, str, str]  # tag, role, label

_LABEL = re.compile(r"([^:：\d]{1,30})[:：](?!//)")
_NUMBER = re.compile(r"\d[\d.,]*")
_SEPARATOR = re.compile(r"[\s,;/|·•、，&+-]*")
_SHORT = 20  # a text up to this long has a form of its own
_LABELLED_KINDS = 4  # a richer element is no label and value, whatever it starts with
_USUAL_LABEL = 0.2  # the share of rows that an unknown label must be in: "Dune: Part Two" has none
_LISTED_TAGS = frozenset({"a", "li", "p", "img"})


def form_of(text: str) -> str:
    """Equal for "3 beds" and "12 beds". Texts without a number, and long ones, have none."""
    form, numbers = _NUMBER.subn("0", text) if len(text) <= _SHORT else ("", 0)
    return form if numbers else ""


def add_labels(rows: Mapping[int, Sequence[Node]], keys: dict[int, list[Key]], doubled: set[Key]) -> None:
    """Like siblings are told apart by a label: their own, or the one just before them."""
    labels: dict[tuple[int, int], str] = {}
    sure: set[str] = set()
    for row, nodes in rows.items():
        for place, node in enumerate(nodes):
            text = node.first_text
            if (":" in text or "：" in text or node.tag == "dt") and (label := _label_of(node)):
                labels[row, place] = label
                if len(text) <= len(label) + len(" :"):
                    sure.add(label)
                    if node.texts == 1 and place + 1 < len(nodes):
                        labels[row, place + 1] = label
    uses = Counter(label for label, _ in {(label, row) for (row, _), label in labels.items()})
    usual = max(1, _USUAL_LABEL * len(rows))
    sure.update(label for label, count in uses.items() if count > usual or is_known_label(label))
    for (row, place), label in labels.items():
        if label in sure and (key := keys[row][place]) in doubled:
            keys[row][place] = key[0], key[1], label


def _label_of(node: Node) -> str:
    if node.tag == "dt":
        return node.first_text.rstrip(":： ")
    label = _LABEL.match(node.first_text)
    if not label or node.kinds.bit_count() > _LABELLED_KINDS or node.begins_with_link():
        return ""
    return label[1].strip()


def fold_repeats(rows: dict[int, Sequence[Node]], keys: dict[int, list[Key]]) -> dict[Node, list[Node]]:
    """A run of like siblings whose length changes from row to row, such as tags, is one place.

    Leaves the first of each such run in `rows` and `keys`, and returns the rest under it.
    """
    runs = {row: _runs(keys[row], nodes) for row, nodes in rows.items()}
    lengths: dict[Key, set[int]] = {}
    for row_runs in runs.values():
        for key, run in row_runs:
            lengths.setdefault(key, set()).add(len(run))
    repeating = {key for key, seen in lengths.items() if _are_repeats(key[0], seen)}
    more: dict[Node, list[Node]] = {}
    for row, row_runs in runs.items():
        nodes: list[Node] = []
        rows[row], keys[row] = nodes, []
        for key, run in row_runs:
            if key not in repeating:
                nodes += run
                keys[row] += [key] * len(run)
            elif keys[row][-1:] == [key] and key[0] in _LISTED_TAGS:
                more[nodes[-1]] += run
            else:
                nodes.append(run[0])
                keys[row].append(key)
                more[run[0]] = run[1:]
    return more


def _runs(keys: list[Key], nodes: Sequence[Node]) -> list[tuple[Key, list[Node]]]:
    shown = [
        (key, node)
        for key, node in zip(keys, nodes, strict=True)
        if node.tag != TEXT or not _SEPARATOR.fullmatch(node.first_text)
    ]
    grouped = groupby(shown, key=lambda pair: (pair[0], pair[1].kinds, form_of(pair[1].first_text)))
    return [(likeness[0], [node for _, node in run]) for likeness, run in grouped]


def _are_repeats(tag: str, lengths: set[int]) -> bool:
    """One or two siblings may as well be a field and an optional one."""
    return len(lengths) > 2 or (len(lengths) == 2 and max(lengths) > 2 and tag in _LISTED_TAGS)
