"""Grouping, ranking and looking up in flat arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagefold.matching.adaptive.numeric.kernels import kernel, step

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Rows = NDArray[Any]  # of a structured type
Row = Any

NONE = -1  # in place of an index


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The positions `start, start + 1, …` of each run in turn."""
    ends = lengths.cumsum()
    positions: Ints = (starts + lengths - ends).repeat(lengths)
    positions += np.arange(len(positions))
    return positions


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


@step
def scattered(key: int) -> int:
    """A hash, for a table that is probed slot by slot."""
    return ((key ^ key >> 31) & 0x7FFFFFFF) * 0x9E3779B1 >> 21


@step
def table_size(count: int) -> int:
    """A power of two that leaves half the slots free."""
    size = 8
    while size < 2 * count:
        size *= 2
    return size


@kernel
def serials(values: Ints) -> tuple[Ints, Ints]:
    """Each value once, in order of appearance, and where each of the values is among those."""
    mask = table_size(len(values)) - 1
    slots = np.zeros(mask + 1, np.int32)  # one more than a serial number
    found, places = np.empty(len(values), np.int64), np.empty(len(values), np.int64)
    count = 0
    for at in range(len(values)):
        slot = scattered(values[at]) & mask
        while slots[slot] and found[slots[slot] - 1] != values[at]:
            slot = slot + 1 & mask
        if not slots[slot]:
            found[count] = values[at]
            count += 1
            slots[slot] = count
        places[at] = slots[slot] - 1
    return found[:count], places


def indexed(values: Ints) -> tuple[Ints, Ints]:
    """As `serials`, but sorted."""
    found, places = serials(values)
    order = found.argsort()
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return found.take(order), rank.take(places)


def ranks(keys: Ints) -> Ints:
    """For each item, how many earlier ones have the same key."""
    return _earlier(serials(keys)[1])


@kernel
def _earlier(serial: Ints) -> Ints:
    seen, found = np.zeros(len(serial), np.int64), np.empty(len(serial), np.int64)
    for at in range(len(serial)):
        found[at] = seen[serial[at]]
        seen[serial[at]] += 1
    return found


@kernel
def counting_order(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """A stable order for keys below `size`, and where each key begins in it."""
    bounds = np.zeros(size + 2, np.int64)
    for at in range(len(keys)):
        bounds[keys[at] + 2] += 1
    for key in range(size):
        bounds[key + 2] += bounds[key + 1]
    order = np.empty(len(keys), np.int64)
    for at in range(len(keys)):
        order[bounds[keys[at] + 1]] = at
        bounds[keys[at] + 1] += 1
    return order, bounds[:-1]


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


def row_sums(table: Floats) -> Floats:
    """Far quicker than `sum(axis=1)` on short rows."""
    return table @ np.ones(table.shape[1])


def sigmoid(odds: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * odds)
    return chances


@step
def softened(odds: Any) -> Any:
    """Of one number or many. As `np.logaddexp(0, odds)`, which is several times slower."""
    return np.maximum(odds, 0.0) + np.log1p(np.exp(-np.abs(odds)))
