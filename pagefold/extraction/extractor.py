"""Extraction in the stream: pages in, each page's records out. See docs/extraction.md."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING

from pagefold.extraction.naming.known import KnownValues
from pagefold.extraction.results import Extraction
from pagefold.extraction.templates.holding import Holding
from pagefold.extraction.templates.statistics import STATISTICS_TABLE, Statistics
from pagefold.schemas.config import Config
from pagefold.schemas.events import Page, ReadyRecord
from pagefold.store.base import Store
from pagefold.web.urls import site_of

if TYPE_CHECKING:
    from pagefold.extraction.site_batch import SiteBatch, Tools

__all__ = ["Extraction", "Extractor"]

HELD = "held"
_SWEEP_SECONDS = 30.0  # between looks at the pages that other workers, perhaps dead, have held
_FORGETTING_SECONDS = 3600.0


class Extractor:
    """Call `extract` or `settle`, make the pages that they return safe, then call `confirm`.

    Any number may share a store. Those with another `queue` share templates, but no held pages.
    """

    def __init__(self, config: Config, store: Store, queue: str = HELD) -> None:
        self._config = config
        self._store = store
        self._known = KnownValues(store)
        self._holding = Holding(store, queue)
        self._statistics = Statistics(store)
        self._unsettled: set[str] = set()  # sites that have had pages held since the last `settle`
        self._next_sweep = self._next_forgetting = monotonic()

    def extract(self, pages: Sequence[Page]) -> Extraction:
        by_site = defaultdict(list)
        for page in pages:
            by_site[site_of(page.url)].append(page)
        output = Extraction()
        # Sites with examples go first, as they can teach the others.
        names = sorted(by_site, key=lambda name: name not in self._tools.namer.examples)
        for name, batch in self._batches(names, output):
            batch.extract(by_site[name])
            if batch.holds_pages:
                self._unsettled.add(name)
        self._statistics.save_if_due()
        return _in_order(output)

    def settle(self) -> Extraction:
        """The input has ended or paused: learns what it can from the held pages."""
        if monotonic() >= self._next_sweep:
            self._unsettled.update(self._holding.sites())
            self._next_sweep = monotonic() + _SWEEP_SECONDS
        output = Extraction()
        for _, batch in self._batches(sorted(self._unsettled), output):
            batch.settle()
        self._unsettled.clear()
        self._known.save()
        self._statistics.save()
        if self._config.match.window and monotonic() >= self._next_forgetting:
            self._forget_idle_sites()
        return _in_order(output)

    def confirm(self) -> None:
        """What the last call returned is safe, so the pages that it finished need not be held."""
        self._holding.confirm()

    def observe(self, records: Sequence[ReadyRecord]) -> None:
        """Ready-made records show what each field's values are, which names the slots that hold the same."""
        self._known.add_some(records)

    def _forget_idle_sites(self) -> None:
        self._next_forgetting = monotonic() + _FORGETTING_SECONDS
        if self._store.count(STATISTICS_TABLE):  # a stream of ready-made records never loads the HTML steps
            from pagefold.extraction.forgetting import forget_idle_sites

            forget_idle_sites(self._config, self._store, self._holding)

    def _batches(self, names: list[str], output: Extraction) -> Iterator[tuple[str, "SiteBatch"]]:
        self._holding.forget_unconfirmed()
        if names:
            from pagefold.extraction.site_batch import SiteBatch

            # A page is held before its site's version is read again, so a new template can't miss it.
            held, versions = self._holding.indexes(names), self._tools.library.versions(names)
            for name, index, version in zip(names, held, versions, strict=True):
                yield name, SiteBatch(self._tools, name, version, index, output)

    @cached_property
    def _tools(self) -> "Tools":
        """Built on first use: a stream of ready-made records never loads the HTML steps."""
        from pagefold.extraction.lists.known import KnownLists
        from pagefold.extraction.site_batch import Tools
        from pagefold.extraction.steps import Steps
        from pagefold.extraction.templates.library import Library
        from pagefold.extraction.templates.slot_names import SlotNamer

        config, known = self._config, self._known
        steps, namer = Steps(config, known, KnownLists(self._store)), SlotNamer(config, known)
        return Tools(config, steps, namer, known, Library(self._store), self._holding, self._statistics)


def _in_order(output: Extraction) -> Extraction:
    """Each copy of a page once, as last extracted, in order of arrival."""
    latest = {(page.stamp[1:], page.url): page for page in output.pages}
    output.pages = [latest[key] for key in sorted(latest)]
    output.empty = [page for page in output.empty if (page.stamp[1:], page.url) not in latest]
    return output
