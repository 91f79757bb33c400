"""A cache of a table's pages that lie side by side in one array, where kernels can read them."""

from collections.abc import Mapping

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import NONE, Bytes, Ints, distinct, scattered, table_size
from pagefold.matching.adaptive.numeric.kernels import kernel, step
from pagefold.matching.adaptive.numeric.ragged import Ragged
from pagefold.store.workspace import BYTES, NUMBER, Workspace

WORD_BYTES = 8  # each page is a whole number of these
_MOST_BYTES = 512 << 20  # of the array, unless one batch needs more
_MOST_PAGES = 1 << 20
_FIRST_BYTES = 32 << 20  # takes no memory until it is used
_ID, _START, _LENGTH = range(3)  # of a directory's row. Its id is one more than the page's, and 0 if free.


class PagePool:
    """A page that changes is put after all others. The gaps are closed when the array is full."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self._table = workspace.table(name, NUMBER, BYTES, capacity=0)
        self._clear()

    def locate(self, ids: Ints) -> tuple[Bytes, Ints, Ints]:
        """The array, and each page's start and length in it. One trip to the store at most."""
        if self._is_full:
            self._clear()
        starts, lengths, missing = _look_up(self._directory, ids)
        if missing:
            wanted = distinct(ids[starts == NONE])
            self._hold(wanted, self._table.get_many(wanted.tolist()))
            starts, lengths, _ = _look_up(self._directory, ids)
        return self._bytes, starts, lengths

    def read(self, ids: Ints) -> Ragged:
        return Ragged.gathered(*self.locate(ids))

    def update(self, pages: Mapping[int, bytes | None]) -> None:
        """None deletes."""
        self._table.update(pages)
        self._hold(np.fromiter(pages, np.int64, len(pages)), list(pages.values()))

    def _clear(self) -> None:
        self._bytes: Bytes = np.empty(_FIRST_BYTES, np.uint8)
        self._directory: Ints = np.zeros((table_size(0), 3), np.int64)
        self._end = self._pages = 0
        self._is_full = False

    def _hold(self, ids: Ints, pages: list[bytes | None]) -> None:
        new = Ragged.of([page or b"" for page in pages])
        size = len(new.values)
        if self._end + size > len(self._bytes) or 2 * (self._pages + len(ids)) > len(self._directory):
            self._make_room(size, len(ids))
        self._bytes[self._end : self._end + size] = new.values
        self._pages += _enter(self._directory, ids, new.bounds + self._end)
        self._end += size

    def _make_room(self, size: int, pages: int) -> None:
        rows = self._directory[self._directory[:, _ID] > 0]
        ids, starts, lengths = rows[rows[:, _START].argsort()].T.copy()
        bounds = _close_gaps(self._bytes, starts, lengths)
        self._end = int(bounds[-1])
        needed = self._end + size
        self._is_full = 3 * needed > 2 * _MOST_BYTES or self._pages + pages > _MOST_PAGES
        # With too little to spare, the gaps would have to be closed again at once.
        wanted = max(needed, min(2 * needed, _MOST_BYTES))
        if 3 * needed > 2 * len(self._bytes) and wanted > len(self._bytes):
            larger = np.empty(wanted, np.uint8)
            larger[: self._end] = self._bytes[: self._end]
            self._bytes = larger
        self._directory = np.zeros((table_size(2 * (self._pages + pages)), 3), np.int64)
        _enter(self._directory, ids - 1, bounds)


@step
def _slot(directory: Ints, page: int) -> int:
    mask = len(directory) - 1
    slot = scattered(page) & mask
    while directory[slot, _ID] and directory[slot, _ID] != page + 1:
        slot = slot + 1 & mask
    return slot


@kernel
def _look_up(directory: Ints, ids: Ints) -> tuple[Ints, Ints, int]:
    starts, lengths = np.empty(len(ids), np.int64), np.empty(len(ids), np.int64)
    missing = 0
    for at in range(len(ids)):
        slot = _slot(directory, ids[at])
        starts[at], lengths[at] = directory[slot, _START], directory[slot, _LENGTH]
        if not directory[slot, _ID]:
            starts[at] = NONE
            missing += 1
    return starts, lengths, missing


@kernel
def _enter(directory: Ints, ids: Ints, bounds: Ints) -> int:
    """Returns how many of the pages are new."""
    new = 0
    for at in range(len(ids)):
        slot = _slot(directory, ids[at])
        if not directory[slot, _ID]:
            new += 1
        directory[slot, _ID] = ids[at] + 1
        directory[slot, _START] = bounds[at]
        directory[slot, _LENGTH] = bounds[at + 1] - bounds[at]
    return new


def _close_gaps(pool: Bytes, starts: Ints, lengths: Ints) -> Ints:
    """Moves the pages to the front, in their order. Returns their new bounds."""
    bounds = np.concatenate(([0], lengths.cumsum()))
    view = pool.data
    for old, new, length in zip(starts.tolist(), bounds.tolist(), lengths.tolist(), strict=False):
        if old != new:
            view[new : new + length] = view[old : old + length]
    return bounds
