"""A few runs of bytes for each record, stored in pages of neighbouring numbers.

A page begins with the bounds of its runs: all parts of its first record, then those of the next.
"""

from array import array
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Ints, distinct
from pagefold.matching.adaptive.numeric.kernels import kernel
from pagefold.matching.adaptive.numeric.ragged import Ragged
from pagefold.matching.adaptive.tables.pool import WORD, PagePool
from pagefold.store.workspace import Workspace

_PAGE_BITS = 4
_PAGE_RECORDS = 1 << _PAGE_BITS
_BOUND_BYTES = 4


class Shelves:
    def __init__(self, workspace: Workspace, name: str, parts: int) -> None:
        self._pages = PagePool(workspace, name)
        self._parts = parts
        self._runs = parts * _PAGE_RECORDS
        self._header_bytes = (self._runs + 1) * _BOUND_BYTES

    def read(self, numbers: Ints, parts: Sequence[int]) -> list[Ragged]:
        """The runs of a record that is not stored are empty."""
        pool, starts, lengths = self._pages.locate(numbers >> _PAGE_BITS)
        firsts = (numbers & _PAGE_RECORDS - 1) * self._parts
        bounds = pool.view(np.int32)
        return [Ragged.gathered(pool, *_places(bounds, starts, lengths, firsts + part)) for part in parts]

    def write(self, records: Mapping[int, Sequence[bytes]]) -> None:
        ids = distinct(np.fromiter(records, np.int64, len(records)) >> _PAGE_BITS)
        pages = dict(zip(ids.tolist(), map(self._unpacked, self._pages.read(ids).packed()), strict=True))
        for number, runs in records.items():
            first = (number & _PAGE_RECORDS - 1) * self._parts
            pages[number >> _PAGE_BITS][first : first + self._parts] = runs
        self._pages.update({page: self._packed(runs) for page, runs in pages.items()})

    def _unpacked(self, page: bytes) -> list[bytes]:
        bounds = array("i", page[: self._header_bytes])
        return [page[start:end] for start, end in pairwise(bounds)] or [b""] * self._runs

    def _packed(self, runs: list[bytes]) -> bytes | None:
        bounds = array("i", list(accumulate(map(len, runs), initial=self._header_bytes)))
        return b"".join([bounds.tobytes(), *runs, bytes(-bounds[-1] % WORD)]) if any(runs) else None


@kernel
def _places(bounds: Ints, page_starts: Ints, page_lengths: Ints, runs: Ints) -> tuple[Ints, Ints]:
    starts, lengths = np.zeros(len(runs), np.int64), np.zeros(len(runs), np.int64)
    for at in range(len(runs)):
        if page_lengths[at]:
            bound = page_starts[at] // _BOUND_BYTES + runs[at]
            starts[at], lengths[at] = page_starts[at] + bounds[bound], bounds[bound + 1] - bounds[bound]
    return starts, lengths
