"""The three kinds of row that an entity becomes, and what a mapping of them to tables must do."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

from sqlalchemy import BigInteger, Connection, Date, Double, Numeric, UnicodeText
from sqlalchemy.types import TypeEngine

from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.entities import Entity
from pagefold.schemas.field_types import ColumnKind
from pagefold.schemas.flat import Cell, Column, FlatForm, as_text

Row = dict[str, Cell]

SQL_TYPES: dict[ColumnKind, TypeEngine[Any]] = {
    "text": UnicodeText(),
    "integer": BigInteger(),
    "number": Double(),
    "money": Double().with_variant(Numeric(asdecimal=False), "postgresql"),
    "date": Date(),
}
_OWNER = (Column("entity_id", "text"), Column("position", "integer"))
MEMBER_COLUMNS = (*_OWNER, Column("source", "text"), Column("record_id", "text"), Column("url", "text"))
VALUE_COLUMNS = (*_OWNER, Column("field", "text"), Column("value", "text"))


class Rows:
    def __init__(self, fields: Mapping[str, FieldSpec]) -> None:
        self._flat = FlatForm(fields)
        self.entity_columns = self._flat.columns

    def of_entities(self, entities: Iterable[Entity]) -> list[Row]:
        return list(map(self._flat.row, entities))

    def of_members(self, entities: Iterable[Entity]) -> list[Row]:
        return [
            # PostgreSQL refuses a NUL. Only a URL, which is kept as it came, can hold one.
            _row(
                MEMBER_COLUMNS,
                entity.id,
                position,
                member.source,
                *map(_without_nul, (member.id, member.url)),
            )
            for entity in entities
            for position, member in enumerate(entity.members, 1)
        ]

    def of_repeated_values(self, entities: Iterable[Entity]) -> list[Row]:
        return [
            _row(VALUE_COLUMNS, entity.id, position, name, as_text(scalar))
            for entity in entities
            for position, (name, scalar) in enumerate(
                (
                    (name, each)
                    for name, value in entity.fields.items()
                    if isinstance(value, tuple)
                    for each in value
                ),
                1,
            )
        ]


class TableMapping(Protocol):
    def prepare(self, connection: Connection) -> None:
        """Makes the tables ready."""

    def stored_ids(self, connection: Connection) -> Iterable[str]: ...

    def write(self, connection: Connection, entities: Sequence[Entity]) -> None: ...

    def delete(self, connection: Connection, entity_ids: Sequence[str]) -> None: ...


def _row(columns: Sequence[Column], *cells: Cell) -> Row:
    return {column.name: cell for column, cell in zip(columns, cells, strict=True)}


def _without_nul(text: str | None) -> str | None:
    return text and text.replace("\0", "%00")
