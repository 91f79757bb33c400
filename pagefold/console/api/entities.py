"""Finding entities, looking into one, and asking why."""

import time
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from pagefold.cleaning.cleaner import Cleaner
from pagefold.console.api.calls import BadRequestError, Call, Endpoint, Name
from pagefold.entities.catalog import Catalog
from pagefold.entities.explaining import Account, explain_pair
from pagefold.entities.locating import NotFoundError
from pagefold.oversight.statements import statement_of
from pagefold.schemas.config import Config
from pagefold.schemas.entities import Entity
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Arrival, Page
from pagefold.schemas.flat import as_text, scalars_of
from pagefold.schemas.records import Record, RecordKey, key_of
from pagefold.stages.decoding import EventDecoder

# These keep every answer quick, however large an entity is.
MOST_MERGED = 2000
MOST_MERGED_IN_LISTS = 100
_MOST_LINKS = 400
_MOST_DECISIONS = 400
_MOST_SOURCES = 5
_NO_SOURCE = "(query)"


class Search(Struct):
    q: Annotated[str, Meta(max_length=2000)] = ""
    limit: Annotated[int, Meta(ge=1, le=100)] = 25


class MemberPage(Struct):
    entity: str
    start: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1, le=100)] = 12


class PairQuery(Struct):
    left_source: Name
    left_id: Name
    right_source: Name
    right_id: Name


def search(call: Call) -> object:
    query = call.query(Search)
    catalog = call.deployment.catalog(MOST_MERGED_IN_LISTS)
    if text := query.q.strip():
        # The index also finds other spellings and homophones, which must not outrank the words as typed.
        alike = sorted(catalog.search(text, query.limit), key=lambda entity: not _holds(entity, text))
        found = [*_named(catalog, text, query.limit), *alike]
    else:
        found = catalog.newest(query.limit)
    return {"entities": list({entity.id: _summary(entity) for entity in found}.values())[: query.limit]}


def entity_page(call: Call) -> object:
    page = call.query(MemberPage)
    catalog = call.deployment.catalog(MOST_MERGED)
    entity = catalog.entity(page.entity)
    if entity is None:
        raise NotFoundError(
            f"there is no entity {page.entity}. If there was, it has been merged into another, "
            "emptied or forgotten: search for one of its records."
        )
    members = catalog.members(entity.id, page.limit, page.start)
    keys = [key_of(member) for member in members]
    return _summary(entity) | {
        "version": entity.version,
        "provenance": entity.provenance,
        "start": page.start,
        "members": list(map(asdict, members)),
        "links": catalog.links(keys, _MOST_LINKS),
        "decisions": list(map(statement_of, catalog.decisions_about(*keys)[:_MOST_DECISIONS])),
    }


def explanation(call: Call) -> Account:
    pair = call.query(PairQuery)
    left, right = RecordKey(pair.left_source, pair.left_id), RecordKey(pair.right_source, pair.right_id)
    return explain_pair(call.deployment.catalog(), [left], [right])


def match(call: Call) -> object:
    catalog = call.deployment.catalog(MOST_MERGED_IN_LISTS)
    record = _read_record(catalog.config, call.body(dict[str, Any]))
    hits = [{"entity": _summary(hit.entity), "evidence": hit.evidence} for hit in catalog.lookup(record)]
    return {"values": record.values, "matches": hits}


def _read_record(config: Config, given: dict[str, Any]) -> Record:
    """As if it had come on the records topic."""
    arrival = Arrival({"id": _NO_SOURCE} | given, "the body", time.time_ns() // 1000, source=_NO_SOURCE)
    try:
        event = EventDecoder(config).decode(arrival)
        if isinstance(event, Page):
            raise RefusedError("this is a page: send the fields of one record")
        values = Cleaner(config).clean(event.fields, source=event.source)
    except RefusedError as error:
        raise BadRequestError(str(error)) from None
    if not values:
        raise BadRequestError(f"the record has no usable value in any field: {', '.join(config.fields)}")
    return Record(event.source, event.id, values)


def _named(catalog: Catalog, name: str, limit: int) -> list[Entity]:
    """What an entity's id, a record's "source:id" or a page's URL stands for."""
    holders = [each.entity for each in catalog.memberships(catalog.named(name)[:limit])]
    return list(filter(None, map(catalog.entity, dict.fromkeys([name, *holders]))))


def _holds(entity: Entity, query: str) -> bool:
    texts = [as_text(*scalars_of(value)).casefold() for value in entity.fields.values()]
    return all(any(word in text for text in texts) for word in query.casefold().split())


def _summary(entity: Entity) -> dict[str, object]:
    return {
        "id": entity.id,
        "fields": entity.fields,
        "member_count": entity.member_count,
        "merged_from": len(entity.members),
        "sources": list(dict.fromkeys(member.source for member in entity.members))[:_MOST_SOURCES],
    }


ENDPOINTS = [
    Endpoint("GET", "/api/entities", search),
    Endpoint("GET", "/api/entities/{entity}", entity_page),
    Endpoint("GET", "/api/explanation", explanation),
    Endpoint("POST", "/api/match", match),
]
