"""`[match]`: hints for matching, and what to do with the matches."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PlainSerializer

from pagefold.schemas.config.methods import Methods
from pagefold.schemas.config.section import OneOrMany

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def _seconds(given: object) -> int:
    parts = re.fullmatch(r"([1-9]\d{0,14})\s*([smhdw])", str(given).strip().lower())
    if not parts:
        raise ValueError('must be a number and a unit (s, m, h, d or w), such as "30d"')
    return int(parts[1]) * _SECONDS[parts[2]]


Seconds = Annotated[int, BeforeValidator(_seconds), PlainSerializer(lambda seconds: f"{seconds}s")]


class Match(Methods):
    one_per_source: bool = False
    partition_by: str | None = None
    resolution: Literal["merge", "keep_one", "review"] = "merge"
    trusted_sources: OneOrMany = ()  # most trusted first
    window: Seconds | None = None
    tombstone_expired: bool = False
    shards: int = Field(default=1, ge=1, le=256)
