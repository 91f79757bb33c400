"""What the other candidates of its two records say about a pair.

Where a source lists each thing once, a record has at most one partner there. A pair then gains by
standing clear of the next best candidate from that source, and loses to one that is as good.
"""

from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Flags, Floats, Ints, distinct, run_starts, sigmoid
from pagefold.matching.adaptive.scoring.model import Model

_NO_RIVAL = -30.0
_WIDEST_RANGE = 4096  # of log odds
_CLEAR_LEAD = 8.0  # log odds; more adds nothing


class Pairs(NamedTuple):
    """Records go by small indexes here. Each pair is there once, the lower index on the left, in order."""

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
    between: Ints  # the index of the pair of this rival and `other`, or -1

    def twin(self, odds: Floats) -> Floats:
        """The chance that the rival and `other` are one thing, and so no rivals."""
        return np.append(sigmoid(odds), 0)[self.between]


def rivalry(pairs: Pairs, odds: Floats, taken: float) -> Rivalry:
    own, other = np.concatenate((pairs.left, pairs.right)), np.concatenate((pairs.right, pairs.left))
    both = np.concatenate((odds, odds, [_NO_RIVAL]))
    count, records = len(own), len(pairs.sources)
    sources = distinct(pairs.sources)
    contest = own * len(sources) + sources.searchsorted(pairs.sources)[other]
    order = (contest - both[:-1] / _WIDEST_RANGE).argsort()
    contest = np.append(contest[order], -1)
    is_first = run_starts(contest[:-1])
    place = np.maximum.accumulate(np.arange(count) * is_first) + is_first
    rival = np.full(count + 1, count)
    rival[order] = np.where(contest[place] == contest[:-1], np.append(order, count)[place], count)
    best = np.empty(count, np.bool_)
    best[order] = is_first

    mine = rival[:-1]
    its_alternative = both[rival[np.where(mine < count, (mine + len(odds)) % count, count)]]
    rival_record = np.append(other, 0)[mine]
    wanted = np.minimum(rival_record, other) * records + np.maximum(rival_record, other)
    scored = pairs.left * records + pairs.right
    at = np.minimum(scored.searchsorted(wanted), len(scored) - 1)
    between = np.where((scored[at] == wanted) & (mine < count), at, -1)
    free = both[mine] - taken * np.maximum(its_alternative - both[mine], 0)
    return Rivalry(own, other, best, both[mine], free, between)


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
        - p.rival * np.logaddexp(0, rivals.free_rival)
        - p.beaten * np.logaddexp(0, rivals.free_rival - both)
    )
    shift *= model.exclusive(pairs.sources)[rivals.other] * (1 - rivals.twin(odds))
    total: Floats = shift[: len(odds)] + shift[len(odds) :]
    return total
