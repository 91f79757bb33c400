"""Reads what the match stage has stored. It writes nothing and remembers nothing, so any process may."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from msgspec import Struct

from pagefold.entities.decisions import describe
from pagefold.entities.ledger import NO_ENTITY, EntityRow, Ledger
from pagefold.entities.locating import Placed, Shard, Shards, readings_of
from pagefold.entities.merging import Merger
from pagefold.entities.refusals import Refusals
from pagefold.entities.reviews import ReviewQueue
from pagefold.entities.settings import with_settings
from pagefold.entities.sharing import require_one_shard
from pagefold.entities.statistics import History, Point, Totals
from pagefold.schemas.config import Config
from pagefold.schemas.entities import Entity, Explanation, Member, Membership, Review
from pagefold.schemas.errors import PagefoldError, RefusedError
from pagefold.schemas.events import DeadLetter
from pagefold.schemas.records import Decision, Record, RecordKey, key_of
from pagefold.store.base import Store, StoreUnavailableError

T = TypeVar("T")
_ENTITIES_PER_READ = 500
_READ_ATTEMPTS = 4
_MOST_RESOLVED = 2000  # members that an entity's id stands for


class Link(Struct):
    """A stored pair of records."""

    left: Member
    right: Member
    right_entity: str
    probability: float


class Hit(Struct):
    """A stored entity that a record would be compared with, and its best pair."""

    entity: Entity
    evidence: Explanation


class Catalog:
    """`config` is the one the state was built under.

    With `most_merged`, a larger entity is built from only that many members, the oldest: quick, but inexact.
    """

    def __init__(self, config: Config, *stores: Store, most_merged: int | None = None) -> None:
        self._stores = stores
        self._most_merged = most_merged
        head = Ledger(stores[0], 0).head
        self.config = with_settings(config, head.settings)
        self.published = head.published  # if so, changes must go through Kafka
        self._merger = Merger(self.config)
        self._shards = Shards(self.config, stores)

    def steadily(self, reading: Callable[[], T]) -> T:
        """Stores have no snapshots, so a commit between two reads can trip a reader, who then tries again."""
        for _ in range(_READ_ATTEMPTS):
            before = self.totals()
            try:
                return reading()
            except PagefoldError:
                raise
            except Exception:
                if self.totals() == before:
                    raise
        raise StoreUnavailableError(f"{self._stores[0].name} keeps changing while it is read. Try again.")

    def entities(self) -> Iterator[Entity]:
        """Every live entity, oldest first within a shard."""
        for number in range(self.config.match.shards):
            rows = sorted(self._shards[number].ledger.entities.scan(), key=lambda row: row[0])
            for start in range(0, len(rows), _ENTITIES_PER_READ):
                yield from self._merger.entities(
                    self._shards[number].ledger, rows[start : start + _ENTITIES_PER_READ]
                )

    def entity(self, entity_id: str) -> Entity | None:
        shard, numbers = self._shards.locate(entity_id)
        return next(iter(self._entities(shard, numbers)), None)

    def members(self, entity_id: str, limit: int | None = None, start: int = 0) -> list[Record]:
        """Oldest first."""
        shard, numbers = self._shards.locate(entity_id)
        members = [n for row in shard.ledger.entities.get_many(numbers) if row for n in row.members]
        return list(filter(None, shard.ledger.read_records(members[start:][:limit])))

    def record(self, key: RecordKey) -> Placed | None:
        found = self._shards.find(key)
        return found and found[0].placed(found[2])

    def need(self, key: RecordKey) -> Placed:
        shard, _, row = self._shards.need(key)
        return shard.placed(row)

    def memberships(self, keys: Sequence[RecordKey]) -> list[Membership]:
        """Of those that are stored."""
        return [
            Membership(row.record.source, row.record.id, shard.placed(row).entity)
            for shard in self._shards
            for row in shard.ledger.placed_rows(keys).values()
        ]

    def resolve(self, name: str) -> list[RecordKey]:
        """The records meant by "source:id", a page's URL, an entity id, or a record's id alone."""
        keys = self.named(name) or [key_of(record) for record in self.members(name, _MOST_RESOLVED)]
        return keys or [self._shards.with_id(name)]

    def named(self, name: str) -> list[RecordKey]:
        """The record called "source:id", or the records of the page at this URL."""
        return [key for key in readings_of(name) if self._shards.find(key)] or self._shards.on_page(name)

    def links(self, keys: Sequence[RecordKey], limit: int | None = None) -> list[Link]:
        """The stored evidence that involves these records, strongest first. `left` is one of them.

        A record may have thousands of copies. `limit` keeps the pairs among these, then the strongest.
        """
        links = []
        for shard in self._shards:
            own = set(filter(None, shard.ledger.numbers_of(keys)))
            evidence = shard.linker.evidence(sorted(own)) if own else {}
            kept = sorted(evidence.items(), key=lambda item: (not own.issuperset(item[0]), -item[1]))[:limit]
            shard.ledger.records.get_many([number for pair, _ in kept for number in pair])
            for pair, probability in kept:
                left, right = shard.ledger.records.get_many(pair if pair[0] in own else pair[::-1])
                if left and right and right.entity != NO_ENTITY:
                    links.append(
                        Link(left.member, right.member, shard.placed(right).entity, float(probability))
                    )
        return sorted(links, key=lambda link: -link.probability)

    def explain(self, left: RecordKey, right: RecordKey) -> Explanation:
        for shard, _, _ in (
            self._shards.need(left),
            self._shards.need(right),
        ):  # one may be a guest on the other's shard
            first, second = shard.ledger.numbers_of([left, right])
            if first and second:
                break
        else:
            raise PagefoldError(f"{left} and {right} are on different shards, so they are never compared")
        if first == second:
            raise PagefoldError(f"{left} is named twice: give two different records")
        explanation = shard.linker.explain([(min(first, second), max(first, second))])[0]
        if first > second:
            explanation.left, explanation.right = explanation.right, explanation.left
            for field in explanation.fields:
                field.left, field.right = field.right, field.left
        if decision := shard.decisions.between(left, right):
            explanation.reasons.append(f"decided: {describe(decision)}")
        return explanation

    def lookup(self, record: Record) -> list[Hit]:
        """What a record would match, best first. It is not stored."""
        hits: dict[str, Hit] = {}
        for shard in self._shards:
            for number, evidence in shard.linker.lookup(record):
                row = shard.ledger.records.get(number)
                if row and shard.placed(row).entity not in hits:
                    hits |= {
                        entity.id: Hit(entity, evidence) for entity in self._entities(shard, [row.entity])
                    }
        return sorted(hits.values(), key=lambda hit: -hit.evidence.probability)

    def search(self, text: str, limit: int = 20) -> list[Entity]:
        found: list[tuple[int, Entity]] = []
        for shard in self._shards:
            # Several of the best records are often members of one entity.
            rows = filter(None, shard.ledger.records.get_many(shard.linker.search(text, limit * 5)))
            found += enumerate(self._entities(shard, list(dict.fromkeys(row.entity for row in rows))[:limit]))
        return [entity for _, entity in sorted(found, key=lambda ranked: ranked[0])[:limit]]

    def newest(self, limit: int = 20) -> list[Entity]:
        """The entities of the records that came last."""
        found: list[Entity] = []
        for shard in self._shards:
            end = shard.ledger.head.next_record
            rows = filter(
                None, shard.ledger.records.get_many(range(end - 1, max(end - limit * 5, 1) - 1, -1))
            )
            found += self._entities(shard, list(dict.fromkeys(row.entity for row in rows))[:limit])
        return found[:limit]

    def reviews(self, limit: int = 20) -> list[Review]:
        """Doubtful pairs that nobody has decided, most useful first."""
        reviews: list[Review] = []
        for shard in self._shards:
            top = ReviewQueue(shard.ledger, shard.decisions).top(limit)
            shard.ledger.records.get_many([number for _, pair in top for number in pair])
            top = [(priority, pair) for priority, pair in top if all(shard.ledger.records.get_many(pair))]
            if top:
                explanations = shard.linker.explain([pair for _, pair in top])
                reviews += map(Review, [priority for priority, _ in top], explanations)
        return sorted(reviews, key=lambda review: -review.priority)[:limit]

    def decisions(self, limit: int | None = None) -> list[Decision]:
        """Oldest first. `limit` bounds how many are read, and which ones those are is not defined."""
        found = {each for shard in self._shards for each in islice(shard.decisions, limit)}
        return sorted(found, key=lambda each: (each.when, each.left, each.right))

    def decisions_about(self, *keys: RecordKey) -> list[Decision]:
        found = (each for shard in self._shards for key in keys for each in shard.decisions.about(key))
        return list(dict.fromkeys(found))

    def contradictions(self, decisions: Sequence[Decision]) -> dict[Decision, str]:
        """Those that go against stored decisions, or against earlier ones of these, and why."""
        reasons: dict[Decision, str] = {}
        shards = list(self._shards)
        for shard in shards:
            for decision in decisions:
                try:
                    if decision.verdict == "same" and len(shards) > 1:
                        joined = map(shard.decisions.joined_to, (decision.left, decision.right))
                        require_one_shard([each.ledger for each in shards], set().union(*joined))
                    shard.decisions.record(decision)  # never committed
                except RefusedError as error:
                    reasons[decision] = str(error)
        return reasons

    def check(self, decisions: Sequence[Decision]) -> None:
        """Raises RefusedError if these contradict stored decisions or each other."""
        for reason in self.contradictions(decisions).values():
            raise RefusedError(reason)

    def has_applied(self, decision: Decision) -> bool:
        wanted = None if decision.verdict == "undo" else decision
        return all(shard.decisions.between(decision.left, decision.right) == wanted for shard in self._shards)

    def totals(self) -> list[Totals]:
        """One for each shard."""
        return [shard.ledger.head.totals for shard in self._shards]

    def history(self) -> list[list[Point]]:
        """One for each shard."""
        return [History(shard.ledger.workspace).points() for shard in self._shards]

    def dead_letters(self, limit: int = 100) -> tuple[int, list[DeadLetter]]:
        """How many events `run` has refused, and the latest. A worker's are on the dead-letter topic."""
        refusals = Refusals(self._shards[0].ledger.workspace)
        return refusals.count, refusals.latest(limit)

    def _entities(self, shard: Shard, numbers: list[int]) -> list[Entity]:
        ledger = shard.ledger
        rows = {n: row for n, row in zip(numbers, ledger.entities.get_many(numbers), strict=True) if row}
        sizes = {ledger.entity_id(number): len(row.members) for number, row in rows.items()}
        parts = [(n, EntityRow(row.version, row.members[: self._most_merged])) for n, row in rows.items()]
        entities = self._merger.entities(ledger, parts)
        for entity in entities:
            entity.member_count = sizes[entity.id]
        return entities
