"""The model-driven mapping: tables made from the declared fields."""

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sql
from sqlalchemy.schema import CreateColumn

from pagefold.export.rows import MEMBER_COLUMNS, SQL_TYPES, VALUE_COLUMNS, Row, Rows
from pagefold.schemas.entities import Entity
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.flat import ENTITY_COLUMNS, Column

_ID = sql.String(40)  # some databases can't index text of any length
_ID_KEY, _POSITION_KEY = "c0", "c1"


class ModelMapping:
    """NAME has a row an entity; NAME_members and NAME_values refer to it. NAME may be SCHEMA.NAME."""

    def __init__(self, rows: Rows, name: str) -> None:
        schema, _, name = name.rpartition(".")
        self._rows = rows
        self._tables = sql.MetaData(schema=schema or None)
        self._entities = self._table(name, rows.entity_columns, sql.PrimaryKeyConstraint(_ID_KEY))
        self._members = self._child_table(f"{name}_members", MEMBER_COLUMNS)
        self._values = self._child_table(f"{name}_values", VALUE_COLUMNS)
        self._id = self._entities.c[0]

    def prepare(self, connection: sql.Connection) -> None:
        """Creates what is missing, and adds a column for each new field. It drops nothing."""
        for table, needed in (
            (self._entities, ENTITY_COLUMNS),
            (self._members, MEMBER_COLUMNS),
            (self._values, VALUE_COLUMNS),
        ):
            table.create(connection, checkfirst=True)
            present = {
                column["name"] for column in sql.inspect(connection).get_columns(table.name, table.schema)
            }
            if not present.issuperset(column.name for column in needed):
                raise PagefoldError(
                    f'the table "{table.fullname}" exists, and pagefold did not make it. '
                    "Name another with --table, or fill yours with --template."
                )
            for column in table.columns:
                if column.name not in present:
                    quoted = connection.dialect.identifier_preparer.format_table(table)
                    definition = CreateColumn(column).compile(connection)
                    connection.exec_driver_sql(f"ALTER TABLE {quoted} ADD {definition}", ())

    def stored_ids(self, connection: sql.Connection) -> Iterable[str]:
        return connection.scalars(sql.select(self._id)).all()

    def write(self, connection: sql.Connection, entities: Sequence[Entity]) -> None:
        """Rows are updated in place, so that the user's own columns and references to them survive."""
        ids = [entity.id for entity in entities]
        stored = set(connection.scalars(sql.select(self._id).where(self._id.in_(ids))))
        known = _by_key(self._rows.of_entities(entity for entity in entities if entity.id in stored))
        new = _by_key(self._rows.of_entities(entity for entity in entities if entity.id not in stored))
        if changed := [{"id": row.pop(_ID_KEY)} | row for row in known]:
            connection.execute(self._entities.update().where(self._id == sql.bindparam("id")), changed)
        self._delete(connection, (self._members, self._values), list(stored))
        for table, added in (
            (self._entities, new),
            (self._members, _by_key(self._rows.of_members(entities))),
            (self._values, _by_key(self._rows.of_repeated_values(entities))),
        ):
            if added:
                connection.execute(table.insert(), added)

    def delete(self, connection: sql.Connection, entity_ids: Sequence[str]) -> None:
        self._delete(connection, (self._members, self._values, self._entities), entity_ids)

    def _delete(self, connection: sql.Connection, tables: Iterable[sql.Table], ids: Sequence[str]) -> None:
        for table in tables if ids else ():
            connection.execute(table.delete().where(table.c[0].in_(ids)))

    def _child_table(self, name: str, columns: Sequence[Column]) -> sql.Table:
        owner = sql.ForeignKeyConstraint([_ID_KEY], [self._entities.c[0]])
        return self._table(name, columns, sql.PrimaryKeyConstraint(_ID_KEY, _POSITION_KEY), owner)

    def _table(self, name: str, columns: Sequence[Column], *constraints: sql.Constraint) -> sql.Table:
        """Columns are keyed by position: a field's name may hold anything, and a parameter's may not."""
        made: list[sql.Column[Any]] = [
            sql.Column(column.name, SQL_TYPES[column.kind] if at else _ID, key=f"c{at}")
            for at, column in enumerate(columns)
        ]
        return sql.Table(name, self._tables, *made, *constraints)


def _by_key(rows: list[Row]) -> list[Row]:
    return [{f"c{at}": cell for at, cell in enumerate(row.values())} for row in rows]
