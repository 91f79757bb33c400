"""Operations on ragged arrays, which are kept flat beside the length or owner of each run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Words = NDArray[np.object_]


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The positions `start, start + 1, …` of each run in turn."""
    ends = lengths.cumsum()
    positions: Ints = (starts + lengths - ends).repeat(lengths)
    positions += np.arange(len(positions))
    return positions


def owners(lengths: Ints) -> Ints:
    """For each item, the index of its run."""
    return np.arange(len(lengths)).repeat(lengths)


def run_starts(values: NDArray[Any]) -> Flags:
    """True where a value differs from the one before it."""
    starts = np.empty(len(values), np.bool_)
    starts[:1] = True
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def distinct(values: Ints) -> Ints:
    """Sorted. Far quicker than `np.unique` on the small arrays that a batch of one makes."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def among(values: Ints, chosen: Ints) -> Flags:
    """As `np.isin`, which is slow to start."""
    if not len(chosen):
        return np.zeros(len(values), np.bool_)
    ordered = np.sort(chosen)
    found: Flags = ordered.take(ordered.searchsorted(values), mode="clip") == values
    return found


def without(values: Ints, unwanted: Ints) -> Ints:
    return values[~among(values, unwanted)]


def ranks(keys: Ints) -> Ints:
    """For each item, how many earlier ones have the same key."""
    order = keys.argsort(kind="stable")
    ordered = keys[order]
    found = np.empty_like(order)
    found[order] = np.arange(len(keys)) - ordered.searchsorted(ordered)
    return found


def occurrences(values: Ints, within: Ints) -> Ints:
    ordered = np.sort(within)
    return ordered.searchsorted(values, "right") - ordered.searchsorted(values)


def components(size: int, left: Ints, right: Ints) -> Ints:
    """For each index, the lowest one that the pairs connect it to."""
    labels = np.arange(size)
    while (left != right).any():
        np.minimum.at(labels, np.maximum(left, right), np.minimum(left, right))
        while ((shortcut := labels[labels]) != labels).any():
            labels = shortcut
        left, right = labels[left], labels[right]
    return labels


def sums(keys: Ints, values: Floats | Flags, size: int = 0) -> Floats:
    """The total of the values under each key."""
    return np.bincount(keys, values, size).astype(np.float64, copy=False)


def sigmoid(odds: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * odds)
    return chances
