"""Which records have which blocking key: a hash trie whose pages buffer writes on their way down.

An entry is one integer: key, record number, and a bit that marks a removal. Level `n` of the trie splits
the keys over `4 ** n` sorted pages. Entries go in at the top, and a full page passes all of its entries
to its children, so that one stored row takes hundreds of them at a time. A removal and its entry cancel
when they meet.
"""

from itertools import pairwise

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Ints
from pagefold.matching.adaptive.numeric.kernels import kernel, step
from pagefold.matching.adaptive.numeric.ragged import Ragged
from pagefold.matching.adaptive.tables.pool import WORD_BYTES, PagePool
from pagefold.store.workspace import TEXT, Workspace, packed

KEY_BITS = 29
_KEY_SHIFT = 63 - KEY_BITS
NUMBER_MASK = (1 << (_KEY_SHIFT - 1)) - 1
_LEVEL_BITS = 2
_DEEPEST = KEY_BITS // _LEVEL_BITS
_PAGE_ENTRIES = 1024


@step
def entries_of(keys: Ints, numbers: Ints) -> Ints:
    return keys << _KEY_SHIFT | numbers << 1


class Postings:
    def __init__(self, workspace: Workspace) -> None:
        self._pages = PagePool(workspace, "postings")
        self._head = workspace.table("postings-head", TEXT, packed(tuple[int, int]))

    def find(self, keys: Ints) -> Ragged:
        """The records that have each key. It is quickest if the keys are sorted."""
        depth, _ = self._size()
        pool, starts, lengths = self._pages.locate(_paths(keys, depth + 1))
        entries = pool.view(np.int64)
        return Ragged(*_holders(entries, *_stretches(entries, starts, lengths, keys, depth + 1), depth + 1))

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
        ids = _pages_of(entries, level)
        merged, bounds, removals = _merged(*self._pages.read(ids).viewed(np.int64), entries, ids, level)
        pages: dict[int, bytes | None] = {}
        moving = []
        for page_id, (start, end), removed in zip(
            ids.tolist(), pairwise(bounds.tolist()), removals.tolist(), strict=True
        ):
            # Removals are passed on early, or they and their entries could both stay for ever.
            if not is_last and (end - start > _PAGE_ENTRIES or 3 * removed > 2 * (end - start)):
                moving.append(merged[start:end])
                pages[page_id] = None
            else:
                pages[page_id] = merged[start:end].tobytes() or None
        self._pages.update(pages)
        return np.concatenate(moving) if moving else merged[:0]

    def _size(self) -> tuple[int, int]:
        return self._head.get("size") or (0, 0)


@step
def _page_id(key: int, level: int) -> int:
    return key >> KEY_BITS - _LEVEL_BITS * level | 1 << _LEVEL_BITS * level


@kernel
def _paths(keys: Ints, levels: int) -> Ints:
    """Each key's page on each level."""
    ids = np.empty(len(keys) * levels, np.int64)
    for at in range(len(keys)):
        for level in range(levels):
            ids[at * levels + level] = _page_id(keys[at], level)
    return ids


@kernel
def _pages_of(entries: Ints, level: int) -> Ints:
    ids, count = np.empty(len(entries), np.int64), 0
    for entry in entries:
        ids[count] = _page_id(entry >> _KEY_SHIFT, level)
        count += count == 0 or ids[count] != ids[count - 1]
    return ids[:count]


@kernel
def _stretches(entries: Ints, starts: Ints, lengths: Ints, keys: Ints, levels: int) -> tuple[Ints, Ints]:
    """Narrows each key's page on each level down to the start and end of that key's entries."""
    firsts, ends = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    for index in range(len(keys)):
        key = keys[index]
        for level in range(levels):
            at, spare_bits = index * levels + level, KEY_BITS - _LEVEL_BITS * level
            start, size = starts[at] // WORD_BYTES, lengths[at] // WORD_BYTES
            # Keys are spread evenly, so this is near. A binary search would miss the cache more often.
            place = start + ((key & (1 << spare_bits) - 1) * size >> spare_bits)
            while place > start and entries[place - 1] >> _KEY_SHIFT >= key:
                place -= 1
            while place < start + size and entries[place] >> _KEY_SHIFT < key:
                place += 1
            firsts[at] = place
            while place < start + size and entries[place] >> _KEY_SHIFT == key:
                place += 1
            ends[at] = place
    return firsts, ends


@kernel
def _holders(entries: Ints, firsts: Ints, ends: Ints, levels: int) -> tuple[Ints, Ints]:
    total = 0
    for at in range(len(firsts)):
        total += ends[at] - firsts[at]
    numbers, bounds = np.empty(total, np.int64), np.zeros(len(firsts) // levels + 1, np.int64)
    count = 0
    for key in range(len(bounds) - 1):
        # The deepest entries are the oldest, so a removal comes after what it cancels.
        for at in range((key + 1) * levels - 1, key * levels - 1, -1):
            for place in range(firsts[at], ends[at]):
                number = entries[place] >> 1 & NUMBER_MASK
                if entries[place] & 1:
                    count = _struck(numbers, bounds[key], count, number)
                else:
                    numbers[count] = number
                    count += 1
        bounds[key + 1] = count
    return numbers[:count], bounds


@step
def _struck(numbers: Ints, start: int, end: int, number: int) -> int:
    """Takes the number out of a stretch, and returns its new end."""
    for at in range(start, end):
        if numbers[at] == number:
            numbers[at] = numbers[end - 1]
            return end - 1
    return end


@kernel
def _merged(old: Ints, old_bounds: Ints, new: Ints, ids: Ints, level: int) -> tuple[Ints, Ints, Ints]:
    """The pages with the new entries in them, their bounds, and how many removals each has."""
    merged = np.empty(len(old) + len(new), np.int64)
    bounds, removals = np.zeros(len(ids) + 1, np.int64), np.zeros(len(ids), np.int64)
    count = at = taken = 0
    for page in range(len(ids)):
        last = taken
        while last < len(new) and _page_id(new[last] >> _KEY_SHIFT, level) == ids[page]:
            last += 1
        while at < old_bounds[page + 1] or taken < last:
            if at < old_bounds[page + 1] and (taken == last or old[at] <= new[taken]):
                entry, at = old[at], at + 1
            else:
                entry, taken = new[taken], taken + 1
            if count > bounds[page] and merged[count - 1] ^ entry == 1:
                count -= 1
            else:
                merged[count] = entry
                count += 1
                removals[page] += entry & 1
        bounds[page + 1] = count
    return merged, bounds, removals
