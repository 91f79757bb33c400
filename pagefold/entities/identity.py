"""Gives groups of records their entity ids, and says what changed.

On a merge the oldest id survives. On a split the largest part keeps it. No id is used twice.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from pagefold.entities.ledger import NO_ENTITY, EntityRow, Ledger, RecordRow
from pagefold.schemas.entities import EntityEvent, Member


def regroup(
    ledger: Ledger,
    groups: Sequence[Sequence[int]],
    before: Mapping[int, RecordRow],
    now: Mapping[int, RecordRow],
) -> list[EntityEvent]:
    """`before` has the updated and the withdrawn records as they were; `now` the new and the updated."""
    return _Regrouping(ledger, before, now).apply(groups)


class _Regrouping:
    def __init__(self, ledger: Ledger, before: Mapping[int, RecordRow], now: Mapping[int, RecordRow]) -> None:
        self._ledger = ledger
        self._before = before
        self._now = now
        self._former: dict[int, EntityRow] = {}  # the entities that the groups replace
        self._owner: dict[int, int] = {}  # record: the one of those that it was in
        self._events: list[EntityEvent] = []

    def apply(self, groups: Sequence[Sequence[int]]) -> list[EntityEvent]:
        self._load_former(groups)
        sources = [self._sources(group) for group in groups]
        heirs = self._heirs(groups, sources)
        for entity in self._former.keys() - heirs.keys():
            self._end(entity, None)
        inherited: dict[int, list[int]] = {}
        for entity in sorted(heirs):
            inherited.setdefault(heirs[entity], []).append(entity)
        for index, group in enumerate(groups):
            if index in inherited:
                self._continue(inherited[index], group)
            else:
                self._begin(group, sources[index])
        return self._events

    def _load_former(self, groups: Sequence[Sequence[int]]) -> None:
        """One record of a group usually leads to the entity of all the others, which then need no reading."""
        self._load_entities(row.entity for row in self._before.values())
        for numbers in [min(group) for group in groups], [number for group in groups for number in group]:
            unplaced = [number for number in numbers if number not in self._owner]
            self._load_entities(row.entity for row in self._ledger.records.need(unplaced))

    def _load_entities(self, entities: Iterable[int]) -> None:
        wanted = sorted(set(entities) - self._former.keys() - {NO_ENTITY})
        for entity, row in zip(wanted, self._ledger.entities.need(wanted), strict=True):
            self._former[entity] = row
            self._owner.update(dict.fromkeys(row.members, entity))

    def _sources(self, group: Sequence[int]) -> Mapping[int, int]:
        """How many of the group's records each former entity held."""
        owners = list(filter(None, map(self._owner.get, group)))
        if owners and owners.count(owners[0]) == len(owners):
            return {owners[0]: len(owners)}
        return Counter(owners) if owners else {}

    def _heirs(self, groups: Sequence[Sequence[int]], sources: Sequence[Mapping[int, int]]) -> dict[int, int]:
        """For each former entity, the index of the group with the best claim to its id."""

        def claim(entity: int, index: int) -> tuple[int, int, int]:
            part = [number for number in groups[index] if self._owner.get(number) == entity]
            return len(part), sum(number not in self._now for number in part), -min(part)

        heirs: dict[int, int] = {}
        for index, counts in enumerate(sources):
            for entity in counts:
                if entity not in heirs or claim(entity, index) > claim(entity, heirs[entity]):
                    heirs[entity] = index
        return heirs

    def _continue(self, entities: list[int], group: Sequence[int]) -> None:
        entity, *merged = entities
        for other in merged:
            self._end(other, entity)
        former = self._former[entity]
        members, former_members = set(group), set(former.members)
        if members == former_members and self._now.keys().isdisjoint(members):
            return
        version = former.version + 1
        self._ledger.entities.put(entity, EntityRow(version, sorted(group)))
        added = self._move(members - former_members, entity)
        removed = self._members(former_members - members)
        self._events.append(EntityEvent("updated", self._ledger.entity_id(entity), version, added, removed))

    def _begin(self, group: Sequence[int], sources: Mapping[int, int]) -> None:
        ledger = self._ledger
        entity = ledger.head.next_entity
        ledger.head.next_entity += 1
        ledger.head.totals.entities += 1
        ledger.entities.put(entity, EntityRow(1, sorted(group)))
        event = EntityEvent("created", ledger.entity_id(entity), 1, self._move(group, entity), [])
        if sources:
            event.type = "split"
            event.split_from = ledger.entity_id(max(sources, key=lambda source: (sources[source], -source)))
            ledger.head.totals.splits += 1
        self._events.append(event)

    def _end(self, entity: int, into: int | None) -> None:
        ledger, former = self._ledger, self._former[entity]
        ledger.entities.put(entity, None)
        ledger.head.totals.entities -= 1
        event = EntityEvent(
            "deleted", ledger.entity_id(entity), former.version + 1, [], self._members(former.members)
        )
        if into is not None:
            event.type = "merged"
            event.merged_into = ledger.entity_id(into)
            ledger.head.totals.merges += 1
        self._events.append(event)

    def _move(self, numbers: Collection[int], entity: int) -> list[Member]:
        ordered = sorted(numbers)
        rows = self._ledger.records.need(ordered)
        for number, row in zip(ordered, rows, strict=True):
            row.entity = entity
            self._ledger.records.put(number, row)
        return [row.member for row in rows]

    def _members(self, numbers: Collection[int]) -> list[Member]:
        if not numbers:
            return []
        ordered = sorted(numbers)
        rows = self._ledger.records.get_many(ordered)
        return [(row or self._before[number]).member for number, row in zip(ordered, rows, strict=True)]
