"""Pairs of record numbers."""

from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Ints, distinct, indexed


class NumberPairs(NamedTuple):
    """Each pair once, in order."""

    low: Ints
    high: Ints


def number_pairs(one: Ints, other: Ints) -> NumberPairs:
    numbers, places = indexed(np.concatenate((np.minimum(one, other), np.maximum(one, other))))
    low, high = np.divmod(distinct(places[: len(one)] * len(numbers) + places[len(one) :]), len(numbers))
    return NumberPairs(numbers[low], numbers[high])


def merged_pairs(parts: list[NumberPairs]) -> NumberPairs:
    if len(parts) == 1:
        return parts[0]
    none = np.empty(0, np.int64)
    return number_pairs(*map(np.concatenate, zip((none, none), *parts, strict=True)))
