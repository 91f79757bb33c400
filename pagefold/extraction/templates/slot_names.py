"""Names a site's slots from what is stored of them, so that it can be done again without the pages."""

from collections import defaultdict
from functools import cached_property, partial

from pagefold.extraction.labels import concept_of
from pagefold.extraction.naming.choosing import name_columns
from pagefold.extraction.naming.columns import Choice, Column, first_texts, named_rows
from pagefold.extraction.naming.evidence import (
    IDENTIFYING_TYPES,
    Guide,
    Quote,
    agreement,
    overlap,
)
from pagefold.extraction.naming.known import KnownValues, text_hash
from pagefold.extraction.naming.profile import ROWS_TO_BE_CONSTANT, Profile
from pagefold.extraction.templates.library import CompiledSite
from pagefold.extraction.templates.model import EMBEDDED, SINGLE, TRUSTED_SAMPLE, Site, Template
from pagefold.schemas.config import Config
from pagefold.web.urls import canonical_url, site_of

# A step runs on known pages if it fills a gap in this share of the sample. Guessing is slow and less sure.
_WORTH_RUNNING = {EMBEDDED: 0.1, SINGLE: 0.5}
_OFFER_CONCEPTS = ("price", "availability", "sku")
_MOST_UNDECLARED = 60
_LEAST_UNDECLARED_USEFULNESS = 0.13
_KNOWN_GROWTH = 1.25
_MOST_REMEMBERED = 10_000


class SlotNamer:
    def __init__(self, config: Config, known: KnownValues) -> None:
        self._fields = config.fields
        self._known = known
        self._known_then: dict[str, int] = {}  # by site: the values added when it was last checked
        self.examples: defaultdict[str, dict[str, dict[str, str]]] = defaultdict(dict)  # by site, then URL
        for example in config.examples:
            quoted = self.examples[site_of(example.url)].setdefault(canonical_url(example.url), {})
            quoted.update(example.fields)

    @cached_property
    def _fields_text(self) -> str:
        return repr([(name, spec.type, spec.labels) for name, spec in self._fields.items()])

    def digest(self, name: str) -> int:
        """Of the parts of the config that the site's names depend on."""
        return text_hash(f"{self._fields_text}{self.examples.get(name)}")

    def quotes_from(self, name: str, url: str) -> dict[str, str] | None:
        examples = self.examples.get(name)
        return examples.get(canonical_url(url)) if examples else None

    def example_digest(self, name: str, url: str) -> int | None:
        """An example whose quotes are edited is a new one."""
        quotes = self.quotes_from(name, url)
        return None if quotes is None else _digest_of_example(canonical_url(url), quotes)

    def awaits_example(self, name: str, site: Site) -> bool:
        return not self._example_digests(name) <= site.examples_seen.keys()

    def _example_digests(self, name: str) -> set[int]:
        return {_digest_of_example(url, quotes) for url, quotes in self.examples.get(name, {}).items()}

    def may_rename(self, name: str, site: CompiledSite) -> bool:
        """Whether the config has changed, or a field lacks its slot and many more values are known now."""
        if not site.version or site.facts.config_digest != self.digest(name):
            return bool(site.version)
        is_lacking = any(len(reader.trusted_fields) < len(self._fields) for reader in site.readers)
        if not is_lacking or self._known.added <= _KNOWN_GROWTH * self._known_then.get(name, 0):
            return False
        if len(self._known_then) > _MOST_REMEMBERED:
            self._known_then.clear()
        self._known_then[name] = self._known.added
        return True

    def rename(self, name: str, site: Site) -> bool:
        """Whether anything has changed. Naming is slow, so it looks for a reason first."""
        if site.config_digest != self.digest(name):
            current = self._example_digests(name)
            site.examples_seen = {
                each: names for each, names in site.examples_seen.items() if each in current
            }
            site.taught_columns = {}
        elif not any(self._has_new_overlap(name, template) for template in site.templates):
            return False
        return self.name_site(name, site)

    def _has_new_overlap(self, name: str, template: Template) -> bool:
        named = {choice.field for choice in template.choices if choice.reason != "type"}
        count_known = partial(self._known.count, other_than=name)
        return any(
            overlap(profile, field, self._fields[field], count_known)
            for profile in [Profile(slot.column) for slot in template.slots]
            for field in self._fields.keys() - named
        )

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
            # Its own values teach a site nothing, unless they come from an earlier layout.
            count_known=partial(self._known.count, other_than="" if len(site.templates) > 1 else name),
            earlier=site.earlier_columns(template),
            markup=template.found_by_step.get(EMBEDDED, {}),
            guesses=template.found_by_step.get(SINGLE, {}),
        )
        columns = [slot.column for slot in template.slots]
        choices = name_columns(columns, self._fields, guide)
        if not self._fields:
            choices = [choice for choice in choices if _is_worth_printing(choice, columns)][:_MOST_UNDECLARED]
        template.choices = [choice for choice in choices if not self._is_outvoted(choice, template, guide)]
        for choice in template.choices:
            if choice.reason in ("person", "example"):
                site.taught_columns[choice.field] = columns[choice.sources[0].column]
        template.has_declared_fields = bool(self._fields)
        template.misguessed = [field for field in self._fields if self._is_misguessed(field, template)]
        template.other_steps = self._steps_worth_running(template, site)
        if template is not site.templates[-1] and _says_nothing(template):
            template.choices, template.other_steps = [], []

    def _is_outvoted(self, choice: Choice, template: Template, guide: Guide) -> bool:
        """Whether the pages' own answers are better than the slot's.

        Embedded data beats a guess from a value's look. It knows better, too, which of a shop's prices and
        codes are the product's, and so does the step for single pages while the sample is small.
        """
        spec = self._fields.get(choice.field)
        if spec is None or choice.reason in ("person", "example", "overlap"):
            return False
        is_offer = concept_of(choice.field, spec) in _OFFER_CONCEPTS
        answers = [guide.markup] if is_offer or choice.reason == "type" else []
        if is_offer and len(template.urls) < TRUSTED_SAMPLE:
            answers.append(guide.guesses)
        for answer in answers:
            values = answer.get(choice.field, ())
            if values and 2 * sum(map(bool, values)) >= len(values):
                return not agreement(template.slots[choice.sources[0].column].column, values, spec)
        return False

    def _is_misguessed(self, field: str, template: Template) -> bool:
        """One page alone can't tell its own phone from the site's, nor always its price from another's."""
        guesses = first_texts(template.found_by_step.get(SINGLE, {}).get(field, []))
        kind = self._fields[field].type
        if kind in IDENTIFYING_TYPES:
            return len(set(guesses)) == 1 and len(guesses) == len(template.urls) >= ROWS_TO_BE_CONSTANT
        if kind != "price" or len(guesses) < TRUSTED_SAMPLE:
            return False
        shown = " ".join(text for slot in template.slots for text in first_texts(slot.column.values))
        return 2 * sum(guess in shown for guess in guesses) < len(guesses)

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
            found = dict(template.found_by_step.get(step, {}))
            for field in template.misguessed if step == SINGLE else ():
                del found[field]
            filled = {
                field: {at for at in missing[field] if found[field][at]} for field in found.keys() & missing
            }
            is_untried = step == EMBEDDED and any(
                missing[field] for field in missing.keys() - set(template.fields)
            )
            least = share * len(template.urls) if template.is_settled else 0
            if is_untried or any(len(rows) > least for rows in filled.values()):
                steps.append(step)
                missing = {field: rows - filled.get(field, set()) for field, rows in missing.items()}
        return steps


def _digest_of_example(url: str, quotes: dict[str, str]) -> int:
    return text_hash(f"{url} {sorted(quotes.items())}")


def _says_nothing(template: Template) -> bool:
    """Whether every page of the sample would give one and the same record, as block pages would."""
    rows = named_rows([slot.column for slot in template.slots], template.choices)
    has_embedded_data = bool(template.found_by_step.get(EMBEDDED))
    return len(rows) > 1 and rows.count(rows[0]) == len(rows) and not has_embedded_data


def _is_worth_printing(choice: Choice, columns: list[Column]) -> bool:
    is_asked_for = choice.reason in ("person", "example")
    return is_asked_for or columns[choice.sources[0].column].usefulness >= _LEAST_UNDECLARED_USEFULNESS
