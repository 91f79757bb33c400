"""How many records have each term, in a table of fixed size that is indexed by the term's hash."""

from functools import cached_property

import numpy as np

from pagefold.matching.adaptive.arrays import Ints, run_starts
from pagefold.store.workspace import BYTES, NUMBER, Workspace

_CELLS = 1 << 22
# The store holds changes to cells in rows of growing size, and a full row is added to the next.
_ROW_LIMITS = (1 << 8, 1 << 11, 1 << 14, 1 << 17, 1 << 20, _CELLS)
_OFFSET = 1 << 31  # makes a change, which is kept in the low half of an integer, positive


class Frequencies:
    def __init__(self, workspace: Workspace) -> None:
        self._rows = workspace.table("frequencies", NUMBER, BYTES)

    def of(self, hashes: Ints) -> Ints:
        return self._counts[hashes & _CELLS - 1]

    def change(self, hashes: Ints, step: int) -> None:
        if not len(hashes):
            return
        changes = _summed((hashes & _CELLS - 1) << 32 | _OFFSET + step)
        self._counts[changes >> 32] += _amounts(changes)
        for row, limit in enumerate(_ROW_LIMITS):
            if stored := self._rows.get(row):
                changes = _summed(np.concatenate((np.frombuffer(stored, np.int64), changes)))
            if len(changes) <= limit:
                self._rows.put(row, changes.tobytes() or None)
                return
            if stored:
                self._rows.put(row, None)

    def tidy(self) -> None:
        """Adds all rows together, which frees the cells that have come back to zero."""
        rows = self._rows.get_many(range(len(_ROW_LIMITS)))
        changes = _summed(np.frombuffer(b"".join(filter(None, rows)), np.int64))
        home = next(row for row, limit in enumerate(_ROW_LIMITS) if len(changes) <= limit)
        self._rows.update({row: None for row, stored in enumerate(rows) if stored})
        self._rows.put(home, changes.tobytes() or None)

    @cached_property
    def _counts(self) -> Ints:
        counts = np.zeros(_CELLS, np.int32)
        for row in filter(None, self._rows.get_many(range(len(_ROW_LIMITS)))):
            changes = np.frombuffer(row, np.int64)
            counts[changes >> 32] += _amounts(changes)
        return counts


def _amounts(changes: Ints) -> Ints:
    return (changes & 0xFFFFFFFF) - _OFFSET


def _summed(changes: Ints) -> Ints:
    """One change for each cell."""
    changes = np.sort(changes)
    firsts = run_starts(changes >> 32).nonzero()[0]
    amounts = np.add.reduceat(_amounts(changes), firsts)
    summed: Ints = (changes[firsts] >> 32 << 32 | amounts + _OFFSET)[amounts != 0]
    return summed
