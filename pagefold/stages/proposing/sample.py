"""Takes a bounded sample from every source of the input."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pagefold.schemas.config import Config
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Arrival, DeadLetter, Page, ReadyRecord
from pagefold.stages.decoding import EventDecoder
from pagefold.web.urls import site_of

_RECORDS_A_SOURCE = 500
_PAGES_A_SITE = 20
_MOST_PAGES = 200
_DECODED_A_FILE = 2000
_MOST_EVENTS = 100_000  # that are passed over in search of further files
_MOST_BYTES = 256 * 2**20


@dataclass
class Sample:
    pages: list[Page] = field(default_factory=list)
    records: list[ReadyRecord] = field(default_factory=list)
    refused: list[DeadLetter] = field(default_factory=list)


def take_sample(arrivals: Iterable[Arrival]) -> Sample:
    sample, decoder = Sample(), EventDecoder(Config())
    decoded: Counter[str] = Counter()
    taken: Counter[tuple[type, str]] = Counter()
    bytes_read = 0
    for number, arrival in enumerate(arrivals):
        bytes_read += len(arrival.payload)
        if number == _MOST_EVENTS or bytes_read > _MOST_BYTES:
            break
        decoded[arrival.source] += 1
        if decoded[arrival.source] > _DECODED_A_FILE:
            continue
        try:
            event = decoder.decode(arrival)
        except RefusedError as error:
            sample.refused.append(DeadLetter(arrival.place, str(error), ""))
            continue
        if isinstance(event, ReadyRecord):
            if event.fields and taken[ReadyRecord, event.source] < _RECORDS_A_SOURCE:
                taken[ReadyRecord, event.source] += 1
                sample.records.append(event)
        elif event.body and event.status < 300 and len(sample.pages) < _MOST_PAGES:
            site = site_of(event.url)
            if taken[Page, site] < _PAGES_A_SITE:
                taken[Page, site] += 1
                sample.pages.append(event)
    return sample
