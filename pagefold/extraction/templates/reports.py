"""What people see of each site's extraction, and the names that they give to slots."""

import heapq
from collections import Counter

from msgspec import Struct

from pagefold.extraction.extractor import HELD
from pagefold.extraction.naming.columns import Reason
from pagefold.extraction.naming.known import KnownValues
from pagefold.extraction.rows import texts_in
from pagefold.extraction.templates.holding import Holding
from pagefold.extraction.templates.library import Library
from pagefold.extraction.templates.model import Site, Template
from pagefold.extraction.templates.pinning import site_rules
from pagefold.extraction.templates.schema import Schema
from pagefold.extraction.templates.slot_names import SlotNamer
from pagefold.extraction.templates.statistics import SiteStatistics, statistics_of, stored_statistics
from pagefold.schemas.config import Config
from pagefold.schemas.errors import PagefoldError, suggest
from pagefold.store.base import Store

_DRIFT_PAGES = 10
_SHOWN_VALUES = 5


class SiteSummary(Struct):
    """Shares and means are over the site's last 50 pages."""

    site: str
    pages: int
    empty_pages: int
    held_pages: int  # waiting for a template, or for a larger sample
    records_per_page: float
    filled: dict[str, float]  # field: the share of records that have it
    fit: float | None  # the share of detail pages that a template read in full
    is_drifting: bool  # it has templates, but most of its latest detail pages fit none
    last_seen: int  # seconds since 1970


class SlotReport(Struct):
    key: str  # its XPath, and the regular expression if it is a part of a text
    label: str | None
    fields: list[str]
    named_by: Reason | None  # "person" with no fields: a person has turned it down
    filled: float  # the share of the sample that has it
    values: list[str]


class TemplateReport(Struct):
    number: int
    sample_urls: list[str]
    is_settled: bool  # False while its sample is still growing
    schema: Schema  # each text in it numbers one of `slots`
    slots: list[SlotReport]  # most useful first
    other_steps: list[str]
    rules: str  # TOML that pins it


def site_summaries(store: Store, limit: int = 1000) -> list[SiteSummary]:
    """The sites with the most pages."""
    largest = heapq.nlargest(limit, stored_statistics(store), key=lambda pair: pair[1].pages)
    return _summaries(store, dict(largest))


def site_summary(store: Store, site: str) -> SiteSummary | None:
    statistics = statistics_of(store, site)
    return _summaries(store, {site: statistics})[0] if statistics.last_seen else None


def site_templates(store: Store, site: str) -> list[TemplateReport]:
    """Newest first."""
    stored = Library(store).load(site)
    return [_report(site, stored, template) for template in stored.templates]


def name_slot(config: Config, store: Store, site: str, key: str, field: str | None) -> None:
    """Makes a slot this field, or no field for "", or leaves it to pagefold again for None.

    Every worker applies it from its next batch on, and extracts the site's held pages again. Pages that
    were final are corrected when they are next crawled.
    """
    if field and config.fields and field not in config.fields:
        raise PagefoldError(f'"{field}" is not in [fields].{suggest(field, config.fields)}')
    namer = SlotNamer(config, KnownValues(store))

    def change(stored: Site) -> bool:
        holders = [{slot.column.key for slot in template.slots} for template in stored.templates]
        beside = {other for keys in holders if key in keys for other in keys}
        if not beside and not (field is None and key in stored.given_names):
            raise PagefoldError(f"{site} has no such slot. Its template may have been learned again since.")
        stored.given_names = {
            other: name
            for other, name in stored.given_names.items()
            if other != key and not (field and name == field and other in beside)
        }
        if field is not None:
            stored.given_names[key] = field
        stored.taught_columns = {
            name: each for name, each in stored.taught_columns.items() if each.key != key
        }
        namer.name_site(site, stored)
        return True

    Library(store).install(site, change)


def _summaries(store: Store, sites: dict[str, SiteStatistics]) -> list[SiteSummary]:
    summaries = []
    indexes = Holding(store, HELD).indexes(list(sites))
    for (site, statistics), held in zip(sites.items(), indexes, strict=True):
        recent = list(statistics.recent.values())
        records = sum(outcome.records for outcome in recent)
        filled: Counter[str] = Counter()
        for outcome in recent:
            filled.update(outcome.filled)
        fits = [outcome.fits for outcome in recent if outcome.fits is not None]
        is_missing = 2 * sum(fits[-_DRIFT_PAGES:]) < len(fits[-_DRIFT_PAGES:])
        summaries.append(
            SiteSummary(
                site=site,
                pages=statistics.pages,
                empty_pages=statistics.empty_pages,
                held_pages=len(held),
                records_per_page=records / max(len(recent), 1),
                filled={field: count / records for field, count in filled.items()},
                fit=sum(fits) / len(fits) if fits else None,
                is_drifting=is_missing and statistics.has_fitted,
                last_seen=statistics.last_seen,
            )
        )
    return summaries


def _report(name: str, site: Site, template: Template) -> TemplateReport:
    slots = []
    for at, slot in enumerate(template.slots):
        column = slot.column
        choices = [choice for choice in template.choices if any(each.column == at for each in choice.sources)]
        values = [" | ".join(texts_in(value)) for value in column.values if value]
        turned_down_by: Reason | None = "person" if column.key in site.given_names else None
        slots.append(
            SlotReport(
                key=column.key,
                label=next(iter(column.labels), None),
                fields=[choice.field for choice in choices],
                named_by=choices[0].reason if choices else turned_down_by,
                filled=len(values) / len(column.values),
                values=list(dict.fromkeys(values))[:_SHOWN_VALUES],
            )
        )
    rules = site_rules(name, template)
    return TemplateReport(
        template.number,
        template.urls,
        template.is_settled,
        template.schema,
        slots,
        template.other_steps,
        rules,
    )
