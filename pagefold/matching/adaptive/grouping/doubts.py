"""Chooses the pairs that are worth a person's time."""

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Flags, Ints, ranks
from pagefold.matching.adaptive.numeric.kernels import kernel
from pagefold.matching.adaptive.tables.edges import Edges, best_first, pairs_of
from pagefold.matching.linker import Pair

DOUBTFUL = 1.0  # log odds, either way
_MOST_PER_GROUP = 3
_HELD_APART = 0.5  # how unsure a likely pair counts as, when its records are in two groups all the same


def revise_doubts(
    edges: Edges, labels: Ints, left: Ints, right: Ints, undecided: Flags, renewed: Flags
) -> dict[Pair, float | None]:
    """Marks the `undecided` edges that are doubtful, and returns what that changes in the queue."""
    sizes = np.bincount(labels)
    at, had_doubts = _in_question(edges, labels, sizes, left, right, undecided)
    if not (len(at) or had_doubts):
        return {}
    one, other, final = labels[left[at]], labels[right[at]], edges["final"][at].astype(np.float64)
    doubted = np.zeros(len(edges), np.bool_)
    priority = np.zeros(len(edges))
    if len(at):
        order = best_first(final)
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


@kernel
def _in_question(
    edges: Edges, labels: Ints, sizes: Ints, left: Ints, right: Ints, undecided: Flags
) -> tuple[Ints, bool]:
    """The edges that may be doubtful, and whether any was so far."""
    found = np.empty(len(edges), np.int64)
    count, had_doubts = 0, False
    for at in range(len(edges)):
        edge, one, other = edges[at], labels[left[at]], labels[right[at]]
        had_doubts |= undecided[at] and edge["doubted"]
        is_likely = edge["final"] > -DOUBTFUL or edge["odds"] > DOUBTFUL
        # Inside a group only its one pair is in question: in a larger group, the others vouch for it.
        if undecided[at] and is_likely and (one != other or (sizes[one] == 2 and edge["final"] < DOUBTFUL)):
            found[count] = at
            count += 1
    return found[:count], had_doubts
