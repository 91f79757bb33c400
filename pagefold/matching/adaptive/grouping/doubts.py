"""Chooses the pairs that are worth a person's time."""

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Flags, Ints, ranks
from pagefold.matching.adaptive.tables.edges import Edges, pairs_of
from pagefold.matching.linker import Pair

DOUBTFUL = 1.0  # log odds, either way
_MOST_PER_GROUP = 3
_HELD_APART = 0.5  # how unsure a likely pair counts as, when its records are in two groups all the same


def revise_doubts(
    edges: Edges, labels: Ints, left: Ints, right: Ints, undecided: Flags, renewed: Flags
) -> dict[Pair, float | None]:
    """Marks the `undecided` edges that are doubtful, and returns what that changes in the queue."""
    final = edges["final"].astype(np.float64)
    at = (undecided & ((final > -DOUBTFUL) | (edges["odds"] > DOUBTFUL))).nonzero()[0]
    one, other, final = labels[left[at]], labels[right[at]], final[at]
    sizes = np.bincount(labels)
    # Inside a group only its one pair is in question: in a larger group, the others vouch for it.
    asked = (one != other) | ((sizes[one] == 2) & (final < DOUBTFUL))
    at, one, other, final = at[asked], one[asked], other[asked], final[asked]
    doubted = np.zeros(len(edges), np.bool_)
    priority = np.zeros(len(edges))
    if len(at):
        order = (-final).argsort(kind="stable")
        at, one, other, final = at[order], one[order], other[order], final[order]
        best = ranks(np.minimum(one, other) * len(labels) + np.maximum(one, other)) == 0
        best &= final > -3 * DOUBTFUL
        at, one, other, final = at[best], one[best], other[best], final[best]
        few = (ranks(np.stack((one, other), axis=1).ravel()).reshape(-1, 2) < _MOST_PER_GROUP).all(axis=1)
        unsure = np.maximum(1 - abs(np.tanh(final / 2)), _HELD_APART * (final > 0))
        at_stake = np.where(one == other, 1, sizes[one] * sizes[other])
        doubted[at[few]] = True
        priority[at] = unsure * (1 - 0.4 / np.sqrt(at_stake))
    dropped = edges["doubted"] & ~doubted & undecided
    raised = doubted & (renewed | ~edges["doubted"])
    edges["doubted"] = np.where(undecided, doubted, edges["doubted"])
    if not (dropped.any() or raised.any()):
        return {}
    changes: dict[Pair, float | None] = dict.fromkeys(pairs_of(edges.compress(dropped)))
    return changes | dict(zip(pairs_of(edges.compress(raised)), priority[raised].tolist(), strict=True))
