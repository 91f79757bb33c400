"""An entity as one row of plain columns, for databases."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

import msgspec

from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.entities import Entity
from pagefold.schemas.field_types import ColumnKind
from pagefold.schemas.records import Price, Scalar, Value

Cell = str | int | float | date | None

_BETWEEN_VALUES = " | "
_CONNECT_TYPES: dict[ColumnKind, dict[str, object]] = {
    "text": {"type": "string"},
    "integer": {"type": "int64"},
    "number": {"type": "double"},
    "money": {"type": "double"},
    "date": {"type": "int32", "name": "org.apache.kafka.connect.data.Date", "version": 1},
}
_FIRST_CONNECT_DAY = date(1970, 1, 1)


class Column(NamedTuple):
    name: str
    kind: ColumnKind


ENTITY_COLUMNS = (
    Column("entity_id", "text"),
    Column("entity_version", "integer"),
    Column("member_count", "integer"),
)


class FlatForm:
    """A typed field has a second column: a price's currency, or else as text what the first can't hold."""

    def __init__(self, fields: Mapping[str, FieldSpec]) -> None:
        self._kinds = {name: spec.traits.column for name, spec in fields.items()}
        wanted = list(ENTITY_COLUMNS)
        for name, kind in self._kinds.items():
            wanted.append(Column(name, kind))
            if kind != "text":
                wanted.append(Column(f"{name}_currency" if kind == "money" else f"{name}_text", "text"))
        self._names = distinct_names([column.name for column in wanted])
        self.columns = [Column(name, column.kind) for name, column in zip(self._names, wanted, strict=True)]
        self._connect_schema = msgspec.Raw(msgspec.json.encode(_connect_schema(self.columns)))

    def row(self, entity: Entity) -> dict[str, Cell]:
        cells: list[Cell] = [entity.id, entity.version, entity.member_count]
        for name, kind in self._kinds.items():
            cells += _cells(scalars_of(entity.fields.get(name)), kind)
        return dict(zip(self._names, cells, strict=True))

    def message(self, entity: Entity) -> bytes:
        """As Kafka Connect's JsonConverter reads it with `schemas.enable`, which a JDBC sink needs."""
        payload = {
            name: (cell - _FIRST_CONNECT_DAY).days if isinstance(cell, date) else cell
            for name, cell in self.row(entity).items()
        }
        return msgspec.json.encode({"schema": self._connect_schema, "payload": payload})


def scalars_of(value: Value | None) -> tuple[Scalar, ...]:
    if value is None:
        return ()
    return value if isinstance(value, tuple) else (value,)


def as_text(*scalars: Scalar) -> str:
    return _BETWEEN_VALUES.join(
        f"{amount_text(each)} {each.currency or ''}".rstrip() if isinstance(each, Price) else str(each)
        for each in scalars
    )


def amount_text(price: Price) -> str:
    return str(price.amount).removesuffix(".0")


def distinct_names(names: Iterable[str]) -> list[str]:
    """A name that is taken gets an underscore. Many databases ignore case."""
    taken: dict[str, str] = {}
    for name in names:
        while name.lower() in taken:
            name += "_"
        taken[name.lower()] = name
    return list(taken.values())


def _cells(scalars: tuple[Scalar, ...], kind: ColumnKind) -> list[Cell]:
    if kind == "text":
        return [as_text(*scalars) or None]
    first = scalars[0] if scalars else None
    if kind == "money":
        return [first.amount, first.currency] if isinstance(first, Price) else [None, None]
    typed = _typed(first, kind)
    return [typed, None if typed is not None and len(scalars) == 1 else as_text(*scalars) or None]


def _typed(scalar: Scalar | None, kind: ColumnKind) -> Cell:
    if kind == "date":
        try:
            day = date.fromisoformat(str(scalar))
        except ValueError:
            return None
        return day if day.isoformat() == scalar else None
    if kind == "number":
        return float(scalar) if isinstance(scalar, int | float) else None
    return scalar if isinstance(scalar, int) else None


def _connect_schema(columns: list[Column]) -> dict[str, object]:
    fields = [
        {"field": column.name, "optional": column not in ENTITY_COLUMNS, **_CONNECT_TYPES[column.kind]}
        for column in columns
    ]
    return {"type": "struct", "name": "pagefold.Entity", "optional": False, "fields": fields}
