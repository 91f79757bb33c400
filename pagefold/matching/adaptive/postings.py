"""Which records have which blocking key: a hash trie whose pages buffer writes on their way down.

An entry is one integer: key, record number, and a bit that marks a removal. Level `n` of the trie splits
the keys over `16 ** n` sorted pages. Entries go in at the top, and a full page passes all of its entries
to its children, so that one stored row takes dozens of them at a time. A removal and its entry cancel
when they meet.
"""

from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.arrays import Ints, distinct, run_starts
from pagefold.store.workspace import BYTES, NUMBER, TEXT, Workspace, packed

KEY_BITS = 29
_KEY_SHIFT = 63 - KEY_BITS
NUMBER_MASK = (1 << (_KEY_SHIFT - 1)) - 1
_LEVEL_BITS = 4
_DEEPEST = KEY_BITS // _LEVEL_BITS
_PAGE_ENTRIES = 512
_CACHED_PAGES = 120_000


class Found(NamedTuple):
    """Where the entries of some keys lie in `pool`: a row for each level, a column for each key."""

    pool: Ints
    starts: Ints
    lengths: Ints


def entries_of(keys: Ints, numbers: Ints) -> Ints:
    return keys << _KEY_SHIFT | numbers << 1


class Postings:
    def __init__(self, workspace: Workspace) -> None:
        self._pages = workspace.table("postings", NUMBER, BYTES, _CACHED_PAGES)
        self._head = workspace.table("postings-head", TEXT, packed(tuple[int, int]))

    def find(self, keys: Ints) -> Found:
        """`keys` are sorted."""
        depth, _ = self._size()
        levels = [self._page_ids(level, keys) for level in range(depth + 1)]
        pages = iter(self._pages.get_many([page for level in levels for page in level]))
        # The pages of one level, in order, are one sorted array.
        parts = [b"".join([next(pages) or b"" for _ in level]) for level in levels]
        pool = np.frombuffer(b"".join(parts), np.int64)
        bounds = np.empty((len(keys), 2), np.int64)
        bounds[:, 0] = keys << _KEY_SHIFT
        bounds[:, 1] = bounds[:, 0] | (1 << _KEY_SHIFT) - 1
        places = np.empty((len(parts), len(keys), 2), np.int64)
        start = 0
        for level, part in enumerate(parts):
            end = start + len(part) // pool.itemsize
            places[level] = pool[start:end].searchsorted(bounds) + start
            start = end
        return Found(pool, places[:, :, 0], places[:, :, 1] - places[:, :, 0])

    def write(self, entries: Ints, *, removing: bool = False) -> None:
        if not len(entries):
            return
        depth, count = self._size()
        count += -len(entries) if removing else len(entries)
        while depth < _DEEPEST and count > _PAGE_ENTRIES << _LEVEL_BITS * depth:
            depth += 1
        self._head.put("size", (depth, count))
        entries = np.sort(entries | removing)
        for level in range(depth + 1):
            entries = self._merge(level, entries, is_last=level == depth)
            if not len(entries):
                break

    def _merge(self, level: int, entries: Ints, *, is_last: bool) -> Ints:
        """Adds the entries to their pages, and returns those that move on to the next level."""
        ids = self._page_ids(level, entries >> _KEY_SHIFT)
        stored = np.frombuffer(b"".join(filter(None, self._pages.get_many(ids))), np.int64)
        merged = _without_cancelled(np.sort(np.concatenate((stored, entries)), kind="stable"))
        first_id = 1 << _LEVEL_BITS * level
        starts = merged.searchsorted(np.array(ids) - first_id << 63 - _LEVEL_BITS * level).tolist()
        has_removals = (merged & 1).any()
        pages: dict[int, bytes | None] = {}
        moving = [entries[:0]]
        for page_id, start, end in zip(ids, starts, [*starts[1:], len(merged)], strict=True):
            page = merged[start:end]
            # Removals are passed on early, or they and their entries could both stay for ever.
            if not is_last and (len(page) > _PAGE_ENTRIES or (has_removals and _mostly_removals(page))):
                moving.append(page)
                pages[page_id] = None
            else:
                pages[page_id] = page.tobytes() or None
        self._pages.update(pages)
        return np.concatenate(moving)

    def _size(self) -> tuple[int, int]:
        return self._head.get("size") or (0, 0)

    @staticmethod
    def _page_ids(level: int, keys: Ints) -> list[int]:
        if not level:
            return [1]
        bits = _LEVEL_BITS * level
        ids: list[int] = distinct(keys >> KEY_BITS - bits | 1 << bits).tolist()
        return ids


def _without_cancelled(entries: Ints) -> Ints:
    if not (entries & 1).any():
        return entries
    firsts = run_starts(entries >> 1).nonzero()[0]
    net = np.add.reduceat(1 - 2 * (entries & 1), firsts)
    kept: Ints = (entries[firsts] & ~1 | (net < 0))[net != 0]
    return kept


def _mostly_removals(page: Ints) -> bool:
    return 3 * int((page & 1).sum()) > 2 * len(page)
