"""A few integers about each live record, in pages of neighbouring numbers."""

import numpy as np

from pagefold.matching.adaptive.arrays import Ints, distinct, spans
from pagefold.store.workspace import BYTES, NUMBER, TEXT, Workspace

# The columns. All are 0 for a record that is gone; SOURCE never is for a live one.
GROUP, SOURCE, PART, LISTING = range(4)
_WIDTH = 4
_PAGE_BITS = 5
_PAGE_ROWS = 1 << _PAGE_BITS
_EMPTY_PAGE = bytes(_PAGE_ROWS * _WIDTH * 8)


class Roster:
    def __init__(self, workspace: Workspace) -> None:
        self._pages = workspace.table("roster", NUMBER, BYTES)
        self._runs = workspace.table("roster-runs", TEXT, BYTES)

    def rows(self, numbers: Ints) -> Ints:
        _, rows, places = self._open(numbers)
        return rows.take(places, axis=0)

    def write(self, numbers: Ints, values: Ints | int, column: int | slice = slice(None)) -> None:
        ids, stored, places = self._open(numbers)
        rows = stored.copy()
        rows[places, column] = values
        pages = [page.tobytes() for page in rows.reshape(-1, _PAGE_ROWS, _WIDTH)]
        changes = {at: None if page == _EMPTY_PAGE else page for at, page in zip(ids, pages, strict=True)}
        toggled = [at for at, page in changes.items() if (page is None) != (self._pages.get(at) is None)]
        self._pages.update(changes)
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
        numbers = (pages[:, None] << _PAGE_BITS | np.arange(_PAGE_ROWS)).ravel()
        return numbers.compress(self.rows(numbers)[:, SOURCE])

    def _open(self, numbers: Ints) -> tuple[list[int], Ints, Ints]:
        """The pages that hold these numbers, their rows, and where each number is among those."""
        page = numbers >> _PAGE_BITS
        used = distinct(page)
        ids = used.tolist()
        joined = b"".join([stored or _EMPTY_PAGE for stored in self._pages.get_many(ids)])
        places = used.searchsorted(page) << _PAGE_BITS | numbers & _PAGE_ROWS - 1
        return ids, np.frombuffer(joined, np.int64).reshape(-1, _WIDTH), places
