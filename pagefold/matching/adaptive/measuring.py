"""Reads each measure of each column off the terms that two values do and do not share."""

import numpy as np

from pagefold.matching.adaptive.arrays import Flags, Floats, Ints
from pagefold.matching.adaptive.layout import Layout

TOP = 12  # the level of full agreement; 0 is none
ABSENT = TOP + 1  # the level of a measure that does not apply to a pair
_CLOSE = 7  # the level of overlap from which two values are much the same
_TRANSLATED = {"contained": 8, "overlap": 8, "word": 8}  # the least levels of titles in two languages
_SHARED = 0.5  # the credit from which a term counts as shared


class Measurer:
    def __init__(self, layout: Layout) -> None:
        self._width = len(layout.columns)
        readings = np.array([measure.reading for _, measure in layout.measures])
        columns = np.array([at for at, _ in layout.measures], np.int64)
        self._count = len(columns)
        self._graded = np.isin(readings, ("contained", "overlap")).nonzero()[0]
        self._graded_columns = columns[self._graded] + self._width * (readings[self._graded] == "overlap")
        self._marked = np.setdiff1d(np.arange(len(columns)), self._graded)
        self._marked_columns = columns[self._marked]
        masks = [sum(1 << mark for mark in measure.marks) for _, measure in layout.measures]
        self._masks = np.array(masks, np.int64)[self._marked]
        close = [measure.only_if_close for _, measure in layout.measures]
        self._least_overlap = _CLOSE * np.array(close)[self._marked]
        self._any_mark = readings[self._marked] != "clash"
        self._translatable = [
            (place, at, _TRANSLATED[measure.name])
            for place, (at, measure) in enumerate(layout.measures)
            if at in layout.titles and measure.name in _TRANSLATED
        ]
        self._one_sided = readings[self._marked] == "extra"

    def levels(self, covered: Floats, cell: Ints, mark: Ints, credit: Floats) -> Ints:
        """`covered` is by side, pair and column; the rest are by term, and `cell` is flat in `covered`."""
        levels = np.empty((covered.shape[1], self._count), np.int64)
        shares = np.concatenate((covered.max(axis=0), covered.min(axis=0)), axis=1)
        graded = np.fmin(np.where(shares > 0.999, TOP, np.minimum(shares * TOP + 0.5, TOP - 1)), ABSENT)
        graded = graded.astype(np.int64)
        levels[:, self._graded] = graded[:, self._graded_columns]
        if len(self._marked):
            marked = self._marked_levels(covered.size, cell, mark, credit)
            overlap = graded[:, self._marked_columns + self._width]
            levels[:, self._marked] = np.where(
                (overlap == ABSENT) | (overlap < self._least_overlap), ABSENT, marked
            )
        return levels

    def excuse_translations(self, levels: Ints, differ: Flags) -> None:
        """Titles in two languages can't be expected to share their words. `differ` is by pair and column."""
        for place, column, least in self._translatable:
            levels[differ[:, column] & (levels[:, place] < least), place] = least

    def _marked_levels(self, cells: int, cell: Ints, mark: Ints, credit: Floats) -> Ints:
        # For each value, three sets of marks, as bits: of terms that are its own, nearly shared and shared.
        sets = np.zeros(3 * cells, np.int64)
        np.bitwise_or.at(
            sets, cell + cells * ((credit >= _SHARED).astype(np.int64) + (credit == 1)), 1 << mark
        )
        sets = sets.reshape(3, 2, -1, self._width)[..., self._marked_columns] & self._masks
        own, near, shared = np.where(self._any_mark, sets > 0, sets)
        differing, agreeing = own | near, near | shared
        clash = np.where(self._one_sided, own[0] | own[1], own[0] & own[1])
        applies = self._one_sided | ((own[0] | agreeing[0]) & (own[1] | agreeing[1]) > 0)
        levels = np.where(differing[0] & differing[1], 2 * TOP // 3, np.where(applies, TOP, ABSENT))
        return np.where(clash, np.where(clash & ~(agreeing[0] & agreeing[1]), 0, TOP // 3), levels)
