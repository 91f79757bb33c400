"""The part of the config that stored entities depend on. It is stored with them."""

import json
from collections.abc import Iterator
from typing import Any

from pagefold.schemas.config import Config


def dump_settings(config: Config) -> str:
    shaping: Any = {"fields": {"__all__": {"declared_type", "merge"}}, "match": True}
    return config.model_dump_json(include=shaping, exclude_none=True)


def with_settings(config: Config, settings: str) -> Config:
    """The config that stored state was built under, the order of its fields included."""
    if not settings:
        return config
    stored = Config.model_validate_json(settings)
    return config.model_copy(update={"fields": stored.fields, "match": stored.match})


def differences(stored: Config, wanted: Config) -> list[str]:
    return list(_differences(json.loads(dump_settings(stored)), json.loads(dump_settings(wanted)), ""))


def _differences(old: object, new: object, key: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differences(old.get(name), new.get(name), f"{key}.{name}" if key else name)
    elif old != new:
        was, now = (
            "not set" if value is None else json.dumps(value, ensure_ascii=False) for value in (old, new)
        )
        yield f"{key} was {was} and is now {now}"
