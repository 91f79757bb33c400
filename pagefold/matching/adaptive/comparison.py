"""Compares many pairs of profiles at once, term by term."""

from collections.abc import Sequence
from operator import contains
from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.arrays import Flags, Floats, Ints, Words, owners, run_starts, spans, sums
from pagefold.matching.adaptive.frequencies import Frequencies
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.likeness import Style, number_likeness, spelling_likeness, style_of
from pagefold.matching.adaptive.measuring import TOP, Measurer
from pagefold.matching.adaptive.profiles import COLUMN_SHIFT, HASH_SHIFT, MARK_MASK, Profile
from pagefold.matching.forms.terms import Mark

UNSEEN_RECORDS = 100  # added to the count, so that two records alone do not make every term common
_FEW_RECORDS = 100
_PAIRS_AT_ONCE = 2048  # small enough for the processor's cache
_OWNER_SHIFT = 48
_COLUMN_BITS = 63
_COLUMN_MASK = (1 << HASH_SHIFT - COLUMN_SHIFT) - 1
_INSIDE = 0.8  # the credit for a term that is part of a longer one, or runs across two
_SHORTEST_INSIDE = 4
_COMMON = 50  # a word in more than one record of so many tells no two apart


def _by_mark(default: float, **values: float) -> Floats:
    return np.array([values.get(mark.name, default) for mark in Mark])


_WEIGHT = _by_mark(1.0, LIGHT=0.2, CODE=1.5, PAIR=0.4, ACRONYM=0.0, PINYIN=0.0)
_EVIDENCE = _by_mark(1.0, LIGHT=0.2, CODE=1.5, CHECKED=2.0, PAIR=0.7, NUMBER=0.7, PINYIN=0.7)
_ELSEWHERE = _by_mark(
    0.8, CODE=1.0, SERIAL=1.0, CHECKED=1.0, ACRONYM=1.0, PINYIN=1.0
)  # credit, in another field
_MISSPELT = _by_mark(1.0, SERIAL=0.6, DATE=0.6)  # of its evidence: a number has very many near neighbours
_STANDS_FOR = _by_mark(0.0, ACRONYM=0.9, PINYIN=0.45)  # the share of its value that an alias covers
_MAY_BE_INSIDE = _by_mark(0.0, WORD=1, COMMON=1, GIVEN=1, CODE=1, SERIAL=1, NUMBER=1, HOUSE=1) > 0


class Comparison(NamedTuple):
    """A row for each pair."""

    information: Floats  # for each column, how unlikely it is that strangers share so much, in nats
    levels: Ints  # for each measure, its reading as a level

    def agrees(self) -> Flags:
        """Whether the two records differ in nothing that both of them state."""
        agreeing: Flags = np.asarray((self.levels >= TOP).all(axis=1))
        return agreeing


class _Terms(NamedTuple):
    """The terms of some profiles, one profile after another."""

    tagged: Ints  # the packed term under the index of its profile, and so sorted
    column: Ints
    columns: Ints  # as bits, all that hold this term in its profile
    mark: Ints
    weight: Floats
    evidence: Floats
    spelling: Words
    length: Ints


class Comparer:
    def __init__(self, layout: Layout, frequencies: Frequencies) -> None:
        self._layout = layout
        self._frequencies = frequencies
        self._measurer = Measurer(layout)
        self._width = len(layout.columns)
        self._chance = np.array([column.kind.chance for column in layout.columns])
        styles = [[style_of(column.type, mark) for mark in Mark] for column in layout.columns]
        self._styles = np.array(styles, np.int64)

    def compare(self, profiles: Sequence[Profile], left: Ints, right: Ints, count: int) -> Comparison:
        """`left` and `right` index `profiles`. `count` is how many records the frequencies cover."""
        if len(left) <= _PAIRS_AT_ONCE and len(profiles) <= 2 * _PAIRS_AT_ONCE:
            return self._compare(profiles, left, right, count)
        parts = []
        for start in range(0, len(left), _PAIRS_AT_ONCE):
            ends = np.stack((left[start : start + _PAIRS_AT_ONCE], right[start : start + _PAIRS_AT_ONCE]))
            used, places = np.unique(ends, return_inverse=True)
            parts.append(self._compare([profiles[at] for at in used.tolist()], places[0], places[1], count))
        return Comparison(*map(np.concatenate, zip(*parts, strict=True)))

    def _compare(self, profiles: Sequence[Profile], left: Ints, right: Ints, count: int) -> Comparison:
        # A pair has two sides. Each side looks its own terms up among the other's.
        sizes = np.array([len(profile.terms) for profile in profiles], np.int64) >> 3
        terms = self._terms(profiles, sizes, count)
        own, other = np.concatenate((left, right)), np.concatenate((right, left))
        side = owners(sizes[own])
        term = spans((sizes.cumsum() - sizes)[own], sizes[own])
        cell = side * self._width + terms.column[term]
        cells = len(own) * self._width
        mark, evidence = terms.mark[term], terms.evidence[term]

        credit = _found(terms, term, other[side])
        unmatched = ((credit == 0) & (terms.length[term] > 0)).nonzero()[0]
        if len(unmatched):
            texts = np.array([profile.text for profile in profiles], np.object_)
            inside = _inside(terms, term[unmatched], texts, other[side[unmatched]])
            credit[unmatched[inside]] = _INSIDE
            for one, another, likeness in self._alike(terms, term, cell, unmatched, cells // 2):
                np.maximum.at(credit, one, likeness)
                # A misspelling is rare, but says no more than the term it stands for.
                np.minimum.at(evidence, one, terms.evidence[term[another]] * _MISSPELT[mark[one]])

        def total(values: Floats) -> Floats:
            return sums(cell, values, cells).reshape(2, len(left), self._width)

        weight = terms.weight[term]
        whole = total(weight)
        aliased = total(credit * _STANDS_FOR[mark])
        with np.errstate(invalid="ignore"):
            covered = np.maximum(total(credit * weight) / whole, np.minimum(aliased, _STANDS_FOR.max()))
        # The words of one value are far from independent, so their rarities add as squares do.
        information = np.sqrt(total(np.square(credit * evidence)))
        if self._layout.numeric:
            self._compare_numbers(profiles, left, right, covered, information, total(evidence))
        credit[aliased.ravel()[cell] > _INSIDE] = 1.0
        levels = self._measurer.levels(covered, cell, mark, credit)
        if self._layout.titles:
            # Only Chinese words have no spelling.
            is_chinese = total(((mark == Mark.WORD) & (terms.length[term] == 0)).astype(np.float64)) > 0
            self._measurer.excuse_translations(levels, is_chinese[0] != is_chinese[1])
        return Comparison(information.mean(axis=0), levels)

    def _terms(self, profiles: Sequence[Profile], sizes: Ints, count: int) -> _Terms:
        packed = np.frombuffer(b"".join([profile.terms for profile in profiles]), np.int64)
        tagged = owners(sizes) << _OWNER_SHIFT | packed
        column, mark = packed >> COLUMN_SHIFT & _COLUMN_MASK, packed & MARK_MASK
        frequency = np.maximum(self._frequencies.of(packed >> HASH_SHIFT), 2) - 1
        records = count + UNSEEN_RECORDS
        weight = np.log1p(records / frequency) * _WEIGHT[mark]
        # Among few records, a term that several have is as likely one entity's as it is common.
        others = frequency ** (1 - _FEW_RECORDS / (count + 2 * _FEW_RECORDS))
        rarity = np.log(records / (others + UNSEEN_RECORDS * self._chance[column]))
        # A term in two fields of one record, as a surname is in the full name, is evidence once.
        is_first = run_starts(tagged >> HASH_SHIFT)
        columns = np.bitwise_or.reduceat(1 << column % _COLUMN_BITS, is_first.nonzero()[0])[
            is_first.cumsum() - 1
        ]
        evidence = np.maximum(rarity, 0) * _EVIDENCE[mark] / np.bitwise_count(columns)
        mark[(mark == Mark.WORD) & (frequency * _COMMON > records)] = Mark.COMMON
        spellings = " ".join(["", *[profile.spellings for profile in profiles if profile.terms], ""])
        spaces = (np.frombuffer(spellings.encode(), np.uint8) == ord(" ")).nonzero()[0]
        spelling, length = np.array(spellings[1:-1].split(" "), np.object_), spaces[1:] - spaces[:-1] - 1
        return _Terms(tagged, column, columns, mark, weight, evidence, spelling, length)

    def _alike(
        self, terms: _Terms, term: Ints, cell: Ints, unmatched: Ints, half: int
    ) -> list[tuple[Ints, Ints, Floats]]:
        """Tries each unmatched term against those of its column and style on the other side."""
        style = self._styles[terms.column[term[unmatched]], terms.mark[term[unmatched]]]
        unmatched, style = unmatched[style > 0], style[style > 0]
        slot = cell[unmatched] * len(Style) + style
        order = slot.argsort(kind="stable")
        unmatched, slot = unmatched[order], slot[order]
        facing = slot[: slot.searchsorted(half * len(Style))] + half * len(Style)
        starts = slot.searchsorted(facing)
        lengths = slot.searchsorted(facing, "right") - starts
        mine = owners(lengths)
        if not len(mine):
            return []
        one, another = unmatched[mine], unmatched[spans(starts, lengths)]
        first, second = term[one], term[another]
        lengths, others = terms.length[first], terms.length[second]
        likeness = spelling_likeness(
            terms.spelling[first],
            terms.spelling[second],
            np.minimum(lengths, others),
            abs(lengths - others),
            slot[mine] % len(Style),
        )
        some = likeness.nonzero()[0]
        return [(one[some], another[some], likeness[some]), (another[some], one[some], likeness[some])]

    def _compare_numbers(
        self,
        profiles: Sequence[Profile],
        left: Ints,
        right: Ints,
        covered: Floats,
        information: Floats,
        evidence: Floats,
    ) -> None:
        numbers = np.frombuffer(b"".join([profile.numbers for profile in profiles]))
        numbers = numbers.reshape(len(profiles), len(self._layout.numeric), 2)
        for place, at in enumerate(self._layout.numeric):
            column = self._layout.columns[at]
            likeness = number_likeness(column.type, numbers[left, place], numbers[right, place])
            covered[:, :, at] = likeness
            information[:, :, at] = evidence[:, :, at] * np.fmax(likeness, 0) ** 2


def _found(terms: _Terms, term: Ints, among: Ints) -> Floats:
    """The credit for that profile having the very term. Two aliases of something are no match."""
    probe = among << _OWNER_SHIFT | terms.tagged[term] & (1 << _OWNER_SHIFT) - (1 << HASH_SHIFT)
    at = np.minimum(terms.tagged.searchsorted(probe), len(terms.tagged) - 1)
    is_word = terms.mark < Mark.ACRONYM
    hits = ((terms.tagged[at] ^ probe) >> HASH_SHIFT == 0).nonzero()[0]
    at, term = at[hits], term[hits]
    in_place = terms.columns[at] >> terms.column[term] % _COLUMN_BITS & 1
    credit = np.zeros(len(probe))
    credit[hits] = np.where(in_place, 1, _ELSEWHERE[terms.mark[term]]) * (is_word[at] | is_word[term])
    return credit


def _inside(terms: _Terms, term: Ints, texts: Words, among: Ints) -> Ints:
    """Which of the terms occur within that profile's text."""
    tried = (_MAY_BE_INSIDE[terms.mark[term]] & (terms.length[term] >= _SHORTEST_INSIDE)).nonzero()[0]
    needles = terms.spelling[term[tried]].tolist()
    haystacks = texts[among[tried]].tolist()
    return tried[np.fromiter(map(contains, haystacks, needles), np.bool_, len(tried))]
