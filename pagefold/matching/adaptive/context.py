"""What the other candidates of its two records say about a pair.

Where a source lists each thing once, a record has at most one partner there. A pair then gains by
standing clear of the next best candidate from that source, and loses to one that is as good.
"""

from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.arrays import Flags, Floats, Ints, sigmoid
from pagefold.matching.adaptive.model import Model

_NO_RIVAL = -30.0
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
    twin: Floats  # the chance that this rival and `other` are one thing, and so no rivals


def rivalry(pairs: Pairs, odds: Floats, taken: float) -> Rivalry:
    own, other = np.concatenate((pairs.left, pairs.right)), np.concatenate((pairs.right, pairs.left))
    both = np.concatenate((odds, odds, [_NO_RIVAL]))
    count, records = len(own), len(pairs.sources)
    contest = own << 32 | pairs.sources[other]
    order = np.lexsort((-both[:-1], contest))
    contest = np.append(contest[order], -1)
    first = contest[:-1].searchsorted(contest[:-1])
    is_first = first == np.arange(count)
    place = first + is_first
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
    twin = np.where((scored[at] == wanted) & (mine < count), sigmoid(odds[at]), 0.0)
    free = both[mine] - taken * np.maximum(its_alternative - both[mine], 0)
    return Rivalry(own, other, best, both[mine], free, twin)


def context_of(model: Model, pairs: Pairs, odds: Floats) -> Floats:
    """The log odds to add to each pair's own."""
    if not model.has_exclusive_sources or not len(odds):
        return np.zeros(len(odds))
    p = model.parameters
    rivals = rivalry(pairs, odds, p.taken)
    both = np.concatenate((odds, odds))
    lead = np.clip(both - np.maximum(rivals.rival, p.floor), 0, _CLEAR_LEAD)
    shift = (
        (p.margin + p.margin_by_coverage * model.beliefs.coverage) * lead
        - p.rival * np.logaddexp(0, rivals.free_rival)
        - p.beaten * np.logaddexp(0, rivals.free_rival - both)
    )
    shift *= model.exclusive(pairs.sources)[rivals.other] * (1 - rivals.twin)
    total: Floats = shift[: len(odds)] + shift[len(odds) :]
    return total
