"""The extract stage: input events in, cleaned records out. Any number of workers may run it at once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from http import HTTPStatus
from typing import TYPE_CHECKING

import msgspec

from pagefold.cleaning.cleaner import Cleaner
from pagefold.schemas.config import Config
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Arrival, DeadLetter, Page, ReadyRecord
from pagefold.schemas.records import ExtractedPage, Record, Renewal, Replacement, page_origin, record_origin
from pagefold.stages.decoding import EventDecoder
from pagefold.store.base import Store
from pagefold.web.urls import canonical_url

if TYPE_CHECKING:
    from pagefold.extraction.extractor import Extraction, Extractor


@dataclass
class Taken:
    changes: list[Replacement] = field(default_factory=list)
    renewals: list[Renewal] = field(default_factory=list)
    refused: list[DeadLetter] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    arrivals: int = 0


class Intake:
    """Call `take` or `settle`, make the changes safe, then call `confirm`."""

    def __init__(self, config: Config, store: Store) -> None:
        self._config = config
        self._store = store
        self._decoder = EventDecoder(config)
        self._cleaner = Cleaner(config)

    @cached_property
    def extractor(self) -> "Extractor":
        from pagefold.extraction.extractor import Extractor

        return Extractor(self._config, self._store)

    def take(self, arrivals: Sequence[Arrival]) -> Taken:
        taken = Taken(arrivals=len(arrivals))
        pages: list[Page] = []
        records: list[ReadyRecord] = []
        for arrival in arrivals:
            try:
                event = self._decoder.decode(arrival)
                if isinstance(event, Page):
                    pages.append(event)
                else:
                    taken.changes.append(self._record_replacement(event, arrival.place))
                    records.append(event)
            except RefusedError as error:
                taken.refused.append(dead_letter(arrival, str(error)))
        if records:
            taken.counts["ready-made records"] = len(records)
            self.extractor.observe(records)
        if pages:
            taken.counts["pages"] = len(pages)
            self._collect(self.extractor.extract(pages), arrivals, taken)
            if self._config.match.window:
                unchanged = (page for page in pages if page.status == HTTPStatus.NOT_MODIFIED)
                taken.renewals = [Renewal(page_origin(page.url), page.stamp) for page in unchanged]
        return taken

    def settle(self) -> Taken:
        """The input has ended or gone idle: learns from the pages that are still held."""
        taken = Taken()
        self._collect(self.extractor.settle(), [], taken)
        return taken

    def confirm(self) -> None:
        self.extractor.confirm()

    def notices(self) -> list[str]:
        """What the user should know about the input so far, though nothing was refused for it."""
        return [*self._decoder.notices(), *self._cleaner.notices()]

    def _record_replacement(self, event: ReadyRecord, place: str) -> Replacement:
        origin = record_origin(event.source, event.id)
        if event.deleted:
            return Replacement(origin, event.stamp, [])
        values = self._cleaner.clean(event.fields, source=event.source, place=place)
        return Replacement(origin, event.stamp, [Record(event.source, event.id, values)])

    def _collect(self, extraction: "Extraction", arrivals: Sequence[Arrival], taken: Taken) -> None:
        refused = [(page.url, page.stamp, page.place, reason) for page, reason in extraction.refused]
        for page in extraction.pages:
            try:
                taken.changes.append(self._page_replacement(page))
            except RefusedError as error:
                refused.append((page.url, page.stamp, page.url, str(error)))
        by_stamp = {(each.arrived, each.partition, each.offset): each for each in arrivals} if refused else {}
        for url, stamp, place, reason in refused:
            # A page that was held has no arrival at hand any more.
            arrival = by_stamp.get(stamp[1:])
            letter = DeadLetter(place, reason, msgspec.json.encode({"url": url}).decode(), truncated=True)
            taken.refused.append(dead_letter(arrival, reason) if arrival else letter)
        if extraction.empty:
            taken.counts["pages without a record"] = len(extraction.empty)

    def _page_replacement(self, page: ExtractedPage) -> Replacement:
        records = []
        for raw in page.records:
            values = self._cleaner.clean(raw.fields, source=page.source, url=page.url, language=page.language)
            found_by = {name: step for name, step in raw.found_by.items() if name in values}
            # A row without a link is still one listing with itself on a copy of its page.
            listing = raw.listing or canonical_url(page.url) + raw.id.removeprefix(page.url)
            records.append(Record(page.source, raw.id, values, page.url, listing, found_by))
        return Replacement(page_origin(page.url), page.stamp, records, page.generation, page.is_gone)


def dead_letter(arrival: Arrival, reason: str) -> DeadLetter:
    payload = arrival.payload
    text = payload if isinstance(payload, bytes) else msgspec.json.encode(payload, enc_hook=str)
    return DeadLetter(arrival.place, reason, text.decode(errors="replace"))
