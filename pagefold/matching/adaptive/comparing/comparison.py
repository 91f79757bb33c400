"""Compares pairs of profiles, term by term."""

import math
from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.comparing.amounts import number_likeness
from pagefold.matching.adaptive.comparing.measuring import TOP, VALUE, measure_table, read_levels
from pagefold.matching.adaptive.comparing.spelling import ASCII, EXACT, likeness, nickname_table, occurs
from pagefold.matching.adaptive.comparing.weighing import Weigher, by_mark, column_bit
from pagefold.matching.adaptive.kinds import NAME_TYPES
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.numeric.arrays import Bytes, Flags, Floats, Ints, Row, Rows
from pagefold.matching.adaptive.numeric.kernels import expect_much_work, kernel, step
from pagefold.matching.adaptive.numeric.ragged import Ragged
from pagefold.matching.adaptive.tables.frequencies import Frequencies
from pagefold.matching.forms.terms import Mark

_INSIDE = 0.8  # the credit for a term that is part of a longer one, or runs across two
_SHORTEST_INSIDE = 4
_INTERPRETED_TERMS = 10_000  # over all pairs; more take longer to compare than compiled kernels take to load
_SHARED = 0.5  # the credit from which a term counts as shared
# The credit for a term that the other record has in another field.
_ELSEWHERE = by_mark(0.8, CODE=1.0, SERIAL=1.0, CHECKED=1.0, ACRONYM=1.0, PINYIN=1.0)
_MISSPELT = by_mark(1.0, SERIAL=0.6, DATE=0.6)  # of its evidence: a number has very many near neighbours
_STANDS_FOR = by_mark(0.0, ACRONYM=0.9, PINYIN=0.45)  # the share of its value that an alias covers
_MOST_BY_ALIASES = float(_STANDS_FOR.max())
_MAY_BE_INSIDE = by_mark(0.0, WORD=1, COMMON=1, GIVEN=1, CODE=1, SERIAL=1, NUMBER=1, HOUSE=1) > 0

# How a term fares in the pair at hand.
_MATCH = np.dtype([("credit", np.float64), ("evidence", np.float64), ("is_open", np.int64)])


class Comparison(NamedTuple):
    """A row for each pair."""

    information: Floats  # for each column, how unlikely it is that strangers share so much, in nats
    levels: Ints  # for each measure, its reading as a level

    def agrees(self) -> Flags:
        """Whether the two records differ in nothing that both of them state."""
        agreeing: Flags = np.asarray((self.levels >= TOP).all(axis=1))
        return agreeing


class Comparer:
    def __init__(self, layout: Layout, frequencies: Frequencies) -> None:
        self._layout = layout
        self._weigher = Weigher(layout, frequencies)
        self._measures = measure_table(layout)
        self._numeric = np.array(layout.numeric, np.int64)
        self._has_names = any(column.type in NAME_TYPES for column in layout.columns)

    def compare(self, profiles: list[Ragged], left: Ints, right: Ints, count: int) -> Comparison:
        """`profiles` are the bytes of some records' terms, texts and numbers, which `left` and `right` index.

        `count` is how many records the frequencies cover.
        """
        packed, texts, numbers = (
            profiles[0].viewed(np.int64),
            profiles[1],
            profiles[2].values.view(np.float64),
        )
        amounts = np.empty((len(left), len(self._numeric)))
        for place, at in enumerate(self._layout.numeric):
            own = numbers.reshape(-1, len(self._numeric), 2)[:, place]
            amounts[:, place] = number_likeness(self._layout.columns[at].type, own[left], own[right])
        comparison = Comparison(
            np.zeros((len(left), len(self._layout.columns))),
            np.empty((len(left), len(self._measures)), np.int64),
        )
        if len(left) * len(packed.values) > _INTERPRETED_TERMS * len(packed.bounds):
            expect_much_work()
        terms = self._weigher.terms(packed, texts, count)
        nicknames = nickname_table() if self._has_names else np.empty(0, np.int64)
        _compare(
            *comparison,
            left,
            right,
            terms,
            packed.bounds,
            *texts,
            nicknames,
            amounts,
            self._numeric,
            self._measures,
        )
        return comparison


@kernel
def _compare(
    information: Floats,
    levels: Ints,
    left: Ints,
    right: Ints,
    terms: Rows,
    bounds: Ints,
    text: Bytes,
    text_bounds: Ints,
    nicknames: Ints,
    amounts: Floats,
    numeric: Ints,
    measures: Rows,
) -> None:
    matches, values = np.empty(len(terms), _MATCH), np.empty((2, information.shape[1]), VALUE)
    holders, places = np.zeros(len(terms), np.int64), np.zeros(ASCII, np.int64)
    for pair in range(len(left)):
        profiles = left[pair], right[pair]
        stretches = (
            (bounds[profiles[0]], bounds[profiles[0] + 1]),
            (bounds[profiles[1]], bounds[profiles[1] + 1]),
        )
        for side in range(2):
            other = profiles[1 - side]
            _find_equals(matches, terms, stretches[side], stretches[1 - side], holders)
            _find_inside(matches, terms, stretches[side], text, text_bounds[other], text_bounds[other + 1])
        _find_alike(matches, terms, stretches[0], stretches[1], text, nicknames, places)
        for side in range(2):
            _sum_up(values[side], information[pair], matches, terms, stretches[side], amounts[pair], numeric)
        read_levels(levels[pair], measures, values[0], values[1])


@step
def _find_equals(
    matches: Rows, terms: Rows, own: tuple[int, int], other: tuple[int, int], holders: Ints
) -> None:
    """Credits each term that the other profile has too. Two aliases of something are no match."""
    for at in range(other[1] - 1, other[0] - 1, -1):
        holders[terms[at]["word"]] = at
    for at in range(own[0], own[1]):
        term, match = terms[at], matches[at]
        holder = holders[term["word"]]
        twin, credit = terms[holder], 0.0
        is_found = other[0] <= holder < other[1] and twin["word"] == term["word"]
        if is_found and min(term["mark"], twin["mark"]) < Mark.ACRONYM.value:
            credit = 1.0 if twin["columns"] & column_bit(term["column"]) else _ELSEWHERE[term["mark"]]
        match["credit"], match["evidence"] = credit, term["evidence"]
        match["is_open"] = credit == 0 and term["length"] > 0


@step
def _find_inside(matches: Rows, terms: Rows, own: tuple[int, int], text: Bytes, start: int, end: int) -> None:
    for at in range(own[0], own[1]):
        term = terms[at]
        may_be = (
            matches[at]["is_open"] and _MAY_BE_INSIDE[term["mark"]] and term["length"] >= _SHORTEST_INSIDE
        )
        if may_be and occurs(text, term["start"], term["length"], start, end):
            matches[at]["credit"] = _INSIDE


@step
def _find_alike(
    matches: Rows,
    terms: Rows,
    left: tuple[int, int],
    right: tuple[int, int],
    text: Bytes,
    nicknames: Ints,
    places: Ints,
) -> None:
    """Tries each term without an equal against those of its column and style on the other side."""
    first = right[0]
    for one in range(left[0], left[1]):
        term = terms[one]
        if not matches[one]["is_open"] or term["style"] == EXACT:
            continue
        while first < right[1] and terms[first]["column"] < term["column"]:
            first += 1
        for another in range(first, right[1]):
            other = terms[another]
            if other["column"] != term["column"]:
                break
            if matches[another]["is_open"] and other["style"] == term["style"]:
                credit = likeness(term, other, text, nicknames, places)
                if credit:
                    _credit(matches[one], credit, other["evidence"] * _MISSPELT[term["mark"]])
                    _credit(matches[another], credit, term["evidence"] * _MISSPELT[other["mark"]])


@step
def _credit(match: Row, credit: float, most_evidence: float) -> None:
    """A misspelling is rare, but says no more than the term it stands for."""
    match["credit"], match["evidence"] = max(match["credit"], credit), min(match["evidence"], most_evidence)


@step
def _sum_up(
    values: Rows,
    information: Floats,
    matches: Rows,
    terms: Rows,
    own: tuple[int, int],
    amounts: Floats,
    numeric: Ints,
) -> None:
    """One side's values, and its half of each column's information."""
    end, place = own[0], 0
    for column in range(len(values)):
        start, value = end, values[column]
        whole = found = aliased = squares = 0.0
        while end < own[1] and terms[end]["column"] == column:
            term, credit = terms[end], matches[end]["credit"]
            whole += term["weight"]
            found += credit * term["weight"]
            aliased += credit * _STANDS_FOR[term["mark"]]
            # The words of one value are far from independent, so their rarities add as squares do.
            squares += (credit * matches[end]["evidence"]) ** 2
            end += 1
        value["covered"] = max(found / whole, min(aliased, _MOST_BY_ALIASES)) if whole else math.nan
        shared = math.sqrt(squares)
        if place < len(numeric) and numeric[place] == column:
            value["covered"] = amounts[place]
            shared = terms[start]["evidence"] * amounts[place] ** 2 if amounts[place] > 0 else 0.0
            place += 1
        information[column] += shared / 2
        _sort_marks(value, matches, terms, start, end, aliased > _INSIDE)


@step
def _sort_marks(value: Row, matches: Rows, terms: Rows, start: int, end: int, is_aliased: bool) -> None:
    value["own"] = value["near"] = value["shared"] = value["is_chinese"] = 0
    for at in range(start, end):
        mark, credit = terms[at]["mark"], matches[at]["credit"]
        if is_aliased or credit == 1:
            value["shared"] |= 1 << mark
        elif credit >= _SHARED:
            value["near"] |= 1 << mark
        else:
            value["own"] |= 1 << mark
        if mark == Mark.WORD and not terms[at]["length"]:  # only Chinese words have no spelling
            value["is_chinese"] = 1
