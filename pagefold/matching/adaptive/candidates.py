"""Finds, for each record, the stored records that share most of its rare keys."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.arrays import Flags, Floats, Ints, owners, run_starts, spans
from pagefold.matching.adaptive.postings import NUMBER_MASK, Postings, entries_of
from pagefold.store.workspace import Workspace

FULL_KEY = 256  # records; a key this common takes no more, which bounds every list
_COPIES = 6  # of identical records, the index holds this many
_BUDGET_PER_KEY = 12  # a record reads its rarest lists, up to so many entries for each key it has
_LEAST_BUDGET = 64
_VOTE_BITS = 8
_QUERY_SHIFT = NUMBER_MASK.bit_length() + _VOTE_BITS
_MOST_VOTES = (1 << 20) - 1
_NOTHING = np.empty(0, np.int64)


class Canopies(NamedTuple):
    """Sorted by query, and then best first."""

    query: Ints  # the index of the record that looked
    number: Ints  # the record that it found
    share: Floats  # its votes, as a share of the best one's


class _Keys(NamedTuple):
    """The keys of some records, sorted by key and then by record."""

    key: Ints
    query: Ints
    is_first: Flags  # among its record's keys


class CandidateIndex:
    def __init__(self, workspace: Workspace) -> None:
        self._postings = Postings(workspace)

    def add(self, numbers: Ints, keys: Sequence[bytes], most: int) -> tuple[Canopies, list[bytes]]:
        """Each record, in rising order, looks among the stored ones and those before it, and is filed.

        Also returns the keys that each was filed under, which `remove` needs.
        """
        flat = _flattened(keys)
        entries = entries_of(flat.key, numbers[flat.query])
        pool, starts, lengths = self._postings.find(flat.key, entries)
        lengths[-1] = len(pool) - len(entries) + np.arange(len(entries)) - starts[-1]
        sizes = _live_sizes(pool, starts, lengths)
        is_copy = np.zeros(len(keys), np.bool_)
        is_copy[flat.query[flat.is_first & (sizes >= _COPIES)]] = True
        # Copies get no place in the lists of this batch either, so that they crowd nobody out.
        filed = ~is_copy[flat.query]
        if not filed.all():
            pool = np.concatenate((pool[: len(pool) - len(entries)], entries[filed]))
            before, first = filed.cumsum() - filed, flat.key.searchsorted(flat.key)
            starts[-1] = len(pool) - filed.sum() + before[first]
            sizes += before - before[first] - lengths[-1]
            lengths[-1] = before - before[first]
        filed &= (sizes < FULL_KEY) | flat.is_first
        lengths[-1] = np.minimum(lengths[-1], FULL_KEY)
        self._postings.write(entries[filed])
        kept = list(keys)
        if not filed.all():
            order = flat.query[filed].argsort(kind="stable")
            packed = flat.key[filed][order].astype(np.int32).tobytes()
            ends = (4 * np.bincount(flat.query[filed], minlength=len(keys)).cumsum()).tolist()
            kept = [packed[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        return _vote(flat, numbers, pool, starts, lengths, sizes, most), kept

    def remove(self, numbers: Ints, keys: Sequence[bytes]) -> None:
        flat = _flattened(keys)
        self._postings.write(entries_of(flat.key, numbers[flat.query]), removing=True)

    def look_up(self, numbers: Ints, keys: Sequence[bytes], most: int) -> Canopies:
        """No record finds itself. Give -1 as the number of one that is not stored."""
        flat = _flattened(keys)
        pool, starts, lengths = self._postings.find(flat.key, _NOTHING)
        sizes = _live_sizes(pool, starts, lengths) - (numbers[flat.query] >= 0)
        return _vote(flat, numbers, pool, starts, lengths, sizes, most)


def _flattened(keys: Sequence[bytes]) -> _Keys:
    query = owners(np.array([len(packed) >> 2 for packed in keys], np.int64))
    key = np.frombuffer(b"".join(keys), np.int32).astype(np.int64)
    tagged = np.sort(key << 32 | query << 1 | run_starts(query))
    return _Keys(tagged >> 32, tagged >> 1 & (1 << 31) - 1, (tagged & 1) > 0)


def _live_sizes(pool: Ints, starts: Ints, lengths: Ints) -> Ints:
    """How many records each key has: a removal that is still on its way down cancels one entry."""
    sizes: Ints = lengths.sum(axis=0)
    removals = (pool & 1).nonzero()[0]
    if len(removals):
        sizes -= 2 * (removals.searchsorted(starts + lengths) - removals.searchsorted(starts)).sum(axis=0)
    return sizes


def _vote(flat: _Keys, numbers: Ints, pool: Ints, starts: Ints, lengths: Ints, sizes: Ints, most: int) -> Canopies:
    sizes = np.minimum(np.maximum(sizes, 0), FULL_KEY)
    order = (flat.query * (FULL_KEY + 1) + sizes).argsort(kind="stable")
    query, sizes = flat.query[order], sizes[order]
    spent = sizes.cumsum() - sizes
    spent -= spent[query.searchsorted(query)]
    budget = np.maximum(_BUDGET_PER_KEY * np.bincount(query), _LEAST_BUDGET)[query]
    read = (sizes > 0) & ((spent == 0) | (spent + sizes <= budget))
    order, query = order[read], query[read]

    half = 1 << _VOTE_BITS - 1
    weight = (10 * np.log(8 * FULL_KEY / (sizes[read] + 1))).astype(np.int64)
    lengths = lengths[:, order].T
    entries, counts = pool[spans(starts[:, order].T.ravel(), lengths.ravel())], lengths.sum(axis=1)
    signed = weight.repeat(counts) * (1 - 2 * (entries & 1))
    ballots = np.sort(query.repeat(counts) << _QUERY_SHIFT | (entries >> 1 & NUMBER_MASK) << _VOTE_BITS | signed + half)
    firsts = run_starts(ballots >> _VOTE_BITS).nonzero()[0]
    votes = np.add.reduceat((ballots & 2 * half - 1) - half, firsts)
    query, number = ballots[firsts] >> _QUERY_SHIFT, ballots[firsts] >> _VOTE_BITS & NUMBER_MASK
    votes[number == numbers[query]] = 0

    order = (query << 20 | _MOST_VOTES - votes).argsort(kind="stable")
    best = query.searchsorted(query)
    top = (np.arange(len(order)) - best < most) & (votes[order] > 0)
    chosen = order[top]
    return Canopies(query[chosen], number[chosen], votes[chosen] / votes[order[best[top]]])
