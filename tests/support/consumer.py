"""Drives the match stage, and keeps what a consumer of its outputs would know."""

from itertools import count

from pagefold.entities.catalog import Catalog
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Stamp
from pagefold.schemas.records import (
    Decision,
    Record,
    RecordKey,
    Replacement,
    key_of,
    page_origin,
    record_origin,
)
from pagefold.stages.match import MatchStage

DAY = 86_400 * 10**6
FIELDS = {"name": "organization", "address": "address"}
MUSEUM = {"name": "Larch Mill Museum", "address": "4 Weir Lane, Eddleby"}
BOOKS = {"name": "Pike Books", "address": "30 Ferry Street, Osmouth"}
OPTICS = {"name": "Wren Optics", "address": "112 Kiln Road, Harrowgate"}

_arrivals = count(20_000 * DAY)


def config_of(fields=FIELDS, **match):
    return parse_config({"fields": fields, "match": match})


def stamp(day=None):
    arrived = next(_arrivals)
    return Stamp(arrived if day is None else int((10_000 + day) * DAY), arrived)


def key(name):
    """Each record has its own source, named like itself."""
    return RecordKey(name, name)


def put(name, values, day=None):
    return Replacement(record_origin(name, name), stamp(day), [Record(name, name, dict(values))])


def delete(name, day=None):
    return Replacement(record_origin(name, name), stamp(day), [])


def page(url, rows, day=None):
    records = [Record(name, name, dict(values), url) for name, values in rows.items()]
    return Replacement(page_origin(url), stamp(day), records)


def decide(left, right, verdict):
    return Decision(key(left), key(right), verdict, "ilka", "2026-03-01T10:00:00Z")


class Consumer:
    def __init__(self, store, config=None):
        self.store = store
        self.config = config or config_of()
        self.entities, self.memberships, self.reviews = {}, {}, {}
        self.members, self.versions, self.ended = {}, {}, set()  # from the events alone
        self.restart()

    def restart(self):
        self.stage = MatchStage(self.config, self.store)

    def apply(self, *changes):
        return self.publish(self.stage.apply(changes))

    def publish(self, outcome):
        outputs = self.stage.outputs(outcome)
        self.stage.commit()
        for name in "entities", "memberships", "reviews":
            latest = getattr(self, name) | getattr(outputs, name)
            setattr(self, name, {key: value for key, value in latest.items() if value is not None})
        for event in outcome.events:
            self._follow(event)
        return outcome

    def _follow(self, event):
        assert event.entity not in self.ended, "an id came back"
        assert event.version == self.versions.get(event.entity, 0) + 1
        self.versions[event.entity] = event.version
        members = self.members.get(event.entity, set()) - {member.id for member in event.removed}
        self.members[event.entity] = members | {member.id for member in event.added}
        if event.type in ("merged", "deleted", "expired"):
            assert not self.members.pop(event.entity)
            self.ended.add(event.entity)

    @property
    def catalog(self):
        return Catalog(self.config, self.store)

    def groups(self):
        """The live entities, as {id: their members' names in one string}."""
        return {entity: "".join(sorted(members)) for entity, members in self.members.items()}

    def check_agrees_with_the_store(self):
        stored = {entity.id: entity for entity in self.catalog.entities()}
        assert self.entities == stored
        assert self.members == {e.id: {member.id for member in e.members} for e in stored.values()}
        placed = [(key_of(m), entity.id) for entity in stored.values() for m in entity.members]
        assert sorted(placed) == sorted(self.memberships.items())
        totals = self.catalog.totals()[0]
        assert (totals.records, totals.entities, totals.reviews) == (
            len(placed),
            len(stored),
            len(self.reviews),
        )
