"""Finds, for each record, the stored records that share most of its rare keys."""

from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import NONE, Flags, Ints, indexed, scattered, table_size
from pagefold.matching.adaptive.numeric.kernels import kernel, step
from pagefold.matching.adaptive.numeric.ragged import Ragged
from pagefold.matching.adaptive.tables.postings import NUMBER_MASK, Postings, entries_of
from pagefold.store.workspace import Workspace

FULL_KEY = 256  # records; a key this common takes no more, which bounds every list
_COPIES = 6  # of identical records, the index holds this many
_LEAST_BUDGET = 64
_NUMBER_BITS = NUMBER_MASK.bit_length()
_VOTES = (10 * np.log(8 * FULL_KEY / np.arange(1, FULL_KEY + 2))).astype(np.int64)  # by a key's records


class Reach(NamedTuple):
    """How far a record looks."""

    most: int  # records
    least_share: float  # of the best one's votes
    budget: int  # it reads its rarest lists, up to so many entries for each key it has


class Canopies(NamedTuple):
    """Sorted by query, and then best first."""

    query: Ints  # the index of the record that looked
    number: Ints  # the record that it found


class _Lists(NamedTuple):
    """For each key of each record, the stretch of `numbers` that it sees."""

    numbers: Ints
    starts: Ints
    lengths: Ints


class CandidateIndex:
    def __init__(self, workspace: Workspace) -> None:
        self._postings = Postings(workspace)

    def add(self, numbers: Ints, keys: Ragged, reach: Reach) -> tuple[Canopies, Ragged, Flags]:
        """Each record looks among the stored ones and those before it, and is then filed.

        Also returns the keys that each is filed under, in 32 bits, and whether it is a copy of enough others.
        A copy is not filed, and keeps only its first key, which finds those others.
        """
        distinct_keys, which = indexed(keys.values)
        held = self._postings.find(distinct_keys)
        holders, starts, lengths, is_filed, is_copy = _extend(numbers, which, keys.bounds, *held)
        entries, kept, bounds = _filed(numbers, *keys, is_filed, is_copy)
        self._postings.write(entries)
        canopies = _canopies(_Lists(holders, starts, lengths), keys, np.full(len(numbers), NONE), reach)
        return canopies, Ragged(kept, bounds), is_copy

    def remove(self, numbers: Ints, keys: Ragged) -> None:
        self._postings.write(entries_of(keys.values, numbers.repeat(keys.lengths())), removing=True)

    def look_up(self, numbers: Ints, keys: Ragged, reach: Reach) -> Canopies:
        """No record finds itself. Give NONE as the number of one that is not stored."""
        distinct_keys, which = indexed(keys.values)
        found = self._postings.find(distinct_keys)
        return _canopies(
            _Lists(found.values, found.bounds[which], found.lengths()[which]), keys, numbers, reach
        )

    def holders(self, keys: Ints) -> Ints:
        """The records that have any of these keys, some of them twice."""
        return self._postings.find(keys).values


def _canopies(lists: _Lists, keys: Ragged, stored_as: Ints, reach: Reach) -> Canopies:
    return Canopies(*_vote(*lists, keys.values, keys.bounds, stored_as, *reach))


@kernel
def _extend(
    numbers: Ints, which: Ints, bounds: Ints, held: Ints, held_bounds: Ints
) -> tuple[Ints, Ints, Ints, Flags, Flags]:
    """Adds each record in turn to the lists of its keys, noting how long they were until then.

    Also returns which keys took their record, and which records are copies.
    """
    ends = np.zeros(len(held_bounds), np.int64)
    for at in range(len(which)):
        ends[which[at] + 1] += 1
    firsts = np.zeros(len(held_bounds), np.int64)
    lists = np.empty(len(held) + len(which), np.int64)
    for key in range(len(held_bounds) - 1):
        size = held_bounds[key + 1] - held_bounds[key]
        firsts[key + 1] = firsts[key] + size + ends[key + 1]
        ends[key] = firsts[key] + size
        for at in range(size):
            lists[firsts[key] + at] = held[held_bounds[key] + at]

    starts, lengths = np.empty(len(which), np.int64), np.empty(len(which), np.int64)
    is_filed, is_copy = np.zeros(len(which), np.bool_), np.zeros(len(numbers), np.bool_)
    for query in range(len(numbers)):
        for at in range(bounds[query], bounds[query + 1]):
            starts[at], lengths[at] = firsts[which[at]], ends[which[at]] - firsts[which[at]]
        is_copy[query] = _is_copy(lengths[bounds[query] : bounds[query + 1]])
        for at in range(bounds[query], bounds[query + 1]):
            if lengths[at] < FULL_KEY and not is_copy[query]:
                is_filed[at], lists[ends[which[at]]] = True, numbers[query]
                ends[which[at]] += 1
    return lists, starts, lengths, is_filed, is_copy


@step
def _is_copy(lengths: Ints) -> bool:
    """By the lists of its keys. The first alone would tell, but for the chance that its hash is another's."""
    rare = 0
    for length in lengths:
        rare += length < _COPIES
    return len(lengths) > 0 and not rare


@kernel
def _filed(
    numbers: Ints, keys: Ints, bounds: Ints, is_filed: Flags, is_copy: Flags
) -> tuple[Ints, Ints, Ints]:
    """The new entries, and the keys that each record keeps, with their bounds."""
    entries, kept = np.empty(len(keys), np.int64), np.empty(len(keys), np.int32)
    kept_bounds = np.zeros(len(bounds), np.int64)
    filed = count = 0
    for query in range(len(numbers)):
        if is_copy[query]:
            kept[count] = keys[bounds[query]]
            count += 1
        for at in range(bounds[query], bounds[query + 1]):
            if is_filed[at]:
                entries[filed], kept[count] = entries_of(keys[at], numbers[query]), keys[at]
                filed, count = filed + 1, count + 1
        kept_bounds[query + 1] = count
    return entries[:filed], kept[:count], kept_bounds


@kernel
def _vote(
    lists: Ints,
    starts: Ints,
    lengths: Ints,
    keys: Ints,
    bounds: Ints,
    stored_as: Ints,
    most: int,
    least_share: float,
    budget: int,
) -> tuple[Ints, Ints]:
    """Each key that a query can afford votes for its records, the more the rarer it is."""
    queries, found = np.empty(len(stored_as) * most, np.int64), np.empty(len(stored_as) * most, np.int64)
    count = 0
    for query in range(len(stored_as)):
        first, last = bounds[query], bounds[query + 1]
        itself = int(stored_as[query] != NONE)
        read, entries = _affordable(lengths[first:last], keys[first:last], itself, budget)
        # A tally is its votes above the record's number. So among equals the newest come first,
        # and no old record becomes everybody's candidate.
        tallies, used = np.zeros(table_size(entries), np.int64), np.empty(entries, np.int64)
        voted_for = best = 0
        for rank in range(len(read)):
            at = first + read[rank]
            votes = _VOTES[min(lengths[at] - itself, FULL_KEY)] << _NUMBER_BITS
            for place in range(starts[at], starts[at] + lengths[at]):
                if lists[place] != stored_as[query]:
                    slot = _slot(tallies, lists[place])
                    if not tallies[slot]:
                        tallies[slot], used[voted_for] = lists[place], slot
                        voted_for += 1
                    tallies[slot] += votes
                    best = max(best, tallies[slot] >> _NUMBER_BITS)
        top = found[count : count + most]
        size = 0
        for rank in range(voted_for):
            if tallies[used[rank]] >> _NUMBER_BITS >= least_share * best:
                size = _ranked(top, size, tallies[used[rank]])
        for rank in range(size):
            queries[count + rank], top[rank] = query, top[rank] & NUMBER_MASK
        count += size
    return queries[:count], found[:count]


@step
def _affordable(lengths: Ints, keys: Ints, itself: int, budget: int) -> tuple[Ints, int]:
    """Which of one record's keys to read, the rarest first, and how many entries they have."""
    order = np.empty(len(keys), np.int64)
    count = 0
    for at in range(len(keys)):
        if lengths[at] > itself:
            place = count
            while place and (lengths[order[place - 1]], keys[order[place - 1]]) > (lengths[at], keys[at]):
                order[place] = order[place - 1]
                place -= 1
            order[place] = at
            count += 1
    spent = read = 0
    while read < count:
        size = lengths[order[read]] - itself
        if read and spent + size > max(budget * len(keys), _LEAST_BUDGET):
            break
        spent += size
        read += 1
    return order[:read], spent + read * itself


@step
def _slot(tallies: Ints, number: int) -> int:
    mask = len(tallies) - 1
    slot = scattered(number) & mask
    while tallies[slot] and tallies[slot] & NUMBER_MASK != number:
        slot = slot + 1 & mask
    return slot


@step
def _ranked(top: Ints, size: int, tally: int) -> int:
    """Puts a tally among the highest, which are in order. Returns how many those are now."""
    place = size
    while place and top[place - 1] < tally:
        if place < len(top):
            top[place] = top[place - 1]
        place -= 1
    if place < len(top):
        top[place] = tally
    return min(size + 1, len(top))
