"""A few runs of bytes for each record, stored in pages of neighbouring numbers.

A page begins with the bounds of its runs: all parts of its first record, then those of the next.
"""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import NONE, Bytes, Ints, serials
from pagefold.matching.adaptive.numeric.kernels import kernel, step
from pagefold.matching.adaptive.numeric.ragged import Ragged, copy_bytes
from pagefold.matching.adaptive.tables.pool import WORD_BYTES, PagePool
from pagefold.store.workspace import Workspace

_PAGE_BITS = 4
_PAGE_RECORDS = 1 << _PAGE_BITS
_BOUND_BYTES = 4


class Shelves:
    def __init__(self, workspace: Workspace, name: str, parts: int) -> None:
        self._pages = PagePool(workspace, name)
        self._parts = parts

    def read(self, numbers: Ints, parts: Sequence[int]) -> list[Ragged]:
        """The runs of a record that is not stored are empty."""
        pool, starts, lengths = self._pages.locate(numbers >> _PAGE_BITS)
        firsts = (numbers & _PAGE_RECORDS - 1) * self._parts
        bounds = pool.view(np.int32)
        return [Ragged.gathered(pool, *_places(bounds, starts, lengths, firsts + part)) for part in parts]

    def write(self, records: Mapping[int, Sequence[bytes]]) -> None:
        numbers = np.fromiter(records, np.int64, len(records))
        ids, which = serials(numbers >> _PAGE_BITS)
        replaced = np.full((len(ids), _PAGE_RECORDS), NONE)
        replaced[which, numbers & _PAGE_RECORDS - 1] = np.arange(len(numbers))
        new = Ragged.of(list(chain.from_iterable(records.values())))
        pool, starts, lengths = self._pages.locate(ids)
        size = int(lengths.sum()) + len(new.values) + len(ids) * (_header_bytes(self._parts) + WORD_BYTES)
        pages = np.zeros(size // WORD_BYTES + 1, np.int64)
        old = pool, pool.view(np.int32), starts, lengths
        bounds = _rewrite(pages.view(np.uint8), pages.view(np.int32), *old, *new, replaced, self._parts)
        packed = Ragged(pages.view(np.uint8), bounds).packed()
        self._pages.update({at: page or None for at, page in zip(ids.tolist(), packed, strict=True)})


@step
def _header_bytes(parts: int) -> int:
    return (_PAGE_RECORDS * parts + 1) * _BOUND_BYTES


@kernel
def _rewrite(
    pages: Bytes,
    headers: Ints,
    pool: Bytes,
    old_headers: Ints,
    starts: Ints,
    lengths: Ints,
    new: Bytes,
    new_bounds: Ints,
    replaced: Ints,
    parts: int,
) -> Ints:
    """Fills `pages`, of which `headers` is a view, and returns their bounds. One without records is empty."""
    bounds = np.zeros(len(starts) + 1, np.int64)
    header_bytes = _header_bytes(parts)
    for page in range(len(starts)):
        header, old_header = (
            headers[bounds[page] // _BOUND_BYTES :],
            old_headers[starts[page] // _BOUND_BYTES :],
        )
        size = header[0] = header_bytes
        for run in range(_PAGE_RECORDS * parts):
            record, end = replaced[page, run // parts], pages[bounds[page] + size :]
            if record != NONE:
                at = record * parts + run % parts
                size += copy_bytes(new[new_bounds[at] : new_bounds[at + 1]], end)
            elif lengths[page]:
                size += copy_bytes(
                    pool[starts[page] + old_header[run] : starts[page] + old_header[run + 1]], end
                )
            header[run + 1] = size
        bounds[page + 1] = bounds[page] + (size + -size % WORD_BYTES if size > header_bytes else 0)
    return bounds


@kernel
def _places(bounds: Ints, page_starts: Ints, page_lengths: Ints, runs: Ints) -> tuple[Ints, Ints]:
    starts, lengths = np.zeros(len(runs), np.int64), np.zeros(len(runs), np.int64)
    for at in range(len(runs)):
        if page_lengths[at]:
            bound = page_starts[at] // _BOUND_BYTES + runs[at]
            starts[at], lengths[at] = page_starts[at] + bounds[bound], bounds[bound + 1] - bounds[bound]
    return starts, lengths
