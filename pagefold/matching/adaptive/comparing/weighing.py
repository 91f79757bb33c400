"""Unpacks the terms of some profiles, and weighs each by how rare it is."""

import math

import numpy as np

from pagefold.matching.adaptive.comparing.spelling import style_of
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.numeric.arrays import Bytes, Floats, Ints, Rows, serials
from pagefold.matching.adaptive.numeric.kernels import kernel, step
from pagefold.matching.adaptive.numeric.ragged import Ragged
from pagefold.matching.adaptive.profiling.readings import (
    COLUMN_MASK,
    COLUMN_SHIFT,
    HASH_SHIFT,
    LENGTH_MASK,
    LENGTH_SHIFT,
    MARK_MASK,
)
from pagefold.matching.adaptive.tables.frequencies import Frequencies
from pagefold.matching.forms.terms import Mark

UNSEEN_RECORDS = 100  # added to the count, so that two records alone do not make every term common
_FEW_RECORDS = 100
_COMMON = 50  # a word in more than one record of so many tells no two apart
_SPACE = ord(" ")
_COLUMN_BITS = 63

TERM = np.dtype(
    [
        ("hash", np.int64),
        ("word", np.int64),  # stands for the hash, and is less than the number of terms
        ("column", np.int64),
        ("columns", np.int64),  # as bits, all that hold this word in its profile
        ("mark", np.int64),
        ("style", np.int64),
        ("start", np.int64),  # of its spelling, in the text
        ("length", np.int64),
        ("weight", np.float64),  # for its share of its value
        ("evidence", np.float64),  # nats, if another record has it too
    ]
)


def by_mark(default: float, **values: float) -> Floats:
    return np.array([values.get(mark.name, default) for mark in Mark])


_WEIGHT = by_mark(1.0, LIGHT=0.2, CODE=1.5, PAIR=0.4, ACRONYM=0.0, PINYIN=0.0)
_EVIDENCE = by_mark(1.0, LIGHT=0.2, CODE=1.5, CHECKED=2.0, PAIR=0.7, NUMBER=0.7, PINYIN=0.7)


class Weigher:
    def __init__(self, layout: Layout, frequencies: Frequencies) -> None:
        self._frequencies = frequencies
        self._chance = np.array([column.kind.chance for column in layout.columns])
        styles = [style_of(column.type, mark) for column in layout.columns for mark in Mark]
        self._styles = np.array(styles, np.int64).reshape(-1, len(Mark))

    def terms(self, packed: Ragged, texts: Ragged, count: int) -> Rows:
        """`count` is how many records the frequencies cover."""
        hashes, words = serials(packed.values >> HASH_SHIFT)
        frequencies = self._frequencies.of(hashes).astype(np.int64)
        terms = np.empty(len(words), TERM)
        _unpack(terms, packed.values, words, texts.values, self._styles)
        _weigh(terms, packed.bounds, frequencies, self._chance, count)
        return terms


@step
def column_bit(column: int) -> int:
    return 1 << column % _COLUMN_BITS


@kernel
def _unpack(terms: Rows, packed: Ints, words: Ints, text: Bytes, styles: Ints) -> None:
    start = 0
    for at in range(len(terms)):
        term, length = terms[at], packed[at] >> LENGTH_SHIFT & LENGTH_MASK
        while length and text[start] == _SPACE:
            start += 1
        term["hash"], term["word"] = packed[at] >> HASH_SHIFT, words[at]
        term["column"], term["mark"] = packed[at] >> COLUMN_SHIFT & COLUMN_MASK, packed[at] & MARK_MASK
        term["style"] = styles[term["column"], term["mark"]]
        term["start"], term["length"] = start, length
        start += length


@kernel
def _weigh(terms: Rows, bounds: Ints, frequencies: Ints, chance: Floats, count: int) -> None:
    records = count + UNSEEN_RECORDS
    weights, strangers = np.empty(len(frequencies)), np.empty(len(frequencies))
    for word in range(len(frequencies)):
        others = max(frequencies[word] - 1, 1)
        weights[word] = math.log1p(records / others)
        # Among few records, a term that several have is as likely one entity's as it is common.
        strangers[word] = math.pow(others, 1 - _FEW_RECORDS / (count + 2 * _FEW_RECORDS))
    columns, uses = np.zeros(len(frequencies), np.int64), np.zeros(len(frequencies), np.int64)
    for profile in range(len(bounds) - 1):
        own = terms[bounds[profile] : bounds[profile + 1]]
        for term in own:
            columns[term["word"]] = uses[term["word"]] = 0
        for term in own:
            columns[term["word"]] |= column_bit(term["column"])
            uses[term["word"]] += 1
        for term in own:
            word, mark = term["word"], term["mark"]
            rarity = math.log(records / (strangers[word] + UNSEEN_RECORDS * chance[term["column"]]))
            # A term in two fields of one record, as a surname is in the full name, is evidence once.
            term["evidence"] = max(rarity, 0.0) * _EVIDENCE[mark] / uses[word]
            term["weight"], term["columns"] = weights[word] * _WEIGHT[mark], columns[word]
            if mark == Mark.WORD and max(frequencies[word] - 1, 1) * _COMMON > records:
                term["mark"] = Mark.COMMON.value
