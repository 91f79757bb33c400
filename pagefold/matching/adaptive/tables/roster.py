"""A few integers about each live record, in pages of neighbouring numbers."""

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Ints, distinct, spans
from pagefold.matching.adaptive.numeric.kernels import kernel
from pagefold.matching.adaptive.tables.pool import WORD, PagePool
from pagefold.store.workspace import BYTES, TEXT, Workspace

# The columns. All are 0 for a record that is gone; SOURCE never is for a live one.
GROUP, SOURCE, PART, LISTING = range(4)
_WIDTH = 4
_PAGE_BITS = 5
_PAGE_ROWS = 1 << _PAGE_BITS


class Roster:
    def __init__(self, workspace: Workspace) -> None:
        self._pages = PagePool(workspace, "roster")
        self._runs = workspace.table("roster-runs", TEXT, BYTES)

    def rows(self, numbers: Ints) -> Ints:
        pool, starts, lengths = self._pages.locate(numbers >> _PAGE_BITS)
        return _rows(pool.view(np.int64), starts, lengths, numbers & _PAGE_ROWS - 1)

    def write(self, numbers: Ints, values: Ints | int, column: int | slice = slice(None)) -> None:
        ids = distinct(numbers >> _PAGE_BITS)
        rows = self.rows(_numbers_on(ids))
        pages = rows.reshape(len(ids), _PAGE_ROWS * _WIDTH)
        were_used = pages.any(axis=1)
        rows[ids.searchsorted(numbers >> _PAGE_BITS) << _PAGE_BITS | numbers & _PAGE_ROWS - 1, column] = (
            values
        )
        are_used = np.asarray(pages.any(axis=1))
        changes = zip(ids.tolist(), pages, are_used.tolist(), strict=True)
        self._pages.update({at: page.tobytes() if is_used else None for at, page, is_used in changes})
        toggled = ids[were_used != are_used].tolist()
        if toggled:
            # The pages in use are kept as the places where a run of them starts or ends.
            bounds = set(self._bounds().tolist()) ^ set(toggled) ^ {at + 1 for at in toggled}
            self._runs.put("bounds", np.array(sorted(bounds), np.int64).tobytes() or None)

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
        numbers = _numbers_on(pages)
        return numbers.compress(self.rows(numbers)[:, SOURCE])


def _numbers_on(pages: Ints) -> Ints:
    return (pages[:, None] << _PAGE_BITS | np.arange(_PAGE_ROWS)).ravel()


@kernel
def _rows(pool: Ints, page_starts: Ints, page_lengths: Ints, places: Ints) -> Ints:
    rows = np.zeros((len(places), _WIDTH), np.int64)
    for at in range(len(places)):
        if page_lengths[at]:
            for column in range(_WIDTH):
                rows[at, column] = pool[page_starts[at] // WORD + places[at] * _WIDTH + column]
    return rows
