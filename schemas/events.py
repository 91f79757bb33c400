"""What enters pagefold, from files and from Kafka alike."""

from typing import Any, NamedTuple

from msgspec import Raw, Struct

SUCCESS_STATUSES = range(200, 300)
GONE_STATUSES = (404, 410)


class Stamp(NamedTuple):
    """Orders the copies of one page or record: the greater is the newer. Fixed on entry."""

    fetched: int  # microseconds since 1970: `fetched_at`, capped at `arrived`; else `arrived`
    arrived: int  # microseconds since 1970
    partition: int = 0
    offset: int = 0


class Arrival(Struct, gc=False):
    """One input that has not been looked at yet."""

    payload: bytes | dict[str, Any]  # JSON text, or the same object from a reader of another format
    place: str  # for people: "shops.jsonl:12" or "pagefold.pages[0]@1041"
    arrived: int
    partition: int = 0
    offset: int = 0
    problem: str | None = None  # why a reader could not read it; it then becomes a dead letter
    source: str = "default"  # for a record that names none: its file's name


class Page(Struct, gc=False):
    """A fetched page."""

    url: str
    body: str | bytes | Raw  # text, bytes in the page's own charset, or a JSON string as it came
    stamp: Stamp
    status: int = 200
    headers: dict[str, str] = {}  # names in lower case
    place: str = ""
    anchor_text: str = ""  # of the link that led a crawler here


class ReadyRecord(Struct, gc=False):
    """A record that needs no extraction. `fields` has the declared names, and values as they came."""

    source: str
    id: str
    fields: dict[str, Any]
    stamp: Stamp
    deleted: bool = False


class DeadLetter(Struct, omit_defaults=True):
    """A refused input, where it came from, and why."""

    place: str
    reason: str
    input: str  # the event as JSON text, ready to send again unless it is `truncated`
    truncated: bool = False
