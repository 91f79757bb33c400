from collections.abc import Iterator

import click

from pagefold.cli import options
from pagefold.cli.extract import final_pages
from pagefold.cli.output import Progress, print_json_lines, say
from pagefold.extraction.templates.reports import (
    SiteSummary,
    SlotReport,
    TemplateReport,
    name_slot,
    site_summaries,
    site_summary,
    site_templates,
)
from pagefold.extraction.templates.schema import Schema
from pagefold.schemas.config import Config
from pagefold.schemas.errors import PagefoldError, suggest
from pagefold.store import open_store
from pagefold.store.base import Store
from pagefold.web.urls import site_of

_SHOWN_SLOTS = 25  # besides those that are fields
_SHOWN_VALUES = 3
_SHOWN_CHARACTERS = 40


@click.command()
@click.argument("site", required=False)
@options.config
@options.state
@options.batch
@click.option("--from", "inputs", metavar="INPUT", multiple=True, help="Learn from these pages first.")
@click.option("--rules", is_flag=True, help="Print the templates as site rules, to pin or edit.")
@click.option("--name", "names", metavar="SLOT=FIELD", multiple=True, help="Name a slot, such as 1.4=price.")
@click.option("--all", "show_all", is_flag=True, help="Show every slot, however little use it seems.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line a site.")
def command(
    site: str | None,
    config: Config,
    state: str | None,
    batch: int,
    inputs: tuple[str, ...],
    rules: bool,
    names: tuple[str, ...],
    show_all: bool,
    as_json: bool,
) -> None:
    """Show what was learned about SITE, or list the sites.

    SITE is a domain, or any URL on it. In --name, an empty FIELD says that the slot is no field, and
    SLOT alone leaves it to pagefold again.
    """
    if not state and not inputs:
        raise click.UsageError("give --state to see what is stored, or --from INPUT to learn from pages")
    if names and not (site and state):
        raise click.UsageError("--name needs a SITE and --state")
    with open_store(state, config.prefix, create=bool(inputs)) as store:
        if inputs:
            with Progress() as progress:
                for _ in final_pages(inputs, config, store, batch, progress):
                    pass
        summaries = [_find(store, site)] if site else site_summaries(store)
        for naming in names:
            _name(config, store, summaries[0].site, naming)
        for summary in summaries:
            templates = site_templates(store, summary.site) if site or inputs or rules else []
            if as_json:
                print_json_lines([{"summary": summary, "templates": templates}])
            elif rules:
                say(_rules(summary.site, templates))
            else:
                say(
                    "\n".join(
                        [_headline(summary), *(line for t in templates for line in _lines(t, show_all))]
                    )
                )


def _find(store: Store, given: str) -> SiteSummary:
    site = site_of(given if "://" in given else f"https://{given}")
    if summary := site_summary(store, site):
        return summary
    known = [summary.site for summary in site_summaries(store)]
    raise PagefoldError(f'{store.name} has seen no page of "{given}".{suggest(site, known)}')


def _name(config: Config, store: Store, site: str, naming: str) -> None:
    number, equals, field = naming.partition("=")
    keys = {
        f"{template.number}.{at + 1}": slot.key
        for template in site_templates(store, site)
        for at, slot in enumerate(template.slots)
    }
    if number not in keys:
        raise PagefoldError(f'{site} has no slot "{number}". `pagefold templates {site} --all` lists them.')
    name_slot(config, store, site, keys[number], field if equals else None)


def _rules(site: str, templates: list[TemplateReport]) -> str:
    """A site has one table of rules, so all but the template with the largest sample are commented out."""
    if not templates:
        return f"# {site} has no template yet."
    first, *others = sorted(templates, key=lambda template: -len(template.sample_urls))
    alternatives = [f"Template {other.number}, for another kind of page:\n{other.rules}" for other in others]
    return "\n".join([first.rules, *(f"# {line}" for text in alternatives for line in text.split("\n")), ""])


def _headline(summary: SiteSummary) -> str:
    facts = [f"{summary.pages:,} pages", f"{summary.records_per_page:.1f} records a page"]
    if summary.fit is not None:
        facts.append(f"{summary.fit:.0%} fit a template")
    if summary.held_pages:
        facts.append(f"{summary.held_pages} held")
    if summary.is_drifting:
        facts.append("its layout has changed")
    return f"{summary.site}: {', '.join(facts)}"


def _lines(template: TemplateReport, show_all: bool) -> Iterator[str]:
    growing = "" if template.is_settled else " so far"
    urls = template.sample_urls
    yield f"\nTemplate {template.number}, from {len(urls)} pages{growing}, such as {urls[0]}"
    if template.other_steps:
        yield f"Gaps are filled by: {', '.join(template.other_steps)}"
    is_all_named = all(slot.fields for slot in template.slots)
    shown = template.schema.keeping(
        lambda at: (
            [at] * (show_all or at < _SHOWN_SLOTS or (bool(template.slots[at].fields) and not is_all_named))
        )
    )
    yield from _tree(shown, template, 1) if shown else ()


def _tree(schema: Schema, template: TemplateReport, depth: int) -> Iterator[str]:
    if schema.kind == "text":
        yield f"{'  ' * depth}{template.number}.{schema.slot + 1} {_slot(template.slots[schema.slot])}"
    else:
        yield "  " * depth + schema.kind
        for part in schema.parts:
            yield from _tree(part, template, depth + 1)


def _slot(slot: SlotReport) -> str:
    name = f"{', '.join(slot.fields) or 'no field'} (by {slot.named_by}) " if slot.named_by else ""
    label = f'"{slot.label}" ' if slot.label else ""
    values = [
        value if len(value) <= _SHOWN_CHARACTERS else f"{value[: _SHOWN_CHARACTERS - 1]}…"
        for value in slot.values[:_SHOWN_VALUES]
    ]
    return f"{name}{label}{slot.filled:.0%}: {' ¦ '.join(values)}"
