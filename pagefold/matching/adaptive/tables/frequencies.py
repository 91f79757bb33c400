"""How many records have each term, in a table of fixed size that is indexed by the term's hash.

The writer keeps the table in memory. The store holds changes to its cells, in tiers of growing size:
a tier that is full is added to the next. Large tiers are cut into pages, so that a reader needs few.
"""

from itertools import pairwise

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Ints, distinct
from pagefold.matching.adaptive.numeric.kernels import kernel, step
from pagefold.store.workspace import BYTES, NUMBER, Workspace

_CELL_BITS = 22
_CELL_MASK = (1 << _CELL_BITS) - 1
_TIER_BITS = (8, 11, 14, 17, 20, _CELL_BITS)  # each holds up to 2 ** bits changes
_PAGE_BITS = 12
_OFFSET = 1 << 31  # makes an amount, which is kept in the low half of a change, positive


class Frequencies:
    def __init__(self, workspace: Workspace) -> None:
        self._pages = workspace.table("frequencies", NUMBER, BYTES)
        self._counts: Ints | None = None

    def of(self, hashes: Ints) -> Ints:
        cells = hashes & _CELL_MASK
        if self._counts is not None:
            return self._counts.take(cells)
        counts = np.zeros(len(cells), np.int64)
        for tier in range(len(_TIER_BITS)):
            pages = distinct(cells >> _CELL_BITS - _split(tier)) + _page_ids(tier).start
            changes = np.append(self._read(pages.tolist()), np.iinfo(np.int64).max)
            nearest = changes[changes.searchsorted(cells << 32)]
            counts += np.where(nearest >> 32 == cells, _amounts(nearest), 0)
        return counts

    def change(self, hashes: Ints, amount: int) -> None:
        if not len(hashes):
            return
        if self._counts is None:
            self._counts = np.zeros(1 << _CELL_BITS, np.int32)
            for tier in range(len(_TIER_BITS)):
                _apply(self._counts, self._read(_page_ids(tier)))
        changes = (hashes & _CELL_MASK) << 32 | _OFFSET + amount
        _apply(self._counts, changes)
        for tier, bits in enumerate(_TIER_BITS):
            changes = _summed(np.sort(np.concatenate((self._take(tier), changes))))
            if len(changes) <= 1 << bits:
                self._put(tier, changes)
                return

    def tidy(self) -> None:
        """Adds all tiers together, which frees the cells that have come back to zero."""
        changes = _summed(np.sort(np.concatenate([self._take(tier) for tier in range(len(_TIER_BITS))])))
        self._put(next(tier for tier, bits in enumerate(_TIER_BITS) if len(changes) <= 1 << bits), changes)

    def _read(self, pages: range | list[int]) -> Ints:
        return np.frombuffer(bytearray().join(filter(None, self._pages.get_many(pages))), np.int64)

    def _take(self, tier: int) -> Ints:
        changes = self._read(_page_ids(tier))
        if len(changes):
            self._pages.update(dict.fromkeys(_page_ids(tier)))
        return changes

    def _put(self, tier: int, changes: Ints) -> None:
        pages = _page_ids(tier)
        bounds = changes.searchsorted(np.arange(len(pages) + 1) << 32 + _CELL_BITS - _split(tier)).tolist()
        for page, (start, end) in zip(pages, pairwise(bounds), strict=True):
            if start < end:
                self._pages.put(page, changes[start:end].tobytes())


def _split(tier: int) -> int:
    """How many of a cell's leading bits choose its page."""
    return max(_TIER_BITS[tier] - _PAGE_BITS, 0)


def _page_ids(tier: int) -> range:
    return range(tier << 16, (tier << 16) + (1 << _split(tier)))


@step
def _amounts(changes: Ints) -> Ints:
    return (changes & 0xFFFFFFFF) - _OFFSET


@kernel
def _apply(counts: Ints, changes: Ints) -> None:
    for change in changes:
        counts[change >> 32] += _amounts(change)


@kernel
def _summed(changes: Ints) -> Ints:
    """One change for each cell, from sorted ones."""
    summed, count, amount = np.empty(len(changes), np.int64), 0, 0
    for at in range(len(changes)):
        amount += int(_amounts(changes[at]))
        if amount and (at + 1 == len(changes) or changes[at + 1] >> 32 != changes[at] >> 32):
            summed[count] = changes[at] >> 32 << 32 | amount + _OFFSET
            count, amount = count + 1, 0
    return summed[:count]
