"""A few integers about each live record, in pages of neighbouring numbers."""

import numpy as np

from pagefold.matching import partition
from pagefold.matching.adaptive.numeric.arrays import Flags, Ints, serials, spans
from pagefold.matching.adaptive.numeric.kernels import kernel, step
from pagefold.matching.adaptive.tables.pool import WORD_BYTES, PagePool
from pagefold.store.workspace import BYTES, TEXT, Workspace

# The columns. All are 0 for a record that is gone; SOURCE never is for a live one.
GROUP, SOURCE, PART, LISTING = range(4)
_WIDTH = 4
_PAGE_BITS = 5
_PAGE_ROWS = 1 << _PAGE_BITS

are_apart = step(partition.are_apart)  # of two PARTs


class Roster:
    def __init__(self, workspace: Workspace) -> None:
        self._pages = PagePool(workspace, "roster")
        self._runs = workspace.table("roster-runs", TEXT, BYTES)

    def rows(self, numbers: Ints) -> Ints:
        pool, starts, lengths = self._pages.locate(numbers >> _PAGE_BITS)
        return _rows(pool.view(np.int64), starts, lengths, numbers)

    def write(self, numbers: Ints, rows: Ints) -> None:
        ids, which = serials(numbers >> _PAGE_BITS)
        pool, starts, lengths = self._pages.locate(ids)
        pages, live = _rewritten(pool.view(np.int64), starts, lengths, which, numbers, rows)
        changes = list(zip(ids.tolist(), pages, live.tolist(), lengths.tolist(), strict=True))
        self._pages.update({at: page.tobytes() if is_used else None for at, page, is_used, _ in changes})
        toggled = [at for at, _, is_used, length in changes if is_used != bool(length)]
        if toggled:
            # The pages in use are kept as the places where a run of them starts or ends.
            bounds = set(self._bounds().tolist()) ^ set(toggled) ^ {at + 1 for at in toggled}
            self._runs.put("bounds", np.array(sorted(bounds), np.int64).tobytes() or None)

    def erase(self, numbers: Ints) -> None:
        self.write(numbers, np.zeros((len(numbers), _WIDTH), np.int64))

    def live(self, start: int = 0, most: int | None = None) -> Ints:
        """Live numbers from `start` on, in order. With `most`, those on enough pages to hold so many."""
        pages = self._used_pages()
        pages = pages[pages.searchsorted(start >> _PAGE_BITS) :]
        numbers = self._live_on(pages if most is None else pages[: most // _PAGE_ROWS + 2])
        return numbers[numbers >= start]

    def sample(self, size: int) -> Ints:
        """Up to `size` live numbers, spread evenly."""
        pages = self._used_pages()
        numbers = self._live_on(pages[:: len(pages) // size + 1])
        return numbers[:: len(numbers) // size + 1]

    def _bounds(self) -> Ints:
        return np.frombuffer(self._runs.get("bounds") or b"", np.int64)

    def _used_pages(self) -> Ints:
        bounds = self._bounds()
        return spans(bounds[::2], bounds[1::2] - bounds[::2])

    def _live_on(self, pages: Ints) -> Ints:
        numbers = (pages[:, None] << _PAGE_BITS | np.arange(_PAGE_ROWS)).ravel()
        return numbers.compress(self.rows(numbers)[:, SOURCE])


@kernel
def _rows(pool: Ints, page_starts: Ints, page_lengths: Ints, numbers: Ints) -> Ints:
    rows = np.zeros((len(numbers), _WIDTH), np.int64)
    for at in range(len(numbers)):
        if page_lengths[at]:
            for column in range(_WIDTH):
                rows[at, column] = pool[
                    page_starts[at] // WORD_BYTES + numbers[at] % _PAGE_ROWS * _WIDTH + column
                ]
    return rows


@kernel
def _rewritten(
    pool: Ints, starts: Ints, lengths: Ints, which: Ints, numbers: Ints, rows: Ints
) -> tuple[Ints, Flags]:
    """The pages with these rows in them, and whether each has a live record."""
    pages, live = np.zeros((len(starts), _PAGE_ROWS * _WIDTH), np.int64), np.zeros(len(starts), np.bool_)
    for page in range(len(starts)):
        for at in range(lengths[page] // WORD_BYTES):
            pages[page, at] = pool[starts[page] // WORD_BYTES + at]
    for at in range(len(numbers)):
        for column in range(_WIDTH):
            pages[which[at], numbers[at] % _PAGE_ROWS * _WIDTH + column] = rows[at, column]
    for page in range(len(starts)):
        for row in range(_PAGE_ROWS):
            live[page] |= pages[page, row * _WIDTH + SOURCE] != 0
    return pages, live
