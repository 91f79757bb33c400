"""What the steps found in held pages, which are read again for each round of learning."""

from typing import TypedDict

import msgspec

from pagefold.schemas.events import Page, Stamp
from pagefold.schemas.records import RawRecord

_MOST_PAGES = 20_000
_MOST_BYTES = 4096  # of one page's findings


class Findings(TypedDict, total=False):
    """They depend on nothing but the page and the config. A step that has not run has no entry."""

    digest: int
    is_error: bool
    embedded: list[RawRecord]
    embedded_rows: list[RawRecord]
    single: RawRecord | None
    unlikely_list: tuple[str, float]  # its key and confidence


class RecentFindings:
    """In this process only. Those that are not here are found again."""

    def __init__(self) -> None:
        self._packed: dict[tuple[str, Stamp], bytes] = {}

    def keep(self, page: Page, findings: Findings) -> None:
        if len(packed := msgspec.msgpack.encode(findings)) <= _MOST_BYTES:
            self._packed[page.url, page.stamp] = packed
        if len(self._packed) > _MOST_PAGES:
            del self._packed[next(iter(self._packed))]

    def take(self, page: Page) -> Findings:
        packed = self._packed.pop((page.url, page.stamp), None)
        return msgspec.msgpack.decode(packed, type=Findings) if packed else {}
