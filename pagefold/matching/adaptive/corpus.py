"""The stored records as the matcher sees them: it finds the pairs worth comparing, and compares them."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import compress

import numpy as np

from pagefold.matching.adaptive.candidates import FULL_KEY, CandidateIndex, Canopies, Reach
from pagefold.matching.adaptive.comparing.comparison import Comparer, Comparison
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.numeric.arrays import NONE, Flags, Ints, ranks, serials
from pagefold.matching.adaptive.numeric.kernels import kernel
from pagefold.matching.adaptive.numeric.pairs import NumberPairs, merged_pairs, number_pairs
from pagefold.matching.adaptive.numeric.ragged import Ragged
from pagefold.matching.adaptive.profiling.profiles import Profiler
from pagefold.matching.adaptive.profiling.readings import HASH_SHIFT, digest, identifying_keys
from pagefold.matching.adaptive.tables.frequencies import Frequencies
from pagefold.matching.adaptive.tables.postings import NUMBER_MASK
from pagefold.matching.adaptive.tables.roster import GROUP, LISTING, PART, SOURCE, Roster, are_apart
from pagefold.matching.adaptive.tables.shelves import Shelves
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.records import Record
from pagefold.store.workspace import TEXT, Workspace, packed

_ON_ARRIVAL = Reach(most=24, least_share=0.25, budget=12)
_AT_LEISURE = Reach(most=24, least_share=0.15, budget=24)
# Of the records that it finds, a record is compared with so many.
_ACROSS_SOURCES = 10
_INSIDE_SOURCE = 8
_FROM_ONE_GROUP = 3  # or ten duplicates would hide every rival
_LOOKUPS_AT_ONCE = 1000
_PAIRS_AT_ONCE = 8192
_GENERIC_AT = np.array([16, 64, FULL_KEY])  # records; when a value reaches one of these, it is judged anew

# The parts of a stored profile. Its keys are those that it is filed under. A copy of enough other records is
# neither filed nor counted, and has only the key that finds those.
_PARTS = _TERMS, _TEXT, _NUMBERS, _KEYS, _STANDING = range(5)
_COMPARED = _TERMS, _TEXT, _NUMBERS
_ABSENT, _FILED, _COPY = range(3)
_STANDINGS = {False: bytes([_FILED]), True: bytes([_COPY])}


@lru_cache(10_000)
def source_id(source: str) -> int:
    return digest(source, 31) or 1


def listing_id(record: Record) -> int:
    return digest(record.listing, 62) + 1 if record.listing else 0


class Corpus:
    def __init__(self, layout: Layout, workspace: Workspace) -> None:
        self.roster = Roster(workspace)
        self._profiler = Profiler(layout)
        self.frequencies = Frequencies(workspace)
        self._index = CandidateIndex(workspace)
        self._comparer = Comparer(layout, self.frequencies)
        self._profiles = Shelves(workspace, "profiles", len(_PARTS))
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
        if max(records) > NUMBER_MASK:
            raise PagefoldError(
                f"this shard has taken {NUMBER_MASK:,} records, which is all it can number. "
                "`pagefold rebuild` numbers the live ones anew."
            )
        profiles = self._profiler.profiles(list(records.values()))
        canopies, kept, is_copy = self._index.add(numbers, profiles.keys, _ON_ARRIVAL)
        parts = zip(
            profiles.terms,
            profiles.texts,
            profiles.numbers,
            kept.packed(),
            map(_STANDINGS.__getitem__, is_copy.tolist()),
            strict=True,
        )
        self._profiles.write(dict(zip(records, parts, strict=True)))

        rows = self.roster.rows(numbers)
        rows[:, GROUP] = np.where(rows[:, SOURCE], rows[:, GROUP], numbers)
        rows[:, SOURCE] = [source_id(record.source) for record in records.values()]
        rows[:, PART] = profiles.parts
        rows[:, LISTING] = list(map(listing_id, records.values()))
        self.roster.write(numbers, rows)
        counted = list(compress(profiles.terms, (~is_copy).tolist()))
        return self._chosen(numbers, canopies, is_copy, _FROM_ONE_GROUP), self._count_in(counted)

    def remove(self, numbers: list[int]) -> None:
        """Leaves them on the roster, until their groups have been redone."""
        filed = np.array(numbers, np.int64)
        filed = filed[self._standings(filed) == _FILED]
        self._index.remove(filed, self._keys(filed))
        (terms,) = self._profiles.read(filed, [_TERMS])
        self.frequencies.change(terms.values.view(np.int64) >> HASH_SHIFT, -1)
        self._totals.put("counted", self.counted - len(filed))
        self._profiles.write(dict.fromkeys(numbers, [b""] * len(_PARTS)))

    def holds(self, numbers: Ints) -> Flags:
        held: Flags = self._standings(numbers) != _ABSENT
        return held

    def held(self, numbers: Ints) -> Ints:
        return numbers[self.holds(numbers)]

    def held_pairs(self, pairs: NumberPairs) -> NumberPairs:
        both = self.holds(pairs.low) & self.holds(pairs.high)
        return NumberPairs(pairs.low[both], pairs.high[both])

    def copies_among(self, numbers: Ints) -> Ints:
        copies: Ints = numbers[self._standings(numbers) == _COPY]
        return copies

    def candidates(self, numbers: Ints) -> NumberPairs:
        """Of stored records, among all others and whatever groups those are in."""
        found = []
        for some in _in_parts(numbers, _LOOKUPS_AT_ONCE):
            canopies = self._index.look_up(some, self._keys(some), _AT_LEISURE)
            found.append(self._chosen(some, canopies, np.zeros(len(some), np.bool_), _AT_LEISURE.most))
        return merged_pairs(found)

    def outside_candidates(self, numbers: Ints, cliques: Ints) -> NumberPairs:
        """For members of large cliques, whose own members took all their places: the best of the others.

        `numbers` are all the records, in order, and `cliques` labels them.
        """
        asking = np.bincount(cliques)[cliques] > _INSIDE_SOURCE // 2
        found = []
        for some in _in_parts(numbers[asking], _LOOKUPS_AT_ONCE):
            query, number = self._index.look_up(some, self._keys(some), _AT_LEISURE._replace(most=FULL_KEY))
            theirs = cliques[numbers.searchsorted(number)]
            wanted = theirs != cliques[numbers.searchsorted(some)][query]
            wanted &= ranks(theirs * len(some) + query) < _FROM_ONE_GROUP
            query, number = query[wanted], number[wanted]
            wanted = ranks(query) < _INSIDE_SOURCE // 2
            found.append(number_pairs(some[query[wanted]], number[wanted]))
        return merged_pairs(found)

    def compare(self, pairs: NumberPairs) -> Comparison:
        parts = []
        for low, high in zip(*[_in_parts(side, _PAIRS_AT_ONCE) or [side] for side in pairs], strict=True):
            numbers, places = serials(np.concatenate((low, high)))
            profiles = self._profiles.read(numbers, _COMPARED)
            parts.append(
                self._comparer.compare(profiles, places[: len(low)], places[len(low) :], self.counted)
            )
        return parts[0] if len(parts) == 1 else Comparison(*map(np.concatenate, zip(*parts, strict=True)))

    def compare_stranger(self, record: Record) -> tuple[Ints, Comparison]:
        """The candidates of a record that is not stored, and how it compares with each."""
        own = self._profiler.profiles([record])
        numbers = self._index.look_up(
            np.array([NONE]), own.keys, _AT_LEISURE._replace(least_share=0.0)
        ).number
        parts, (part,) = self.roster.rows(numbers)[:, PART], own.parts
        numbers = numbers[[not are_apart(part, other) for other in parts.tolist()]]
        stored = self._profiles.read(numbers, _COMPARED)
        profiles = list(map(Ragged.followed_by, map(Ragged.of, (own.terms, own.texts, own.numbers)), stored))
        right = np.arange(len(numbers)) + 1
        return numbers, self._comparer.compare(profiles, 0 * right, right, self.counted)

    def search(self, text: str, limit: int) -> list[int]:
        """The records that have most of its keys, however common those are."""
        canopy = self._index.look_up(
            np.array([NONE]), self._profiler.search_keys(text), Reach(limit, 0.0, FULL_KEY)
        )
        numbers: list[int] = canopy.number.tolist()
        return numbers

    def _keys(self, numbers: Ints) -> Ragged:
        keys = self._profiles.read(numbers, [_KEYS])[0].viewed(np.int32)
        return Ragged(keys.values.astype(np.int64), keys.bounds)

    def _standings(self, numbers: Ints) -> Ints:
        (stored,) = self._profiles.read(numbers, [_STANDING])
        standings = np.full(len(numbers), _ABSENT)
        standings[stored.lengths() > 0] = stored.values
        return standings

    def _chosen(self, numbers: Ints, canopies: Canopies, is_copy: Flags, from_one_group: int) -> NumberPairs:
        rows = self.roster.rows(np.concatenate((numbers, canopies.number)))
        wanted = _worth_comparing(
            canopies.query, rows[: len(numbers)], rows[len(numbers) :], is_copy, from_one_group
        )
        return number_pairs(numbers[canopies.query[wanted]], canopies.number[wanted])

    def _count_in(self, profiles: list[bytes]) -> Ints:
        """Returns the stored records that hold a value which these terms have made generic."""
        self._totals.put("counted", self.counted + len(profiles))
        terms = np.frombuffer(b"".join(profiles), np.int64)
        hashes = terms >> HASH_SHIFT
        before = _GENERIC_AT.searchsorted(self.frequencies.of(hashes), "right")
        self.frequencies.change(hashes, 1)
        risen = terms[_GENERIC_AT.searchsorted(self.frequencies.of(hashes), "right") > before]
        return self._index.holders(identifying_keys(risen)) if len(risen) else risen


def _in_parts(numbers: Ints, size: int) -> list[Ints]:
    return [numbers[start : start + size] for start in range(0, len(numbers), size)]


@kernel
def _worth_comparing(query: Ints, askers: Ints, found: Ints, is_copy: Flags, from_one_group: int) -> Flags:
    """`askers` and `found` are roster rows."""
    wanted = np.zeros(len(query), np.bool_)
    first = inside = across = 0
    for at in range(len(query)):
        if query[at] != query[first]:
            first, inside, across = at, 0, 0
        asker, mates = askers[query[at]], 0
        for earlier in range(first, at):
            mates += found[earlier, GROUP] == found[at, GROUP]
        if mates >= from_one_group or are_apart(asker[PART], found[at, PART]):
            continue
        if asker[SOURCE] == found[at, SOURCE]:
            wanted[at] = inside < (1 if is_copy[query[at]] else _INSIDE_SOURCE)
            inside += 1
        else:
            wanted[at] = across < (1 if is_copy[query[at]] else _ACROSS_SOURCES)
            across += 1
    return wanted
