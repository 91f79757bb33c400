"""Which records have which blocking key: a hash trie whose pages buffer writes on their way down.

An entry is one integer: key, record number, and a bit that marks a removal. Level `n` of the trie splits
the keys over `16 ** n` sorted pages. Entries go in at the top, and a full page passes all of its entries
to its children, so that one stored row takes dozens of them at a time. A removal and its entry cancel
when they meet.
"""

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Ints, first_from, run_starts
from pagefold.matching.adaptive.numeric.kernels import kernel, step
from pagefold.matching.adaptive.numeric.ragged import Ragged
from pagefold.matching.adaptive.tables.pool import WORD, PagePool
from pagefold.store.workspace import TEXT, Workspace, packed

KEY_BITS = 29
_KEY_SHIFT = 63 - KEY_BITS
NUMBER_MASK = (1 << (_KEY_SHIFT - 1)) - 1
_LEVEL_BITS = 4
_DEEPEST = KEY_BITS // _LEVEL_BITS
_PAGE_ENTRIES = 512
_PREFIX_BITS = _LEVEL_BITS * np.arange(_DEEPEST + 1)  # by level: how much of a key chooses its page


def entries_of(keys: Ints, numbers: Ints) -> Ints:
    return keys << _KEY_SHIFT | numbers << 1


class Postings:
    def __init__(self, workspace: Workspace) -> None:
        self._pages = PagePool(workspace, "postings")
        self._head = workspace.table("postings-head", TEXT, packed(tuple[int, int]))

    def find(self, keys: Ints) -> Ragged:
        """The records that have each key. It is quickest if the keys are sorted."""
        depth, _ = self._size()
        pool, starts, lengths = self._pages.locate(
            _page_ids(keys[:, None], _PREFIX_BITS[: depth + 1]).ravel()
        )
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
        bits = _PREFIX_BITS[level]
        ids = _page_ids(entries >> _KEY_SHIFT, bits)
        ids = ids[run_starts(ids)]
        merged = _without_cancelled(_merged(self._pages.read(ids).values.view(np.int64), entries))
        starts = merged.searchsorted(ids - (1 << bits) << 63 - bits).tolist()
        has_removals = (merged & 1).any()
        pages: dict[int, bytes | None] = {}
        moving = [entries[:0]]
        for page_id, start, end in zip(ids.tolist(), starts, [*starts[1:], len(merged)], strict=True):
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


def _page_ids(keys: Ints, prefix_bits: Ints) -> Ints:
    return keys >> KEY_BITS - prefix_bits | 1 << prefix_bits


@kernel
def _stretches(entries: Ints, starts: Ints, lengths: Ints, keys: Ints, levels: int) -> tuple[Ints, Ints]:
    """Narrows each key's page on each level down to the start and end of that key's entries."""
    firsts, ends = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    for at in range(len(starts)):
        key, page_end = keys[at // levels], (starts[at] + lengths[at]) // WORD
        end = firsts[at] = first_from(entries, starts[at] // WORD, page_end, key << _KEY_SHIFT)
        while end < page_end and entries[end] >> _KEY_SHIFT == key:
            end += 1
        ends[at] = end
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
def _merged(old: Ints, new: Ints) -> Ints:
    merged = np.empty(len(old) + len(new), np.int64)
    taken = 0  # of the new ones
    for at in range(len(merged)):
        if at - taken < len(old) and (taken == len(new) or old[at - taken] <= new[taken]):
            merged[at] = old[at - taken]
        else:
            merged[at] = new[taken]
            taken += 1
    return merged


def _without_cancelled(entries: Ints) -> Ints:
    if not (entries & 1).any():
        return entries
    firsts = run_starts(entries >> 1).nonzero()[0]
    net = np.add.reduceat(1 - 2 * (entries & 1), firsts)
    kept: Ints = (entries[firsts] & ~1 | (net < 0))[net != 0]
    return kept


def _mostly_removals(page: Ints) -> bool:
    return 3 * int((page & 1).sum()) > 2 * len(page)
