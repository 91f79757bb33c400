"""Redoes the groups around whatever has changed, and nowhere else."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.arrays import Flags, Floats, Ints, distinct, ranks, run_starts, without
from pagefold.matching.adaptive.clustering import SURE, Links, Nodes, cluster
from pagefold.matching.adaptive.context import Pairs, context_of
from pagefold.matching.adaptive.doubts import DOUBTFUL, revise_doubts
from pagefold.matching.adaptive.edges import Edges, ends, joined, pairs_of, touching
from pagefold.matching.adaptive.graph import Graph
from pagefold.matching.adaptive.model import Model
from pagefold.matching.adaptive.roster import GROUP, LISTING, PART, SOURCE, Roster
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
        stored = self._load()
        is_member = stored["low"] == stored["high"]
        edges = joined(change.scored, stored.compress(~is_member))
        members = np.concatenate((stored["low"][is_member], change.new))
        self._numbers = distinct(np.concatenate((members, ends(edges))))
        self._rows = roster.rows(self._numbers)
        self._inside = self._flags(members)
        self._inside[self._numbers.searchsorted(change.gone)] = False
        self._shaken = self._flags(change.stale)  # records whose groups must be built anew
        self._merge(edges)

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

    def _merge(self, edges: Edges) -> None:
        """Keeps one edge for each pair: its newest odds, with what was decided about it before."""
        change, size = self._change, len(self._numbers)
        pair = self._numbers.searchsorted(edges["low"]) * size + self._numbers.searchsorted(edges["high"])
        order = pair.argsort(kind="stable")
        is_first = run_starts(pair[order])
        newest, oldest = order[is_first], order[run_starts(pair[order][::-1])[::-1]]
        merged, pair = edges.take(newest), pair[newest]
        for name in "verdict", "doubted", "linked":
            merged[name] = edges[name][oldest]
        renewed = newest < len(change.scored)
        if change.verdicts:
            judged = self._numbers.searchsorted(np.array(list(change.verdicts), np.int64))
            at = pair.searchsorted(judged[:, 0] * size + judged[:, 1])
            merged["verdict"][at] = [{True: 1, False: -1, None: 0}[said] for said in change.verdicts.values()]
            self._shaken[judged] = True
        left, right = np.divmod(pair, size)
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
        at_left = kept & inside[left]
        at_right = kept & inside[right] & (labels[left] != labels[right])
        # In the order of the pairs, so that a row in which nothing changed comes out the same.
        which, side = np.stack((at_left, at_right), axis=1).nonzero()
        homes = groups[np.where(side, right[which], left[which])]
        self._graph.write(self._groups, numbers[inside], groups[inside], self._edges.take(which), homes)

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
        order = order[labels[order].argsort(kind="stable")]
        members = numbers[order].tolist()
        bounds = [*run_starts(labels[order]).nonzero()[0].tolist(), len(members)]
        self.result.groups = [members[start:end] for start, end in pairwise(bounds)]


def _with_label_of(labels: Ints, chosen: Flags | Ints) -> Flags:
    """The records that have the label of a chosen one."""
    marked = np.zeros(len(labels), np.bool_)
    marked[labels[chosen]] = True
    return marked[labels]


def _dissolved(labels: Ints, chosen: Ints) -> Ints:
    return np.where(_with_label_of(labels, chosen), np.arange(len(labels)), labels)
