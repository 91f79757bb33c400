"""How much two terms that are not equal, or two numbers, count as the same: from 0 to 1."""

from enum import IntEnum
from functools import cache
from itertools import product

import numpy as np
from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.process import cpdist

from pagefold.matching.adaptive.arrays import Floats, Ints, Words
from pagefold.matching.adaptive.kinds import NAME_TYPES
from pagefold.matching.forms.people import formal_names, nickname_pairs
from pagefold.matching.forms.terms import Mark

_FARTHEST = 7  # edits, or extra characters; more count as this many
_LONGEST = 10
_NICKNAME = 0.8
_OTHER_NAME = 0.3
_METRES_PER_DEGREE = 111_200


class Style(IntEnum):
    """The ways in which a term gets misspelt or shortened."""

    EXACT = 0
    WORD = 1
    NAME = 2
    CODE = 3
    SERIAL = 4
    DATE = 5


def style_of(field_type: str, mark: Mark) -> Style:
    if mark in (Mark.WORD, Mark.COMMON, Mark.GIVEN):
        return Style.NAME if field_type in NAME_TYPES else Style.WORD
    return {Mark.CODE: Style.CODE, Mark.SERIAL: Style.SERIAL, Mark.DATE: Style.DATE}.get(mark, Style.EXACT)


def spelling_likeness(left: Words, right: Words, shorter: Ints, longer_by: Ints, styles: Ints) -> Floats:
    likeness = np.zeros(len(left))
    edits = cpdist(left.tolist(), right.tolist(), scorer=OSA.distance, dtype=np.int64)
    near = ((2 * edits <= shorter + 1) | (edits == longer_by)).nonzero()[0]
    start = cpdist(left[near].tolist(), right[near].tolist(), scorer=Prefix.similarity, dtype=np.int64)
    likeness[near] = _table()[
        styles[near],
        np.minimum(edits[near], _FARTHEST),
        np.minimum(shorter[near], _LONGEST),
        np.minimum(longer_by[near], _FARTHEST),
        np.where(start, np.minimum(shorter[near] - start, 3), 4),
    ]
    names = (styles == Style.NAME).nonzero()[0]
    if len(names):
        is_formal = formal_names().__contains__
        names = names[np.fromiter(map(is_formal, left[names].tolist()), np.bool_, len(names))]
        for at, one, other in zip(names.tolist(), left[names].tolist(), right[names].tolist(), strict=True):
            if is_formal(other):
                likeness[at] = (
                    _NICKNAME if (one, other) in nickname_pairs() else min(likeness[at], _OTHER_NAME)
                )
    return likeness


def _likeness(style: int, edits: int, shorter: int, longer_by: int, tail: int) -> float:
    """`tail` is how much of the shorter term follows the common start: 3 if more, 4 if they start apart."""
    is_start = tail == 0
    if style == Style.DATE:
        return 0.7 if is_start else {1: 0.6, 2: 0.3}.get(edits, 0.0)
    if style == Style.SERIAL:
        # Neighbouring serial numbers differ at the end; typing errors fall anywhere.
        is_neighbour = not longer_by and tail <= 2
        return 0.0 if shorter < 6 else {1: 0.3 if is_neighbour else 0.6, 2: 0.1}.get(edits, 0.0)
    if style == Style.CODE:
        if shorter >= 7 and edits == longer_by:
            return 0.7 if is_start or edits <= 2 or (tail == 1 and shorter >= 8) else 0.4
        return 0.0 if shorter < 7 else {1: 0.4, 2: 0.3, 3: 0.15}.get(edits, 0.0)
    return _word_likeness(style == Style.NAME, edits, shorter, longer_by, tail)


def _word_likeness(is_name: bool, edits: int, shorter: int, longer_by: int, tail: int) -> float:
    if edits == 1 and shorter + longer_by >= (4 if is_name or longer_by else 5):
        return 0.8
    if tail == 0:
        return 0.7 if shorter >= 3 else 0.6 if is_name else 0.3
    if edits == 2 and shorter + longer_by >= (6 if is_name else 8):
        return 0.6
    is_contraction = edits == longer_by and tail < 4 and shorter >= 3
    return 0.5 if is_contraction else 0.3 if is_name and 2 * edits <= shorter else 0.0


@cache
def _table() -> Floats:
    shape = (len(Style), _FARTHEST + 1, _LONGEST + 1, _FARTHEST + 1, 5)
    table = np.zeros(shape)
    for style, edits, shorter, tail in product(*map(range, (*shape[:3], shape[4]))):
        for longer_by in range(edits + 1 if style and edits else 0):
            table[style, edits, shorter, longer_by, tail] = _likeness(style, edits, shorter, longer_by, tail)
    return table


def number_likeness(field_type: str, left: Floats, right: Floats) -> Floats:
    """Of rows of two numbers. NaN where they can't be compared."""
    gap = abs(left - right)
    if field_type == "position":
        metres = np.hypot(gap[:, 0], gap[:, 1] * np.cos(np.radians(left[:, 0]))) * _METRES_PER_DEGREE
        return np.asarray(np.interp(np.log10(metres + 1), (0.5, 3.5), (1, 0)))
    if field_type == "year":
        return np.interp(gap[:, 0], (0, 1, 3), (1, 0.5, 0))
    if field_type == "number":
        share = gap[:, 0] / (np.maximum(abs(left[:, 0]), abs(right[:, 0])) + 1e-12)
        return np.interp(share, (0, 1e-6, 0.02, 0.2), (1, 0.7, 0.5, 0))
    ratio = abs(np.log2(left[:, 0] / right[:, 0]))
    other_currency = left[:, 1] * right[:, 1] * gap[:, 1] > 0
    return np.where(other_currency, np.nan, np.interp(ratio, (0, 0.5, 2), (1, 0.6, 0)))
