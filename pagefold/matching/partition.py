"""When two values of the key attribute (`partition_by`) are the same value."""

from functools import lru_cache

from xxhash import xxh3_64_intdigest

from pagefold.matching.forms.codes import alphanumeric
from pagefold.matching.forms.text import fold
from pagefold.schemas.records import Record, Value


@lru_cache(20_000)
def partition_of(value: Value) -> int:
    """A positive hash that ignores case, punctuation and script. Of several values, the first counts."""
    text = str(value[0] if isinstance(value, tuple) else value)
    return (xxh3_64_intdigest((alphanumeric(fold(text)) or text).encode("utf-8", "replace")) >> 2) + 1


def part_of(record: Record, key_field: str | None) -> int:
    """0 for a record without the key attribute."""
    value = record.values.get(key_field) if key_field else None
    return 0 if value is None else partition_of(value)


def are_apart(part: int, other: int) -> bool:
    """A record without the key attribute may match any other."""
    return part != other and part != 0 and other != 0
