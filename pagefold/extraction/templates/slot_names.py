"""Names a site's slots from what is stored of them, so that it can be done again without the pages."""

from collections import defaultdict
from functools import cached_property

from xxhash import xxh32_intdigest

from pagefold.extraction.naming.choosing import name_columns
from pagefold.extraction.naming.columns import Choice, named_rows
from pagefold.extraction.naming.evidence import Guide, Quote, agreement
from pagefold.extraction.naming.known import KnownValues
from pagefold.extraction.templates.model import EMBEDDED, SINGLE, Site, Template
from pagefold.schemas.config import Config
from pagefold.web.urls import canonical_url, site_of

# A step runs on known pages if it fills a gap in this share of the sample. Guessing is slow and less sure.
_WORTH_RUNNING = {EMBEDDED: 0.1, SINGLE: 0.5}


class SlotNamer:
    def __init__(self, config: Config, known: KnownValues) -> None:
        self._fields = config.fields
        self._known = known
        self.examples: defaultdict[str, dict[str, dict[str, str]]] = defaultdict(dict)  # by site, then URL
        for example in config.examples:
            quoted = self.examples[site_of(example.url)].setdefault(canonical_url(example.url), {})
            quoted.update(example.fields)

    @cached_property
    def _fields_text(self) -> str:
        return repr([(name, spec.type, spec.labels) for name, spec in self._fields.items()])

    def digest(self, name: str) -> int:
        """Of the parts of the config that the site's names depend on."""
        return xxh32_intdigest(f"{self._fields_text}{self.examples.get(name)}".encode(errors="replace"))

    def quotes_from(self, name: str, url: str) -> dict[str, str] | None:
        examples = self.examples.get(name)
        return examples.get(canonical_url(url)) if examples else None

    def awaits_example(self, name: str, site: Site) -> bool:
        return any(url not in site.examples_seen for url in self.examples.get(name, ()))

    def name_site(self, name: str, site: Site) -> bool:
        """Whether anything has changed."""
        before = site.config_digest, [(each.choices, each.other_steps) for each in site.templates]
        site.config_digest = self.digest(name)
        for template in reversed(site.templates):
            self.name_template(name, site, template)
        return before != (site.config_digest, [(each.choices, each.other_steps) for each in site.templates])

    def name_template(self, name: str, site: Site, template: Template) -> None:
        quotes = [
            Quote(row, fields)
            for row, url in enumerate(template.urls)
            if (fields := self.quotes_from(name, url))
        ]
        guide = Guide(
            given=site.given_names,
            quotes=quotes,
            known=self._known,
            earlier=site.earlier_columns(template),
            markup=template.found_by_step.get(EMBEDDED, {}),
            guesses=template.found_by_step.get(SINGLE, {}),
        )
        columns = [slot.column for slot in template.slots]
        choices = name_columns(columns, self._fields, guide)
        template.choices = [
            choice for choice in choices if not self._yields_to_markup(choice, template, guide)
        ]
        template.has_declared_fields = bool(self._fields)
        template.other_steps = self._steps_worth_running(template, site)

    def _yields_to_markup(self, choice: Choice, template: Template, guide: Guide) -> bool:
        """Embedded data beats a guess from a value's look, and knows better which price is asked."""
        spec, marked = self._fields.get(choice.field), guide.markup.get(choice.field, ())
        if (
            spec is None
            or choice.reason in ("person", "example")
            or 2 * sum(map(bool, marked)) <= len(marked)
        ):
            return False
        column = template.slots[choice.sources[0].column].column
        is_doubtful = choice.reason == "type" or spec.type in ("price", "availability")
        return is_doubtful and not agreement(column, marked, spec)

    def _steps_worth_running(self, template: Template, site: Site) -> list[str]:
        if not self._fields:
            return [EMBEDDED] if template.found_by_step.get(EMBEDDED) else []
        rows = named_rows([slot.column for slot in template.slots], template.choices)
        missing = {
            field: {at for at in range(len(template.urls)) if not rows or field not in rows[at]}
            for field in self._fields
        }
        steps = []
        for step, share in _WORTH_RUNNING.items():
            if step == SINGLE and "" in site.given_names.values():
                continue  # it could bring back the very value that a person has turned down
            found = template.found_by_step.get(step, {})
            filled = {
                field: {at for at in missing[field] if found[field][at]} for field in found.keys() & missing
            }
            is_untried = step == EMBEDDED and any(
                missing[field] for field in missing.keys() - set(template.fields)
            )
            if is_untried or any(len(rows) > share * len(template.urls) for rows in filled.values()):
                steps.append(step)
                missing = {field: rows - filled.get(field, set()) for field, rows in missing.items()}
        return steps
