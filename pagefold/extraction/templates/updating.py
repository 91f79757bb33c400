"""One round of learning: from a site's waiting pages to its new templates."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pagefold.extraction.naming.known import text_hash
from pagefold.extraction.rows import texts_in
from pagefold.extraction.steps import Steps
from pagefold.extraction.templates.kinds import page_kinds
from pagefold.extraction.templates.learning import kept_value, learn_template
from pagefold.extraction.templates.model import EMBEDDED, SINGLE, Site, Template
from pagefold.extraction.templates.reading import Reader, read_slot
from pagefold.extraction.templates.schedule import LEAST_SAMPLE, MOST_SAMPLE
from pagefold.extraction.templates.slot_names import SlotNamer
from pagefold.extraction.templates.tokens import TokenPage
from pagefold.extraction.templates.voting import are_lists
from pagefold.extraction.visit import Visit
from pagefold.schemas.config import Config

_PAGES_TO_AWAIT_EXAMPLE = 40
_VOTERS = 12
_NEARLY_ALL = 0.8
_MOST_TEMPLATES = 12
_MOST_LIST_REGIONS = 100

Members = list[tuple[Visit, TokenPage]]


class Round:
    def __init__(
        self, name: str, visits: Sequence[Visit], config: Config, namer: SlotNamer, steps: Steps, full: int
    ) -> None:
        """`full` is the number of pages that settles a template."""
        self._name = name
        self._visits = visits
        self._config = config
        self._namer = namer
        self._steps = steps
        self._full = full

    def apply(self, site: Site) -> bool:
        """Whether the site has changed."""
        is_renamed = bool(site.version) and site.config_digest != self._namer.digest(self._name)
        if is_renamed:  # by a process with another config, since this batch began
            self._namer.rename(self._name, site)
        learned_before, examples_before = (site.next_number, [*site.list_regions]), len(site.examples_seen)
        for visit in self._visits:
            if (digest := self._namer.example_digest(self._name, visit.page.url)) is not None:
                site.examples_seen.setdefault(digest, {})
        settled = [template for template in site.templates if template.is_settled]
        readers = [Reader(template) for template in settled]
        # In one order whatever order they came in. An example comes last, and so outlasts its copies.
        ordered = sorted(
            self._visits, key=lambda visit: (bool(self._quotes(visit)), text_hash(visit.page.url))
        )
        distinct = {visit.digest: visit for visit in ordered}.values()
        waiting = [visit for visit in distinct if not self._is_placed(visit, site, settled, readers)]
        members = [(visit, TokenPage(visit.document)) for visit in self._without_lists(waiting, site)]
        self._learn_kinds(site, self._kinds(members))
        for _, page in members:
            page.release()
        site.config_digest = self._namer.digest(self._name)
        if has_new_example := len(site.examples_seen) > examples_before:
            self._namer.name_site(self._name, site)
        return is_renamed or has_new_example or learned_before != (site.next_number, site.list_regions)

    def _without_lists(self, visits: list[Visit], site: Site) -> list[Visit]:
        """Where nearly all pages look like lists, their regions sort them into kinds, and need no tokens."""
        kinds = defaultdict(list)
        for visit in visits:
            if visit.found_list and visit.found_list.is_list_page and not self._quotes(visit):
                kinds[visit.found_list.key].append(visit)
        if sum(map(len, kinds.values())) < _NEARLY_ALL * len(visits):
            return visits
        voting = [kind for kind in kinds.values() if len(kind) >= LEAST_SAMPLE]
        lists = {visit for kind in voting if self._note_if_lists(kind, site) for visit in kind}
        return [visit for visit in visits if visit not in lists]

    def _learn_kinds(self, site: Site, kinds: list[Members]) -> None:
        learned: list[Reader] = []
        for members in kinds:
            is_covered = 2 * sum(_fits_fully(visit, learned, site) for visit, _ in members) > len(members)
            visits = [visit for visit, _ in members]
            if (self._quotes(visits[0]) or not is_covered) and not self._note_if_lists(visits, site):
                learned.append(Reader(self._already_learned(site, members) or self._learn(site, members)))

    def _kinds(self, members: Members) -> list[Members]:
        """Those with enough pages to learn from. Examples come first, as the others take their names."""
        kinds = [
            sorted((members[at] for at in kind), key=lambda member: not self._quotes(member[0]))
            for kind in page_kinds([page for _, page in members])
        ]
        with_example = [each for each in kinds if self._quotes(each[0][0])]
        return with_example + [
            each for each in kinds if len(each) >= LEAST_SAMPLE and each not in with_example
        ]

    def _already_learned(self, site: Site, members: Members) -> Template | None:
        """A template from just these pages, which they still fit."""
        urls = {visit.page.url for visit, _ in members}
        same = next((template for template in site.templates if set(template.urls) == urls), None)
        is_current = (
            same
            and len(urls) < self._full
            and all(_fits_fully(visit, [Reader(same)], site) for visit, _ in members)
        )
        return same if is_current else None

    def _quotes(self, visit: Visit) -> dict[str, str] | None:
        return self._namer.quotes_from(self._name, visit.page.url)

    def _is_placed(self, visit: Visit, site: Site, settled: list[Template], readers: list[Reader]) -> bool:
        """Whether there is nothing to learn from a page, after taking what an example teaches."""
        fitting = visit.best_fit(readers, site)
        is_known = fitting is not None and fitting[1].is_complete
        quotes = self._quotes(visit)
        if quotes and fitting and is_known:
            _add_to_sample(settled[readers.index(fitting[0])], visit)
        if quotes and not is_known and visit.is_list(site):
            self._note_list_names(visit, site, quotes)
            return True
        return is_known or (visit.is_surely_list(site) and not quotes)

    def _note_list_names(self, visit: Visit, site: Site, quotes: dict[str, str]) -> None:
        found, digest = visit.found_list, self._namer.example_digest(self._name, visit.page.url)
        if found is not None and digest is not None:
            site.examples_seen[digest] = {
                choice.field: {found.columns[source.column].key: source.cut for source in choice.sources}
                for choice in self._steps.list_choices(found, site, quotes)
                if choice.reason == "example" and choice.field in quotes
            }

    def _note_if_lists(self, visits: list[Visit], site: Site) -> bool:
        lists = [visit.found_list for visit in visits[:_VOTERS]]
        confidences = [found.confidence if found else 0.0 for found in lists]
        if not are_lists(confidences, [visit.document for visit in visits]):
            return False
        keys = Counter(found.key for found in lists if found)
        site.list_regions += [
            key for key, count in keys.items() if count > 1 and key not in site.list_regions
        ]
        del site.list_regions[:-_MOST_LIST_REGIONS]
        return True

    def _learn(self, site: Site, members: Members) -> Template:
        visits = [visit for visit, _ in members[:MOST_SAMPLE]]
        quotes = {
            at: list(quoted.values()) for at, visit in enumerate(visits) if (quoted := self._quotes(visit))
        }
        template = learn_template(
            site.next_number, [page for _, page in members[:MOST_SAMPLE]], quotes, self._config.fields
        )
        template.fields = list(self._config.fields)
        for step in (EMBEDDED, SINGLE) if self._config.fields else (EMBEDDED,):
            rows = [record.fields if (record := visit.own_record(step)) else {} for visit in visits]
            template.found_by_step[step] = {
                field: [kept_value(texts_in(row.get(field, []))) for row in rows]
                for field in dict.fromkeys(field for row in rows for field in row)
            }
        awaits_example = self._namer.awaits_example(self._name, site)
        template.is_settled = len(members) >= self._full and (
            not awaits_example or len(members) >= _PAGES_TO_AWAIT_EXAMPLE
        )
        others = [other for other in site.templates if not _is_outgrown(other, members)]
        # Too many: one that never settled goes first, then the oldest.
        for other in sorted(others, key=lambda each: (each.is_settled, each.number))[: 1 - _MOST_TEMPLATES]:
            others.remove(other)
        site.templates, site.next_number = [template, *others], site.next_number + 1
        self._namer.name_template(self._name, site, template)
        return template


def _is_outgrown(template: Template, members: Members) -> bool:
    """Whether it came from a few of these same pages. A page may have had another layout then."""
    same = [visit for visit, _ in members if visit.page.url in template.urls and not template.is_settled]
    return any(Reader(template).read(visit.lookup) for visit in same)


def _fits_fully(visit: Visit, readers: list[Reader], site: Site) -> bool:
    fitting = visit.best_fit(readers, site)
    return fitting is not None and fitting[1].is_complete


def _add_to_sample(template: Template, visit: Visit) -> None:
    if visit.page.url in template.urls:
        return
    template.urls.append(visit.page.url)
    for slot in template.slots:
        slot.column.values.append(kept_value(read_slot(slot, visit.lookup)))
    for found in template.found_by_step.values():
        for values in found.values():
            values.append(None)
