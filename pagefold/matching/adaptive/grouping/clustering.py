"""Joins records into groups, the surest pairs first, weighing all that is known between two groups."""

from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import NONE, Flags, Floats, Ints, Row, Rows
from pagefold.matching.adaptive.numeric.kernels import kernel, step
from pagefold.matching.adaptive.tables.edges import best_first
from pagefold.matching.adaptive.tables.roster import are_apart

SURE = 1000.0  # the log odds of a shared listing; a person's verdict has twice as much, either way
_MOST_FOR = 5.0  # what one pair can say for joining two groups
_MOST_AGAINST = 8.0  # against, when it shows a conflict or is in a source that lists each thing once
_MOST_UNSURE = 0.5  # against, when its records just have little in common
_FORBIDDEN = -1e9
_SUPPORT_PER_MEMBER = 3.0  # two groups need this much for each further member of the smaller, or chains form
_CONFLICT = -1.0  # support below which two groups can't be one entity
_TOO_CLOSE = 1.0  # log odds; a record whose fits to two conflicting groups are this close joins neither
_MOST_CHOICES = 256  # a record with more ties is one that many copies hang on, and is not torn between them
_ROUNDS = 2

# By record. Only the row of a group's root describes the group. Its lists are chained through `next`.
_GROUP = np.dtype(
    [(name, np.int64) for name in ("parent", "size", "part", "is_fixed", "first_tie", "ties", "first_tally")]
)
# What lies between two groups, as one of them sees it. The other's view is the row beside it: `tie ^ 1`.
_TIE = np.dtype([("to", np.int64), ("next", np.int64), ("best", np.float64), ("support", np.float64)])
# How many records a group has from a source that lists each thing once, and what each repeat costs.
_TALLY = np.dtype([("source", np.int64), ("next", np.int64), ("count", np.int64), ("cost", np.float64)])


class Nodes(NamedTuple):
    """By record."""

    source: Ints
    strict: Floats  # how surely its source never lists a thing twice
    part: Ints
    movable: Flags  # False for a record that is here only as a rival


class Links(NamedTuple):
    """By pair."""

    left: Ints
    right: Ints
    odds: Floats  # positive for a match
    alike: Flags


def cluster(labels: Ints, nodes: Nodes, links: Links) -> Ints:
    """Joins the groups that `labels` gives, in which a label is the lowest index in its group."""
    ones, others, odds, support = _across(labels, nodes.source, nodes.strict, *links)
    if not len(odds):
        return labels
    return _join_all(*_groups(labels, *nodes), best_first(odds), ones, others, odds, support)


@kernel
def _across(
    labels: Ints, source: Ints, strict: Floats, left: Ints, right: Ints, odds: Floats, alike: Flags
) -> tuple[Ints, Ints, Floats, Floats]:
    """The links between two groups: their labels, odds and support. None, unless one is a match."""
    ones, others = np.empty(len(odds), np.int64), np.empty(len(odds), np.int64)
    fits, support = np.empty(len(odds)), np.empty(len(odds))
    count = matches = 0
    for link in range(len(odds)):
        one, other, fit = left[link], right[link], odds[link]
        if labels[one] != labels[other]:
            ones[count], others[count], fits[count] = labels[one], labels[other], fit
            least = -_MOST_AGAINST if alike[link] else -_MOST_UNSURE
            support[count] = _FORBIDDEN if fit < -SURE else min(max(fit, least), _MOST_FOR)
            if fit > 0:
                matches += 1
                # A match inside a source has paid for that in its odds, and `_repeats` will charge again.
                support[count] += _MOST_AGAINST * strict[one] * (source[one] == source[other])
            count += 1
    count = count if matches else 0
    return ones[:count], others[:count], fits[:count], support[:count]


@kernel
def _groups(labels: Ints, source: Ints, strict: Floats, part: Ints, movable: Flags) -> tuple[Rows, Rows]:
    groups, tallies = np.zeros(len(labels), _GROUP), np.empty(len(labels), _TALLY)
    for at in range(len(labels)):
        groups[at]["parent"], groups[at]["first_tie"], groups[at]["first_tally"] = labels[at], NONE, NONE
        group = groups[labels[at]]
        group["size"] += 1
        group["part"] = part[at] or group["part"]
        if not movable[at]:
            group["is_fixed"] = 1
        if strict[at]:
            tally = tallies[at]
            tally["source"], tally["count"], tally["cost"] = source[at], 1, _MOST_AGAINST * strict[at]
            _add_tally(group, tallies, at)
    return groups, tallies


@kernel
def _join_all(
    groups: Rows, tallies: Rows, order: Ints, ones: Ints, others: Ints, odds: Floats, support: Floats
) -> Ints:
    ties, waiting = np.empty(2 * len(ones), _TIE), np.zeros(len(ones), np.bool_)
    for link in order:
        one, other = ones[link], others[link]
        for tie in 2 * link, 2 * link + 1:
            ties[tie]["best"], ties[tie]["support"] = odds[link], support[link]
        is_new = _connect(groups, ties, 2 * link, one, other)
        waiting[link] = (
            is_new and odds[link] > 0 and not (groups[one]["is_fixed"] or groups[other]["is_fixed"])
        )
    # A join that was refused may have gathered support since.
    for _ in range(_ROUNDS):
        for link in order:
            if waiting[link]:
                one, other = _root(groups, ones[link]), _root(groups, others[link])
                if one != other and _may_join(groups, ties, tallies, one, other):
                    _join(groups, ties, tallies, one, other)
    labels = np.full(len(groups), NONE)
    for at in range(len(groups)):
        root = _root(groups, at)
        labels[at] = labels[root] = at if labels[root] == NONE else labels[root]
    return labels


@step
def _root(groups: Rows, at: int) -> int:
    while groups[at]["parent"] != at:
        groups[at]["parent"] = groups[groups[at]["parent"]]["parent"]
        at = groups[at]["parent"]
    return at


@step
def _tie_between(groups: Rows, ties: Rows, one: int, other: int) -> int:
    """Either's view of it, or NONE."""
    if groups[other]["ties"] < groups[one]["ties"]:
        one, other = other, one
    tie: int = groups[one]["first_tie"]
    while tie != NONE and ties[tie]["to"] != other:
        tie = ties[tie]["next"]
    return tie


@step
def _connect(groups: Rows, ties: Rows, tie: int, one: int, other: int) -> bool:
    """Ties two groups, or adds to the tie that they have. Returns whether they had none."""
    known = _tie_between(groups, ties, one, other)
    if known != NONE:
        _absorb(ties, known, tie)
        return False
    _enlist(groups, ties, one, tie, other)
    _enlist(groups, ties, other, tie ^ 1, one)
    return True


@step
def _enlist(groups: Rows, ties: Rows, owner: int, tie: int, to: int) -> None:
    ties[tie]["to"], ties[tie]["next"], groups[owner]["first_tie"] = to, groups[owner]["first_tie"], tie
    groups[owner]["ties"] += 1


@step
def _absorb(ties: Rows, kept: int, dropped: int) -> None:
    for tie in kept, kept ^ 1:
        ties[tie]["best"] = max(ties[tie]["best"], ties[dropped]["best"])
        ties[tie]["support"] += ties[dropped]["support"]
    ties[dropped]["to"] = ties[dropped ^ 1]["to"] = NONE


@step
def _join(groups: Rows, ties: Rows, tallies: Rows, one: int, other: int) -> None:
    if groups[one]["ties"] < groups[other]["ties"]:
        one, other = other, one
    kept, ended = groups[one], groups[other]
    ended["parent"], kept["part"] = one, kept["part"] or ended["part"]
    kept["size"] += ended["size"]
    tally = ended["first_tally"]
    while tally != NONE:
        following = tallies[tally]["next"]
        _add_tally(kept, tallies, tally)
        tally = following
    tie = ended["first_tie"]
    while tie != NONE:
        following, third = ties[tie]["next"], ties[tie]["to"]
        if third == one:
            ties[tie ^ 1]["to"] = NONE
        elif third != NONE:
            known = _tie_between(groups, ties, one, third)
            if known == NONE:
                _enlist(groups, ties, one, tie, third)
                ties[tie ^ 1]["to"] = one
            else:
                _absorb(ties, known, tie)
        tie = following


@step
def _tally_of(group: Row, tallies: Rows, source: int) -> int:
    tally: int = group["first_tally"]
    while tally != NONE and tallies[tally]["source"] != source:
        tally = tallies[tally]["next"]
    return tally


@step
def _add_tally(group: Row, tallies: Rows, tally: int) -> None:
    known = _tally_of(group, tallies, tallies[tally]["source"])
    if known == NONE:
        tallies[tally]["next"], group["first_tally"] = group["first_tally"], tally
    else:
        tallies[known]["count"] += tallies[tally]["count"]


@step
def _may_join(groups: Rows, ties: Rows, tallies: Rows, one: int, other: int) -> bool:
    tie = ties[_tie_between(groups, ties, one, other)]
    best = tie["best"]
    if tie["support"] < _FORBIDDEN / 2:
        return False
    if best > SURE:
        return True
    if are_apart(groups[one]["part"], groups[other]["part"]):
        return False
    if best == SURE:
        return True
    needed = _SUPPORT_PER_MEMBER * (min(groups[one]["size"], groups[other]["size"]) - 1)
    if tie["support"] - _repeats(groups[one], groups[other], tallies) <= needed:
        return False
    return not (
        _is_torn(groups, ties, tallies, one, other, best) or _is_torn(groups, ties, tallies, other, one, best)
    )


@step
def _repeats(one: Row, other: Row, tallies: Rows) -> float:
    """What it costs that both have records from a source that lists each thing once."""
    cost, tally = 0.0, one["first_tally"]
    while tally != NONE:
        same = _tally_of(other, tallies, tallies[tally]["source"])
        if same != NONE:
            cost += tallies[tally]["cost"] * min(tallies[tally]["count"], tallies[same]["count"])
        tally = tallies[tally]["next"]
    return cost


@step
def _is_torn(groups: Rows, ties: Rows, tallies: Rows, label: int, chosen: int, best: float) -> bool:
    """Whether the smaller group fits about as well with one that conflicts with the chosen one."""
    if groups[label]["size"] > groups[chosen]["size"] or groups[label]["ties"] > _MOST_CHOICES:
        return False
    tie = groups[label]["first_tie"]
    while tie != NONE:
        third, fit = ties[tie]["to"], ties[tie]["best"]
        if third != NONE and third != chosen and fit > max(0.0, best - _TOO_CLOSE):
            if are_apart(groups[chosen]["part"], groups[third]["part"]):
                return True
            between = _tie_between(groups, ties, chosen, third)
            if between != NONE:
                support = ties[between]["support"] - _repeats(groups[chosen], groups[third], tallies)
                if _FORBIDDEN / 2 < support < _CONFLICT:
                    return True
        tie = ties[tie]["next"]
    return False
