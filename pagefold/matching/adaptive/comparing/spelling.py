"""How much two terms that are not equal count as the same: from 0 to 1."""

from functools import cache

import numpy as np

from pagefold.matching.adaptive.kinds import NAME_TYPES
from pagefold.matching.adaptive.numeric.arrays import Bytes, Ints, Row, distinct
from pagefold.matching.adaptive.numeric.kernels import step
from pagefold.matching.adaptive.profiling.readings import HASH_BITS, digest
from pagefold.matching.forms.people import nickname_pairs
from pagefold.matching.forms.terms import Mark

# Styles: the ways in which a term gets misspelt or shortened.
EXACT, WORD, NAME, CODE, SERIAL, DATE = range(6)
ASCII = 128

_NICKNAME = 0.8
_OTHER_NAME = 0.3
_STARTS_APART = 99  # in place of a tail
# By the number of edits.
_DATE_TYPOS = (1.0, 0.6, 0.3, 0.0)
_SERIAL_TYPOS = (1.0, 0.6, 0.1, 0.0)
_CODE_TYPOS = (1.0, 0.4, 0.3, 0.15, 0.0)


def style_of(field_type: str, mark: Mark) -> int:
    if mark in (Mark.WORD, Mark.COMMON, Mark.GIVEN):
        return NAME if field_type in NAME_TYPES else WORD
    return {Mark.CODE: CODE, Mark.SERIAL: SERIAL, Mark.DATE: DATE}.get(mark, EXACT)


@cache
def nickname_table() -> Ints:
    """Sorted codes of the pairs, and of each name with itself."""
    pairs = [(digest(one, HASH_BITS), digest(other, HASH_BITS)) for one, other in nickname_pairs()]
    return distinct(np.array([_pair_code(one, each) for one, other in pairs for each in (one, other)]))


@step
def _pair_code(one: int, other: int) -> int:
    return one << HASH_BITS - 1 ^ other


@step
def _are_listed(table: Ints, one: int, other: int) -> bool:
    code, start, end = _pair_code(one, other), 0, len(table) - 1
    while start < end:
        middle = start + end >> 1
        start, end = (middle + 1, end) if table[middle] < code else (start, middle)
    return bool(table[start] == code)


@step
def likeness(term: Row, other: Row, text: Bytes, nicknames: Ints, places: Ints) -> float:
    """Of two terms of one style. `places` is scratch space, with a zero for each ASCII character."""
    one, another = (term["start"], term["length"]), (other["start"], other["length"])
    found = _by_spelling(term["style"], text, one, another, places)
    if (
        term["style"] == NAME
        and _is_given_name(nicknames, term["hash"])
        and _is_given_name(nicknames, other["hash"])
    ):
        # Names in their own right: Mary is no typing error for Mark.
        return _NICKNAME if _are_listed(nicknames, term["hash"], other["hash"]) else min(found, _OTHER_NAME)
    return found


@step
def _is_given_name(nicknames: Ints, word: int) -> bool:
    return _are_listed(nicknames, word, word)


@step
def edit_distance(text: Bytes, one: int, length: int, other: int, other_length: int, places: Ints) -> int:
    """Between two stretches of the text, of at most 61 bytes. Two swapped letters are one edit.

    This is Hyyrö's bit-parallel method: bit n of each integer is about row n of the usual table.
    """
    for at in range(length):
        places[text[one + at]] |= 1 << at
    rows, last_row = (1 << length) - 1, length - 1
    distance, rises, falls, level, earlier_matches = length, rows, 0, 0, 0
    for at in range(other, other + other_length):
        matches = places[text[at]]
        swaps = (~level & matches) << 1 & earlier_matches
        level = ((matches & rises) + rises ^ rises | matches | falls | swaps) & rows
        gains, losses = (falls | ~(level | rises)) & rows, level & rises
        distance += (gains >> last_row) - (losses >> last_row)
        gains = gains << 1 | 1
        rises, falls, earlier_matches = (losses << 1 | ~(level | gains)) & rows, gains & level, matches
    for at in range(length):
        places[text[one + at]] = 0
    return distance


@step
def _by_spelling(
    style: int, text: Bytes, first: tuple[int, int], second: tuple[int, int], places: Ints
) -> float:
    (one, length), (other, other_length) = first, second
    edits = edit_distance(text, one, length, other, other_length, places)
    shorter, longer_by = min(length, other_length), abs(length - other_length)
    if not edits or (2 * edits > shorter + 1 and edits != longer_by):
        return 0.0
    start = 0
    while start < shorter and text[one + start] == text[other + start]:
        start += 1
    tail = shorter - start if start else _STARTS_APART  # what follows their common start, in the shorter
    if style in (WORD, NAME):
        return _word_likeness(style == NAME, edits, shorter, longer_by, tail)
    return _code_likeness(style, edits, shorter, longer_by, tail)


@step
def _code_likeness(style: int, edits: int, shorter: int, longer_by: int, tail: int) -> float:
    if style == DATE:
        return 0.7 if tail == 0 else _DATE_TYPOS[min(edits, 3)]
    if style == SERIAL:
        # Neighbouring serial numbers differ at the end; typing errors fall anywhere.
        is_neighbour = edits == 1 and not longer_by and tail <= 2
        return 0.0 if shorter < 6 else 0.3 if is_neighbour else _SERIAL_TYPOS[min(edits, 3)]
    if shorter >= 7 and edits == longer_by:
        return 0.7 if tail == 0 or edits <= 2 or (tail == 1 and shorter >= 8) else 0.4
    return 0.0 if shorter < 7 else _CODE_TYPOS[min(edits, 4)]


@step
def _word_likeness(is_name: bool, edits: int, shorter: int, longer_by: int, tail: int) -> float:
    if edits == 1 and shorter + longer_by >= (4 if is_name or longer_by else 5):
        return 0.8
    if tail == 0:
        return 0.7 if shorter >= 3 else 0.6 if is_name else 0.3
    if edits == 2 and shorter + longer_by >= (6 if is_name else 8):
        return 0.6
    is_contraction = edits == longer_by and tail != _STARTS_APART and shorter >= 3
    return 0.5 if is_contraction else 0.3 if is_name and 2 * edits <= shorter else 0.0


@step
def occurs(text: Bytes, word: int, length: int, start: int, end: int) -> bool:
    """Whether the word at that place is also found between `start` and `end`."""
    for place in range(start, end - length + 1):
        same = 0
        while same < length and text[place + same] == text[word + same]:
            same += 1
        if same == length:
            return True
    return False
