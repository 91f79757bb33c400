"""What pagefold publishes."""

from typing import Literal

from msgspec import Struct

from pagefold.schemas.records import Value

MOST_MEMBERS_ON_TOPIC = 1000


class Member(Struct, frozen=True, omit_defaults=True, gc=False):
    source: str
    id: str
    url: str | None = None


class Provenance(Struct, omit_defaults=True, gc=False):
    """The member that a merged value was taken from."""

    source: str
    id: str
    rule: str
    agreeing: int  # how many members have this value
    found_by: str | None = None


class Entity(Struct, gc=False):
    id: str
    version: int
    fields: dict[str, Value]
    members: list[Member]
    member_count: int
    provenance: dict[str, Provenance]


class Membership(Struct, gc=False):
    source: str
    id: str
    entity: str


EventType = Literal["created", "updated", "merged", "split", "deleted", "expired"]


class EntityEvent(Struct, omit_defaults=True, gc=False):
    """One change to one entity. `merged` and `deleted` end an id; `created` and `split` begin one."""

    type: EventType
    entity: str
    version: int
    added: list[Member]
    removed: list[Member]
    merged_into: str | None = None
    split_from: str | None = None


class FieldEvidence(Struct, omit_defaults=True):
    field: str
    left: Value | None
    right: Value | None
    similarity: float | None  # None where a side lacks the field
    share: float  # its part of the pair's log odds: positive speaks for a match
    remark: str = ""


class Explanation(Struct, omit_defaults=True):
    """The numbers behind one pair's score. `baseline`, `context` and the shares add up to its log odds."""

    left: Member
    right: Member
    probability: float
    baseline: float
    context: float
    fields: list[FieldEvidence]
    reasons: list[str]  # in words: what joined the pair or keeps it apart, beyond its score


class Review(Struct):
    """A doubtful pair. The higher its `priority`, from 0 to 1, the more an answer is worth."""

    priority: float
    evidence: Explanation
