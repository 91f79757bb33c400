"""What the other candidates of its two records say about a pair.

Where a source lists each thing once, a record has at most one partner there. A pair then gains by
standing clear of the next best candidate from that source, and loses to one that is as good.
"""

from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import (
    NONE,
    Flags,
    Floats,
    Ints,
    counting_order,
    serials,
    sigmoid,
    softened,
)
from pagefold.matching.adaptive.numeric.kernels import kernel
from pagefold.matching.adaptive.scoring.model import Model

_NO_RIVAL = -30.0
_CLEAR_LEAD = 8.0  # log odds; more adds nothing


class Pairs(NamedTuple):
    """Records go by small indexes here. Each pair is there once."""

    left: Ints
    right: Ints
    sources: Ints  # by record


class Rivalry(NamedTuple):
    """Each pair from its left record's point of view, and then each from its right record's."""

    own: Ints
    other: Ints
    best: Flags  # whether `other` is the best candidate of `own` in its source
    rival: Floats  # the odds of the best one apart from `other`
    free_rival: Floats  # the same, less its own preference for another partner
    between: Ints  # the index of the pair of this rival and `other`, or NONE

    def twin(self, odds: Floats) -> Floats:
        """The chance that the rival and `other` are one thing, and so no rivals."""
        return np.append(sigmoid(odds), 0)[self.between]


def rivalry(pairs: Pairs, odds: Floats, taken: float) -> Rivalry:
    own, other = np.concatenate((pairs.left, pairs.right)), np.concatenate((pairs.right, pairs.left))
    sources, source_of = serials(np.ascontiguousarray(pairs.sources))
    order, bounds = counting_order(own, len(source_of))
    both = np.concatenate((odds, odds), dtype=np.float64)
    best, rival = _contests(order, bounds, source_of[other], len(sources), both)
    return Rivalry(own, other, best, *_rival_odds(rival, other, both, order, bounds, float(taken)))


@kernel
def _contests(order: Ints, bounds: Ints, source: Ints, sources: int, odds: Floats) -> tuple[Flags, Ints]:
    """For each view: whether it is its record's best in that source, and the best apart from it."""
    best, rival = np.empty(len(order), np.bool_), np.empty(len(order), np.int64)
    firsts, seconds = np.empty(sources, np.int64), np.empty(sources, np.int64)
    for record in range(len(bounds) - 1):
        views = order[bounds[record] : bounds[record + 1]]
        for view in views:
            firsts[source[view]] = seconds[source[view]] = NONE
        for view in views:
            first, second = firsts[source[view]], seconds[source[view]]
            if first == NONE or odds[view] > odds[first]:
                firsts[source[view]], seconds[source[view]] = view, first
            elif second == NONE or odds[view] > odds[second]:
                seconds[source[view]] = view
        for view in views:
            best[view] = firsts[source[view]] == view
            rival[view] = seconds[source[view]] if best[view] else firsts[source[view]]
    return best, rival


@kernel
def _rival_odds(
    rival: Ints, other: Ints, odds: Floats, order: Ints, bounds: Ints, taken: float
) -> tuple[Floats, Floats, Ints]:
    theirs, free, between = np.empty(len(rival)), np.empty(len(rival)), np.full(len(rival), NONE)
    pair_with, partner = np.empty(len(bounds), np.int64), np.full(len(bounds), NONE)
    half = len(rival) // 2
    for record in range(len(bounds) - 1):
        views = order[bounds[record] : bounds[record + 1]]
        for view in views:
            pair_with[other[view]], partner[other[view]] = view % half, record
        for view in views:
            towards = (view + half) % len(rival)  # the same pair, as the other record sees this one
            theirs[towards] = free[towards] = _NO_RIVAL
            if rival[towards] != NONE:
                theirs[towards] = odds[rival[towards]]
                alternative = rival[(rival[towards] + half) % len(rival)]
                its_best = _NO_RIVAL if alternative == NONE else odds[alternative]
                free[towards] = theirs[towards] - taken * max(its_best - theirs[towards], 0.0)
                if partner[other[rival[towards]]] == record:
                    between[towards] = pair_with[other[rival[towards]]]
    return theirs, free, between


def context_of(model: Model, pairs: Pairs, odds: Floats, rivals: Rivalry | None = None) -> Floats:
    """The log odds to add to each pair's own."""
    if not model.has_exclusive_sources or not len(odds):
        return np.zeros(len(odds))
    p = model.parameters
    rivals = rivals or rivalry(pairs, odds, p.taken)
    both = np.concatenate((odds, odds))
    lead = np.clip(both - np.maximum(rivals.rival, p.floor), 0, _CLEAR_LEAD)
    shift = (
        (p.margin + p.margin_by_coverage * model.beliefs.coverage) * lead
        - p.rival * softened(rivals.free_rival)
        - p.beaten * softened(rivals.free_rival - both)
    )
    shift *= model.exclusive(pairs.sources)[rivals.other] * (1 - rivals.twin(odds))
    total: Floats = shift[: len(odds)] + shift[len(odds) :]
    return total
