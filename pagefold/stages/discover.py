"""The discover stage: page events in, verdicts on their forms and new sources out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pagefold.discovery.finder import SourceFinder
from pagefold.discovery.source_log import SourceLog
from pagefold.schemas.config import Config
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Arrival, DeadLetter, Page
from pagefold.schemas.sources import FormVerdict, Source
from pagefold.stages.decoding import EventDecoder
from pagefold.stages.intake import dead_letter
from pagefold.store.base import Store
from pagefold.web.document import Document, parse_page

_SUCCESS = range(200, 300)


@dataclass
class Discovered:
    verdicts: list[FormVerdict] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)  # new ones only
    refused: list[DeadLetter] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


class PageReader:
    """Parses the pages among arrivals, and passes over records and error pages."""

    def __init__(self, config: Config) -> None:
        self._decoder = EventDecoder(config)
        self._limits = config.limits

    def read(
        self, arrivals: Sequence[Arrival], refused: list[DeadLetter]
    ) -> Iterator[tuple[Arrival, Page, Document]]:
        for arrival in arrivals:
            try:
                page = self._decoder.decode(arrival)
                if isinstance(page, Page) and page.status in _SUCCESS:
                    yield arrival, page, parse_page(page, self._limits)
            except RefusedError as error:
                refused.append(dead_letter(arrival, str(error)))


class DiscoverStage:
    """Call `take`, make the sources safe, then call `confirm`. Any number of workers may run it at once."""

    def __init__(self, config: Config, store: Store) -> None:
        self._pages = PageReader(config)
        self._finder = SourceFinder(config)
        self._log = SourceLog(store)

    def take(self, arrivals: Sequence[Arrival]) -> Discovered:
        self._log.discard()  # what is left is from a batch that failed, and is being taken again
        found = Discovered()
        for arrival, page, document in self._pages.read(arrivals, found.refused):
            try:
                findings = self._finder.judge(document, page.anchor_text)
            except RefusedError as error:
                found.refused.append(dead_letter(arrival, str(error)))
                continue
            found.counts.update(pages=1, forms=len(findings))
            for finding in findings:
                found.verdicts.append(finding.verdict)
                found.counts["searchable"] += finding.verdict.searchable
                if finding.verdict.is_source and (source := self._log.new_source(finding, document)):
                    found.sources.append(source)
        found.counts["new sources"] = len(found.sources)
        return found

    def confirm(self) -> None:
        self._log.confirm()
