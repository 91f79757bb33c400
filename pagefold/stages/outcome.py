"""What a batch did, and what consumers must be told about it."""

from dataclasses import dataclass, field

from pagefold.entities.reviews import Doubt
from pagefold.matching.linker import Pair
from pagefold.schemas.entities import Entity, EntityEvent, Review
from pagefold.schemas.events import DeadLetter
from pagefold.schemas.records import Change, RecordKey


@dataclass
class Outcome:
    events: list[EntityEvent] = field(default_factory=list)
    accepted: list[Change] = field(default_factory=list)  # the changes that were neither stale nor refused
    refused: list[DeadLetter] = field(default_factory=list)  # decisions that contradict others
    forgotten: list[str] = field(default_factory=list)  # origins that have left the window
    doubts: dict[Pair, Doubt] = field(default_factory=dict)
    last_copies: dict[str, Entity] = field(default_factory=dict)  # of entities that changed and then expired


@dataclass
class Outputs:
    """The new values of the compacted topics' keys. None is a tombstone."""

    entities: dict[str, Entity | None]
    memberships: dict[RecordKey, str | None]
    reviews: dict[tuple[RecordKey, RecordKey], Review | None]
