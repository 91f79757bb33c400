"""The template-driven mapping: the user's own SQL, with every value bound as a parameter."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import sqlalchemy as sql

from pagefold.export.rows import MEMBER_COLUMNS, SQL_TYPES, VALUE_COLUMNS, Row, Rows
from pagefold.schemas.entities import Entity
from pagefold.schemas.errors import PagefoldError, suggest
from pagefold.schemas.files import read_toml_file
from pagefold.schemas.flat import ENTITY_COLUMNS, Column, distinct_names


class TemplateMapping:
    """Reads a TOML file whose keys each hold a statement, or a list of them."""

    def __init__(self, rows: Rows, path: Path, *, following: bool) -> None:
        self._rows = rows
        self._parameters = distinct_names(re.sub(r"\W", "_", column.name) for column in rows.entity_columns)
        offered: dict[str, Sequence[Column]] = {
            "setup": (),
            "entity": [
                Column(name, column.kind)
                for name, column in zip(self._parameters, rows.entity_columns, strict=True)
            ],
            "member": MEMBER_COLUMNS,
            "value": VALUE_COLUMNS,
            "delete": ENTITY_COLUMNS[:1],
            "ids": (),
        }
        given = read_toml_file(path, hint='A template reads: entity = "INSERT …"')
        mistakes = [
            f"{key}: unknown key.{suggest(key, offered)} Allowed: {', '.join(offered)}"
            for key in given
            if key not in offered
        ]
        self._statements = {
            key: _statements(key, given.get(key, []), columns, mistakes) for key, columns in offered.items()
        }
        if not given.get("entity"):
            mistakes.append("entity: missing. It is the statement that stores one entity.")
        if (following or "ids" in given or "delete" in given) and not (
            given.get("ids") and given.get("delete")
        ):
            mistakes.append("deletions need both delete, and ids: a SELECT of the stored entity ids.")
        if mistakes:
            raise PagefoldError("\n  ".join([f"{path} can't be used:", *mistakes]))

    def prepare(self, connection: sql.Connection) -> None:
        for statement in self._statements["setup"]:
            connection.execute(statement)

    def stored_ids(self, connection: sql.Connection) -> Iterable[str]:
        return [str(found) for query in self._statements["ids"] for found in connection.scalars(query)]

    def write(self, connection: sql.Connection, entities: Sequence[Entity]) -> None:
        rows = [
            dict(zip(self._parameters, row.values(), strict=True)) for row in self._rows.of_entities(entities)
        ]
        self._run(connection, "entity", rows)
        self._run(connection, "member", self._rows.of_members(entities))
        self._run(connection, "value", self._rows.of_repeated_values(entities))

    def delete(self, connection: sql.Connection, entity_ids: Sequence[str]) -> None:
        self._run(connection, "delete", [{"entity_id": entity_id} for entity_id in entity_ids])

    def _run(self, connection: sql.Connection, key: str, rows: list[Row]) -> None:
        for statement in self._statements[key] if rows else ():
            connection.execute(statement, rows)


def _statements(
    key: str, given: object, columns: Sequence[Column], mistakes: list[str]
) -> list[sql.TextClause]:
    texts = given if isinstance(given, list) else [given]
    if not all(isinstance(text, str) for text in texts):
        mistakes.append(f"{key}: must be a statement in quotes, or a list of them")
        return []
    kinds = dict(columns)
    statements = []
    for text in map(str, texts):
        used = list(sql.text(text).compile().params)
        mistakes += [
            f"{key}: there is no parameter :{name}.{suggest(name, kinds)} "
            f"It has: {', '.join(kinds) or 'none'}"
            for name in used
            if name not in kinds
        ]
        typed = [sql.bindparam(name, type_=SQL_TYPES[kinds[name]]) for name in used if name in kinds]
        statements.append(sql.text(text).bindparams(*typed))
    return statements
