"""Brings a database in step with the entities, one transaction at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

import sqlalchemy as sql
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from pagefold.entities.ledger import parse_entity_id
from pagefold.export.rows import TableMapping
from pagefold.schemas.entities import Entity
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.secrets import read_secret

PASSWORD_VARIABLE = "PAGEFOLD_DATABASE_PASSWORD"
_ENTITIES_AT_ONCE = 500  # below every database's limit on the parameters of one statement
_EXAMPLES = "postgresql://user@host/name or sqlite:///entities.db"

T = TypeVar("T")


class Database:
    def __init__(self, address: str, mapping: TableMapping) -> None:
        self._mapping = mapping
        self._engine = _engine(address)
        self.name = self._engine.url.set(query={}).render_as_string(hide_password=True)

    def replace(self, entities: Iterable[Entity]) -> Counter[str]:
        """Leaves exactly these entities in it. Readers see all of the change, or none."""
        counts = Counter(written=0)
        with self._transaction() as connection:
            self._mapping.prepare(connection)
            # The user's own table may also hold rows that never came from pagefold.
            gone = set(filter(parse_entity_id, self._mapping.stored_ids(connection)))
            for part in _parts(entities):
                self._mapping.write(connection, part)
                gone.difference_update(entity.id for entity in part)
                counts["written"] += len(part)
            for ids in _parts(sorted(gone)):
                self._mapping.delete(connection, ids)
        counts["deleted"] = len(gone)
        return counts

    def apply(self, changes: Mapping[str, Entity | None]) -> Counter[str]:
        """None deletes."""
        live = [entity for entity in changes.values() if entity]
        with self._transaction() as connection:
            for ids in _parts(entity_id for entity_id, entity in changes.items() if entity is None):
                self._mapping.delete(connection, ids)
            for part in _parts(live):
                self._mapping.write(connection, part)
        return Counter(written=len(live), deleted=len(changes) - len(live))

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except SQLAlchemyError as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).strip().partition("\n")[0]
            statement = " ".join((getattr(error, "statement", None) or "").split())
            raise PagefoldError(
                f"{self.name}: {cause}" + (f"\n  in: {statement[:200]}" if statement else "")
            ) from None


def _engine(address: str) -> sql.Engine:
    try:
        url = sql.make_url(address)
        if "@" in (url.host or "") + (url.database or "") and url.password:
            raise PagefoldError(
                f"the database password has an @: write it as %40, or use {PASSWORD_VARIABLE}"
            )
        if url.drivername == "postgres":  # as hosting services write it
            url = url.set(drivername="postgresql")
        if url.get_backend_name() != "sqlite" and (password := read_secret(PASSWORD_VARIABLE)):
            url = url.set(password=password)
        # A follower may idle for hours, and the database restart meanwhile.
        return sql.create_engine(url, pool_pre_ping=True, hide_parameters=True)
    except ModuleNotFoundError as missing:
        install = "'pagefold[postgres]'" if missing.name == "psycopg" else missing.name
        raise PagefoldError(f"this database needs a driver: pip install {install}") from None
    except (SQLAlchemyError, ValueError):
        # The address is not quoted: it may hold a password.
        raise PagefoldError(f"the database address is not one like {_EXAMPLES}") from None


def _parts(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while part := list(islice(remaining, _ENTITIES_AT_ONCE)):
        yield part
