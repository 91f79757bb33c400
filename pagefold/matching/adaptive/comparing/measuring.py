"""Reads each measure of each column off the terms that two values do and do not share."""

import math
from typing import get_args

import numpy as np

from pagefold.matching.adaptive.kinds import Rule
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.numeric.arrays import Ints, Row, Rows
from pagefold.matching.adaptive.numeric.kernels import step

TOP = 12  # the level of full agreement; 0 is none
ABSENT = TOP + 1  # the level of a measure that does not apply to a pair
_CLOSE = 7  # the level of overlap from which two values are much the same
_TRANSLATED = {"contained": 8, "overlap": 8, "word": 8}  # the least levels of titles in two languages
_RULES = get_args(Rule)
_CONTAINED, _OVERLAP, _CLASH, _EXTRA = map(_RULES.index, ("contained", "overlap", "clash", "extra"))

# How one record's value in one column stands to the other record.
VALUE = np.dtype(
    [
        ("covered", np.float64),  # the share of it that the other has; NaN if there is no value
        # Three sets of marks, as bits: of terms that are its own, nearly shared and shared.
        ("own", np.int64),
        ("near", np.int64),
        ("shared", np.int64),
        ("is_chinese", np.int64),
    ]
)
_MEASURE = np.dtype(
    [(name, np.int64) for name in ("column", "rule", "marks", "least_overlap", "least_if_translated")]
)


def measure_table(layout: Layout) -> Rows:
    rows = [
        (
            at,
            _RULES.index(measure.rule),
            sum(1 << mark for mark in measure.marks),
            _CLOSE * measure.only_if_close,
            _TRANSLATED.get(measure.name, 0) * (at in layout.titles),
        )
        for at, measure in layout.measures
    ]
    return np.array(rows, _MEASURE)


@step
def read_levels(levels: Ints, measures: Rows, lefts: Rows, rights: Rows) -> None:
    """Of one pair, from its two records' values."""
    for at in range(len(measures)):
        measure = measures[at]
        left, right = lefts[measure["column"]], rights[measure["column"]]
        if math.isnan(left["covered"]) or math.isnan(right["covered"]):
            levels[at] = ABSENT
            continue
        level = _graded(min(left["covered"], right["covered"]))
        if measure["rule"] == _CONTAINED:
            level = _graded(max(left["covered"], right["covered"]))
        elif level < measure["least_overlap"]:
            level = ABSENT
        elif measure["rule"] != _OVERLAP:
            level = _marked(measure["rule"], _sets(measure, left), _sets(measure, right))
        # Titles in two languages can't be expected to share their words.
        is_translated = left["is_chinese"] != right["is_chinese"]
        levels[at] = max(level, measure["least_if_translated"] * is_translated)


@step
def _graded(share: float) -> int:
    return TOP if share > 0.999 else min(int(share * TOP + 0.5), TOP - 1)


@step
def _sets(measure: Row, value: Row) -> tuple[int, int, int]:
    """Only a clash tells the measure's marks from each other."""
    own, near, shared = (
        value["own"] & measure["marks"],
        value["near"] & measure["marks"],
        value["shared"] & measure["marks"],
    )
    if measure["rule"] == _CLASH:
        return own, near, shared
    return min(own, 1), min(near, 1), min(shared, 1)


@step
def _marked(rule: int, left: tuple[int, int, int], right: tuple[int, int, int]) -> int:
    (own, near, shared), (other_own, other_near, other_shared) = left, right
    clash = own | other_own if rule == _EXTRA else own & other_own
    if clash:
        return 0 if clash & ~((near | shared) & (other_near | other_shared)) else TOP // 3
    if (own | near) & (other_own | other_near):
        return 2 * TOP // 3
    applies = rule == _EXTRA or (own | near | shared) & (other_own | other_near | other_shared) > 0
    return TOP if applies else ABSENT
