"""Finds, for each record, the stored records that share most of its rare keys."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.arrays import Flags, Floats, Ints, owners, run_starts, spans
from pagefold.matching.adaptive.postings import NUMBER_MASK, Found, Postings, entries_of
from pagefold.store.workspace import Workspace

FULL_KEY = 256  # records; a key this common takes no more, which bounds every list
_COPIES = 6  # of identical records, the index holds this many
_BUDGET = 24  # a record reads its rarest lists, up to so many entries for each key it has
_BUDGET_ON_ARRIVAL = 12
_LEAST_BUDGET = 64
_VOTE_BITS = 8
_QUERY_SHIFT = NUMBER_MASK.bit_length() + _VOTE_BITS
_TALLY_BITS = 20
KEY_BYTES = 4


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
        """Each record looks among the stored ones and those before it, and is then filed.

        Also returns the keys that each was filed under, which `remove` needs. A copy is filed under none.
        """
        flat = _flattened(keys)
        entries = entries_of(flat.key, numbers[flat.query])
        found = self._postings.find(flat.key)
        stored = _live_sizes(found)
        first = flat.key.searchsorted(flat.key)
        is_copy = np.zeros(len(keys), np.bool_)
        is_copy[flat.query[flat.is_first & (stored + np.arange(len(first)) - first >= _COPIES)]] = True
        filed = ~is_copy[flat.query]
        # The entries of this batch are one more level, in which each record sees only those before it.
        before = filed.cumsum() - filed
        earlier = np.minimum(before - before[first], FULL_KEY)
        found = Found(
            np.concatenate((found.pool, entries[filed])),
            np.concatenate((found.starts, [len(found.pool) + before[first]])),
            np.concatenate((found.lengths, [earlier])),
        )
        filed &= stored + earlier < FULL_KEY
        self._postings.write(entries[filed])
        kept = list(keys) if filed.all() else _by_record(flat.key[filed], flat.query[filed], len(keys))
        return _vote(flat, numbers, found, stored + earlier, most, _BUDGET_ON_ARRIVAL), kept

    def remove(self, numbers: Ints, keys: Sequence[bytes]) -> None:
        flat = _flattened(keys)
        self._postings.write(entries_of(flat.key, numbers[flat.query]), removing=True)

    def look_up(self, numbers: Ints, keys: Sequence[bytes], most: int) -> Canopies:
        """No record finds itself. Give -1 as the number of one that is not stored."""
        flat = _flattened(keys)
        found = self._postings.find(flat.key)
        return _vote(flat, numbers, found, _live_sizes(found) - (numbers[flat.query] >= 0), most, _BUDGET)

    def search(self, keys: bytes, most: int) -> list[int]:
        """The records that have most of these keys, however common the keys are."""
        flat = _flattened([keys])
        found = self._postings.find(flat.key)
        canopy = _vote(flat, np.array([-1]), found, _live_sizes(found), most, FULL_KEY)
        numbers: list[int] = canopy.number.tolist()
        return numbers


def _flattened(keys: Sequence[bytes]) -> _Keys:
    query = owners(np.array([len(packed) // KEY_BYTES for packed in keys], np.int64))
    key = np.frombuffer(b"".join(keys), np.int32).astype(np.int64)
    tagged = np.sort(key << 32 | query << 1 | run_starts(query))
    return _Keys(tagged >> 32, tagged >> 1 & (1 << 31) - 1, (tagged & 1) > 0)


def _by_record(keys: Ints, query: Ints, records: int) -> list[bytes]:
    packed = keys[query.argsort(kind="stable")].astype(np.int32).tobytes()
    ends = (KEY_BYTES * np.bincount(query, minlength=records).cumsum()).tolist()
    return [packed[start:end] for start, end in pairwise([0, *ends])]


def _live_sizes(found: Found) -> Ints:
    """How many records each key has: a removal that is still on its way down cancels one entry."""
    pool, starts, lengths = found
    sizes: Ints = lengths.sum(axis=0)
    removals = (pool & 1).nonzero()[0]
    if len(removals):
        sizes -= 2 * (removals.searchsorted(starts + lengths) - removals.searchsorted(starts)).sum(axis=0)
    return sizes


def _vote(flat: _Keys, numbers: Ints, found: Found, sizes: Ints, most: int, per_key: int) -> Canopies:
    """Each key that a query can afford votes for its records, the more the rarer it is."""
    pool, starts, lengths = found
    sizes = np.minimum(np.maximum(sizes, 0), FULL_KEY)
    order = (flat.query * (FULL_KEY + 1) + sizes).argsort(kind="stable")
    query, sizes = flat.query[order], sizes[order]
    spent = sizes.cumsum() - sizes
    spent -= spent[query.searchsorted(query)]
    budget = np.maximum(per_key * np.bincount(query), _LEAST_BUDGET)[query]
    read = (sizes > 0) & ((spent == 0) | (spent + sizes <= budget))
    order, query = order[read], query[read]

    half = 1 << _VOTE_BITS - 1
    weight = (10 * np.log(8 * FULL_KEY / (sizes[read] + 1))).astype(np.int64)
    lengths = lengths[:, order].T
    entries, counts = pool[spans(starts[:, order].T.ravel(), lengths.ravel())], lengths.sum(axis=1)
    signed = weight.repeat(counts) * (1 - 2 * (entries & 1))
    ballots = np.sort(
        query.repeat(counts) << _QUERY_SHIFT | (entries >> 1 & NUMBER_MASK) << _VOTE_BITS | signed + half
    )
    firsts = run_starts(ballots >> _VOTE_BITS).nonzero()[0]
    votes = np.add.reduceat((ballots & 2 * half - 1) - half, firsts)
    query, number = ballots[firsts] >> _QUERY_SHIFT, ballots[firsts] >> _VOTE_BITS & NUMBER_MASK
    votes[number == numbers[query]] = 0

    # Among equals the newest come first, so that no old record becomes everybody's candidate.
    order = (-query << _TALLY_BITS | np.maximum(votes, 0)).argsort(kind="stable")[::-1]
    best = query.searchsorted(query)
    top = (np.arange(len(order)) - best < most) & (votes[order] > 0)
    chosen = order[top]
    return Canopies(query[chosen], number[chosen], votes[chosen] / votes[order[best[top]]])
