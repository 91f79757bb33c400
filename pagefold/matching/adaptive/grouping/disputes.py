"""Keeps earlier groups whole where it can, and takes apart those that new evidence puts in dispute."""

import numpy as np

from pagefold.matching.adaptive.grouping.clustering import Links, Nodes, cluster
from pagefold.matching.adaptive.numeric.arrays import Flags, Floats, Ints
from pagefold.matching.adaptive.numeric.kernels import kernel

_LARGEST_WITHOUT_MAJORITY = 4  # members; in a larger group, one conflict does not call it in question
_LARGEST_DISPUTED = 100  # members; a larger group is taken apart only when it loses something


def recluster(old: Ints, shaken: Flags, nodes: Nodes, links: Links, news: Flags) -> Ints:
    """The groups of `shaken` records are built anew in any case. `news` marks the links that have changed."""
    start = _dissolved(old, shaken)
    labels = cluster(start, nodes, links)
    disputed, is_worth_redoing = _disputed(start, labels, np.bincount(labels), nodes.movable, news, *links)
    return cluster(_dissolved(labels, disputed), nodes, links) if is_worth_redoing else labels


@kernel
def _dissolved(labels: Ints, chosen: Flags) -> Ints:
    """Each record in the group of a chosen one gets a group of its own."""
    marked, dissolved = np.zeros(len(labels), np.bool_), np.empty(len(labels), np.int64)
    for at in range(len(labels)):
        marked[labels[at]] |= chosen[at]
    for at in range(len(labels)):
        dissolved[at] = at if marked[labels[at]] else labels[at]
    return dissolved


@kernel
def _disputed(
    start: Ints,
    labels: Ints,
    sizes: Ints,
    movable: Flags,
    news: Flags,
    left: Ints,
    right: Ints,
    odds: Floats,
    alike: Flags,
) -> tuple[Flags, bool]:
    """Labels with a new conflict inside or a new match outside, and whether one holds an old group."""
    disputed = np.zeros(len(labels), np.bool_)
    for link in range(len(news)):
        one, other = labels[left[link]], labels[right[link]]
        if one == other:
            is_dispute = alike[link] and odds[link] < 0 and sizes[one] <= _LARGEST_WITHOUT_MAJORITY
        else:
            is_dispute = odds[link] > 0 and movable[one] and movable[other]
        if is_dispute and news[link]:
            disputed[one], disputed[other] = (
                sizes[one] <= _LARGEST_DISPUTED,
                sizes[other] <= _LARGEST_DISPUTED,
            )
    for at in range(len(labels)):
        if start[at] != at and disputed[labels[at]]:
            return disputed, True
    return disputed, False
