"""With several shards, a record without the key attribute could match in any of them, so each stores it.

It is in an entity on one shard only: the one that claims it most strongly, or else the first. Elsewhere it
is a guest, which only the linker sees. Shards tell each other their claims, and judge them alike.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pagefold.entities.decisions import Decisions
from pagefold.entities.identity import regroup
from pagefold.entities.ledger import NO_ENTITY, Ledger, RecordRow
from pagefold.matching.linker import Linker, Pair
from pagefold.schemas.config.match import Match
from pagefold.schemas.entities import EntityEvent
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.records import RecordKey
from pagefold.store.workspace import Table, packed

# A claim's strength is in whole nats, so that a small change of a score is no news.
_LEAST_DOUBT = 1e-16
_LISTED, _DECIDED = 100, 200  # above any score


class Claim(Struct, array_like=True, tag="claim", frozen=True):
    """A shard has grouped this record with some that have a key."""

    key: RecordKey
    shard: int
    strength: int | None  # None takes the claim back


class Sharing:
    def __init__(self, ledger: Ledger, decisions: Decisions, match: Match) -> None:
        self._ledger = ledger
        self._decisions = decisions
        self._key_field = match.partition_by if match.shards > 1 else None
        self._strengths: Table[RecordKey, dict[int, int]] = ledger.workspace.table(
            "claims", packed(RecordKey), packed(dict[int, int])
        )
        self._news: dict[RecordKey, Claim] = {}

    def claims(self) -> Iterable[Claim]:
        return (Claim(key, *each) for key, row in self._strengths.scan() for each in row.items())

    def take_news(self) -> list[Claim]:
        """This shard's claims that have changed since the last call. The other shards must hear them."""
        news, self._news = self._news, {}
        return list(news.values())

    def hear(self, claims: Sequence[Claim]) -> None:
        """A shard hears its own claims only in a rebuild, which makes them again or takes them back."""
        self._strengths.get_many([claim.key for claim in claims])  # one trip to the store for all
        for claim in claims:
            if claim.shard == self._ledger.shard:
                self._news.setdefault(claim.key, replace(claim, strength=None))
            else:
                self._note(claim)

    def misplaced(self, keys: Sequence[RecordKey]) -> list[int]:
        """Those of these records that must enter or leave an entity here. Link them again."""
        numbers = list(dict.fromkeys(filter(None, self._ledger.numbers_of(keys))))
        rows = zip(numbers, self._ledger.records.need(numbers), strict=True)
        return [number for number, row in rows if self._belongs_here(row) == (row.entity == NO_ENTITY)]

    def regroup(
        self,
        linker: Linker,
        groups: Sequence[Sequence[int]],
        before: Mapping[int, RecordRow],
        now: Mapping[int, RecordRow],
    ) -> list[EntityEvent]:
        """As `identity.regroup`, once the guests are taken out of the groups."""
        ledger = self._ledger
        if not self._key_field:
            return regroup(ledger, groups, before, now)
        numbers = [number for group in groups for number in group]
        rows = dict(zip(numbers, ledger.records.need(numbers), strict=True))
        shared = {number: row for number, row in rows.items() if self._is_shared(row)}
        self._revise_claims(linker, groups, rows, shared, before)

        guests = {number: row for number, row in shared.items() if not self._belongs_here(row)}
        earlier = {**{number: row for number, row in shared.items() if number not in now}, **before}
        ledger.head.totals.records -= len(guests) - sum(row.entity == NO_ENTITY for row in earlier.values())
        leaving = {number: row for number, row in guests.items() if row.entity != NO_ENTITY}
        ledger.records.update({number: replace(row, entity=NO_ENTITY) for number, row in leaving.items()})
        own = ([number for number in group if number not in guests] for group in groups)
        return regroup(ledger, list(filter(None, own)), {**leaving, **before}, now)

    def own_doubts(self, doubts: Mapping[Pair, float | None]) -> Mapping[Pair, float | None]:
        if not self._ledger.shard:
            return doubts
        return {pair: priority if self.asks_about(pair) else None for pair, priority in doubts.items()}

    def asks_about(self, pair: Sequence[int]) -> bool:
        """Every shard may doubt a pair of two shared records. Only the first puts it up for review."""
        rows = self._ledger.records.get_many(pair)
        return not self._ledger.shard or not all(row and self._is_shared(row) for row in rows)

    def _is_shared(self, row: RecordRow) -> bool:
        return self._key_field not in row.record.values

    def _belongs_here(self, row: RecordRow) -> bool:
        if not self._is_shared(row):
            return True
        strengths = self._strengths.get(row.key) or {}
        return max(sorted(strengths), key=strengths.__getitem__, default=0) == self._ledger.shard

    def _revise_claims(
        self,
        linker: Linker,
        groups: Sequence[Sequence[int]],
        rows: Mapping[int, RecordRow],
        shared: Mapping[int, RecordRow],
        before: Mapping[int, RecordRow],
    ) -> None:
        """The shared records of a group are claimed equally, so that they stay together."""
        strengths: dict[RecordKey, int | None] = {
            row.key: None for row in (*before.values(), *shared.values()) if self._is_shared(row)
        }
        mixed = [group for group in groups if 0 < sum(number in shared for number in group) < len(group)]
        group_of = {number: index for index, group in enumerate(mixed) for number in group}
        best = [0.0] * len(mixed)
        for (one, other), probability in linker.evidence([n for n in group_of if n in shared]).items():
            if (one in shared) != (other in shared) and group_of.get(one) == group_of.get(other):
                best[group_of[one]] = max(best[group_of[one]], probability)
        for group, probability in zip(mixed, best, strict=True):
            claimed = [rows[number] for number in group if number in shared]
            keyed = [rows[number] for number in group if number not in shared]
            strengths |= dict.fromkeys(
                (row.key for row in claimed), self._strength(claimed, keyed, probability)
            )

        self._strengths.get_many(list(strengths))
        for key, strength in strengths.items():
            if self._note(claim := Claim(key, self._ledger.shard, strength)):
                self._news[key] = claim

    def _strength(self, claimed: list[RecordRow], keyed: list[RecordRow], probability: float) -> int:
        keys = {row.key for row in keyed}
        said = (each for row in claimed for each in self._decisions.about(row.key) if each.verdict == "same")
        if any(each.left in keys or each.right in keys for each in said):
            return _DECIDED
        if {row.record.listing for row in claimed} & {row.record.listing for row in keyed} - {None}:
            return _LISTED
        return round(-math.log(max(1 - probability, _LEAST_DOUBT)))

    def _note(self, claim: Claim) -> bool:
        """Returns whether it changes anything."""
        stored = self._strengths.get(claim.key) or {}
        if stored.get(claim.shard) == claim.strength:
            return False
        given = {**stored, claim.shard: claim.strength}
        self._strengths.put(claim.key, {shard: s for shard, s in given.items() if s is not None} or None)
        return True


def require_one_shard(ledgers: Sequence[Ledger], keys: Collection[RecordKey]) -> None:
    """Raises RefusedError unless one shard has all of these records that are stored."""
    wanted = list(keys)
    held = [{key for key, n in zip(wanted, each.numbers_of(wanted), strict=True) if n} for each in ledgers]
    fullest = max(held, key=len)
    for other in held:
        if elsewhere := other - fullest:
            raise RefusedError(why_apart(min(fullest - other), min(elsewhere)))


def why_apart(one: RecordKey, other: RecordKey) -> str:
    return (
        f"{one} and {other} can't be one entity: match.partition_by puts them on different shards. "
        "Correct the key of one, or send it without a key."
    )
