"""Joins records into groups, the surest pairs first, weighing all that is known between two groups."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.arrays import Flags, Floats, Ints, components, run_starts

SURE = 1000.0  # the log odds of a shared listing; a person's verdict has twice as much, either way
_MOST_FOR = 5.0  # what one pair can say for joining two groups
_MOST_AGAINST = 8.0  # against, when it shows a conflict or is in a source that lists each thing once
_MOST_UNSURE = 0.5  # against, when its records just have little in common
_FORBIDDEN = -1e9
_SUPPORT_PER_MEMBER = 3.0  # two groups need this much for each further member of the smaller, or chains form
_CONFLICT = -1.0  # support below which two groups can't be one entity
_TOO_CLOSE = 1.0  # log odds; a record whose fits to two conflicting groups are this close joins neither
_ROUNDS = 2


class Nodes(NamedTuple):
    """By record."""

    source: Ints
    exclusive: Floats  # how surely its source lists each thing once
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
    one, other = labels[links.left], labels[links.right]
    across = (one != other).nonzero()[0]
    if not (links.odds[across] > 0).any():
        return labels
    left, right, odds, alike = (column[across] for column in links)
    support = np.clip(odds, np.where(alike, -_MOST_AGAINST, -_MOST_UNSURE), _MOST_FOR)
    # A match inside a source has paid for that in its odds, and `_Groups` will charge for it again.
    support += (
        _MOST_AGAINST * nodes.exclusive[left] * ((nodes.source[left] == nodes.source[right]) & (odds > 0))
    )
    support[odds < -SURE] = _FORBIDDEN

    pair = np.minimum(one, other)[across] * len(labels) + np.maximum(one, other)[across]
    order = pair.argsort(kind="stable")
    firsts = run_starts(pair[order]).nonzero()[0]
    one, other = np.divmod(pair[order[firsts]], len(labels))
    best, support = np.maximum.reduceat(odds[order], firsts), np.add.reduceat(support[order], firsts)
    between = _Between(one, other, best, support)
    sizes = np.bincount(labels, minlength=len(labels))
    parents = np.arange(len(labels))
    between = _among_joinable(between, len(labels))
    between = _join_leaves(between, sizes, nodes, parents)
    if (between.best > 0).any():
        active = np.zeros(len(labels), np.bool_)
        active[between.one] = active[between.other] = True
        groups = _Groups(labels, sizes, nodes, active[labels])
        order = (-between.best).argsort(kind="stable")
        groups.join_all(*(column[order].tolist() for column in between))
        parents[list(groups.parent)] = [groups.root(label) for label in groups.parent]
    roots = parents[parents[labels]]
    lowest = np.arange(len(labels))
    np.minimum.at(lowest, roots, labels)
    return lowest[roots]


class _Between(NamedTuple):
    """By pair of groups."""

    one: Ints
    other: Ints
    best: Floats  # odds
    support: Floats

    def where(self, kept: Flags) -> "_Between":
        return _Between(self.one[kept], self.other[kept], self.best[kept], self.support[kept])

    def count_ends(self, counted: Flags, size: int) -> Ints:
        return np.bincount(np.concatenate((self.one[counted], self.other[counted])), minlength=size)


def _among_joinable(between: _Between, size: int) -> _Between:
    """What lies between two groups matters only if a chain of matches connects them."""
    matches = between.best > 0
    if matches.all():
        return between
    chains = components(size, between.one[matches], between.other[matches])
    return between.where(chains[between.one] == chains[between.other])


def _join_leaves(between: _Between, sizes: Ints, nodes: Nodes, parents: Ints) -> _Between:
    """Most joins are of a lone record that fits one group and troubles no other. Returns the rest."""
    one, other, best, support = between
    choices = between.count_ends((best > 0) | (support < _CONFLICT), len(sizes))
    is_leaf = (sizes == 1) & (choices == 1) & (nodes.exclusive == 0) & (nodes.part == 0)
    easy = (
        (best > 0)
        & (support > 0)
        & (is_leaf[one] | is_leaf[other])
        & nodes.movable[one]
        & nodes.movable[other]
    )
    leaves = np.where(is_leaf[other], other, one)[easy]
    parents[leaves] = (one + other)[easy] - leaves
    return between.where((parents[one] == one) & (parents[other] == other))


class _Groups:
    def __init__(self, labels: Ints, sizes: Ints, nodes: Nodes, active: Flags) -> None:
        self.parent: dict[int, int] = {}
        self._size: list[int] = sizes.tolist()
        self._fixed = set(labels[active & ~nodes.movable].tolist())
        parted = active & (nodes.part != 0)
        self._part = dict(zip(labels[parted].tolist(), nodes.part[parted].tolist(), strict=True))
        self._links: defaultdict[int, dict[int, list[float]]] = defaultdict(dict)  # [best odds, support]
        self._sources: defaultdict[int, Counter[int]] = defaultdict(Counter)
        exclusive = active & (nodes.exclusive > 0)
        sources = nodes.source[exclusive].tolist()
        self._exclusive = dict(zip(sources, nodes.exclusive[exclusive].tolist(), strict=True))
        for (label, source), count in Counter(zip(labels[exclusive].tolist(), sources, strict=True)).items():
            self._sources[label][source] = count

    def root(self, label: int) -> int:
        while label in self.parent:
            label = self.parent[label]
        return label

    def join_all(self, ones: list[int], others: list[int], bests: list[float], supports: list[float]) -> None:
        """The links come best first."""
        waiting = []
        for one, other, best, support in zip(ones, others, bests, supports, strict=True):
            self._links[one][other] = self._links[other][one] = [best, support]
            if best > 0 and one not in self._fixed and other not in self._fixed:
                waiting.append((one, other))
        # A join that was refused may have gathered support since.
        for _ in range(_ROUNDS):
            waiting = [
                (one, other) for one, other in waiting if not self._join(self.root(one), self.root(other))
            ]

    def _join(self, one: int, other: int) -> bool:
        if one == other:
            return True
        if not self._may_join(one, other):
            return False
        if len(self._links[one]) < len(self._links[other]):
            one, other = other, one
        self.parent[other] = one
        self._size[one] += self._size[other]
        if other in self._part:
            self._part.setdefault(one, self._part[other])
        if other in self._sources:
            self._sources[one].update(self._sources.pop(other))
        mine = self._links[one]
        del mine[other]
        for third, link in self._links.pop(other).items():
            if third == one:
                continue
            del self._links[third][other]
            if known := mine.get(third):
                known[0], known[1] = max(known[0], link[0]), known[1] + link[1]
            else:
                mine[third] = self._links[third][one] = link
        return True

    def _may_join(self, one: int, other: int) -> bool:
        best, support = self._links[one][other]
        if support < _FORBIDDEN / 2:
            return False
        if best > SURE:
            return True
        if self._in_other_parts(one, other):
            return False
        if best == SURE:
            return True
        needed = _SUPPORT_PER_MEMBER * (min(self._size[one], self._size[other]) - 1)
        if support - self._repeats(one, other) <= needed:
            return False
        return not (self._is_torn(one, other, best) or self._is_torn(other, one, best))

    def _in_other_parts(self, one: int, other: int) -> bool:
        return one in self._part and other in self._part and self._part[one] != self._part[other]

    def _repeats(self, one: int, other: int) -> float:
        """What it costs that both have records from a source that lists each thing once."""
        if one not in self._sources or other not in self._sources:
            return 0.0
        few, many = sorted((self._sources[one], self._sources[other]), key=len)
        return _MOST_AGAINST * sum(self._exclusive[source] * min(few[source], many[source]) for source in few)

    def _is_torn(self, label: int, chosen: int, best: float) -> bool:
        """Whether a lone record fits about as well with a group that conflicts with the chosen one."""
        if self._size[label] > self._size[chosen]:
            return False
        for third, (fit, _) in self._links[label].items():
            if fit > 0 and fit > best - _TOO_CLOSE and third != chosen:
                between = self._links[chosen].get(third)
                conflicts = between and _FORBIDDEN / 2 < between[1] - self._repeats(chosen, third) < _CONFLICT
                if conflicts or self._in_other_parts(chosen, third):
                    return True
        return False
