"""One page on its way through the steps. Each step runs at most once, and only if it is asked for."""

from collections.abc import Sequence
from functools import cached_property, partial

from pagefold.extraction.embedded import embedded_records, embedded_rows
from pagefold.extraction.findings import Findings
from pagefold.extraction.lists import FoundList, find_list
from pagefold.extraction.lists.traits import Table
from pagefold.extraction.naming.known import text_hash
from pagefold.extraction.single import is_error_page, single_page_record
from pagefold.extraction.templates.abridging import Abridged
from pagefold.extraction.templates.boilerplate import gaps_in
from pagefold.extraction.templates.locators import Lookup
from pagefold.extraction.templates.model import EMBEDDED, Site
from pagefold.extraction.templates.reading import Reader, Reading, best_reading
from pagefold.schemas.config import Config
from pagefold.schemas.events import Page
from pagefold.schemas.records import RawRecord
from pagefold.web.document import Document, parse_page

_SURE = 0.98  # a less sure list waits for the vote of the pages like it
_POSSIBLE = 0.25  # enough where the site's lists are known to be; recommendations may stand there too


class Visit:
    """Raises RefusedError for a page that can't be parsed."""

    def __init__(self, page: Page, config: Config, abridged: Abridged | None = None) -> None:
        self.page = page
        self.document = parse_page(page, config.limits, abridged.html if abridged else None)
        gaps = gaps_in(self.document.tree, abridged.gaps) if abridged else None
        self.is_faithful = abridged is None or gaps is not None  # its tree is the page's, as far as it goes
        self.lookup = Lookup(self.document.tree, gaps)
        self.by_rule: RawRecord | None = None  # what the site's rules found, if they leave fields open
        self.findings: Findings = {}  # may be set to those of an earlier visit
        self._config = config

    @property
    def digest(self) -> int:
        """Equal for copies of one page, which would make its data look like the template."""
        if "digest" not in self.findings:
            body = self.document.tree.body
            self.findings["digest"] = text_hash(body.text() if body else "") ^ text_hash(self.document.title)
        return self.findings["digest"]

    @property
    def is_error(self) -> bool:
        if "is_error" not in self.findings:
            self.findings["is_error"] = is_error_page(self.document)
        return self.findings["is_error"]

    @property
    def embedded(self) -> list[RawRecord]:
        if "embedded" not in self.findings:
            self.findings["embedded"] = embedded_records(self.document, self._config.fields)
        return self.findings["embedded"]

    @property
    def embedded_rows(self) -> list[RawRecord]:
        if "embedded_rows" not in self.findings:
            self.findings["embedded_rows"] = embedded_rows(self.document, self._config.fields)
        return self.findings["embedded_rows"]

    @cached_property
    def found_list(self) -> FoundList | None:
        if self.by_rule:
            return None
        if verdict := self.findings.get("unlikely_list"):
            return FoundList(*verdict, partial(_table_of_main_list, self.document, self._config))
        found = find_list(self.document, self._config)
        if found and not found.is_list_page:
            self.findings["unlikely_list"] = found.key, found.confidence
        return found

    def own_record(self, step: str) -> RawRecord | None:
        """The record that the page is about, as this step alone sees it."""
        if step == EMBEDDED:
            return next((record for record in self.embedded if record.id == self.document.url), None)
        if "single" not in self.findings:
            self.findings["single"] = single_page_record(self.document, self._config.fields)
        return self.findings["single"]

    def best_fit(self, readers: Sequence[Reader], site: Site) -> tuple[Reader, Reading] | None:
        """A list's rows may have the markup of the detail pages that they lead to."""
        fitting = best_reading(readers, self.lookup)
        return None if fitting and fitting[1].is_crowded and self.is_list(site) else fitting

    def is_surely_list(self, site: Site) -> bool:
        found = self.found_list
        if found is not None and found.confidence >= (_POSSIBLE if found.key in site.list_regions else _SURE):
            return True
        return not self.by_rule and bool(self.embedded_rows)

    def is_list(self, site: Site) -> bool:
        return (self.found_list is not None and self.found_list.is_list_page) or self.is_surely_list(site)


def _table_of_main_list(document: Document, config: Config) -> Table:
    found = find_list(document, config)
    assert found is not None
    return found.read()
