"""The stored records as the matcher sees them: it finds the pairs worth comparing, and compares them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.arrays import Flags, Ints, distinct, ranks, run_starts
from pagefold.matching.adaptive.candidates import FULL_KEY, KEY_BYTES, CandidateIndex, Canopies
from pagefold.matching.adaptive.comparison import Comparer, Comparison
from pagefold.matching.adaptive.frequencies import Frequencies
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.profiles import HASH_SHIFT, Profile, Profiler, digest, identifying_keys
from pagefold.matching.adaptive.roster import GROUP, PART, SOURCE, Roster
from pagefold.schemas.records import Record
from pagefold.store.workspace import NUMBER, TEXT, Workspace, packed

_CANOPY = 24  # records found by their keys, of which the best are compared
_ACROSS_SOURCES = 10
_INSIDE_SOURCE = 8
_FROM_ONE_GROUP = 3  # or ten duplicates would hide every rival
_LEAST_SHARE = 0.15  # of the best candidate's votes
_LEAST_SHARE_ON_ARRIVAL = 0.25
_LOOKUPS_AT_ONCE = 1000
_GENERIC_AT = np.array([16, 64, FULL_KEY])  # records; when a value reaches one of these, it is judged anew
_CACHED_PROFILES = 250_000


class NumberPairs(NamedTuple):
    """Each pair once, in order."""

    low: Ints
    high: Ints


def number_pairs(one: Ints, other: Ints) -> NumberPairs:
    low, high = np.minimum(one, other), np.maximum(one, other)
    order = np.lexsort((high, low))
    low, high = low[order], high[order]
    first = run_starts(low) | run_starts(high)
    return NumberPairs(low[first], high[first])


def merged_pairs(parts: list[NumberPairs]) -> NumberPairs:
    if len(parts) == 1:
        return parts[0]
    none = np.empty(0, np.int64)
    return number_pairs(*map(np.concatenate, zip((none, none), *parts, strict=True)))


@lru_cache(10_000)
def source_id(source: str) -> int:
    return digest(source, 31) or 1


def listing_id(record: Record) -> int:
    return digest(record.listing, 62) + 1 if record.listing else 0


class Corpus:
    def __init__(self, layout: Layout, workspace: Workspace) -> None:
        self.roster = Roster(workspace)
        self.profiler = Profiler(layout)
        self.frequencies = Frequencies(workspace)
        self._layout = layout
        self._index = CandidateIndex(workspace)
        self._comparer = Comparer(layout, self.frequencies)
        self._profiles = workspace.table("profiles", NUMBER, packed(Profile), _CACHED_PROFILES)
        self._totals = workspace.table("totals", TEXT, packed(int))

    @property
    def counted(self) -> int:
        """The records that the frequencies cover, which is all but the copies."""
        return self._totals.get("counted") or 0

    def add(self, records: Mapping[int, Record]) -> tuple[NumberPairs, Ints]:
        """Returns their candidate pairs, and the records that hold a value which has just become generic.

        A record that is on the roster already stays in its group.
        """
        numbers = np.fromiter(records, np.int64, len(records))
        profiles = [self.profiler.profile(record) for record in records.values()]
        canopies, filed = self._index.add(numbers, [profile.keys for profile in profiles], _CANOPY)
        for profile, keys in zip(profiles, filed, strict=True):
            profile.is_copy = bool(profile.keys) and not keys
            profile.keys = keys or profile.keys[:KEY_BYTES]
        self._profiles.update(dict(zip(records, profiles, strict=True)))
        rows = np.array(
            [(n, source_id(r.source), self.profiler.part(r), listing_id(r)) for n, r in records.items()]
        )
        old = self.roster.rows(numbers)
        rows[:, GROUP] = np.where(old[:, SOURCE], old[:, GROUP], numbers)
        self.roster.write(numbers, rows)
        return self._chosen(numbers, profiles, canopies, by_group=True), self._count_in(profiles)

    def remove(self, numbers: list[int]) -> None:
        """Leaves them on the roster, until their groups have been redone."""
        stored = zip(numbers, self._profiles.need(numbers), strict=True)
        filed = {number: profile for number, profile in stored if not profile.is_copy}
        self._index.remove(np.array(list(filed), np.int64), [profile.keys for profile in filed.values()])
        self.frequencies.change(_terms(list(filed.values())) >> HASH_SHIFT, -1)
        self._totals.put("counted", self.counted - len(filed))
        self._profiles.update(dict.fromkeys(numbers))

    def holds(self, numbers: Ints) -> Flags:
        return np.array(
            [profile is not None for profile in self._profiles.get_many(numbers.tolist())], np.bool_
        )

    def held(self, numbers: Ints) -> Ints:
        return numbers[self.holds(numbers)]

    def held_pairs(self, pairs: NumberPairs) -> NumberPairs:
        both = self.holds(pairs.low) & self.holds(pairs.high)
        return NumberPairs(pairs.low[both], pairs.high[both])

    def copies_among(self, numbers: list[int]) -> list[int]:
        return [
            n
            for n, profile in zip(numbers, self._profiles.get_many(numbers), strict=True)
            if profile and profile.is_copy
        ]

    def candidates(self, numbers: Ints) -> NumberPairs:
        """Of stored records, among all others and whatever groups those are in."""
        found = []
        for some in _in_parts(numbers):
            profiles = self._profiles.need(some.tolist())
            canopies = self._index.look_up(some, [profile.keys for profile in profiles], _CANOPY)
            found.append(self._chosen(some, profiles, canopies, by_group=False))
        return merged_pairs(found)

    def outside_candidates(self, numbers: Ints, cliques: Ints) -> NumberPairs:
        """For members of large cliques, whose own members took all their places: the best of the others.

        `numbers` are all the records, in order, and `cliques` labels them.
        """
        asking = np.bincount(cliques)[cliques] > _INSIDE_SOURCE // 2
        found = []
        for some in _in_parts(numbers[asking]):
            keys = [profile.keys for profile in self._profiles.need(some.tolist())]
            query, number, share = self._index.look_up(some, keys, FULL_KEY)
            theirs = cliques[numbers.searchsorted(number)]
            wanted = (share >= _LEAST_SHARE) & (theirs != cliques[numbers.searchsorted(some)][query])
            wanted &= ranks(theirs * len(some) + query) < _FROM_ONE_GROUP
            query, number = query[wanted], number[wanted]
            wanted = ranks(query) < _INSIDE_SOURCE // 2
            found.append(number_pairs(some[query[wanted]], number[wanted]))
        return merged_pairs(found)

    def compare(self, pairs: NumberPairs) -> Comparison:
        numbers = distinct(np.concatenate(pairs))
        profiles = self._profiles.need(numbers.tolist())
        left, right = numbers.searchsorted(pairs.low), numbers.searchsorted(pairs.high)
        return self._comparer.compare(profiles, left, right, self.counted)

    def compare_stranger(self, record: Record) -> tuple[Ints, Comparison]:
        """The candidates of a record that is not stored, and how it compares with each."""
        profile, part = self.profiler.profile(record), self.profiler.part(record)
        numbers = self._index.look_up(np.array([-1]), [profile.keys], _CANOPY).number
        parts = self.roster.rows(numbers)[:, PART]
        numbers = numbers[(parts == part) | (parts == 0) | (part == 0)]
        profiles, right = [profile, *self._profiles.need(numbers.tolist())], np.arange(len(numbers)) + 1
        return numbers, self._comparer.compare(profiles, 0 * right, right, self.counted)

    def search(self, text: str, limit: int) -> list[int]:
        return self._index.search(self.profiler.search_keys(text), limit)

    def _chosen(
        self, numbers: Ints, profiles: list[Profile], canopies: Canopies, *, by_group: bool
    ) -> NumberPairs:
        near = canopies.share >= (_LEAST_SHARE_ON_ARRIVAL if by_group else _LEAST_SHARE)
        query, found = canopies.query[near], canopies.number[near]
        rows = self.roster.rows(np.concatenate((numbers, found)))
        own, other = rows[query], rows[len(numbers) :]
        wanted = (own[:, PART] == other[:, PART]) | (np.minimum(own[:, PART], other[:, PART]) == 0)
        if by_group:
            wanted &= ranks(other[:, GROUP] * len(numbers) + query) < _FROM_ONE_GROUP
        query, found, inside = query[wanted], found[wanted], (own[:, SOURCE] == other[:, SOURCE])[wanted]
        most = np.where(inside, _INSIDE_SOURCE, _ACROSS_SOURCES)
        if by_group:
            most[np.array([profile.is_copy for profile in profiles])[query]] = 1
        wanted = ranks(2 * query + inside) < most
        return number_pairs(numbers[query[wanted]], found[wanted])

    def _count_in(self, profiles: list[Profile]) -> Ints:
        """Returns the stored records that hold a value which these have made generic."""
        counted = [profile for profile in profiles if not profile.is_copy]
        self._totals.put("counted", self.counted + len(counted))
        terms = _terms(counted)
        hashes = terms >> HASH_SHIFT
        before = _GENERIC_AT.searchsorted(self.frequencies.of(hashes), "right")
        self.frequencies.change(hashes, 1)
        risen = terms[_GENERIC_AT.searchsorted(self.frequencies.of(hashes), "right") > before]
        keys = identifying_keys(risen) if len(risen) else b""
        return np.array(self._index.search(keys, FULL_KEY * len(keys)) if keys else [], np.int64)


def _in_parts(numbers: Ints) -> list[Ints]:
    return [numbers[start : start + _LOOKUPS_AT_ONCE] for start in range(0, len(numbers), _LOOKUPS_AT_ONCE)]


def _terms(profiles: list[Profile]) -> Ints:
    return np.frombuffer(b"".join([profile.terms for profile in profiles]), np.int64)
