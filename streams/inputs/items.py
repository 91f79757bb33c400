"""What the reader of each format yields."""

import sys
from typing import Any

from msgspec import Struct

_MOST_BYTES_QUOTED = 1000


class Item(Struct, gc=False):
    payload: bytes | dict[str, Any]
    size: int  # about how many bytes it holds
    position: int | None = None  # its line, or its number in a WARC file
    problem: str | None = None


def unreadable(problem: str, position: int | None = None, beginning: bytes = b"") -> Item:
    return Item(beginning[:_MOST_BYTES_QUOTED], _MOST_BYTES_QUOTED, position, problem)


def too_large(limit: int, position: int | None = None, beginning: bytes = b"") -> Item:
    """Its size ends the batch, so that it is reported before the rest of it has been skipped."""
    problem = f"larger than {limit:,} bytes (limits.event_bytes)"
    return Item(beginning[:_MOST_BYTES_QUOTED], sys.maxsize, position, problem)
