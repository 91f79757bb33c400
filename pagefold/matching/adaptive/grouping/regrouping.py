"""Redoes the groups around whatever has changed, and nowhere else."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.grouping.clustering import SURE, Links, Nodes, cluster
from pagefold.matching.adaptive.grouping.doubts import DOUBTFUL, revise_doubts
from pagefold.matching.adaptive.numeric.arrays import (
    Flags,
    Floats,
    Ints,
    counting_order,
    indexed,
    ranks,
    run_starts,
    without,
)
from pagefold.matching.adaptive.numeric.kernels import kernel
from pagefold.matching.adaptive.scoring.context import Pairs, context_of
from pagefold.matching.adaptive.scoring.model import Model
from pagefold.matching.adaptive.tables.edges import EDGE, Edges, ends, joined, new_edges, pairs_of, touching
from pagefold.matching.adaptive.tables.graph import Graph
from pagefold.matching.adaptive.tables.roster import GROUP, LISTING, PART, SOURCE, Roster
from pagefold.matching.linker import Pair, Regrouping

_VIABLE = -3.0  # log odds from which context could turn a pair into a match
_CERTAIN_RIVAL = 20.0  # what a shared listing or a verdict counts as, in other pairs' context
_MOST_WEAK_EDGES = 24  # of one record
_LARGEST_WITHOUT_MAJORITY = 4  # members; in a larger group, one conflict does not call it in question
_LARGEST_DISPUTED = 100  # members; a larger group is taken apart only when it loses something


class Change(NamedTuple):
    scored: Edges  # new pairs, and new odds for stored ones
    new: Ints  # records that are in no group yet
    added: Ints  # those, and updated ones
    stale: Ints  # records whose stored pairs no longer hold
    gone: Ints  # those of them that were withdrawn
    verdicts: dict[Pair, bool | None]


class Region:
    """The groups that a change can reach. Its records, and their outside neighbours, go by index."""

    def __init__(self, graph: Graph, roster: Roster, change: Change, model: Model) -> None:
        self._graph, self._roster, self._change, self._model = graph, roster, change, model
        self.result = Regrouping()
        edges = joined(change.scored, self._load(), new_edges(change.new, change.new))
        self._numbers, places = indexed(ends(edges))
        left, right = places[: len(edges)], places[len(edges) :]
        self._rows = roster.rows(self._numbers)
        self._inside = np.zeros(len(self._numbers), np.bool_)
        self._inside[left[left == right]] = True
        self._inside[self._numbers.searchsorted(change.gone)] = False
        self._shaken = self._flags(change.stale)  # records whose groups must be built anew
        self._merge(edges, left, right)

    def regroup(self, threshold: float) -> Regrouping:
        """A pair counts for a match if its log odds pass the threshold."""
        edges, left, right, rows = self._edges, self._left, self._right, self._rows
        open_ = self._inside[left] & self._inside[right]
        certain = np.where(
            edges["verdict"], 2 * SURE * edges["verdict"], SURE * self._are_listed(left, right)
        )
        odds = edges["odds"].astype(np.float64)
        context = context_of(
            self._model,
            Pairs(left, right, rows[:, SOURCE]),
            np.where(certain, np.sign(certain) * _CERTAIN_RIVAL, odds),
        )
        edges["final"] = np.where(open_, odds + context * (certain == 0), edges["final"])
        final = edges["final"].astype(np.float64)
        links = Links(left, right, np.where(certain, certain, final - threshold), edges["alike"])
        linked = links.odds > 0
        self._shaken[left[edges["linked"] & ~linked]] = True
        news = self._renewed | (linked != edges["linked"])
        edges["linked"] = linked

        nodes = Nodes(rows[:, SOURCE], self._model.strict(rows[:, SOURCE]), rows[:, PART], self._inside)
        labels = self._cluster(nodes, links, news)
        parts = rows[left, PART], rows[right, PART]
        undecided = open_ & (certain == 0) & ((parts[0] == parts[1]) | (np.minimum(*parts) == 0))
        self.result.doubts |= revise_doubts(edges, labels, left, right, undecided, self._renewed)
        self._write(labels, ~self._surplus(odds, undecided & (final < -DOUBTFUL)))
        return self.result

    def _load(self) -> Edges:
        change, graph = self._change, self._graph
        touched = [ends(change.scored), change.stale]
        if len(change.stale):
            touched.append(ends(graph.edges_of(change.stale)))
        self._groups = without(graph.groups_of(np.concatenate(touched)), change.new)
        stored = graph.read(self._groups)
        if not (self._model.has_exclusive_sources or len(change.stale) or change.verdicts):
            return stored
        # One ring further: a group that one of these might now join, or no longer keep away.
        viable = stored.compress((stored["odds"] > _VIABLE) | stored["linked"])
        ring = without(graph.groups_of(ends(viable)), self._groups)
        self._groups = np.concatenate((self._groups, ring))
        return joined(stored, graph.read(ring))

    def _flags(self, numbers: Ints) -> Flags:
        flags = np.zeros(len(self._numbers), np.bool_)
        flags[self._numbers.searchsorted(numbers)] = True
        return flags

    def _are_listed(self, left: Ints, right: Ints) -> Flags:
        listings = self._rows[:, LISTING]
        listed: Flags = (listings[left] == listings[right]) & (listings[left] != 0)
        return listed

    def _merge(self, edges: Edges, left: Ints, right: Ints) -> None:
        """Keeps one edge for each pair, in order, and brings the verdicts up to date."""
        change, size = self._change, len(self._numbers)
        order = counting_order(right, size)[0]
        order = order[counting_order(left[order], size)[0]]
        merged, newest = _one_for_each_pair(edges, order)
        left, right, renewed = left[newest], right[newest], newest < len(change.scored)
        if change.verdicts:
            judged = self._numbers.searchsorted(np.array(list(change.verdicts), np.int64))
            at = (left * size + right).searchsorted(judged[:, 0] * size + judged[:, 1])
            merged["verdict"][at] = [{True: 1, False: -1, None: 0}[said] for said in change.verdicts.values()]
            self._shaken[judged] = True
        if len(change.stale):
            kept = (
                renewed
                | ~touching(merged, change.stale)
                | (merged["verdict"] != 0)
                | self._are_listed(left, right)
            )
            kept &= ~touching(merged, change.gone)
            self.result.doubts = dict.fromkeys(pairs_of(merged.compress(~kept & merged["doubted"])))
            merged, left, right, renewed = merged.compress(kept), left[kept], right[kept], renewed[kept]
        self._edges, self._left, self._right, self._renewed = merged, left, right, renewed

    def _cluster(self, nodes: Nodes, links: Links, news: Flags) -> Ints:
        """Tries with the old groups whole, and takes apart only those that the news puts in dispute."""
        indexes = np.arange(len(self._numbers))
        self._old = np.where(
            self._inside | self._shaken, self._numbers.searchsorted(self._rows[:, GROUP]), indexes
        )
        fresh = _dissolved(self._old, self._old[self._shaken])
        labels = cluster(fresh, nodes, links)
        one, other, odds = labels[links.left[news]], labels[links.right[news]], links.odds[news]
        sizes = np.bincount(labels)
        outvoted = links.alike[news] & (odds < 0) & (sizes[one] <= _LARGEST_WITHOUT_MAJORITY)
        disputed = np.where(one == other, outvoted, (odds > 0) & self._inside[one] & self._inside[other])
        if not disputed.any():
            return labels
        labelled = np.concatenate((one[disputed], other[disputed]))
        labelled = labelled[sizes[labelled] <= _LARGEST_DISPUTED]
        again = _dissolved(labels, labelled)
        if not ((again != labels) & (fresh != indexes)).any():
            return labels
        return cluster(again, nodes, links)

    def _surplus(self, odds: Floats, weak: Flags) -> Flags:
        """The weakest pairs of a record that has too many, so that no row grows without bound."""
        surplus = np.zeros(len(odds), np.bool_)
        at = (weak & ~self._edges["doubted"]).nonzero()[0]
        if len(at) > _MOST_WEAK_EDGES:
            at = at[(-odds[at]).argsort(kind="stable")].repeat(2)
            records = np.where(np.arange(len(at)) % 2, self._left[at], self._right[at])
            surplus[at[ranks(records) >= _MOST_WEAK_EDGES]] = True
        return surplus

    def _write(self, labels: Ints, kept: Flags) -> None:
        numbers, inside, left, right = self._numbers, self._inside, self._left, self._right
        groups = numbers[labels]
        members = inside.nonzero()[0]
        # In the order of the pairs, so that a row in which nothing changed comes out the same.
        which, homes = _homes(members, left, right, labels, inside, kept)
        edges = joined(new_edges(numbers[members], numbers[members]), self._edges)
        self._graph.write(self._groups, edges, which, homes, numbers)

        moved = inside & (groups != self._rows[:, GROUP])
        if moved.any():
            self._roster.write(numbers[moved], groups[moved], GROUP)
        if len(self._change.gone):
            self._roster.write(self._change.gone, 0)
        stirred = moved | self._flags(np.concatenate((self._change.added, self._change.gone)))
        # With a record goes all of the group that it left, and all of the group that it is in now.
        reported = (inside & _with_label_of(self._old, stirred)) | (inside & stirred)
        while (
            wider := inside & _with_label_of(self._old, _with_label_of(labels, reported))
        ).sum() > reported.sum():
            reported = wider
        order = reported.nonzero()[0]
        order = order[counting_order(labels[order], len(labels))[0]]
        listed = numbers[order].tolist()
        bounds = [*run_starts(labels[order]).nonzero()[0].tolist(), len(listed)]
        self.result.groups = [listed[start:end] for start, end in pairwise(bounds)]


@kernel
def _one_for_each_pair(edges: Edges, order: Ints) -> tuple[Edges, Ints]:
    """Its first edge, which has the newest odds, with what was decided about it in its last."""
    merged, firsts = np.empty(len(order), EDGE), np.empty(len(order), np.int64)
    count = 0
    for at in order:
        edge = edges[at]
        if count and (edge["low"], edge["high"]) == (merged[count - 1]["low"], merged[count - 1]["high"]):
            first = merged[count - 1]
            first["verdict"], first["doubted"], first["linked"] = (
                edge["verdict"],
                edge["doubted"],
                edge["linked"],
            )
        elif edge["low"] != edge["high"]:
            merged[count], firsts[count] = edge, at
            count += 1
    return merged[:count], firsts[:count]


@kernel
def _homes(
    members: Ints, left: Ints, right: Ints, labels: Ints, inside: Flags, kept: Flags
) -> tuple[Ints, Ints]:
    """For each group that a member or pair is in: its place among members and then pairs, and the label."""
    most = len(members) + 2 * len(left)
    which, homes = np.empty(most, np.int64), np.empty(most, np.int64)
    for at in range(len(members)):
        which[at], homes[at] = at, labels[members[at]]
    count = len(members)
    for pair in range(len(left)):
        for end in left[pair], right[pair]:
            if kept[pair] and inside[end] and (end == left[pair] or labels[end] != labels[left[pair]]):
                which[count], homes[count] = len(members) + pair, labels[end]
                count += 1
    return which[:count], homes[:count]


def _with_label_of(labels: Ints, chosen: Flags | Ints) -> Flags:
    """The records that have the label of a chosen one."""
    marked = np.zeros(len(labels), np.bool_)
    marked[labels[chosen]] = True
    return marked[labels]


def _dissolved(labels: Ints, chosen: Ints) -> Ints:
    return np.where(_with_label_of(labels, chosen), np.arange(len(labels)), labels)
