"""One site's share of a batch: extracts its pages, holds those it can't finish, and learns when due."""

import logging
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from msgspec.structs import replace

from pagefold.extraction.findings import RecentFindings
from pagefold.extraction.naming.known import KnownValues, text_hash
from pagefold.extraction.results import Extraction
from pagefold.extraction.single import says_list_is_empty
from pagefold.extraction.steps import Result, Steps
from pagefold.extraction.templates import schedule
from pagefold.extraction.templates.abridging import PAGES_TO_COMPARE
from pagefold.extraction.templates.holding import Held, Holding, Index
from pagefold.extraction.templates.library import CompiledSite, Library
from pagefold.extraction.templates.slot_names import SlotNamer
from pagefold.extraction.templates.statistics import PageOutcome, Statistics
from pagefold.extraction.templates.updating import Round
from pagefold.extraction.visit import Visit
from pagefold.schemas.config import Config
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import GONE_STATUSES, SUCCESS_STATUSES, Page
from pagefold.schemas.records import ExtractedPage
from pagefold.store.base import StoreError

_BYTES_A_ROUND = 16 * 2**20  # of new pages kept parsed at once

_log = logging.getLogger(__name__)


@dataclass
class Tools:
    """What lasts from batch to batch."""

    config: Config
    steps: Steps
    namer: SlotNamer
    known: KnownValues
    library: Library
    holding: Holding
    statistics: Statistics
    findings: RecentFindings = field(default_factory=RecentFindings)


class SiteBatch:
    def __init__(self, tools: Tools, name: str, version: int, held: Index, output: Extraction) -> None:
        self._tools = tools
        self._name = name
        self._held = held
        self._output = output
        self._latest_known: deque[Page] = deque(maxlen=PAGES_TO_COMPARE)
        self._site: CompiledSite = tools.library.compiled(name, version)
        if tools.namer.may_rename(name, self._site):
            self._site = tools.library.install(name, lambda site: tools.namer.rename(name, site))

    @property
    def holds_pages(self) -> bool:
        return bool(self._held)

    def extract(self, pages: Sequence[Page]) -> None:
        waiting: list[Visit] = []
        # Shuffled, as a crawler's first pages are too much alike to be a good sample.
        for page in sorted(pages, key=lambda page: (not self._is_new_example(page.url), text_hash(page.url))):
            with self._guarded(page):
                waiting += self._finish_or_wait(page)
            # A settled template would finish the other pages before it had seen the example.
            is_urgent = self._is_new_example(page.url) and any(each.is_settled for each in self._site.readers)
            if is_urgent or len(waiting) >= schedule.MOST_SAMPLE or _are_bulky(waiting):
                self._advance(waiting, self._is_due(waiting))
                waiting = []
        self._advance(waiting, self._is_due(waiting))

    def settle(self) -> None:
        can_teach = len(self._held) >= schedule.LEAST_SAMPLE or any(map(self._is_example, self._held))
        self._advance([], can_teach and schedule.is_due_in_pause(self._held.values()))

    def _is_due(self, new: list[Visit]) -> bool:
        return (
            schedule.is_due_in_flow(self._held.values(), [visit.digest for visit in new])
            or _are_bulky(new)
            or any(self._is_new_example(visit.page.url) for visit in new)
        )

    def _finish_or_wait(self, page: Page) -> list[Visit]:
        if page.status in GONE_STATUSES:
            self._output.pages.append(ExtractedPage(page.url, self._name, page.stamp, [], is_gone=True))
            self._release_older_copy(page)
        elif page.status not in SUCCESS_STATUSES:
            self._output.empty.append(page)
        else:
            visit, result = self._read(page)
            if result is None:
                return [visit]
            self._emit(visit, result, is_new=True)
        return []

    def _read(self, page: Page) -> tuple[Visit, Result | None]:
        """With its result, if that is final."""
        config, steps, site = self._tools.config, self._tools.steps, self._site
        is_example = self._is_new_example(page.url)
        if not is_example and steps.can_abridge(self._name, site):
            visit, result = self._from_slots(page)
        else:
            visit, result = Visit(page, config), None
        result = result or steps.by_rules(visit)
        if result is None and (not is_example or visit.is_error):
            result = self._if_final(visit)
        return visit, result

    def _from_slots(self, page: Page) -> tuple[Visit, Result | None]:
        """Parses as little as it can. Without a result, the visit is of the whole page."""
        config, steps, abridger = self._tools.config, self._tools.steps, self._site.abridger
        result = None
        if abridged := abridger.abridge(page, config.limits):
            visit = Visit(page, config, abridged)
            result = steps.from_slots(visit, self._site)
            abridger.note_trial(abridged, has_worked=result is not None)
        if result is None:
            visit = Visit(page, config)
            if result := steps.from_slots(visit, self._site):
                abridger.note_whole(page, config.limits, was_abridged=abridged is not None)
        if result:
            self._latest_known.append(page)
            abridger.compare_if_due(self._latest_known, config.limits)
        return visit, result

    def _advance(self, new: list[Visit], is_due: bool) -> None:
        """Learns if that is due, then extracts the new pages, and the held ones that are out of date."""
        leaving = schedule.overflow(self._held, len(new), self._is_example) if new else []
        version = self._site.version
        stale = [
            url for url, held in self._held.items() if is_due or held.version < version or url in leaving
        ]
        if not new and not stale:
            return
        old = self._revisit(stale)
        if is_due:
            self._learn([*old, *new])
        for visit in old:
            self._finish_held(visit, is_due, must_leave=visit.page.url in leaving)
        self._finish_new(new, is_due)
        self._held = self._tools.holding.indexes([self._name])[0]
        for visit in (*old, *new):
            if visit.page.url in self._held:
                self._tools.findings.keep(visit.page, visit.findings)

    def _finish_new(self, visits: list[Visit], was_tried: bool) -> None:
        results, unfinished = [], []
        for visit in visits:
            with self._guarded(visit.page):
                result = self._best(visit)
                results.append((visit, result))
                if not result.is_final:
                    held = Held(
                        visit.page.stamp, self._site.version, was_tried, result.is_near_miss, visit.digest
                    )
                    unfinished.append((visit.page, held))
        taken = self._tools.holding.hold(self._name, unfinished)
        for visit, result in results:
            result.is_final |= visit.page.stamp not in taken
            self._emit(visit, result, is_new=True)

    def _revisit(self, urls: list[str]) -> list[Visit]:
        visits = []
        for page in self._tools.holding.load(self._name, urls):
            if page.stamp == self._held[page.url].stamp:  # else another worker has just held a newer copy
                with self._guarded(page):
                    visit = Visit(page, self._tools.config)
                    visit.findings = self._tools.findings.take(page)
                    if result := self._tools.steps.by_rules(visit):
                        self._emit(visit, result, is_new=False)
                    else:
                        visits.append(visit)
        return visits

    def _learn(self, visits: list[Visit]) -> None:
        newest = {visit.page.url: visit for visit in sorted(visits, key=lambda visit: visit.page.stamp)}
        is_bulky = schedule.is_nearly_full(self._held.values()) or _are_bulky(visits)
        full = schedule.LEAST_SAMPLE if is_bulky else schedule.FULL_SAMPLE
        tools = self._tools
        learning = Round(self._name, list(newest.values()), tools.config, tools.namer, tools.steps, full)
        try:
            self._site = tools.library.install(self._name, learning.apply)
        except StoreError:
            raise
        except Exception:
            _log.exception("could not learn a template for %s; its pages are read one by one", self._name)

    def _finish_held(self, visit: Visit, was_tried: bool, must_leave: bool) -> None:
        page, version = visit.page, self._site.version
        held = self._held[page.url]
        updated = replace(held, version=version, was_tried=held.was_tried or was_tried)
        self._tools.holding.update(self._name, page.url, page.stamp, updated)
        if held.version < version or must_leave:
            with self._guarded(page):
                result = self._best(visit)
                result.is_final |= must_leave
                self._emit(visit, result, is_new=False)

    def _best(self, visit: Visit) -> Result:
        return self._if_final(visit) or self._tools.steps.for_now(visit, self._site)

    def _if_final(self, visit: Visit) -> Result | None:
        return self._tools.steps.if_final(
            visit, self._site, self._tools.namer.awaits_example(self._name, self._site.facts)
        )

    def _emit(self, visit: Visit, result: Result, is_new: bool) -> None:
        page, records = visit.page, result.records
        if len(records) > (most := self._tools.config.limits.records_per_page):
            self._refuse(
                page, f"the page has {len(records):,} records, over {most:,} (limits.records_per_page)"
            )
            return
        if records or result.is_emptied or says_list_is_empty(visit.document):
            version, language = self._site.version, visit.document.language
            self._output.pages.append(
                ExtractedPage(page.url, self._name, page.stamp, records, version, result.is_final, language)
            )
        elif is_new:
            self._output.empty.append(page)
        if result.is_final:
            self._release_older_copy(page)
        for fields in result.trusted:
            self._tools.known.add(self._name, fields)
        filled = Counter(name for record in records for name in record.fields)
        self._tools.statistics.count(
            self._name, text_hash(page.url), PageOutcome(len(records), filled, result.fits), is_new
        )

    def _release_older_copy(self, page: Page) -> None:
        """Or this very one."""
        if (held := self._held.get(page.url)) and held.stamp <= page.stamp:
            self._tools.holding.update(self._name, page.url, held.stamp, None)
            del self._held[page.url]

    def _is_example(self, url: str) -> bool:
        return self._tools.namer.quotes_from(self._name, url) is not None

    def _is_new_example(self, url: str) -> bool:
        digest = self._tools.namer.example_digest(self._name, url)
        return digest is not None and digest not in self._site.facts.examples_seen

    @contextmanager
    def _guarded(self, page: Page) -> Iterator[None]:
        """Whatever goes wrong with one page, the others go on. Only a failing store ends the batch."""
        try:
            yield
        except StoreError:
            raise
        except RefusedError as error:
            self._refuse(page, str(error))
        except Exception as error:
            _log.debug("extraction failed on %s", page.url, exc_info=True)
            self._refuse(page, f"extraction failed on this page ({type(error).__name__}: {error})")

    def _refuse(self, page: Page, reason: str) -> None:
        self._output.refused.append((page, reason))
        if (held := self._held.get(page.url)) and held.stamp == page.stamp:
            self._release_older_copy(page)


def _are_bulky(visits: list[Visit]) -> bool:
    return sum(visit.document.size for visit in visits) > _BYTES_A_ROUND
