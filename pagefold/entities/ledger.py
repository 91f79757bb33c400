"""One shard's records and entities, as they lie in the store."""

import re
from collections.abc import Sequence

from msgspec import Struct, field

from pagefold.entities.statistics import Totals
from pagefold.schemas.entities import Member
from pagefold.schemas.events import Stamp
from pagefold.schemas.records import Record, RecordKey, key_of, record_origin
from pagefold.store.base import Store
from pagefold.store.workspace import NUMBER, TEXT, Table, Workspace, packed

NO_ENTITY = 0


class KeyRow(Struct, array_like=True, gc=False):
    """It outlives a deleted record, so that a replay of the older add can't bring that back."""

    stamp: Stamp
    number: int | None


class PageRow(Struct, array_like=True, gc=False):
    stamp: Stamp
    generation: int
    keys: list[str]
    is_gone: bool = False


class RecordRow(Struct, array_like=True, gc=False):
    record: Record
    changed: int  # the fetch time at which the record first had these values
    entity: int = NO_ENTITY

    @property
    def key(self) -> RecordKey:
        return key_of(self.record)

    @property
    def origin(self) -> str:
        return record_origin(self.record.source, self.record.id)

    @property
    def member(self) -> Member:
        return Member(self.record.source, self.record.id, self.record.url)


class EntityRow(Struct, array_like=True, gc=False):
    """The merged record is not stored: it is a function of the members."""

    version: int
    members: list[int]  # ascending


class Head(Struct):
    """All that a shard has only one of."""

    settings: str = ""  # the config that the state was built under
    generation: int = 0  # how often that was changed
    published: bool = False  # whether consumers follow this state on Kafka
    next_record: int = 1
    next_entity: int = 1
    decisions: int = 0
    totals: Totals = field(default_factory=Totals)


class Ledger:
    def __init__(self, store: Store, shard: int) -> None:
        self.shard = shard
        self.workspace = space = Workspace(store, f"shard{shard}")
        self.keys: Table[str, KeyRow] = space.table("keys", TEXT, packed(KeyRow))
        self.pages: Table[str, PageRow] = space.table("pages", TEXT, packed(PageRow), capacity=20_000)
        # The origins of the pages that have tracking parameters, by their origin without those.
        self.copies: Table[str, list[str]] = space.table("copies", TEXT, packed(list[str]), capacity=20_000)
        self.records: Table[int, RecordRow] = space.table("records", NUMBER, packed(RecordRow))
        self.entities: Table[int, EntityRow] = space.table("entities", NUMBER, packed(EntityRow))
        self._heads: Table[str, Head] = space.table("head", TEXT, packed(Head))
        self.head = self._heads.get("head") or Head()
        self._id_suffix = f"-{shard}" if shard else ""

    def stage_head(self) -> None:
        self._heads.put("head", self.head)

    def entity_id(self, entity: int) -> str:
        return f"e{entity}{self._id_suffix}"

    def numbers_of(self, keys: Sequence[RecordKey]) -> list[int | None]:
        rows = self.keys.get_many([record_origin(key.source, key.id) for key in keys])
        return [row.number if row else None for row in rows]

    def placed_rows(self, keys: Sequence[RecordKey]) -> dict[RecordKey, RecordRow]:
        """Those of these records that are in an entity of this shard. Guests are not."""
        rows = self.records.get_many(list(filter(None, self.numbers_of(keys))))
        return {row.key: row for row in rows if row and row.entity != NO_ENTITY}

    def read_records(self, numbers: Sequence[int]) -> list[Record | None]:
        return [row.record if row else None for row in self.records.get_many(numbers)]


def derived_part(generation: int) -> str:
    """Names the tables that depend on the config, so that new ones can be built beside the old."""
    return f"derived{generation}"


def parse_entity_id(entity_id: str) -> tuple[int, int] | None:
    """The shard and the entity's number."""
    parts = re.fullmatch(r"e([1-9][0-9]{0,17})(?:-([1-9][0-9]{0,2}))?", entity_id)
    return (int(parts[2] or 0), int(parts[1])) if parts else None
