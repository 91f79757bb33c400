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
    return _Succession(ledger, before, now).apply(groups)


class _Succession:
    def __init__(self, ledger: Ledger, before: Mapping[int, RecordRow], now: Mapping[int, RecordRow]) -> None:
        self._ledger = ledger
        self._before = before
        self._now = now
        self._former: dict[int, EntityRow] = {}  # the entities that the groups replace
        self._owner: dict[int, int] = {}  # record: the one of those that it was in
        self._events: list[EntityEvent] = []

    def apply(self, groups: Sequence[Sequence[int]]) -> list[EntityEvent]:
        groups = self._grow(groups)
        if groups or self._before:
            self._rearrange(groups)
        return self._events

    def _grow(self, groups: Sequence[Sequence[int]]) -> list[Sequence[int]]:
        """Most groups are new records, alone or after all members of one entity. Returns the other groups."""
        ledger, rest = self._ledger, []
        new = {number for number, row in self._now.items() if row.entity == NO_ENTITY}
        entities = [row.entity for row in ledger.records.need([group[0] for group in groups])]
        for group, entity, former in zip(groups, entities, ledger.entities.get_many(entities), strict=True):
            members = former.members if former else []
            added = group[len(members) :]
            is_plain = added and new.issuperset(added) and group[: len(members)] == members
            if not is_plain or (self._before and not self._before.keys().isdisjoint(group)):
                rest.append(group)
            elif former:
                self._update(entity, former, group, added, [])
            else:
                self._begin(group, {})
        return rest

    def _rearrange(self, groups: Sequence[Sequence[int]]) -> None:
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

    def _load_former(self, groups: Sequence[Sequence[int]]) -> None:
        """One record of a group usually leads to the entity of all the others, which then need no reading."""
        self._load_entities(row.entity for row in self._before.values())
        for numbers in [group[0] for group in groups], [number for group in groups for number in group]:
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
        if members != former_members or not self._now.keys().isdisjoint(members):
            self._update(
                entity, former, group, members - former_members, self._members(former_members - members)
            )

    def _update(
        self,
        entity: int,
        former: EntityRow,
        group: Sequence[int],
        added: Collection[int],
        removed: list[Member],
    ) -> None:
        ledger, version = self._ledger, former.version + 1
        ledger.entities.put(entity, EntityRow(version, sorted(group)))
        self._events.append(
            EntityEvent("updated", ledger.entity_id(entity), version, self._move(added, entity), removed)
        )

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
        records, moved = self._ledger.records, []
        for number in sorted(numbers):
            row = records[number]
            row.entity = entity
            records.put(number, row)
            moved.append(row.member)
        return moved

    def _members(self, numbers: Collection[int]) -> list[Member]:
        if not numbers:
            return []
        ordered = sorted(numbers)
        rows = self._ledger.records.get_many(ordered)
        return [(row or self._before[number]).member for number, row in zip(ordered, rows, strict=True)]
