"""EXALG+ on the words of one slot: those that every value has once, in order, belong to the template."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pagefold.cleaning.chinese import HAN
from pagefold.extraction.templates.classes import equivalence_classes, occurrence_vectors, root_class

_LEAST_VALUES = 3
_LONGEST_VALUE = 200
_MOST_PARTS = 4
# Numbers and hyphenated words stay whole, and each Chinese character is a word.
_WORD = re.compile(rf"[{HAN}]|[$€£¥￥]?[^\W{HAN}]+(?:[-.,:/'’][^\W{HAN}]+)*|\S")


def part_patterns(values: Sequence[str]) -> list[str]:
    """A regular expression for each gap with data between the template's words, as in "… Review"."""
    values = list(dict.fromkeys(values))
    if len(values) < _LEAST_VALUES or max(map(len, values)) > _LONGEST_VALUE:
        return []
    instances = [_WORD.findall(value) for value in values]
    once = equivalence_classes(occurrence_vectors(instances)).get((1,) * len(values), [])
    root = [str(word) for word in root_class(instances, once) if not str(word)[-1].isdigit()]
    places = [[-1, *map(words.index, root), len(words)] for words in instances]
    gaps = [gap for gap in range(len(root) + 1) if any(at[gap + 1] - at[gap] > 1 for at in places)]
    if not root or len(gaps) > _MOST_PARTS:
        return []
    edges = [0, *gaps, len(root)]
    runs = [r"\s*".join(map(_literal, root[start:end])) for start, end in pairwise(edges)]
    # Atomic groups keep a text that does not match from being tried in every way.
    passed = [f"^{runs[0]}", *(f"(?>.*?{run})" for run in runs[1:])]
    return [
        "".join(passed[: at + 1]) + "(.+?)" + runs[at + 1] + ("$" if at == len(gaps) - 1 else "")
        for at in range(len(gaps))
    ]


def _literal(word: str) -> str:
    if word.isascii() and word.isalnum():
        return rf"\b{word}\b"
    return r"(?:(?<!\w)-|-(?!\w))" if word == "-" else re.escape(word)
