"""Gives a rebuilt shard the entity ids and versions that consumers already know."""

import time
from collections.abc import Mapping

from pagefold.entities.identity import regroup
from pagefold.entities.ledger import NO_ENTITY, EntityRow, parse_entity_id
from pagefold.schemas.entities import Entity, EntityEvent, Member
from pagefold.schemas.records import RecordKey
from pagefold.stages.match import MatchStage
from pagefold.stages.outcome import Outcome

# Kafka drops tombstones after a while, so the highest id ever used can't be known. Ids go on from
# the time instead, which outruns any rate of new entities.
_IDS_PER_SECOND = 100_000


def restore(
    stage: MatchStage, entities: Mapping[str, Entity], memberships: Mapping[RecordKey, str]
) -> Outcome:
    """Takes the live values of the two compacted topics; those of other shards are passed over.

    Call it once the shard's accepted changes were applied again and committed, with their outcomes
    discarded. What it returns is where the rebuilt state differs from the topics: publish that.
    """
    ledger = stage.ledger
    rebuilt = dict(ledger.entities.scan())
    groups = [row.members for row in rebuilt.values()]
    ledger.entities.update(dict.fromkeys(rebuilt))
    numbers = [number for group in groups for number in group]
    for number, row in zip(numbers, ledger.records.need(numbers), strict=True):
        row.entity = NO_ENTITY
        ledger.records.put(number, row)

    known = {
        p[1]: each for each in entities.values() if (p := parse_entity_id(each.id)) and p[0] == ledger.shard
    }
    present: dict[str, list[int]] = {entity.id: [] for entity in known.values()}
    gone: dict[str, list[Member]] = {entity.id: [] for entity in known.values()}
    keys = [key for key, entity_id in memberships.items() if entity_id in present]
    for key, found in zip(keys, ledger.numbers_of(keys), strict=True):
        if found:
            present[memberships[key]].append(found)
        else:
            gone[memberships[key]].append(Member(key.source, key.id))

    outdated = {}
    events = []
    keeps_expired = stage.config.match.window and not stage.config.match.tombstone_expired
    for entity, copy in known.items():
        members = sorted(present[copy.id])
        rows = ledger.records.need(members)
        for row in rows:
            row.entity = entity
        if members:
            ledger.entities.put(entity, EntityRow(copy.version, members))
            if gone[copy.id] or _differs(stage.merger.entity(copy.id, copy.version, rows), copy):
                outdated[members[0]] = rows[0]
        elif not keeps_expired:
            events.append(EntityEvent("deleted", copy.id, copy.version + 1, [], []))

    ledger.head.totals.entities = sum(map(bool, present.values()))
    ledger.head.next_entity = max(int(time.time() * _IDS_PER_SECOND), max(known, default=0) + 1)
    events += regroup(ledger, groups, {}, outdated)
    for event in events:
        event.removed += gone.get(event.entity, [])
    return Outcome(events=events, doubts=dict(stage.reviews.doubts.scan()))


def _differs(entity: Entity, copy: Entity) -> bool:
    """A copy from the topic may list only some of its members."""
    same_members = entity.member_count == copy.member_count and set(copy.members) <= set(entity.members)
    return not same_members or (entity.fields, entity.provenance) != (copy.fields, copy.provenance)
