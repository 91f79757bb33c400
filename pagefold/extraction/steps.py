"""The steps of extraction for one page, cheapest reliable evidence first. Later ones fill what is empty."""

from collections.abc import Collection
from dataclasses import dataclass, field

from pagefold.extraction.lists import FoundList, list_records
from pagefold.extraction.lists.known import KnownLists, has_emptied_list, list_by_layout
from pagefold.extraction.naming.choosing import main_field, name_columns
from pagefold.extraction.naming.columns import Choice, named_rows
from pagefold.extraction.naming.evidence import Guide, Quote
from pagefold.extraction.naming.known import KnownValues
from pagefold.extraction.rows import own_record, texts_in
from pagefold.extraction.rules import SiteRuleSet
from pagefold.extraction.shapes import field_fit
from pagefold.extraction.templates.library import CompiledSite
from pagefold.extraction.templates.model import EMBEDDED, SINGLE, Site
from pagefold.extraction.templates.reading import FULL_FIT, Reader, Reading
from pagefold.extraction.visit import Visit
from pagefold.schemas.config import Config
from pagefold.schemas.records import RawRecord, Texts
from pagefold.web.urls import site_of

TEMPLATE = "template"
_FEW_FIELDS = 2  # with no more, a name alone may be a whole record


@dataclass
class Result:
    records: list[RawRecord]
    is_final: bool  # False if a better template may yet come
    fits: bool | None = None  # whether a template read it in full; None where none is wanted
    is_near_miss: bool = False  # it fits a settled template, but lacks a field
    trusted: list[dict[str, Texts]] = field(default_factory=list)  # values sure enough to teach other sites
    is_emptied: bool = False  # a known list, with no row left


class Steps:
    def __init__(self, config: Config, known: KnownValues, lists: KnownLists) -> None:
        self._fields = config.fields
        self._main_field = main_field(config.fields)
        self._known = known
        self._lists = lists
        self._rules = SiteRuleSet(config)
        self._ruled_fields: dict[str, set[str]] = {}
        for host, rules in config.sites.items():
            ruled = self._ruled_fields.setdefault(site_of(f"https://{host}"), set())
            ruled.update(config.fields if rules.xslt else rules.fields)

    def by_rules(self, visit: Visit) -> Result | None:
        """None if the site has no rules, or leaves some of a detail page's fields to the other steps."""
        records = self._rules.extract(visit.document)
        if records is None:
            return None
        if len(records) == 1 and records[0].id == visit.page.url and self._fields:
            self._fill(records[0], visit, EMBEDDED)
            ruled = self._ruled_fields.get(visit.document.site, set())
            if self._fields.keys() - ruled - records[0].fields.keys():
                visit.by_rule = records[0]
                return None
        return Result(records, True, trusted=[record.fields for record in records])

    def can_abridge(self, name: str, site: CompiledSite) -> bool:
        """Whether templates alone read the site's pages."""
        return name not in self._ruled_fields and any(reader.needs_only_its_slots for reader in site.readers)

    def from_slots(self, visit: Visit, site: CompiledSite) -> Result | None:
        """The page's record, if the part of it that was parsed holds all that any template could find."""
        most_fields = max(reader.field_count for reader in site.readers)
        for reader in site.readers if visit.is_faithful else ():
            if reader.needs_only_its_slots and reader.field_count == most_fields:
                reading = reader.read(visit.lookup)
                is_whole = reading and reading.is_complete and len(reading.fields) == most_fields
                if reading and is_whole and not reading.is_crowded and not visit.lookup.needs_the_rest:
                    return self._by_template(visit, site.facts, reader, reading)
        return None

    def if_final(self, visit: Visit, site: CompiledSite, awaits_example: bool) -> Result | None:
        """The page's records, if no further learning could change them."""
        fitting = visit.best_fit(site.readers, site.facts)
        if fitting and fitting[1].fit >= FULL_FIT:
            if fitting[0].is_settled and fitting[1].is_complete:
                return self._by_template(visit, site.facts, *fitting)
            return None if awaits_example else self._as_known_list(visit, site.facts, is_sure=True)
        if visit.is_error and not visit.by_rule:
            return Result([], True)
        return None if awaits_example else self._as_list(visit, site.facts)

    def _as_list(self, visit: Visit, site: Site) -> Result | None:
        result = self._as_known_list(visit, site, is_sure=True)
        if result is None and visit.is_surely_list(site):
            result = Result(self._rows(visit, site), True)
        if found := visit.found_list:
            self._lists.note(found, visit.document, is_sure=result is not None)
        return result

    def _as_known_list(self, visit: Visit, site: Site, *, is_sure: bool) -> Result | None:
        """A page with few rows or none looks like no list, but the site's full lists show that it is one.

        Where those are in doubt themselves, the rows only become the page's list, to be weighed as any other.
        """
        layouts = [] if visit.by_rule else self._lists.layouts_for(visit.document, is_sure=is_sure)
        if not layouts:
            return None
        if found := list_by_layout(layouts, visit.document, visit.found_list):
            visit.found_list = found
            return Result(self._rows(visit, site), True) if is_sure else None
        if has_emptied_list(layouts, visit.document, visit.found_list) and not visit.embedded:
            return Result([], is_sure, is_emptied=True)
        return None

    def for_now(self, visit: Visit, site: CompiledSite) -> Result:
        """The best that can be done without a settled template."""
        fitting = visit.best_fit(site.readers, site.facts)
        if fitting:
            return self._by_template(visit, site.facts, *fitting)
        if emptied := self._as_known_list(visit, site.facts, is_sure=False):
            return emptied
        rows = self._rows(visit, site.facts) if visit.is_list(site.facts) else []
        row_fields = len({name for row in rows for name in row.fields})
        if rows and (row_fields >= len(self._fields) - 1 or visit.is_surely_list(site.facts)):
            return Result(rows, False)
        record = self._start(visit, {})
        self._fill(record, visit, EMBEDDED)
        is_vouched_for = bool(record.fields)
        self._fill(record, visit, SINGLE)
        # A page of reviews is a detail page after all, if it has more of the user's fields than they do.
        if rows and len(record.fields) <= row_fields + 1:
            return Result(rows, False)
        # A poor guess must not replace the page's good record while the site's new layout is being learned.
        usual = max((reader.field_count for reader in site.readers if reader.is_trusted), default=0)
        is_enough = is_vouched_for or 2 * len(record.fields) > usual
        records = [self._finished(record, visit)] if record.fields and is_enough else []
        return Result(records, False, fits=False)

    def list_choices(
        self, found: FoundList, site: Site, quotes: dict[str, str] | None = None
    ) -> list[Choice]:
        guide = Guide(
            site.given_names, [Quote(None, quotes)] if quotes else [], site.list_names(), self._known.count
        )
        return name_columns(found.columns, self._fields, guide)

    def _by_template(self, visit: Visit, site: Site, reader: Reader, reading: Reading) -> Result:
        is_final = reader.is_settled and reading.is_complete
        is_loose_fit = reading.fit < FULL_FIT or (bool(self._fields) and not reader.field_count)
        if is_loose_fit and visit.is_surely_list(site):
            return Result(self._rows(visit, site), is_final)
        record = self._start(visit, reading.fields)
        for step in reader.other_steps if reading.is_complete else self._steps_after_miss(reader, reading):
            self._fill(record, visit, step, barred=reader.misguessed if step == SINGLE else ())
        trusted = {name: reading.fields[name] for name in reader.trusted_fields if name in reading.fields}
        is_bare = reader.field_count > _FEW_FIELDS and self._is_only_a_heading(record, is_loose_fit)
        records = [self._finished(record, visit)] if record.fields and not is_bare else []
        is_near_miss = reader.is_settled and reading.fit >= FULL_FIT
        return Result(records, is_final, reading.is_complete, is_near_miss, [trusted] if self._fields else [])

    def _is_only_a_heading(self, record: RawRecord, is_loose_fit: bool) -> bool:
        """A page such as "About us" has the site's heading too, and perhaps prose where a value should be."""
        others = [name for name in record.fields if name != self._main_field]
        if len(others) != 1:
            return not others and is_loose_fit
        [name] = others
        return not field_fit(texts_in(record.fields[name])[0], name, self._fields[name])

    def _steps_after_miss(self, reader: Reader, reading: Reading) -> list[str]:
        """A missing price is more often truly missing than moved, but every record has a name."""
        lacks_name = reader.field_count > 0 and self._main_field not in (None, *reading.fields)
        wanted = {EMBEDDED: reader.has_embedded_data or reading.fit < FULL_FIT, SINGLE: lacks_name}
        return [step for step, is_wanted in wanted.items() if is_wanted or step in reader.other_steps]

    def _rows(self, visit: Visit, site: Site) -> list[RawRecord]:
        """From the page's text or from its embedded data, whichever says more."""
        found, shown = visit.found_list, []
        if found is not None and (found.is_list_page or found.key in site.list_regions):
            rows = named_rows(found.columns, self.list_choices(found, site))
            shown = list_records(found, visit.document, rows)
        is_full = bool(shown) and self._fields.keys() <= {name for record in shown for name in record.fields}
        if is_full and found is not None and found.is_clear:
            return shown
        return max(visit.embedded_rows, shown, key=lambda records: sum(len(each.fields) for each in records))

    def _start(self, visit: Visit, fields: dict[str, Texts]) -> RawRecord:
        record = own_record(visit.page.url, dict(fields), TEMPLATE)
        if visit.by_rule:
            record.fields |= visit.by_rule.fields
            record.found_by |= visit.by_rule.found_by
        return record

    def _fill(self, record: RawRecord, visit: Visit, step: str, barred: Collection[str] = ()) -> None:
        is_full = bool(self._fields) and self._fields.keys() <= record.fields.keys()
        if not is_full and (other := visit.own_record(step)):
            for name, value in other.fields.items():
                is_repeat = not self._fields and value in record.fields.values()
                if name not in record.fields and name not in barred and not is_repeat:
                    record.fields[name], record.found_by[name] = value, other.found_by[name]

    def _finished(self, record: RawRecord, visit: Visit) -> RawRecord:
        """In the declared order. No guess stands in for a rule that found nothing."""
        if self._fields:
            barred: set[str] = set()
            if visit.by_rule:
                barred = self._ruled_fields[visit.document.site] - visit.by_rule.fields.keys()
            names = [name for name in self._fields if name in record.fields and name not in barred]
            record.fields = {name: record.fields[name] for name in names}
        return record
