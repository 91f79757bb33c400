"""Finds the shard that holds a record, a page or an entity."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from pagefold.entities.decisions import Decisions
from pagefold.entities.ledger import NO_ENTITY, Ledger, RecordRow, derived_part, parse_entity_id
from pagefold.matching.linker import Linker
from pagefold.matching.methods import open_linker
from pagefold.schemas.config import Config
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.records import Record, RecordKey, page_origin
from pagefold.store.base import Store


class NotFoundError(PagefoldError):
    pass


class Placed(Struct):
    """A stored record, and the entity it is in."""

    record: Record
    entity: str


def readings_of(name: str) -> list[RecordKey]:
    """Each key that "source:id" may mean: either part can hold a colon."""
    return [RecordKey(name[:at], name[at + 1 :]) for at, letter in enumerate(name) if letter == ":"]


class Shard:
    def __init__(self, config: Config, store: Store, number: int) -> None:
        self._config = config
        self.ledger = Ledger(store, number)
        self.decisions = Decisions(self.ledger)

    @cached_property
    def linker(self) -> Linker:
        derived = self.ledger.workspace.part(derived_part(self.ledger.head.generation))
        return open_linker(self._config, derived, self.ledger.read_records)

    def placed(self, row: RecordRow) -> Placed:
        return Placed(row.record, self.ledger.entity_id(row.entity))


class Shards:
    """Shard n is on store n modulo their number. Each is opened afresh, with nothing cached."""

    def __init__(self, config: Config, stores: Sequence[Store]) -> None:
        self._config = config
        self._stores = stores

    def __getitem__(self, number: int) -> Shard:
        return Shard(self._config, self._stores[number % len(self._stores)], number)

    def __iter__(self) -> Iterator[Shard]:
        return map(self.__getitem__, range(self._config.match.shards))

    def locate(self, entity_id: str) -> tuple[Shard, list[int]]:
        """With the entity's number, or with none if this is no entity id."""
        parsed = parse_entity_id(entity_id)
        return (self[parsed[0]], [parsed[1]]) if parsed else (self[0], [])

    def find(self, key: RecordKey) -> tuple[Shard, int, RecordRow] | None:
        for shard in self:
            number = shard.ledger.numbers_of([key])[0]
            if number and (row := shard.ledger.records.get(number)) and row.entity != NO_ENTITY:
                return shard, number, row
        return None

    def need(self, key: RecordKey) -> tuple[Shard, int, RecordRow]:
        if found := self.find(key):
            return found
        raise NotFoundError(f"no record {key} is stored")

    def on_page(self, url: str) -> list[RecordKey]:
        keys: list[RecordKey] = []
        for shard in self:
            page = shard.ledger.pages.get(page_origin(url))
            numbers = [
                row.number
                for row in shard.ledger.keys.get_many(page.keys if page else [])
                if row and row.number
            ]
            keys += [row.key for row in shard.ledger.records.get_many(numbers) if row]
        return list(dict.fromkeys(keys))

    def with_id(self, record_id: str) -> RecordKey:
        """Reads every key: only for a person who leaves the source out."""
        found = {
            RecordKey(source, record_id)
            for shard in self
            for origin, row in shard.ledger.keys.scan()
            if row.number and (source := origin.removesuffix(f"\0{record_id}")) != origin
        }
        keys = sorted(found)
        if not keys:
            raise NotFoundError(f'"{record_id}" is not a stored record (source:id), page or entity')
        if len(keys) > 1:
            raise PagefoldError(
                f'several sources have the id "{record_id}". Say which: {", ".join(map(str, keys))}'
            )
        return keys[0]
