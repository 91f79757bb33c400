"""The stored groups. A group's row holds its members and every scored pair that has one of them in it.

A group goes by its lowest number, and a member is kept as an edge from the record to itself.
"""

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Ints, counting_order, distinct, occurrences
from pagefold.matching.adaptive.numeric.kernels import expect_much_work
from pagefold.matching.adaptive.numeric.ragged import Ragged
from pagefold.matching.adaptive.tables.edges import Edges, ends, packed_edges, touching, unpacked_edges
from pagefold.matching.adaptive.tables.roster import GROUP, Roster
from pagefold.store.workspace import BYTES, NUMBER, Workspace

_CACHED_GROUPS = 250_000
_INTERPRETED_WORDS = 50_000  # more take longer to unpack than compiled kernels take to load
_FIRM_LINKS = 2
_SMALL_GROUP = 4  # members, up to which each was compared with all the others


class Graph:
    def __init__(self, workspace: Workspace, roster: Roster) -> None:
        self._roster = roster
        self._rows = workspace.table("groups", NUMBER, BYTES, _CACHED_GROUPS)

    def groups_of(self, numbers: Ints) -> Ints:
        return distinct(self._roster.rows(numbers)[:, GROUP])

    def read(self, groups: Ints) -> Edges:
        """With the members. A pair across two of the groups is there twice."""
        rows = filter(None, self._rows.get_many(groups.tolist()))
        words = np.frombuffer(bytearray().join(rows), np.int64)
        if len(words) > _INTERPRETED_WORDS:
            expect_much_work()
        return unpacked_edges(words)

    def edges_of(self, numbers: Ints) -> Edges:
        """The scored pairs that have one of these records in them, some of them twice."""
        edges = self.read(self.groups_of(numbers))
        return edges.compress(touching(edges, numbers) & (edges["low"] != edges["high"]))

    def left_behind(self, leaving: Ints) -> tuple[Ints, Ints]:
        """The neighbours of these records, and those among them who might come loose from a large group.

        In a large group each member is linked to only a few others.
        """
        edges = self.read(self.groups_of(leaving))
        lost, is_member = touching(edges, leaving), edges["low"] == edges["high"]
        neighbours = np.setdiff1d(ends(edges.compress(lost)), leaving)
        bereft = np.setdiff1d(ends(edges.compress(lost & edges["linked"])), leaving)
        links, groups = ends(edges.compress(~lost & edges["linked"])), self._roster.rows(bereft)[:, GROUP]
        sizes = occurrences(groups, self._roster.rows(edges["low"][is_member])[:, GROUP])
        return neighbours, bereft[(occurrences(bereft, links) < _FIRM_LINKS) & (sizes > _SMALL_GROUP)]

    def write(self, replaced: Ints, edges: Edges, which: Ints, homes: Ints, groups: Ints) -> None:
        """Puts new groups in place of some. Edge `which[n]` goes to the row of `groups[homes[n]]`."""
        order, bounds = counting_order(homes, len(groups))
        used = (bounds[1:] > bounds[:-1]).nonzero()[0]
        words = packed_edges(edges, which[order])
        packed = Ragged(words.ravel(), words.shape[1] * np.append(bounds[used], len(order))).packed()
        rows: dict[int, bytes | None] = dict.fromkeys(replaced.tolist())
        stored = dict(zip(rows, self._rows.get_many(list(rows)), strict=True))
        rows.update(zip(groups[used].tolist(), packed, strict=True))
        self._rows.update({group: row for group, row in rows.items() if row != stored.get(group)})
