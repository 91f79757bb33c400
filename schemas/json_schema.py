"""Generates the JSON Schema of each topic's messages. `make schemas` writes them to schemas/json/."""

import json
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from pagefold.schemas.entities import Entity, EntityEvent, Membership, Review
from pagefold.schemas.events import DeadLetter
from pagefold.schemas.sources import Source

FOLDER = Path(__file__).parent / "json"
_DIALECT = "https://json-schema.org/draft/2020-12/schema"

_Time = Annotated[
    str | float | None, Meta(description="ISO 8601, in UTC unless it says otherwise; or Unix time.")
]


class PageEvent(Struct):
    """A fetched page. With a 2xx status it needs `html` or `body_base64`."""

    url: str
    html: str | None = None
    body_base64: bytes | None = None
    status: int | str | None = 200
    headers: dict[str, str | list[str]] | None = None
    fetched_at: _Time = None
    anchor_text: Annotated[str, Meta(description="The text of the link that led here.")] = ""


class RecordEvent(Struct):
    """A ready-made record. Its fields stand beside these keys, under their declared names."""

    id: str | int | None = None
    source: str | None = None
    fetched_at: _Time = None
    deleted: bool = False


class FlatEntity(Struct):
    """An entity as a Kafka Connect struct, whose `schema` names the columns."""

    schema: dict[str, Any]
    payload: dict[str, str | float | None]


_MESSAGES: dict[str, type] = {
    "pages": PageEvent,
    "records": RecordEvent,
    "entities": Entity,
    "entities-flat": FlatEntity,
    "memberships": Membership,
    "events": EntityEvent,
    "reviews": Review,
    "sources": Source,
    "dead-letters": DeadLetter,
}


def topic_schemas() -> dict[str, dict[str, Any]]:
    """By the topic's name without its prefix. A tombstone has no value, so no schema covers it."""
    return {
        topic: {"$schema": _DIALECT, "title": f"pagefold.{topic}", **msgspec.json.schema(message)}
        for topic, message in _MESSAGES.items()
    }


if __name__ == "__main__":
    for topic, schema in topic_schemas().items():
        (FOLDER / f"{topic}.schema.json").write_text(json.dumps(schema, indent=2) + "\n", encoding="utf-8")
