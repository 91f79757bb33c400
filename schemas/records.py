"""Records on their way from extraction to matching."""

from typing import Literal, Protocol

from msgspec import Struct

from pagefold.schemas.events import Stamp


class Price(Struct, frozen=True, omit_defaults=True, gc=False):
    amount: float
    currency: str | None = None  # ISO 4217


Scalar = str | int | float | Price
Value = Scalar | tuple[Scalar, ...]  # a tuple where a field repeats
Texts = str | list[str]


class RawRecord(Struct, gc=False):
    """A record as its page shows it."""

    id: str  # unique within the source; the page's URL for a detail page's own record
    fields: dict[str, Texts]
    found_by: dict[str, str] = {}  # field: the extraction step that found it
    listing: str | None = None  # canonical URL of the detail page that this record is, or links to


class ExtractedPage(Struct, gc=False):
    """All that a page holds. It replaces the page's earlier records, so no records withdraws them."""

    url: str
    source: str
    stamp: Stamp
    records: list[RawRecord]
    generation: int = 0  # grows each time the same copy of a page is extracted again
    final: bool = True  # False while the page is held to be extracted again
    language: str | None = None  # the page's language tag, which tells how to read dates and numbers
    is_gone: bool = False  # its status was 404 or 410


class Record(Struct, array_like=True, omit_defaults=True, gc=False):
    """A cleaned record. A missing value is an absent key."""

    source: str
    id: str
    values: dict[str, Value]
    url: str | None = None
    listing: str | None = None  # records with the same listing are always one entity
    found_by: dict[str, str] | None = None


class Replacement(Struct, array_like=True, tag="replace", gc=False):
    """Replaces every record of one origin, unless a higher (stamp, generation) is stored."""

    origin: str  # from `page_origin` or `record_origin`
    stamp: Stamp
    records: list[Record]
    generation: int = 0
    is_gone: bool = False  # a page that no longer exists, under this address or any with tracking parameters


class Renewal(Struct, array_like=True, tag="renew", gc=False):
    """A page was seen again and has not changed, so its records stay inside the window."""

    origin: str
    stamp: Stamp


class RecordKey(Struct, frozen=True, order=True, gc=False):
    source: str
    id: str

    def __str__(self) -> str:
        return f"{self.source}:{self.id}"


class _Keyed(Protocol):
    @property
    def source(self) -> str: ...

    @property
    def id(self) -> str: ...


def key_of(record: _Keyed) -> RecordKey:
    """Of a record, a member or a membership."""
    return RecordKey(record.source, record.id)


Verdict = Literal["same", "different", "unsure", "undo"]


class Decision(Struct, array_like=True, tag="decide", frozen=True):
    """What a person said about two records."""

    left: RecordKey
    right: RecordKey
    verdict: Verdict
    who: str
    when: str  # ISO 8601, UTC


Change = Replacement | Renewal | Decision


def page_origin(url: str) -> str:
    return f"\0{url}"


def record_origin(source: str, record_id: str) -> str:
    return f"{source}\0{record_id}"


def is_page_origin(origin: str) -> bool:
    return origin.startswith("\0")
