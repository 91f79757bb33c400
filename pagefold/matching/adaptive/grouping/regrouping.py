"""Redoes the groups around whatever has changed, and nowhere else."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.grouping.clustering import SURE, Links, Nodes
from pagefold.matching.adaptive.grouping.disputes import recluster
from pagefold.matching.adaptive.grouping.doubts import DOUBTFUL, revise_doubts
from pagefold.matching.adaptive.numeric.arrays import (
    Flags,
    Floats,
    Ints,
    counting_order,
    distinct,
    indexed,
    ranks,
    serials,
    without,
)
from pagefold.matching.adaptive.numeric.kernels import kernel
from pagefold.matching.adaptive.scoring.context import Pairs, context_of
from pagefold.matching.adaptive.scoring.model import Model
from pagefold.matching.adaptive.tables.edges import (
    EDGE,
    Edges,
    best_first,
    ends,
    joined,
    new_edges,
    pairs_of,
    touching,
)
from pagefold.matching.adaptive.tables.graph import Graph
from pagefold.matching.adaptive.tables.roster import GROUP, LISTING, PART, SOURCE, Roster, are_apart
from pagefold.matching.linker import Pair, Regrouping

_VIABLE = -3.0  # log odds from which context could turn a pair into a match
_CERTAIN_RIVAL = 20.0  # what a shared listing or a verdict counts as, in other pairs' context
_MOST_WEAK_EDGES = 24  # of one record


class Edit(NamedTuple):
    scored: Edges  # new pairs, and new odds for stored ones
    new: Ints  # records that are in no group yet
    added: Ints  # those, and updated ones
    stale: Ints  # records whose stored pairs no longer hold
    gone: Ints  # those of them that were withdrawn
    verdicts: dict[Pair, bool | None]


class Region:
    """The groups that an edit can reach. Its records, and their outside neighbours, go by index."""

    def __init__(self, graph: Graph, roster: Roster, edit: Edit, model: Model) -> None:
        self._graph, self._roster, self._edit, self._model = graph, roster, edit, model
        self.result = Regrouping()
        edges = joined(edit.scored, self._load(), new_edges(edit.new, edit.new))
        self._numbers, places = indexed(ends(edges))
        left, right = places[: len(edges)], places[len(edges) :]
        self._rows = roster.rows(self._numbers)
        self._inside = np.zeros(len(self._numbers), np.bool_)
        self._inside[left[left == right]] = True
        self._inside[self._numbers.searchsorted(edit.gone)] = False
        self._shaken = self._flags(edit.stale)  # records whose groups must be built anew
        self._merge(edges, left, right)

    def regroup(self, threshold: float) -> Regrouping:
        """A pair counts for a match if its log odds pass the threshold."""
        edges, left, right, rows = self._edges, self._left, self._right, self._rows
        sources = rows[:, SOURCE].copy()
        certain = _certainties(edges, left, right, rows)
        context: Floats = np.zeros(len(edges))
        strict: Floats = np.zeros(len(rows))
        if self._model.has_exclusive_sources:
            rivals = np.where(certain, np.sign(certain) * _CERTAIN_RIVAL, edges["odds"])
            context = context_of(self._model, Pairs(left, right, sources), rivals)
            # A source with one record here can't repeat, and tallying thousands of those would be slow.
            which = serials(sources)[1]
            strict = self._model.strict(sources) * (np.bincount(which)[which] > 1)
        odds, news, undecided = _settle_odds(
            edges, left, right, rows, self._inside, self._shaken, certain, context, threshold
        )
        nodes = Nodes(sources, strict, rows[:, PART].copy(), self._inside)
        old = np.where(
            self._inside | self._shaken, self._numbers.searchsorted(rows[:, GROUP]), np.arange(len(rows))
        )
        links = Links(left, right, odds, edges["alike"].copy())
        labels = recluster(old, self._shaken, nodes, links, news | self._renewed)
        self.result.doubts |= revise_doubts(edges, labels, left, right, undecided, self._renewed)
        self._write(old, labels, ~self._surplus(undecided))
        return self.result

    def _load(self) -> Edges:
        edit, graph = self._edit, self._graph
        touched = [ends(edit.scored), edit.stale]
        if len(edit.stale):
            touched.append(ends(graph.edges_of(edit.stale)))
        self._groups = without(graph.groups_of(np.concatenate(touched)), edit.new)
        stored = graph.read(self._groups)
        if not (self._model.has_exclusive_sources or len(edit.stale) or edit.verdicts):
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

    def _merge(self, edges: Edges, left: Ints, right: Ints) -> None:
        """Keeps one edge for each pair, in order, and brings the verdicts up to date."""
        edit, size = self._edit, len(self._numbers)
        order = counting_order(right, size)[0]
        order = order[counting_order(left[order], size)[0]]
        merged, newest = _one_for_each_pair(edges, order)
        left, right, renewed = left[newest], right[newest], newest < len(edit.scored)
        if edit.verdicts:
            judged = self._numbers.searchsorted(np.array(list(edit.verdicts), np.int64))
            at = (left * size + right).searchsorted(judged[:, 0] * size + judged[:, 1])
            merged["verdict"][at] = [{True: 1, False: -1, None: 0}[said] for said in edit.verdicts.values()]
            self._shaken[judged] = True
        if len(edit.stale):
            kept = (
                renewed | ~touching(merged, edit.stale) | (_certainties(merged, left, right, self._rows) != 0)
            )
            kept &= ~touching(merged, edit.gone)
            self.result.doubts = dict.fromkeys(pairs_of(merged.compress(~kept & merged["doubted"])))
            merged, left, right, renewed = merged.compress(kept), left[kept], right[kept], renewed[kept]
        self._edges, self._left, self._right, self._renewed = merged, left, right, renewed

    def _surplus(self, undecided: Flags) -> Flags:
        """The weakest pairs of a record that has too many, so that no row grows without bound."""
        edges = self._edges
        surplus = np.zeros(len(edges), np.bool_)
        at = (undecided & (edges["final"] < -DOUBTFUL) & ~edges["doubted"]).nonzero()[0]
        if len(at) > _MOST_WEAK_EDGES:
            at = at[best_first(edges["odds"][at])]
            records = np.stack((self._left[at], self._right[at]), axis=1).ravel()
            surplus[at.repeat(2)[ranks(records) >= _MOST_WEAK_EDGES]] = True
        return surplus

    def _write(self, old: Ints, labels: Ints, kept: Flags) -> None:
        numbers, inside, edit = self._numbers, self._inside, self._edit
        groups, members = numbers[labels], inside.nonzero()[0]
        # In the order of the pairs, so that a row in which nothing changed comes out the same.
        which, homes = _homes(members, self._left, self._right, labels, inside, kept)
        edges = joined(new_edges(numbers[members], numbers[members]), self._edges)
        self._graph.write(self._groups, edges, which, homes, numbers)

        moved = (inside & (groups != self._rows[:, GROUP])).nonzero()[0]
        if len(moved):
            self._rows[moved, GROUP] = groups[moved]
            self._roster.write(numbers[moved], self._rows[moved])
        if len(edit.gone):
            self._roster.erase(edit.gone)
        stirred = np.concatenate((moved, numbers.searchsorted(edit.added), numbers.searchsorted(edit.gone)))
        reported = _reached(stirred, old, labels, inside)
        order, bounds = counting_order(labels[reported], len(labels))
        listed = numbers[reported[order]].tolist()
        self.result.groups = [listed[start:end] for start, end in pairwise(distinct(bounds).tolist())]


@kernel
def _certainties(edges: Edges, left: Ints, right: Ints, rows: Ints) -> Floats:
    """The log odds of a verdict or a shared listing, or else 0."""
    certain = np.zeros(len(edges))
    for at in range(len(edges)):
        if edges[at]["verdict"]:
            certain[at] = 2 * SURE * edges[at]["verdict"]
        elif rows[left[at], LISTING] and rows[left[at], LISTING] == rows[right[at], LISTING]:
            certain[at] = SURE
    return certain


@kernel
def _settle_odds(
    edges: Edges,
    left: Ints,
    right: Ints,
    rows: Ints,
    inside: Flags,
    shaken: Flags,
    certain: Floats,
    context: Floats,
    threshold: float,
) -> tuple[Floats, Flags, Flags]:
    """Brings the edges' final odds and links up to date, and shakes a record that loses a link.

    Returns each pair's odds for grouping, whether its link has changed, and whether its score decides it.
    """
    odds = np.empty(len(edges))
    flipped, undecided = np.empty(len(edges), np.bool_), np.empty(len(edges), np.bool_)
    for at in range(len(edges)):
        edge, parts = edges[at], (rows[left[at], PART], rows[right[at], PART])
        is_open = inside[left[at]] and inside[right[at]]
        if is_open:
            edge["final"] = edge["odds"] + (0.0 if certain[at] else context[at])
        odds[at] = certain[at] if certain[at] else float(edge["final"]) - threshold
        flipped[at] = edge["linked"] != (odds[at] > 0)
        if flipped[at] and edge["linked"]:
            shaken[left[at]] = True
        edge["linked"] = odds[at] > 0
        undecided[at] = is_open and not certain[at] and not are_apart(parts[0], parts[1])
    return odds, flipped, undecided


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


@kernel
def _reached(stirred: Ints, old: Ints, labels: Ints, inside: Flags) -> Ints:
    """With a record goes all of the group that it left, and all of the group that it is in now."""
    in_old, in_new = np.zeros(len(old), np.bool_), np.zeros(len(old), np.bool_)
    for at in stirred:
        in_old[old[at]] = True
    found, count, is_growing = np.empty(len(old), np.int64), 0, True
    while is_growing:
        count, is_growing = 0, False
        for at in range(len(old)):
            if inside[at] and (in_old[old[at]] or in_new[labels[at]]):
                is_growing |= in_old[old[at]] != in_new[labels[at]]
                in_old[old[at]] = in_new[labels[at]] = True
                found[count] = at
                count += 1
    return found[:count]
